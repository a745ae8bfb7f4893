#include "codec/kryo_frames.h"

#include "base/text.h"
#include "codec/annotations.h"

#include <array>

namespace crossings::codec {
namespace {

// The class ids that Spark's Kryo writes for Int, Long and Array[Byte], and its mark for a first, non-null reference.
constexpr char intClass = 0x02;
constexpr char longClass = 0x09;
constexpr char bytesClass = 0x15;
constexpr char firstReference = 0x01;

std::uint8_t nextByte(std::streambuf& in) {
    const auto byte = in.sbumpc();
    if (byte == std::streambuf::traits_type::eof()) {
        fail("A Kryo stream ends inside a record.");
    }
    return static_cast<std::uint8_t>(byte);
}

void expect(std::streambuf& in, char mark) {
    if (const auto found = nextByte(in); char(found) != mark) {
        fail("A Kryo stream holds byte {} where {} belongs.", found, int(mark));
    }
}

class KryoFrames final : public data::Serializer {
public:
    KryoFrames(char keyClass, int keyWidth) : keyClass_(keyClass), keyWidth_(keyWidth) {}

    Format format() const override { return Format::Pickle; }

    void write(const data::Batch& batch, std::string& out) const override {
        if (keyWidth_ > 0) {
            out += keyClass_;
            for (int i = 0; i < keyWidth_; ++i) {
                out += static_cast<char>(std::int64_t{batch.key} >> (8 * i));
            }
        }
        out += bytesClass;
        out += firstReference;
        std::size_t length = batch.bytes.size() + 1; // 0 would mean null
        for (; length >= 0x80; length >>= 7) {
            out += static_cast<char>(length | 0x80);
        }
        out += static_cast<char>(length);
        out += batch.bytes;
    }

    std::optional<data::Batch> read(std::streambuf& in, Count /*records*/) const override {
        if (in.sgetc() == std::streambuf::traits_type::eof()) {
            return std::nullopt;
        }
        std::uint64_t key = 0;
        if (keyWidth_ > 0) {
            expect(in, keyClass_);
            for (int i = 0; i < keyWidth_; ++i) {
                key |= std::uint64_t{nextByte(in)} << (8 * i);
            }
        }
        expect(in, bytesClass);
        expect(in, firstReference);
        std::uint64_t length = 0;
        std::uint8_t byte = 0x80;
        for (int shift = 0; (byte & 0x80) != 0 && shift <= 28; shift += 7) {
            byte = nextByte(in);
            length |= std::uint64_t{byte & 0x7FU} << shift;
        }
        if (length == 0 || length > 2 * GiB) {
            fail("A Kryo stream holds an impossible length.");
        }
        data::Batch batch{.key = static_cast<int>(key)};
        batch.bytes.resize_and_overwrite(length - 1,
                                         [&](char* into, std::size_t) { return in.sgetn(into, length - 1); });
        if (batch.bytes.size() != length - 1) {
            fail("A Kryo stream ends inside a record.");
        }
        return batch;
    }

    void annotate(std::string_view bytes, Annotator& notes) const override {
        notes.name("Python's batches in Kryo frames");
        notes.take(bytes, keyWidth_ > 0 ? 1 + keyWidth_ : 0, Role::Framing, "Kryo: the reducer");
        notes.take(bytes, 2, Role::TypeName, "Kryo: byte[]");
        const auto width =
            std::ranges::find_if(bytes, [](char byte) { return (byte & 0x80) == 0; }) - bytes.begin() + 1;
        notes.take(bytes, width, Role::Length, "length", std::to_string(std::ssize(bytes) - width));
        annotatePayload(bytes, notes);
    }

private:
    char keyClass_;
    int keyWidth_;
};

} // namespace

const data::Serializer& kryoFrames(KryoKey key) {
    static const std::array byKey{KryoFrames(0, 0), KryoFrames(intClass, 4), KryoFrames(longClass, 8)};
    return byKey.at(static_cast<std::size_t>(key));
}

} // namespace crossings::codec
