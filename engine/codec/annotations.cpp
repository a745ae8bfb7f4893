#include "codec/annotations.h"

#include "base/text.h"
#include "data/printing.h"

namespace crossings::codec {

void annotatePayload(std::string_view bytes, data::Type& arrowRow, Annotator& notes) {
    if (bytes.starts_with('\x80')) { // neither this byte nor Arrow's can begin UTF-8
        return annotatePickle(bytes, notes);
    }
    if (bytes.starts_with('\xFF')) {
        return annotateArrow(bytes, arrowRow, notes);
    }
    notes.name("text");
    while (!bytes.empty() && !notes.isFull()) {
        const std::string_view line = bytes.substr(0, bytes.find('\n'));
        notes.take(bytes, line.size(), Role::Value, "line", line);
        notes.record({{.type = "line", .value = shortened(line, 240)}});
        notes.take(bytes, bytes.empty() ? 0 : 1, Role::Framing, "line feed");
    }
}

void annotatePayload(std::string_view bytes, Annotator& notes) {
    data::Type row;
    annotatePayload(bytes, row, notes);
}

void annotateEnvelope(std::string_view message, std::string_view label, const std::vector<std::string_view>& payloads,
                      Annotator& notes) {
    for (const std::string_view payload : payloads) {
        const std::size_t start = message.find(payload.substr(0, 256));
        if (notes.isFull() || payload.empty() || start == std::string_view::npos) {
            continue;
        }
        notes.take(message, start, Role::Framing, label);
        if (payload.starts_with('\x80')) {
            annotatePickle(message.substr(0, payload.size()), notes);
            message.remove_prefix(std::min(payload.size(), message.size()));
        } else {
            notes.take(message, payload.size(), Role::Value, "records, already encoded");
        }
    }
    notes.take(message, notes.isFull() ? 0 : message.size(), Role::Framing, label);
}

void annotateRegions(std::string_view bytes, std::vector<Region> regions, Role filler, std::string_view label,
                     Annotator& notes) {
    std::ranges::sort(regions, {}, [](const Region& region) { return region.bytes.data(); });
    for (const Region& region : regions) {
        if (region.bytes.data() >= bytes.data() && region.bytes.end() <= bytes.end()) {
            notes.take(bytes, region.bytes.data() - bytes.data(), filler, label);
            notes.take(bytes, region.bytes.size(), region.role, region.label, region.value);
        }
    }
    notes.take(bytes, bytes.size(), filler, label);
}

std::string showValue(const data::Column& column, std::size_t row) {
    std::string words;
    data::appendText(column, row, data::Zone(), true, words);
    return column.type.kind == data::Kind::String && !column.isNull(row) ? "'" + words + "'" : words;
}

void describeRows(const data::Batch& batch, const data::Type& row, Annotator& notes) {
    for (std::size_t index = 0; index < batch.rows() && notes.wantsRecords(); ++index) {
        std::vector<std::string> fields;
        std::vector<LiveObject> objects{{.type = "Row", .members = std::ssize(row.fields)}};
        for (const auto& [column, field] : std::views::zip(batch.columns, row.fields) | std::views::take(40)) {
            objects.push_back({field.name, field.type.name(), shortened(showValue(*column, index), 240), 1});
            fields.push_back(field.name + "=" + objects.back().value);
        }
        objects[0].value = "Row(" + join(fields, ", ") + ")";
        notes.record(std::move(objects));
    }
    weighColumns(batch.columns, notes);
}

void weighColumns(const data::Columns& columns, Annotator& notes) {

    for (const auto& [index, column] : columns | std::views::enumerate) {
        notes.weigh(index == 0 ? Count(column->size) : 0, column->weight(), "engine columns");
    }
}

} // namespace crossings::codec
