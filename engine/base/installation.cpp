#include "base/installation.h"

#include "base/locations.h"

namespace crossings::installation {

std::string version() {
    return CROSSINGS_VERSION;
}

Path program(std::string_view name) {
    return Path(CROSSINGS_ENVIRONMENT) / "bin" / name;
}

Path pythonPackages() {
    return Path(CROSSINGS_SOURCE) / "engine" / "python";
}

Path fonts() {
    return Path(CROSSINGS_ENVIRONMENT) / "fonts";
}

Path resources() {
    return Path(CROSSINGS_SOURCE) / "resources";
}

Path lessons() {
    return resources() / "lessons";
}

} // namespace crossings::installation
