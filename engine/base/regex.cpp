#include "base/regex.h"

#include "base/checkpoint.h"
#include "base/conditions.h"
#include "base/text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

namespace crossings {

Regex::Regex(std::string_view pattern) {
    int error = 0;
    std::size_t place = 0;
    const std::string whole = "(*ANYCRLF)" + std::string(pattern);
    code_.reset(pcre2_compile(PCRE2_SPTR(whole.data()), whole.size(), PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error,
                              &place, nullptr),
                pcre2_code_free);
    if (!code_ || (pattern.contains('[') && (pattern.contains("&&") || pattern.contains("[[")))) {
        failWith({ErrorKind::Runtime, "INVALID_PARAMETER_VALUE.PATTERN", "22023"},
                 "The pattern '{value}' is invalid, or has a class that Crossings does not support.", pattern);
    }
    pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);
    found_.reset(pcre2_match_data_create_from_pattern(code_.get(), nullptr), pcre2_match_data_free);
}

bool Regex::find(std::string_view words, std::size_t from) {
    checkpoint();
    const auto match = [&](unsigned options) {
        return pcre2_match(code_.get(), PCRE2_SPTR(words.data()), words.size(), from, options, found_.get(), nullptr);
    };
    int result = match(0);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT) {
        result = match(PCRE2_NO_JIT);
    }
    if (result < PCRE2_ERROR_NOMATCH) {
        fail("A regular expression backtracks past its limit on '{}'.", shortened(words, 60));
    }
    return result >= 0;
}

Count Regex::groups() const {
    return Count{pcre2_get_ovector_count(found_.get())} - 1;
}

std::string_view Regex::group(std::string_view words, Count index) const {
    if (index < 0 || index > groups()) {
        failWith({ErrorKind::Runtime, "INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX", "22023"},
                 "Expects group index between 0 and {groupCount}, but got {groupIndex}.", groups(), index);
    }
    const std::size_t* ends = pcre2_get_ovector_pointer(found_.get()) + (2 * index);
    return ends[0] == PCRE2_UNSET ? std::string_view() : words.substr(ends[0], ends[1] - ends[0]);
}

} // namespace crossings
