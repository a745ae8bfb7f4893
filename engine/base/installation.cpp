#include "base/installation.h"

#include "base/locations.h"
#include "base/platform.h"

namespace crossings::installation {
namespace {

/// Where the program is installed, wherever that has been moved to. Nothing for one that runs from its checkout.
const std::optional<Path>& prefix() {
    static const Path above = platform::executable().parent_path().parent_path();
    static const auto found = std::filesystem::exists(above / "share/crossings") ? std::optional(above) : std::nullopt;
    return found;
}

/// A package's prefix is its environment too. A plain `cmake --install` goes on using the one that it was built in.
Path environment() {
    return prefix() && std::filesystem::exists(*prefix() / "conda-meta") ? *prefix() : CROSSINGS_ENVIRONMENT;
}

} // namespace

std::string version() {
    return CROSSINGS_VERSION;
}

Path program(std::string_view name) {
    return environment() / "bin" / name;
}

Path pythonPackages() {
    return prefix() ? *prefix() / "share/crossings/python" : Path(CROSSINGS_SOURCE) / "engine/python";
}

Path pythonLibraries() {
    return environment() / "lib/python3.13/site-packages";
}

Path fonts() {
    return environment() / "fonts";
}

Path resources() {
    return prefix() ? *prefix() / "share/crossings" : Path(CROSSINGS_SOURCE) / "resources";
}

Path lessons() {
    return resources() / "lessons";
}

} // namespace crossings::installation
