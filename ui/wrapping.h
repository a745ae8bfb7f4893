#pragma once

#include "base/text.h"
#include "ui/picture.h"

namespace crossings::ui {

/// As many words on each line as fit. The last of `most` lines has all that is left.
inline std::vector<std::string> wrapped(const Canvas& canvas, const std::string& words, double width,
                                        const Canvas::Type& type, std::size_t most) {
    std::vector<std::string> lines;
    for (const std::string& word : split(words, ' ')) {
        const bool startsLine =
            lines.empty() || (lines.size() < most && canvas.width(lines.back() + " " + word, type) > width);
        if (startsLine) {
            lines.push_back(word);
        } else {
            lines.back() += " " + word;
        }
    }
    return lines;
}

} // namespace crossings::ui
