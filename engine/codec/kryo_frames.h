#pragma once

#include "data/batch.h"

namespace crossings::codec {

enum class KryoKey : std::uint8_t { None, Int, Long };

/// Each batch as a Kryo byte array, after its key if it has one. Spark picks Kryo by itself for such simple types,
/// whatever spark.serializer says, so this is how a Python RDD's pickles are cached and shuffled.
const data::Serializer& kryoFrames(KryoKey key);

} // namespace crossings::codec
