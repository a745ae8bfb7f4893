#include "base/text.h"
#include "codec/annotations.h"
#include "codec/arrow_ipc.h"
#include "codec/unsafe_row.h"
#include "workbench/contender.h"

#include <spanstream>

// Objects to columns and back, which is the work of a Dataset's Encoder.

namespace crossings::workbench {
namespace {

using data::Batch;
using data::Column;
using data::Kind;
using heap::Mutator;
using heap::Ref;
using heap::Value;

bool isBox(const Shape& shape) {
    return shape.type != nullptr && heap::isBox(*shape.type);
}
bool isBinary(const Shape& shape) {
    return shape.isArray() && shape.parts[0].kind == 'B';
}

data::Type typeOf(const Shape& shape) {
    static const std::map<char, Kind> primitives{
        {'Z', Kind::Boolean}, {'B', Kind::Byte}, {'I', Kind::Int}, {'J', Kind::Long}, {'D', Kind::Double}};
    if (shape.type == nullptr || shape.isString() || isBinary(shape)) {
        return {shape.isString()                ? Kind::String
                : isBinary(shape)               ? Kind::Binary
                : heap::isReference(shape.kind) ? Kind::Null
                                                : primitives.at(shape.kind)};
    }
    if (isBox(shape) || shape.isArray()) {
        return isBox(shape) ? typeOf(shape.parts[0]) : data::Type::arrayOf(typeOf(shape.parts[0]), true);
    }
    if (shape.parts.empty()) {
        fail("It needs at least one field in {}.", shape.type->name);
    }
    return data::Type::structOf({std::from_range, shape.parts | std::views::transform([](const Shape& part) {
                                                      return data::Field{part.name, typeOf(part)};
                                                  })});
}

void push(const Mutator& objects, Value value, const Shape& shape, Column& column) {
    const auto object = Ref(value);
    if (!heap::isReference(shape.kind)) {
        column.push(value);
    } else if (object == 0) {
        column.pushNull();
    } else if (shape.isString()) {
        column.push(std::string_view(heap::lettersOf(objects, object).utf8()));
    } else if (isBinary(shape)) {
        column.push(std::string_view(objects.elements(object), objects.length(object)));
    } else if (isBox(shape)) {
        column.push(shape.parts[0].in(objects, object));
    } else {
        for (auto&& [part, child] : std::views::zip(shape.parts, column.children)) {
            for (Count index = 0; index < (shape.isArray() ? objects.length(object) : 1); ++index) {
                push(objects, shape.isArray() ? objects.element(object, index, part.kind) : part.in(objects, object),
                     part, child);
            }
        }
        column.close();
    }
}

Value build(Mutator& objects, const Column& column, std::size_t row, const Shape& shape);

template <class Fields>
Ref instance(Mutator& objects, const Fields& fields, std::size_t row, const Shape& shape) {
    const Ref made = objects.allocate(*shape.type);
    for (const auto& [part, child] : std::views::zip(shape.parts, fields)) {
        objects.set(made, shape.type->fields[part.field], build(objects, child, row, part));
    }
    return made;
}

Value build(Mutator& objects, const Column& column, std::size_t row, const Shape& shape) {
    if (shape.type == nullptr || column.isNull(row)) {
        return heap::isReference(shape.kind) ? 0 : column.integer(row);
    }
    if (shape.isString() || isBox(shape)) {
        return isBox(shape) ? objects.box(shape.parts[0].kind, column.integer(row))
                            : heap::newString(objects, column.string(row));
    }
    if (!shape.isArray()) {
        return instance(objects, column.children, row, shape);
    }
    const Ref made = objects.allocateArray(*shape.type, Count(column.end(row) - column.begin(row)));
    for (Count index = 0; index < objects.length(made); ++index) {
        const std::size_t at = column.begin(row) + index;
        objects.setElement(made, index,
                           isBinary(shape) ? column.bytes[at] : build(objects, column.children[0], at, shape.parts[0]),
                           shape.parts[0].kind);
    }
    return made;
}

/// A class's fields are the row's columns. Anything else is one column.
struct Encoder {
    Encoder(heap::Heap& owner, Shape record)
        : heap(owner), shape(std::move(record)), row(typeOf(shape)), spread(row.kind == Kind::Struct) {
        if (!spread) {
            row = data::Type::structOf({{"value", row}});
        }
    }

    Batch toColumns(const Batch& batch) const {
        const Mutator objects(heap, Mutator::Reads);
        Column all = Column::of(row);
        for (const Ref record : heap::recordsOf(objects, *batch.objects)) {
            push(objects, record, shape, spread ? all : all.children[0]);
        }
        return Batch::of(std::move(all.children), batch.rows());
    }
    void toObjects(const Batch& batch) const {
        Mutator objects(heap);
        const auto fields =
            batch.columns | std::views::transform([](auto& column) -> const Column& { return *column; });
        for (std::size_t index = 0; index < batch.rows(); ++index) {
            spread ? instance(objects, fields, index, shape) : build(objects, fields[0], index, shape);
        }
    }

    heap::Heap& heap;
    Shape shape;
    data::Type row;
    bool spread;
};

} // namespace

Contender unsafeRows(heap::Heap& heap, const Shape& shape) {
    const Encoder encoder(heap, shape);
    const codec::UnsafeRows rows(encoder.row);
    return {[=](const Batch& batch) {
                std::string bytes;
                rows.write(encoder.toColumns(batch), bytes);
                return bytes;
            },
            [=](std::string_view bytes, Count count) {
                encoder.toObjects(rows.read(*std::ispanstream(bytes).rdbuf(), count).value());
            },
            [=](const Batch&, std::string_view bytes, Annotator& notes) { rows.annotate(bytes, notes); }};
}

Contender arrowStream(heap::Heap& heap, const Shape& shape) {
    const Encoder encoder(heap, shape);
    const std::size_t schemaSize = codec::arrowSchemaMessage(encoder.row).size();
    return {[=](const Batch& batch) {
                return codec::arrowSchemaMessage(encoder.row) +
                       codec::arrowBatchMessage(encoder.toColumns(batch), encoder.row);
            },
            [=](std::string_view bytes, Count) {
                encoder.toObjects(codec::readArrowBatch(bytes.substr(schemaSize), encoder.row));
            },
            [](const Batch&, std::string_view bytes, Annotator& notes) { codec::annotatePayload(bytes, notes); }};
}

} // namespace crossings::workbench
