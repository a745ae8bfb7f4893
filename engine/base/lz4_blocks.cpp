#include "base/lz4_blocks.h"

#include "base/text.h"
#include "base/units.h"

#include <boost/endian/buffers.hpp>
#include <lz4.h>
#include <xxhash.h>

#include <array>
#include <cstring>

namespace crossings {
namespace {

constexpr std::size_t blockSize = 32 * KiB;
constexpr std::uint32_t largestBlock = 32 * MiB;
constexpr std::array magic{'L', 'Z', '4', 'B', 'l', 'o', 'c', 'k'};
constexpr std::uint8_t stored = 0x10;
constexpr std::uint8_t compressed = 0x20;
constexpr std::uint8_t sizeLevel = 5; // log2(blockSize) - 10

struct Header {
    std::array<char, 8> mark = magic;
    std::uint8_t token = 0;
    boost::endian::little_uint32_buf_t packedSize{0};
    boost::endian::little_uint32_buf_t plainSize{0};
    boost::endian::little_uint32_buf_t checksum{0};
};
static_assert(sizeof(Header) == 21);

std::uint32_t checksumOf(std::string_view plain) {
    return plain.empty() ? 0 : XXH32(plain.data(), plain.size(), 0x9747b28c) & 0x0FFFFFFF;
}

void packBlock(std::string_view plain, std::string& packed) {
    std::array<char, LZ4_COMPRESSBOUND(blockSize)> buffer;
    const std::size_t size = LZ4_compress_default(plain.data(), buffer.data(), int(plain.size()), int(buffer.size()));
    const bool shrank = size < plain.size();
    const std::string_view body = shrank ? std::string_view(buffer.data(), size) : plain;
    Header header{.token = static_cast<std::uint8_t>((shrank ? compressed : stored) | sizeLevel)};
    header.packedSize = body.size();
    header.plainSize = plain.size();
    header.checksum = checksumOf(plain);
    packed.append(reinterpret_cast<const char*>(&header), sizeof header).append(body);
}

} // namespace

void packLz4Blocks(std::string& plain, std::string& packed) {
    std::size_t done = 0;
    for (; plain.size() - done >= blockSize; done += blockSize) {
        packBlock(std::string_view(plain).substr(done, blockSize), packed);
    }
    plain.erase(0, done);
}

void finishLz4Blocks(std::string& plain, std::string& packed) {
    packLz4Blocks(plain, packed);
    if (!plain.empty()) {
        packBlock(plain, packed);
        plain.clear();
    }
    packBlock(plain, packed);
}

Lz4BlockReader::int_type Lz4BlockReader::underflow() {
    do {
        Header header;
        const auto headerSize = source_.sgetn(reinterpret_cast<char*>(&header), sizeof header);
        if (headerSize == 0) {
            return traits_type::eof();
        }
        if (headerSize != sizeof header || header.mark != magic || header.packedSize.value() > largestBlock ||
            header.plainSize.value() > largestBlock) {
            fail("An LZ4 stream has a damaged block header.");
        }
        packed_.resize(header.packedSize.value());
        plain_.resize(header.plainSize.value());
        bool whole = source_.sgetn(packed_.data(), std::ssize(packed_)) == std::ssize(packed_);
        if ((header.token & 0xF0) == stored) {
            plain_.swap(packed_);
        } else {
            whole = whole && LZ4_decompress_safe(packed_.data(), plain_.data(), int(packed_.size()),
                                                 int(plain_.size())) == std::ssize(plain_);
        }
        if (!whole || checksumOf(plain_) != header.checksum.value()) {
            fail("An LZ4 stream has a damaged block.");
        }
    } while (plain_.empty());
    plainBytes_ += std::ssize(plain_);
    setg(plain_.data(), plain_.data(), plain_.data() + plain_.size());
    return traits_type::to_int_type(plain_.front());
}

} // namespace crossings
