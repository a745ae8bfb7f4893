#pragma once

#include "data/batch.h"

#include <functional>

/// Explanations of bytes that pass through the engine without a Serializer.
namespace crossings::codec {

/// It knows every opcode of protocols 2 to 5, and builds no object.
void annotatePickle(std::string_view pickle, Annotator& notes);
/// A schema message sets `row`, which a batch needs.
void annotateArrow(std::string_view messages, data::Type& row, Annotator& notes);
/// What passes through a pipe: a pickle, Arrow messages or lines of text, told apart by the first byte.
void annotatePayload(std::string_view bytes, data::Type& arrowRow, Annotator& notes);
void annotatePayload(std::string_view bytes, Annotator& notes);
/// A library's message, which is shown as `label`, with `payloads` somewhere inside it.
void annotateEnvelope(std::string_view message, std::string_view label, const std::vector<std::string_view>& payloads,
                      Annotator& notes);
/// Something that lies inside a message.
struct Region {
    std::string_view bytes;
    Role role;
    std::string label;
    std::string value;
};

/// What lies between the regions is `filler`.
void annotateRegions(std::string_view bytes, std::vector<Region> regions, Role filler, std::string_view label,
                     Annotator& notes);

/// The batch's first rows as text, and its size as columns.
void describeRows(const data::Batch& batch, const data::Type& row, Annotator& notes);
void weighColumns(const data::Columns& columns, Annotator& notes);
std::string showValue(const data::Column& column, std::size_t row);

} // namespace crossings::codec
