#include "workbench/contender.h"

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/serialization/string.hpp>

#include <spanstream>
#include <sstream>

namespace crossings::workbench {
namespace {

using heap::Mutator;
using heap::Ref;
using heap::Value;

class Saver {
public:
    Saver(const Mutator& objects, Annotator* notes) : objects_(objects), notes_(notes) {
        note(Role::Framing, "archive header");
    }

    void save(Value value, const Shape& shape) {
        if (!heap::isReference(shape.kind)) {
            archive_.save_binary(&value, heap::widthOf(shape.kind));
            return note(Role::Value, shape.name, value, shape.kind);
        }
        const auto object = Ref(value);
        archive_ << (object != 0); // as std::optional
        note(Role::Framing, object != 0 ? "present" : "absent");
        if (object != 0 && shape.isString()) {
            const std::string letters = heap::lettersOf(objects_, object).utf8();
            archive_ << letters;
            note(Role::Length, "length", std::ssize(letters), 'J', letters.size());
            note(Role::Value, shape.name, object, 'L');
        } else if (object != 0 && shape.isArray()) {
            archive_ << objects_.length(object);
            note(Role::Length, "length", objects_.length(object), 'J');
            for (Count index = 0; index < objects_.length(object); ++index) {
                save(objects_.element(object, index, shape.parts[0].kind), shape.parts[0]);
            }
        } else if (object != 0) {
            std::ranges::for_each(shape.parts, [&](const Shape& part) { save(part.in(objects_, object), part); });
        }
    }

    std::ostringstream bytes;

private:
    /// Explains what was written since the last call, less `later` bytes.
    void note(Role role, std::string_view label, Value value = 0, char kind = 0, std::size_t later = 0) {
        if (notes_ != nullptr) {
            std::string_view rest = bytes.view().substr(explained_);
            explained_ +=
                notes_->take(rest, rest.size() - later, role, label, kind == 0 ? "" : heap::show(objects_, value, kind))
                    .size();
        }
    }

    const Mutator& objects_;
    Annotator* notes_;
    std::size_t explained_ = 0;
    boost::archive::binary_oarchive archive_{bytes, boost::archive::no_codecvt};
};

Value load(boost::archive::binary_iarchive& archive, Mutator& objects, const Shape& shape) {
    Value number = 0;
    archive.load_binary(&number, heap::isReference(shape.kind) ? 1 : heap::widthOf(shape.kind));
    if (!heap::isReference(shape.kind) || number == 0) {
        return number;
    }
    if (std::string letters; shape.isString()) {
        archive >> letters;
        return heap::newString(objects, letters);
    }
    if (shape.isArray()) {
        archive >> number;
        const Ref array = objects.allocateArray(*shape.type, number);
        for (Count index = 0; index < number; ++index) {
            objects.setElement(array, index, load(archive, objects, shape.parts[0]), shape.parts[0].kind);
        }
        return array;
    }
    const Ref made = objects.allocate(*shape.type);
    std::ranges::for_each(shape.parts, [&](const Shape& part) {
        objects.set(made, shape.type->fields[part.field], load(archive, objects, part));
    });
    return made;
}

std::string saveAll(const data::Batch& batch, const Shape& shape, Annotator* notes) {
    const Mutator objects(batch.objects->heap, Mutator::Reads);
    Saver saver(objects, notes);
    std::ranges::for_each(heap::recordsOf(objects, *batch.objects), [&](Ref record) { saver.save(record, shape); });
    return std::move(saver.bytes).str();
}

} // namespace

Contender boostArchive(heap::Heap& heap, const Shape& shape) {
    return {[=](const data::Batch& batch) { return saveAll(batch, shape, nullptr); },
            [=, &heap](std::string_view bytes, Count count) {
                std::ispanstream source(bytes);
                boost::archive::binary_iarchive archive(source, boost::archive::no_codecvt);
                for (Mutator objects(heap); count > 0; --count) {
                    load(archive, objects, shape);
                }
            },
            [=](const data::Batch& batch, std::string_view, Annotator& notes) { saveAll(batch, shape, &notes); }};
}

} // namespace crossings::workbench
