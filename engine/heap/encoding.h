#pragma once

#include "base/units.h"

#include <string>
#include <vector>

namespace crossings::heap {

struct Registration {
    std::string name;
    int id = -1; ///< Unless set, the next that is free.
};

/// Which serializer turns objects into bytes, with Spark's settings for it.
struct Encoding {
    enum class Kind : std::uint8_t { None, Java, Kryo };
    Kind kind = Kind::None; ///< None for records that are not objects.
    int resetAfter = 100;
    bool fixedWidth = true; ///< spark.kryo.unsafe
    bool tracksReferences = true;
    bool registrationRequired = false;
    Bytes largestBuffer = 64 * MiB;
    std::vector<Registration> registered;
};

} // namespace crossings::heap
