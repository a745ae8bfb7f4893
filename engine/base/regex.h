#pragma once

#include "base/units.h"

#include <memory>
#include <string_view>

struct pcre2_real_code_8;
struct pcre2_real_match_data_8;

namespace crossings {

/// A pattern as Java writes it. PCRE2 reads those alike, but for the intersection of classes and Java's own names for
/// them. It remembers its latest match, and so is for one thread.
class Regex {
public:
    /// Throws an Error in Spark's words.
    explicit Regex(std::string_view pattern);

    bool find(std::string_view words, std::size_t from = 0);

    /// Calls `visit` with each match while it returns true.
    void forEach(std::string_view words, const auto& visit) {
        for (std::size_t from = 0; from <= words.size() && find(words, from);) {
            const std::string_view whole = group(words, 0);
            if (!visit(whole)) {
                return;
            }
            from = whole.end() - words.begin() + (whole.empty() ? 1 : 0);
            while (from < words.size() && (words[from] & 0xC0) == 0x80) {
                ++from;
            }
        }
    }

    Count groups() const;
    /// Of the latest match; empty if it took no part.
    std::string_view group(std::string_view words, Count index) const;

private:
    std::shared_ptr<pcre2_real_code_8> code_;
    std::shared_ptr<pcre2_real_match_data_8> found_;
};

} // namespace crossings
