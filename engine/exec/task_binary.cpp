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

/// Boost's own does not compile beside the function above.
template <class Archive, class Part>
void serialize(Archive& archive, std::optional<Part>& part, unsigned /*version*/) {
    bool isPresent = part.has_value();
    archive & isPresent;
    if (isPresent) {
        archive&(part ? *part : part.emplace());
    }
}

template <class Archive>
void serialize(Archive& /*archive*/, crossings::expr::SubqueryLink& /*link*/, unsigned /*version*/) {}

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
