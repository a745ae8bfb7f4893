#pragma once

#include "base/files.h"
#include "eventlog/decompression.h"

#include <functional>

namespace crossings::eventlog {

/// By its first bytes or, for a folder, its files' names.
bool looksLikeLog(const Path& path);
/// Whether Spark has marked it as in progress, and written to it in the last hour.
bool isBeingWritten(const Path& path);

/// The files that one log is made of: a single one, or the parts in a rolling folder or a zip.
class LogFiles {
public:
    /// `waitForMore` is asked at the end of what has been written, and says whether to look again.
    LogFiles(Path path, std::function<bool()> waitForMore);

    /// Each part's text, in order.
    std::generator<Pieces> parts();
    Bytes bytesRead() const { return read_; }
    double shareRead() const { return std::min(double(read_) / double(size_ + 1), 1.0); }

private:
    Pieces fileBytes(Path file, std::function<bool()> isComplete);
    Pieces archived(Path file, std::string entry);

    Path path_;
    std::function<bool()> waitForMore_;
    Bytes size_ = 0;
    Bytes read_ = 0;
};

} // namespace crossings::eventlog
