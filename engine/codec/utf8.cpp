#include "codec/utf8.h"

#include <unicode/unistr.h>
#include <unicode/utf8.h>

namespace crossings::codec {

std::string_view asJavaReads(std::string_view words, std::string& spare) {
    const char* bytes = words.data();
    UChar32 letter = 0;
    for (std::size_t at = 0; at < words.size() && letter >= 0;) {
        U8_NEXT(bytes, at, words.size(), letter); // NOLINT: the macro's own arithmetic
    }
    if (letter >= 0) {
        return words;
    }
    spare.clear();
    return icu::UnicodeString::fromUTF8(words).toUTF8String(spare);
}

} // namespace crossings::codec
