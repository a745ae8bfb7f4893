#pragma once

#include <streambuf>
#include <string>

/// lz4-java's block stream, with which Spark compresses shuffles, caches and broadcasts. Streams may be joined end to
/// end.
namespace crossings {

/// Moves each whole 32 KiB block from the front of `plain` to the end of `packed`.
void packLz4Blocks(std::string& plain, std::string& packed);
/// Moves the rest too, and ends the stream.
void finishLz4Blocks(std::string& plain, std::string& packed);

/// Throws an Error where the stream is damaged.
class Lz4BlockReader final : public std::streambuf {
public:
    explicit Lz4BlockReader(std::streambuf& packed) : source_(packed) {}
    /// Those that have been handed on, not those that wait in the current block.
    std::int64_t plainBytesRead() const { return plainBytes_ - (egptr() - gptr()); }

protected:
    int_type underflow() override;

private:
    std::streambuf& source_;
    std::string packed_;
    std::string plain_;
    std::int64_t plainBytes_ = 0;
};

} // namespace crossings
