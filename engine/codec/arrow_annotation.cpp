#include "codec/annotations.h"
#include "codec/arrow_columns.h"
#include "codec/arrow_ipc.h"

#include <arrow/array.h>
#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/api.h>
#include <arrow/record_batch.h>

namespace crossings::codec {
namespace {

/// A flatbuffer's string is its length, its letters and a zero.
void findNames(std::string_view metadata, const data::Type& type, std::vector<Region>& regions) {
    for (const data::Field& field : type.fields) {
        const auto size = static_cast<std::uint32_t>(field.name.size());
        const auto at = metadata.find(std::string(reinterpret_cast<const char*>(&size), 4) + field.name + '\0');
        if (at != std::string_view::npos && size > 0) {
            regions.push_back({metadata.substr(at + 4, size), Role::FieldName, "column", field.name});
        }
        findNames(metadata, field.type, regions);
    }
}

void findBuffers(const arrow::ArrayData& array, const data::Column& column, const std::string& name,
                 std::vector<Region>& regions) {
    for (const auto& [index, buffer] : array.buffers | std::views::enumerate) {
        if (!buffer || buffer->size() == 0) {
            continue;
        }
        const bool offsets = index == 1 && column.type.kind >= data::Kind::String;
        std::vector<std::string> first;
        for (std::size_t row = 0; index > 0 && row < std::min(column.size, 4UZ); ++row) {
            first.push_back(offsets ? std::to_string(column.begin(row)) : showValue(column, row));
        }
        regions.push_back({std::string_view(*buffer),
                           index == 0 ? Role::Framing
                           : offsets  ? Role::Length
                                      : Role::Value,
                           name + (index == 0 ? ": null bits"
                                   : offsets  ? ": offsets"
                                              : ""),
                           join(first, ", ") + (index > 0 && column.size > 4 ? ", …" : "")});
    }
    const auto& children = column.type.kind == data::Kind::Map ? array.child_data[0]->child_data : array.child_data;
    for (const auto& [child, part, field] : std::views::zip(children, column.children, column.type.fields)) {
        findBuffers(*child, part, name + "." + field.name, regions);
    }
}

} // namespace

void annotateArrow(std::string_view messages, data::Type& row, Annotator& notes) {
    notes.name("Arrow IPC");
    while (!messages.empty()) {
        arrow::io::BufferReader input(std::make_shared<arrow::Buffer>(messages));
        const auto message = check(arrow::ipc::ReadMessage(&input));
        if (!message) {
            fail("An Arrow stream ends early.");
        }
        const std::string_view whole = messages.substr(0, check(input.Tell()));
        const std::size_t size = whole.size() - message->body_length() - 8;
        notes.take(messages, 4, Role::Framing, "message");
        notes.take(messages, 4, Role::Length, "length", std::to_string(size));
        arrow::ipc::DictionaryMemo dictionaries;
        std::vector<Region> regions;
        if (message->type() == arrow::ipc::MessageType::SCHEMA) {
            row = fromArrow(*arrow::struct_(check(arrow::ipc::ReadSchema(*message, &dictionaries))->fields()));
            findNames(messages.substr(0, size), row, regions);
            annotateRegions(messages.substr(0, size), regions, Role::TypeName, "schema", notes);
        } else {
            const data::Batch rows = readArrowBatch(whole, row);
            const auto batch = check(arrow::ipc::ReadRecordBatch(*message, toArrow(row.allNullable()), &dictionaries,
                                                                 arrow::ipc::IpcReadOptions::Defaults()));
            describeRows(rows, row, notes);
            notes.take(messages, size, Role::Framing, "where each buffer lies", showCount(rows.records, "row"));
            for (const auto& [array, column, field] : std::views::zip(batch->column_data(), rows.columns, row.fields)) {
                findBuffers(*array, *column, field.name, regions);
            }
            annotateRegions(messages.substr(0, message->body_length()), regions, Role::Padding, "padding", notes);
        }
        messages = messages.substr(whole.end() - messages.begin());
    }
}

} // namespace crossings::codec
