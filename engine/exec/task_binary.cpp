#include "exec/lineage.h"

#include <boost/archive/binary_iarchive.hpp>
#include <boost/archive/binary_oarchive.hpp>
#include <boost/pfr/core.hpp>
#include <boost/serialization/map.hpp>
#include <boost/serialization/shared_ptr.hpp>
#include <boost/serialization/std_variant.hpp>
#include <boost/serialization/string.hpp>
#include <boost/serialization/vector.hpp>

#include <spanstream>
#include <sstream>

namespace boost::serialization {

/// Every part of a program is a plain struct, and is archived member by member.
template <class Archive, class Part>
    requires std::is_aggregate_v<Part>
void serialize(Archive& archive, Part& part, unsigned /*version*/) {
    pfr::for_each_field(part, [&](auto& member) { archive & member; });
}

} // namespace boost::serialization

namespace crossings::exec {

std::string pack(const StageProgram& program) {
    std::ostringstream bytes;
    boost::archive::binary_oarchive(bytes, boost::archive::no_codecvt) << program;
    return std::move(bytes).str();
}

StageProgram unpack(std::string_view binary) {
    std::ispanstream bytes(binary);
    StageProgram program;
    boost::archive::binary_iarchive(bytes, boost::archive::no_codecvt) >> program;
    return program;
}

} // namespace crossings::exec
