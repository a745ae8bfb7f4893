#include "base/memory.h"
#include "heap/heap.h"

#include <bit>
#include <numeric>

namespace crossings::heap {

/// Marks what the roots reach at or above `base`, and slides it down. A bitmap holds each live word, so an object's
/// new place is the count of the bits before it.
class Heap::Collector {
public:
    Collector(Heap& heap, std::uint64_t base)
        : heap_(heap), objects_(heap, Mutator::Stopped{}), base_(base), live_(((heap.top_ - base) / 64) + 1) {}

    Count mark() {
        Count traced = 0;
        std::vector<Ref> pending;
        const auto reach = [&](Ref object) {
            if (object >= base_ && !isLive(object - base_)) {
                setLive(object - base_, objects_.shallowSize(object) / 8);
                pending.push_back(object);
            }
        };
        for (const Roots* roots : heap_.roots_) {
            std::ranges::for_each(roots->refs, reach);
        }
        for (; !pending.empty(); ++traced) {
            const Ref object = pending.back();
            pending.pop_back();
            objects_.forEachReference(object, [&](const char* slot) { reach(Mutator::load<Ref>(slot)); });
        }
        before_.resize(live_.size());
        std::transform_exclusive_scan(live_.begin(), live_.end(), before_.begin(), Ref(), std::plus(),
                                      std::popcount<std::uint64_t>);
        return traced;
    }

    Ref forwarded(std::uint64_t place) const {
        const std::uint64_t word = place - base_;
        return place < base_
                   ? Ref(place)
                   : Ref(base_ + before_[word / 64] + std::popcount(live_[word / 64] & ((1ULL << (word % 64)) - 1)));
    }

    void slide() {
        for (Roots* roots : heap_.roots_) {
            std::ranges::transform(roots->refs, roots->refs.begin(), [&](Ref object) { return forwarded(object); });
        }
        Ref target = Ref(base_);
        for (std::uint64_t word = 0; word < heap_.top_ - base_;) {
            const std::uint64_t ahead = live_[word / 64] >> (word % 64);
            if ((ahead & 1) == 0) {
                word += ahead == 0 ? 64 - (word % 64) : std::countr_zero(ahead);
                continue;
            }
            const Ref object = Ref(base_ + word);
            const Bytes size = objects_.shallowSize(object);
            objects_.forEachReference(
                object, [&](char* slot) { Mutator::write(slot, 'L', forwarded(Mutator::load<Ref>(slot))); });
            if (target != object) {
                std::memmove(objects_.at(target), objects_.at(object), size);
            }
            target += size / 8;
            word += size / 8;
        }
    }

private:
    bool isLive(std::uint64_t word) const { return ((live_[word / 64] >> (word % 64)) & 1) != 0; }
    void setLive(std::uint64_t word, std::uint64_t count) {
        while (count > 0) {
            const std::uint64_t bits = std::min(count, 64 - (word % 64));
            live_[word / 64] |= (~0ULL >> (64 - bits)) << (word % 64);
            word += bits;
            count -= bits;
        }
    }

    Heap& heap_;
    Mutator objects_;
    std::uint64_t base_;
    std::vector<std::uint64_t> live_;
    std::vector<Ref> before_;
};

void Heap::collectOnce(bool full) {
    const memory::Charging nobody(nullptr); // a collection cannot be left half done
    const std::scoped_lock lock(rootsMutex_);
    if (listener_) {
        listener_(usage(), nullptr);
    }
    const auto began = Clock::now();
    Collector collector(*this, full ? permanentTop_ : oldTop_.load());
    Collection done{.full = full, .traced = collector.mark()};
    collector.slide();
    const Ref top = collector.forwarded(top_);
    const Ref oldTop = full ? top : collector.forwarded(survivorTop_); // those that have now survived twice
    done.promoted = Bytes(oldTop - collector.forwarded(oldTop_)) * 8;
    done.freed = Bytes(top_ - top) * 8;
    top_ = survivorTop_ = top;
    oldTop_ = oldTop;
    ++epoch_;
    done.pause = Clock::now() - began;
    paused_ += done.pause.count();
    if (listener_) {
        listener_(usage(), &done);
    }
}

} // namespace crossings::heap
