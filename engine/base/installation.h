#pragma once

#include "base/files.h"

/// Where the parts that ship with the program are.
namespace crossings::installation {

std::string version();
Path program(std::string_view name);
Path pythonPackages();
Path pythonLibraries();
Path fonts();
Path resources();
Path lessons();

} // namespace crossings::installation
