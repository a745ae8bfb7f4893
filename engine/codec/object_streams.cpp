#include "base/text.h"
#include "codec/object_formats.h"
#include "heap/object_tree.h"

#include <spanstream>

namespace crossings::codec {
namespace {

using heap::Encoding;
using heap::Mutator;
using heap::Ref;

std::unique_ptr<ObjectWriter> writerFor(heap::Heap& heap, const Encoding& encoding) {
    return encoding.kind == Encoding::Kind::Java ? javaWriter(heap, encoding.resetAfter)
                                                 : kryoWriter(heap, encoding, false);
}

std::unique_ptr<ObjectReader> readerFor(heap::Heap& heap, const Encoding& encoding) {
    return encoding.kind == Encoding::Kind::Java ? javaReader(heap) : kryoReader(heap, encoding);
}

std::string writeOne(ObjectWriter& writer, const Mutator& objects, Ref root) {
    std::string bytes;
    writer.write(objects, root, bytes);
    return bytes;
}

class ObjectStream final : public data::Serializer {
public:
    ObjectStream(heap::Heap& heap, Encoding encoding, bool pairs)
        : heap_(heap), encoding_(std::move(encoding)), pairs_(pairs) {}

    Format format() const override { return formatOf(encoding_); }
    std::unique_ptr<Serializer> newStream() const override {
        return std::make_unique<ObjectStream>(heap_, encoding_, pairs_);
    }

    void write(const data::Batch& batch, std::string& out) const override {
        if (!writer_) {
            writer_ = writerFor(heap_, encoding_);
        }
        const Mutator objects(heap_, Mutator::Reads);
        const auto records = heap::recordsOf(objects, *batch.objects);
        for (std::size_t index = 0; index < batch.rows(); ++index) {
            const Ref record = records[batch.selection.empty() ? index : batch.selection[index]];
            if (pairs_) {
                writer_->write(objects, heap::pairOf(objects, record).first, out);
            }
            writer_->write(objects, pairs_ ? heap::pairOf(objects, record).second : record, out);
        }
    }

    std::optional<data::Batch> read(std::streambuf& source, Count records) const override {
        if (!reader_) {
            reader_ = readerFor(heap_, encoding_);
        }
        Mutator objects(heap_);
        Input in(source, nullptr);
        if (reader_->atEnd(in)) {
            return std::nullopt;
        }
        std::vector<Ref> made(records);
        std::ranges::generate(made, [&] { return readRecord(*reader_, objects, in); });
        return data::Batch{.records = records, .objects = heap::keepAll(objects, made)};
    }

    /// It really reads them, onto a heap of its own, which leaves the executor's as it was.
    void annotate(std::string_view bytes, Annotator& notes) const override {
        notes.name(encoding_.kind == Encoding::Kind::Java ? "Java serialization" : "Kryo");
        heap::Heap scratch(heap_.classes, heap_.capacity());
        const auto reader = readerFor(scratch, encoding_);
        Mutator objects(scratch);
        std::ispanstream source(bytes);
        Input in(*source.rdbuf(), &notes);
        try {
            while (!reader->atEnd(in)) {
                const Ref record = readRecord(*reader, objects, in);
                if (notes.wantsRecords()) {
                    notes.record(heap::listObjects(objects, record));
                }
                // An array may be a whole result or broadcast, whose records are its elements.
                if (record == 0 || !objects.classOf(record).isArray()) {
                    notes.weigh(1, heap::deepSize(objects, {&record, 1}), "JVM objects");
                }
            }
        } catch (const Input::Enough&) {
            notes.close();
        }
    }

private:
    Ref readRecord(ObjectReader& reader, Mutator& objects, Input& in) const {
        const Ref first = reader.read(objects, in);
        return pairs_ ? heap::newPair(objects, first, reader.read(objects, in)) : first;
    }

    heap::Heap& heap_;
    Encoding encoding_;
    bool pairs_;
    // Of the one stream that `newStream` made it for.
    mutable std::unique_ptr<ObjectWriter> writer_;
    mutable std::unique_ptr<ObjectReader> reader_;
};

} // namespace

std::optional<char16_t> Input::letter() {
    const unsigned first = byte();
    unsigned unit = first < 0x80 ? first : first & (first < 0xE0 ? 0x1F : 0x0F);
    for (int more = first < 0x80 ? 0 : first < 0xE0 ? 1 : 2; more > 0; --more) {
        unit = (unit << 6) | (byte() & 0x3F);
    }
    return (first & 0xC0) == 0x80 || first >= 0xF0 ? std::nullopt : std::optional(char16_t(unit));
}

void Input::explain(Role role, std::string_view label, std::string_view value) {
    std::string_view bytes = unexplained_;
    notes_->take(bytes, bytes.size(), role, label, value);
    unexplained_.clear();
    if (notes_->isFull()) {
        throw Enough();
    }
}

void putLetters(std::string& out, heap::Letters letters, bool longZero) {
    for (std::size_t index = 0; index < letters.size(); ++index) {
        const unsigned unit = letters[index];
        if (unit < 0x80 && (unit != 0 || !longZero)) {
            out += char(unit);
            continue;
        }
        if (unit >= 0x800) {
            out += char(0xE0 | (unit >> 12));
        }
        out += char((unit >= 0x800 ? 0x80 : 0xC0) | ((unit >> 6) & 0x3F));
        out += char(0x80 | (unit & 0x3F));
    }
}

std::shared_ptr<const data::Serializer> objectStream(heap::Heap& heap, Encoding encoding, bool pairs) {
    return std::make_shared<ObjectStream>(heap, std::move(encoding), pairs);
}

std::string serialize(const Mutator& objects, Ref root, const Encoding& encoding) {
    return writeOne(encoding.kind == Encoding::Kind::Java ? *javaWriter(objects.heap, 0)
                                                          : *kryoWriter(objects.heap, encoding, false),
                    objects, root);
}

std::string serializeToBuffer(const Mutator& objects, Ref root, const Encoding& encoding) {
    return encoding.kind == Encoding::Kind::Java ? serialize(objects, root, encoding)
                                                 : writeOne(*kryoWriter(objects.heap, encoding, true), objects, root);
}

std::string serializeClosure(const Mutator& objects, Ref root, const WrittenObject& written) {
    return writeOne(*javaWriter(objects.heap, 0, written), objects, root);
}

Ref deserialize(Mutator& objects, std::string_view bytes, const Encoding& encoding) {
    std::ispanstream source(bytes);
    Input in(*source.rdbuf(), nullptr);
    return readerFor(objects.heap, encoding)->read(objects, in);
}

} // namespace crossings::codec
