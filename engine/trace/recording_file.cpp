#include "trace/recording_file.h"

#include "base/text.h"
#include "trace/event_codec.h"

#include <boost/endian/conversion.hpp>
#include <xxhash.h>

namespace crossings::trace {
namespace {

constexpr std::string_view magic = "\x89"
                                   "Crossings\r\n";
constexpr std::size_t word = 4;
/// Length, the length's checksum and the body's checksum: a damaged length must not pass for a torn tail.
constexpr std::size_t chunkHeader = 3 * word;

std::string toWord(std::uint32_t value) {
    std::string bytes(word, 0);
    boost::endian::store_little_u32(reinterpret_cast<unsigned char*>(bytes.data()), value);
    return bytes;
}

std::uint32_t wordAt(std::string_view bytes, std::size_t offset) {
    return boost::endian::load_little_u32(reinterpret_cast<const unsigned char*>(bytes.data()) + offset);
}

std::uint32_t checksum(std::string_view bytes) {
    return XXH32(bytes.data(), bytes.size(), 0);
}

std::string headerOf(const Path& path) {
    std::string start(magic.size() + word, 0);
    start.resize(openFile(path).read(start.data(), std::ssize(start)).gcount());
    return start;
}

} // namespace

std::string fileHeader() {
    return std::string(magic) + toWord(formatVersion);
}

std::string framed(std::string_view body) {
    const std::string length = toWord(body.size());
    return (length + toWord(checksum(length)) + toWord(checksum(body))).append(body);
}

bool startsRecording(std::string_view bytes) {
    return bytes.starts_with(magic) && bytes.size() >= magic.size() + word;
}

bool isRecordingFile(const Path& path) {
    return headerOf(path).starts_with(magic);
}

void requireRoomForRecording(const Path& path) {
    requireSameKind(path, magic, "a recording");
}

std::string readRecordingFile(const Path& path) {
    readChunks(headerOf(path), path.string(), {});
    return readFile(path, maxRecordingSize);
}

std::size_t readChunks(std::string_view file, const std::string& name,
                       const std::function<bool(std::string_view, std::vector<Event>)>& take) {
    if (file.empty()) {
        fail("{} is empty.", name);
    }
    if (!file.starts_with(magic) || file.size() < magic.size() + word) {
        fail("{} is not a Crossings recording or a Spark event log.", name);
    }
    if (const auto version = wordAt(file, magic.size()); version > formatVersion) {
        fail("{} was saved by a newer Crossings (format version {}; this one reads up to {}).", name, version,
             formatVersion);
    }
    std::size_t at = magic.size() + word;
    while (file.size() - at >= chunkHeader && !file.substr(at).starts_with(magic)) {
        const std::size_t length = wordAt(file, at);
        const std::string_view body = file.substr(at + chunkHeader, length);
        try {
            if (checksum(file.substr(at, word)) != wordAt(file, at + word) ||
                (body.size() == length && checksum(body) != wordAt(file, at + (2 * word)))) {
                fail("a checksum does not match");
            }
            if (body.size() < length || !take(body, decodeEvents(body))) {
                break;
            }
        } catch (const Error& error) {
            fail("{} is corrupt near byte {}: {}.", name, showCount(at), error.what());
        }
        at += chunkHeader + length;
    }
    return at;
}

} // namespace crossings::trace
