#include "eventlog/decompression.h"

#include "base/lz4_blocks.h"
#include "base/text.h"
#include "base/units.h"

#include <liblzf/lzf.h>
#include <snappy.h>
#include <zstd.h>

namespace crossings::eventlog {
namespace {

constexpr std::size_t largestBlock = 64 * MiB;
constexpr std::string_view snappyMark = "\x82SNAPPY";

class Source final : public std::streambuf {
public:
    explicit Source(Pieces pieces) : pieces_(std::move(pieces)) {}

    /// Empty at the end.
    std::string_view peek() {
        sgetc();
        return {gptr(), egptr()};
    }
    std::string_view takePiece() {
        const std::string_view piece = peek();
        setg(egptr(), egptr(), egptr());
        return piece;
    }
    std::string take(std::size_t count) {
        std::string bytes(std::min(count, largestBlock), 0);
        if (std::cmp_not_equal(sgetn(bytes.data(), std::ssize(bytes)), count)) {
            fail("a compressed block is cut short");
        }
        return bytes;
    }
    std::size_t takeBigEndian(std::size_t width) {
        return std::ranges::fold_left(take(width), 0UZ,
                                      [](std::size_t sum, unsigned char byte) { return (sum << 8) | byte; });
    }

protected:
    int_type underflow() override {
        do {
            if (!next_) {
                next_.emplace(pieces_.begin());
            } else if (*next_ != pieces_.end()) {
                ++*next_;
            }
            if (*next_ == pieces_.end()) {
                return traits_type::eof();
            }
        } while ((**next_).empty());
        char* start = const_cast<char*>((**next_).data());
        setg(start, start, start + (**next_).size());
        return traits_type::to_int_type(*start);
    }

private:
    Pieces pieces_;
    std::optional<std::ranges::iterator_t<Pieces>> next_;
};

Pieces fromLz4(Source& source) {
    Lz4BlockReader reader(source);
    for (std::string plain; reader.sgetc() != std::char_traits<char>::eof();) {
        plain.resize(reader.in_avail());
        reader.sgetn(plain.data(), std::ssize(plain));
        co_yield plain;
    }
}

Pieces fromSnappy(Source& source) {
    source.take(16);
    for (std::string plain; !source.peek().empty();) {
        const std::string packed = source.take(source.takeBigEndian(4));
        if (std::size_t size = 0; !snappy::GetUncompressedLength(packed.data(), packed.size(), &size) ||
                                  size > largestBlock || !snappy::Uncompress(packed.data(), packed.size(), &plain)) {
            fail("a Snappy block is damaged");
        }
        co_yield plain;
    }
}

Pieces fromLzf(Source& source) {
    while (!source.peek().empty()) {
        const bool stored = source.take(3).back() == 0;
        const std::size_t size = source.takeBigEndian(2);
        std::string plain(stored ? 0 : source.takeBigEndian(2), 0);
        std::string packed = source.take(size);
        if (stored) {
            plain.swap(packed);
        } else if (lzf_decompress(packed.data(), packed.size(), plain.data(), plain.size()) != plain.size()) {
            fail("an LZF block is damaged");
        }
        co_yield plain;
    }
}

Pieces fromZstd(Source& source) {
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
    std::string plain(ZSTD_DStreamOutSize(), 0);
    for (auto piece = source.takePiece(); !piece.empty(); piece = source.takePiece()) {
        ZSTD_inBuffer in{piece.data(), piece.size(), 0};
        for (bool filled = false; filled || in.pos < in.size;) {
            ZSTD_outBuffer out{plain.data(), plain.size(), 0};
            if (const auto result = ZSTD_decompressStream(context.get(), &out, &in); ZSTD_isError(result) != 0) {
                fail("a Zstandard frame is damaged: {}", ZSTD_getErrorName(result));
            }
            filled = out.pos == out.size;
            co_yield std::string_view(plain.data(), out.pos);
        }
    }
}

Pieces asItIs(Source& source) {
    for (auto piece = source.takePiece(); !piece.empty(); piece = source.takePiece()) {
        co_yield std::string_view(piece);
    }
}

auto* decoderFor(std::string_view start) {
    return start.starts_with("LZ4Block")                                 ? fromLz4
           : start.starts_with(snappyMark)                               ? fromSnappy
           : start.starts_with("ZV\1") || start.starts_with({"ZV\0", 3}) ? fromLzf
           : start.starts_with("\x28\xb5\x2f\xfd")                       ? fromZstd
                                                                         : asItIs;
}

} // namespace

bool isCompressed(std::string_view start) {
    return decoderFor(start) != asItIs;
}

Pieces decompressed(Pieces packed) {
    Source source(std::move(packed));
    co_yield std::ranges::elements_of(decoderFor(source.peek())(source));
}

} // namespace crossings::eventlog
