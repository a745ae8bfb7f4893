#pragma once

#include "analysis/table.h"
#include "analysis/tint.h"

namespace crossings::analysis {

inline constexpr std::array roleNames{"Framing", "Type name", "Field name", "Length", "Padding", "Value", "Reference"};

/// What is known of the bytes of one crossing.
struct Inspection {
    struct Share {
        std::string name;
        Bytes bytes;
        Tint tint;
    };
    std::string title;
    std::string note; ///< Whose bytes these are; or if there are none, why.
    const trace::Sampled* sample = nullptr;
    std::string verdict;
    std::vector<Share> shares; ///< By role, or of a task by part.
    std::string sizesTitle;
    std::vector<std::pair<std::string, double>> sizes;
};

/// All that the sample's task encoded in the same way, as one crossing.
trace::Crossing encodingOf(const trace::Recording& recording, const trace::Sampled& sample);
/// The closest that was kept to a crossing's own bytes.
const trace::Sampled* sampleFor(const trace::Recording& recording, const trace::Crossing& crossing);
/// Of the focus's parcel or task. Failing that, of the most rows among those that the focus covers.
Inspection inspect(const trace::Recording& recording, const Focus& focus);
Table toTable(const Inspection& inspection);
std::vector<Inspection::Share> sharesByRole(const Annotation& notes);
/// "4f 73 6c", with dots for bytes that were left out of a file, and an ellipsis past `most`.
std::string showHex(const ByteRun& run, std::size_t most);

} // namespace crossings::analysis
