#pragma once

#include "base/files.h"
#include "trace/events.h"

#include <functional>
#include <span>

/// A .crossings file is a header and then chunks of events, so it can be appended to as a run goes.
namespace crossings::trace {

inline constexpr std::uint32_t formatVersion = 2;
inline constexpr Bytes maxRecordingSize = 2 * GiB;

std::string fileHeader();
/// A chunk: encoded events, behind their length and checksums.
std::string framed(std::string_view body);
/// A sweep's file is its recordings end to end.
bool startsRecording(std::string_view bytes);
bool isRecordingFile(const Path& path);
/// Throws an Error if saving a recording there would replace a file of another kind.
void requireRoomForRecording(const Path& path);
/// Refuses a foreign file by its first bytes, however large it is.
std::string readRecordingFile(const Path& path);

/// Passes on each whole chunk while `take` returns true, as far as a torn one or another recording, and returns where
/// it stopped. Throws an Error, which starts with `name`, for a file that is foreign, newer or corrupt.
std::size_t readChunks(std::string_view file, const std::string& name,
                       const std::function<bool(std::string_view body, std::vector<Event>)>& take);

} // namespace crossings::trace
