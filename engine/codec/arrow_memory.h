#pragma once

#include <arrow/type_fwd.h>

namespace crossings::codec {

/// For every call to Arrow that takes a pool. Arrow's own would not be charged to an executor.
arrow::MemoryPool* arrowPool();

} // namespace crossings::codec
