#pragma once

#include "codec/object_streams.h"
#include "heap/values.h"

/// What object_streams.cpp asks of java_stream.cpp and kryo_stream.cpp.
namespace crossings::codec {

/// Each holds the state of one stream, which may span batches, and so collections.
class ObjectWriter {
public:
    virtual ~ObjectWriter() = default;
    virtual void write(const heap::Mutator& objects, heap::Ref root, std::string& out) = 0;
};

/// The bytes of a stream. While there is an Annotator, each `note` explains those read since the last.
class Input {
public:
    /// Thrown once the Annotator is full.
    struct Enough {};

    Input(std::streambuf& source, Annotator* notes) : source_(source), notes_(notes) {}

    /// The next byte, or -1 at the end.
    int peek() const { return source_.sgetc(); }
    void read(char* into, std::size_t size) {
        if (std::size_t(source_.sgetn(into, std::streamsize(size))) != size) {
            throw Ended();
        }
        if (notes_ != nullptr) {
            unexplained_.append(into, size);
        }
    }
    std::uint8_t byte() {
        const int next = source_.sbumpc();
        if (next < 0) {
            throw Ended();
        }
        if (notes_ != nullptr) {
            unexplained_ += char(next);
        }
        return std::uint8_t(next);
    }
    /// Sign-extended.
    heap::Value number(int width, std::endian order) {
        std::uint64_t bits = 0;
        read(reinterpret_cast<char*>(&bits), width);
        const int spare = 64 - (8 * width);
        return heap::Value(order == std::endian::big ? std::byteswap(bits) : bits << spare) >> spare;
    }
    /// One UTF-16 unit in one to three bytes, as both formats write it. Nothing if they are malformed.
    std::optional<char16_t> letter();

    void note(Role role, std::string_view label, const auto& value) {
        if (notes_ != nullptr) {
            explain(role, label, notes_->isListing() ? value() : std::string());
        }
    }
    void note(Role role, std::string_view label) {
        note(role, label, [] { return std::string(); });
    }

    struct Ended {};

private:
    void explain(Role role, std::string_view label, std::string_view value);

    std::streambuf& source_;
    Annotator* notes_;
    std::string unexplained_;
};

class ObjectReader {
public:
    virtual ~ObjectReader() = default;
    /// Passes over what stands between objects.
    virtual bool atEnd(Input& in) = 0;
    virtual heap::Ref read(heap::Mutator& objects, Input& in) = 0;
};

std::unique_ptr<ObjectWriter> javaWriter(heap::Heap& heap, int resetAfter, WrittenObject written = {});
std::unique_ptr<ObjectReader> javaReader(heap::Heap& heap);
std::unique_ptr<ObjectWriter> kryoWriter(heap::Heap& heap, const heap::Encoding& encoding, bool bounded);
std::unique_ptr<ObjectReader> kryoReader(heap::Heap& heap, const heap::Encoding& encoding);

inline void putNumber(std::string& out, heap::Value value, int width, std::endian order) {
    const auto bits =
        order == std::endian::big ? std::byteswap(std::uint64_t(value) << (64 - (8 * width))) : std::uint64_t(value);
    out.append(reinterpret_cast<const char*>(&bits), width);
}

/// Java writes a zero in two bytes, and Kryo in one.
void putLetters(std::string& out, heap::Letters letters, bool longZero);

} // namespace crossings::codec
