#include "codec/arrow_columns.h"

#include "base/conditions.h"
#include "codec/arrow_ipc.h"
#include "codec/arrow_memory.h"

#include <arrow/array.h>
#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/api.h>
#include <arrow/record_batch.h>
#include <arrow/util/bit_util.h>

namespace crossings::codec {
namespace {

using data::Column;
using data::Kind;
using data::Type;

std::shared_ptr<arrow::DataType> arrowType(const Type& type) {
    arrow::FieldVector fields;
    for (const data::Field& field : type.fields) {
        fields.push_back(
            arrow::field(field.name, arrowType(field.type), field.nullable || field.type.kind == Kind::Null));
    }
    switch (type.kind) {
    case Kind::Decimal:
        return arrow::decimal128(type.precision, type.scale);
    case Kind::Array:
        return arrow::list(fields[0]);
    case Kind::Map:
        return std::make_shared<arrow::MapType>(fields[0], fields[1]);
    case Kind::Struct:
        return arrow::struct_(fields);
    case Kind::YearMonth:
        unsupported("intervals of months in Arrow or Parquet");
    default:
        static const std::map<Kind, std::shared_ptr<arrow::DataType>> plain{
            {Kind::Null, arrow::null()},
            {Kind::Boolean, arrow::boolean()},
            {Kind::Byte, arrow::int8()},
            {Kind::Short, arrow::int16()},
            {Kind::Int, arrow::int32()},
            {Kind::Long, arrow::int64()},
            {Kind::Float, arrow::float32()},
            {Kind::Double, arrow::float64()},
            {Kind::Date, arrow::date32()},
            {Kind::TimestampNtz, arrow::timestamp(arrow::TimeUnit::MICRO)},
            {Kind::Timestamp, arrow::timestamp(arrow::TimeUnit::MICRO, "UTC")},
            {Kind::DayTime, arrow::duration(arrow::TimeUnit::MICRO)},
            {Kind::String, arrow::utf8()},
            {Kind::Binary, arrow::binary()}};
        return plain.at(type.kind);
    }
}

std::shared_ptr<arrow::Buffer> bitmap(std::size_t size, const auto& isSet) {
    std::vector<std::uint8_t> bits((size + 7) / 8);
    for (std::size_t row = 0; row < size; ++row) {
        bits[row / 8] |= (isSet(row) ? 1U : 0U) << (row % 8);
    }
    return arrow::Buffer::FromVector(std::move(bits));
}

std::shared_ptr<arrow::ArrayData> arrowData(const Column& column, const std::shared_ptr<arrow::DataType>& type) {
    const Kind kind = column.type.kind;
    const auto size = Count(column.size);
    if (kind == Kind::Null) {
        return arrow::ArrayData::Make(type, size, {nullptr}, size);
    }
    auto array = arrow::ArrayData::Make(
        type, size, {column.nulls.empty() ? nullptr : bitmap(size, [&](auto row) { return !column.isNull(row); })});
    if (kind == Kind::Boolean) {
        array->buffers.push_back(bitmap(size, [&](auto row) { return column.integer(row) != 0; }));
    } else if (kind < Kind::String) {
        std::string values;
        const std::size_t width = type->byte_width();
        values.reserve(width * size);
        for (std::size_t row = 0; row < column.size; ++row) {
            const data::Wide bits = kind == Kind::Decimal ? column.decimal(row) : data::fixedBits(column, row);
            values.append(reinterpret_cast<const char*>(&bits), width);
        }
        array->buffers.push_back(arrow::Buffer::FromString(std::move(values)));
    } else if (kind != Kind::Struct) {
        if (size > 0 && !std::in_range<std::int32_t>(column.words.back())) {
            fail("One Arrow batch cannot hold more than 2 GiB of a column.");
        }
        std::vector<std::int32_t> offsets{0};
        offsets.append_range(column.words);
        array->buffers.push_back(arrow::Buffer::FromVector(std::move(offsets)));
    }
    if (column.type.isBytes()) {
        array->buffers.push_back(std::make_shared<arrow::Buffer>(column.bytes)); // borrowed
    }
    auto parent = array;
    if (kind == Kind::Map) { // a list of structs
        parent = array->child_data.emplace_back(
            arrow::ArrayData::Make(type->field(0)->type(), Count(column.children[0].size), {nullptr}, 0));
    }
    for (const auto& [index, child] : column.children | std::views::enumerate) {
        parent->child_data.push_back(arrowData(child, parent->type->field(int(index))->type()));
    }
    return array;
}

void appendRange(const arrow::Array& array, Count first, Count last, Column& column) {
    const Kind kind = column.type.kind;
    const int width = array.type()->byte_width();
    // Parquet files also hold unsigned numbers and milliseconds, which are widened.
    const bool isUnsigned = arrow::is_unsigned_integer(array.type_id());
    const bool millis = array.type_id() == arrow::Type::TIMESTAMP &&
                        static_cast<const arrow::TimestampType&>(*array.type()).unit() == arrow::TimeUnit::MILLI;
    for (Count row = first; row < last; ++row) {
        if (array.IsNull(row)) {
            column.pushNull();
        } else if (kind == Kind::Boolean) {
            column.push(static_cast<const arrow::BooleanArray&>(array).Value(row));
        } else if (column.type.isBytes()) {
            column.push(static_cast<const arrow::BinaryArray&>(array).GetView(row));
        } else if (kind == Kind::Struct) {
            for (auto&& [index, child] : column.children | std::views::enumerate) {
                appendRange(*static_cast<const arrow::StructArray&>(array).field(int(index)), row, row + 1, child);
            }
            column.close();
        } else if (column.type.isNested()) {
            const auto& list = static_cast<const arrow::ListArray&>(array);
            for (auto&& [index, child] : column.children | std::views::enumerate) {
                const auto values = kind == Kind::Map
                                        ? static_cast<const arrow::StructArray&>(*list.values()).field(int(index))
                                        : list.values();
                appendRange(*values, list.value_offset(row), list.value_offset(row + 1), child);
            }
            column.close();
        } else {
            data::Wide bits = 0;
            std::memcpy(&bits, array.data()->buffers[1]->data() + ((array.offset() + row) * width), width);
            kind == Kind::Decimal  ? column.push(bits)
            : isUnsigned || millis ? column.push(static_cast<std::int64_t>(bits) * (millis ? 1000 : 1))
                                   : data::pushFixedBits(column, static_cast<std::uint64_t>(bits));
        }
    }
}

} // namespace

std::shared_ptr<arrow::Schema> toArrow(const Type& row) {
    return arrow::schema(arrowType(row)->fields());
}

std::shared_ptr<arrow::RecordBatch> toArrow(const data::Batch& batch, const std::shared_ptr<arrow::Schema>& schema) {
    arrow::ArrayDataVector arrays;
    for (const auto& [column, field] : std::views::zip(batch.columns, schema->fields())) {
        arrays.push_back(arrowData(*column, field->type()));
    }
    return arrow::RecordBatch::Make(schema, batch.records, std::move(arrays));
}

Type fromArrow(const arrow::DataType& type) {
    using Id = arrow::Type;
    static const std::map<Id::type, Kind> kinds{
        {Id::NA, Kind::Null},       {Id::BOOL, Kind::Boolean},  {Id::INT8, Kind::Byte},
        {Id::INT16, Kind::Short},   {Id::INT32, Kind::Int},     {Id::INT64, Kind::Long},
        {Id::UINT8, Kind::Short},   {Id::UINT16, Kind::Int},    {Id::UINT32, Kind::Long},
        {Id::FLOAT, Kind::Float},   {Id::DOUBLE, Kind::Double}, {Id::DATE32, Kind::Date},

        {Id::STRING, Kind::String}, {Id::BINARY, Kind::Binary}, {Id::DECIMAL128, Kind::Decimal},
        {Id::LIST, Kind::Array},    {Id::MAP, Kind::Map},       {Id::STRUCT, Kind::Struct}};
    if (const auto* moment = dynamic_cast<const arrow::TimestampType*>(&type)) {
        const bool hasZone = !moment->timezone().empty();
        if (moment->unit() == arrow::TimeUnit::NANO) {
            reject("PARQUET_TYPE_ILLEGAL", "42846", "Illegal Parquet type: INT64 (TIMESTAMP(NANOS,{hasZone})).",
                   hasZone);
        }
        return {hasZone ? Kind::Timestamp : Kind::TimestampNtz};
    }
    if (type.id() == Id::DURATION) {
        return Type::interval(data::TimeUnit::Day, data::TimeUnit::Second);
    }
    if (!kinds.contains(type.id())) {
        unsupported("columns of the type {}", type.ToString());
    }
    if (const auto* decimal = dynamic_cast<const arrow::DecimalType*>(&type)) {
        return Type::decimal(decimal->precision(), decimal->scale());
    }
    Type result{kinds.at(type.id())};
    for (const auto& field : (result.kind == Kind::Map ? *type.field(0)->type() : type).fields()) {
        result.fields.push_back({field->name(), fromArrow(*field->type())});
    }
    return result.kind == Kind::Array ? Type::arrayOf(result.child(), true)
           : result.kind == Kind::Map ? Type::mapOf(result.child(), result.child(1), true)
                                      : result;
}

Column fromArrow(const arrow::Array& array, const Type& type) {
    Column column = Column::of(type);
    column.words.reserve(array.length());
    appendRange(array, 0, array.length(), column);
    return column;
}

std::string arrowSchemaMessage(const Type& row) {
    return check(arrow::ipc::SerializeSchema(*toArrow(row)))->ToString();
}

std::string arrowBatchMessage(const data::Batch& batch, const Type& row) {
    auto options = arrow::ipc::IpcWriteOptions::Defaults();
    options.memory_pool = arrowPool();
    return check(arrow::ipc::SerializeRecordBatch(*toArrow(batch, toArrow(row)), options))->ToString();
}

data::Batch readArrowBatch(std::string_view message, const Type& row) {
    arrow::io::BufferReader input(std::make_shared<arrow::Buffer>(message));
    arrow::ipc::DictionaryMemo dictionaries;
    const auto batch = check(arrow::ipc::ReadRecordBatch(toArrow(row.allNullable()), &dictionaries,
                                                         arrow::ipc::IpcReadOptions::Defaults(), &input));
    check(batch->Validate());
    std::vector<Column> columns;
    for (const auto& [array, field] : std::views::zip(batch->columns(), row.fields)) {
        columns.push_back(fromArrow(*array, field.type));
    }
    return data::Batch::of(std::move(columns), batch->num_rows());
}

} // namespace crossings::codec
