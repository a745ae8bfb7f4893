#include "codec/utf8.h"

#include <unicode/unistr.h>

#include <algorithm>

namespace crossings::codec {

std::string_view asJavaReads(std::string_view words, std::string& spare) {
    const auto highest = std::ranges::fold_left(words, 0, std::bit_or());
    if ((highest & 0x80) == 0) {
        return words;
    }
    spare.clear();
    return icu::UnicodeString::fromUTF8(words).toUTF8String(spare);
}

} // namespace crossings::codec
