#pragma once

#include "data/batch.h"

/// Arrow's IPC messages, one at a time. A stream is its schema and then its batches.
namespace crossings::codec {

std::string arrowSchemaMessage(const data::Type& row);
std::string arrowBatchMessage(const data::Batch& batch, const data::Type& row);
/// Throws an Error unless the message is a sound batch of that type.
data::Batch readArrowBatch(std::string_view message, const data::Type& row);

} // namespace crossings::codec
