#pragma once

#include <string>

namespace crossings::codec {

/// A string keeps whatever bytes it was given until Java reads it, and those that mean nothing then become U+FFFD. The
/// result is `words` itself, or else lives in `spare`.
std::string_view asJavaReads(std::string_view words, std::string& spare);

} // namespace crossings::codec
