#pragma once

#include "data/printing.h"

namespace crossings::expr {

/// A pattern such as yyyy-MM-dd, with the letters of Java's DateTimeFormatter.
class TimePattern {
public:
    /// Throws an Error that names any letter that is not implemented.
    explicit TimePattern(std::string_view pattern);

    void print(std::int64_t micros, const data::Zone& zone, std::string& out) const;
    std::optional<std::int64_t> parse(std::string_view words, const data::Zone& zone) const;

private:
    struct Part {
        char letter = 0; ///< 0 for plain text.
        int width = 0;
        std::string plain;
    };
    struct Parser;

    std::vector<Part> parts_;
};

} // namespace crossings::expr
