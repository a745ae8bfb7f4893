#include "codec/arrow_memory.h"

#include <arrow/memory_pool.h>

#include <cstring>

namespace crossings::codec {
namespace {

/// Takes its blocks from `new`. The byte before each aligned buffer says how far into its block it starts.
class ChargedPool final : public arrow::MemoryPool {
public:
    arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override {
        if (size < 0 || alignment > 128) {
            return arrow::Status::Invalid("A buffer's size or alignment is out of range.");
        }
        try {
            auto* block = static_cast<std::uint8_t*>(::operator new(size + alignment));
            const auto gap = std::uint8_t(alignment - (reinterpret_cast<std::uintptr_t>(block) % alignment));
            *out = block + gap;
            (*out)[-1] = gap;
        } catch (const std::bad_alloc& error) { // Arrow is not written to be thrown through
            return arrow::Status::OutOfMemory(error.what());
        }
        return arrow::Status::OK();
    }

    arrow::Status Reallocate(std::int64_t oldSize, std::int64_t newSize, std::int64_t alignment,
                             std::uint8_t** buffer) override {
        std::uint8_t* moved = nullptr;
        ARROW_RETURN_NOT_OK(Allocate(newSize, alignment, &moved));
        std::memcpy(moved, *buffer, std::min(oldSize, newSize));
        Free(std::exchange(*buffer, moved), oldSize, alignment);
        return arrow::Status::OK();
    }

    void Free(std::uint8_t* buffer, std::int64_t /*size*/, std::int64_t /*alignment*/) override {
        ::operator delete(buffer - buffer[-1]);
    }

    // The account keeps the figures.
    std::int64_t bytes_allocated() const override { return 0; }
    std::int64_t total_bytes_allocated() const override { return 0; }
    std::int64_t num_allocations() const override { return 0; }
    std::string backend_name() const override { return "crossings"; }
};

} // namespace

arrow::MemoryPool* arrowPool() {
    static ChargedPool pool;
    return &pool;
}

} // namespace crossings::codec
