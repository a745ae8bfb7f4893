#include "heap/heap.h"

#include "base/memory.h"
#include "base/text.h"

namespace crossings::heap {
namespace {

constexpr std::uint64_t stretch = 2048; // words
constexpr Value cachedBoxes = 256;      // from -128

/// They are charged only as they come into use.
std::unique_ptr<std::uint64_t[]> reserveWords(std::uint64_t count) {
    const memory::Charging nobody(nullptr);
    return std::make_unique_for_overwrite<std::uint64_t[]>(count);
}

[[noreturn]] void outOfMemory(Bytes needed, Bytes capacity) {
    fail("java.lang.OutOfMemoryError: Java heap space ({} in a heap of {})", showBytes(needed), showBytes(capacity));
}

} // namespace

// As in HotSpot's parallel collector, the old generation is two thirds of the heap, and eden about a quarter.
Heap::Heap(const Classes& classPath, Bytes capacity, Listener listener)
    : classes(classPath), capacity_(std::clamp(capacity, MiB, largestHeap) / 8), reserved_(2 * capacity_),
      memory_(reserveWords(reserved_)), collectAt_(capacity_ / 4), fullAt_(capacity_ * 2 / 3),
      listener_(std::move(listener)) {
    Mutator first(*this, Mutator::Stopped{});
    for (const int id : {Classes::Integer, Classes::Long, Classes::Boolean}) {
        for (Value index = 0; index < (id == Classes::Boolean ? 2 : cachedBoxes); ++index) {
            first.set(first.allocate(classes[id]), classes[id].fields[0], id == Classes::Boolean ? index : index - 128);
        }
    }
    first.returnSpare();
    oldTop_ = permanentTop_ = survivorTop_ = top_;
}

void Heap::chargeUpTo(std::uint64_t top) {
    const std::scoped_lock lock(charging_);
    if (top > charged_) {
        memory::chargeForGood(Bytes(top - charged_) * 8);
        charged_ = top;
    }
}

void Heap::safepoint() {
    if (top_ > collectAt_) {
        const std::unique_lock stopped(world_);
        if (top_ > collectAt_) { // unless another thread has just collected
            collectWhileStopped(false);
        }
    } else if (listener_ && top_ > reportAt_) {
        const std::shared_lock running(world_);
        reportAt_ = top_ + (capacity_ / 50);
        listener_(usage(), nullptr);
    }
}

void Heap::collect(bool full) {
    const std::unique_lock stopped(world_);
    collectWhileStopped(full);
}

void Heap::collectWhileStopped(bool full) {
    if (!full) {
        collectOnce(false);
    }
    if (full || top_ > fullAt_) {
        collectOnce(true);
        if (top_ > capacity_ - (capacity_ / 50)) { // HotSpot gives up too when under 2% is free
            collectAt_ = fullAt_ = 0;
            outOfMemory(usage().old, capacity());
        }
        fullAt_ = std::max(capacity_ * 2 / 3, (top_ + capacity_) / 2);
    }
    collectAt_ = top_ + std::min(capacity_ / 4, capacity_ - top_);
    reportAt_ = top_.load();
}

Roots::Roots(Heap& owner, std::vector<Ref> initial) : heap(owner), refs(std::move(initial)) {
    const std::scoped_lock lock(heap.rootsMutex_);
    heap.roots_.insert(this);
}

Roots::~Roots() {
    const std::scoped_lock lock(heap.rootsMutex_);
    heap.roots_.erase(this);
}

Mutator::Mutator(Heap& owner, Purpose purpose) : Mutator(owner, Stopped{}) {
    if (purpose == Allocates) {
        heap.safepoint();
    }
    running_ = std::shared_lock(heap.world_);
}

Mutator::~Mutator() {
    returnSpare();
}

void Mutator::returnSpare() {
    std::uint64_t expected = end_;
    heap.top_.compare_exchange_strong(expected, next_);
    end_ = next_ = 0;
}

Ref Mutator::place(const Class& type, std::uint64_t words) {
    if (next_ + words > end_) {
        returnSpare();
        const std::uint64_t taken = std::max(words, stretch);
        std::uint64_t start = heap.top_;
        do {
            if (allocated_ + Bytes(8 * words) > heap.capacity() || start + taken > heap.reserved_) {
                outOfMemory(allocated_ + Bytes(8 * words), heap.capacity());
            }
            heap.chargeUpTo(start + taken);
        } while (!heap.top_.compare_exchange_weak(start, start + taken));
        next_ = start;
        end_ = start + taken;
    }
    const auto object = Ref(std::exchange(next_, next_ + words));
    std::fill_n(memory_ + object, words, 0);
    std::memcpy(at(object) + 8, &type.id, 4);
    allocated_ += Bytes(8 * words);
    return object;
}

Ref Mutator::allocateArray(const Class& type, Count length) {
    if (length < 0 || length > std::numeric_limits<std::int32_t>::max()) {
        length < 0 ? fail("java.lang.NegativeArraySizeException: {}", length)
                   : fail("java.lang.OutOfMemoryError: Requested array size exceeds VM limit");
    }
    const Ref array = place(type, (arrayHeaderSize + (length * widthOf(type.element[0])) + 7) / 8);
    write(at(array) + headerSize, 'I', length);
    return array;
}

Ref Mutator::box(char kind, Value value) {
    const auto integers = Value(classes[Classes::Integer].size / 8);
    const auto longs = Value(classes[Classes::Long].size / 8);
    if (kind == 'Z') {
        return Ref(1 + (cachedBoxes * (integers + longs)) + (value != 0 ? integers : 0));
    }
    if (kind != 'D' && value >= -128 && value < 128) {
        return Ref(kind == 'J' ? 1 + (cachedBoxes * integers) + ((value + 128) * longs)
                               : 1 + ((value + 128) * integers));
    }
    const Class& type = classes[kind == 'D' ? Classes::Double : kind == 'J' ? Classes::Long : Classes::Integer];
    const Ref object = allocate(type);
    set(object, type.fields[0], value);
    return object;
}

Bytes Mutator::shallowSize(Ref object) const {
    const Class& type = classOf(object);
    return type.isArray() ? (arrayHeaderSize + (length(object) * widthOf(type.element[0])) + 7) / 8 * 8 : type.size;
}

} // namespace crossings::heap
