#pragma once

#include "heap/classes.h"

#include <atomic>
#include <cstring>
#include <functional>
#include <mutex>
#include <shared_mutex>
#include <unordered_set>

namespace crossings::heap {

/// A compressed reference: an object's place in 8-byte words. 0 is null. It holds only while its Mutator lives.
using Ref = std::uint32_t;
/// Any field's value: a whole number, a double's bits or a Ref.
using Value = std::int64_t;

inline constexpr Bytes largestHeap = 8 * GiB;

struct Collection {
    bool full = false;
    Duration pause{};
    Count traced = 0; ///< The live objects that it visited.
    Bytes promoted = 0;
    Bytes freed = 0;
};

struct Usage {
    Bytes old = 0;
    Bytes young = 0;
};

class Roots;

/// Old objects, then those that survived one collection, then new ones, in one range that is compacted by sliding.
/// Objects never change once their Mutator has gone, so none points to a younger one, and no write barrier is needed.
class Heap {
public:
    /// Hears the usage as it grows, and after each collection.
    using Listener = std::function<void(Usage, const Collection*)>;

    Heap(const Classes& classPath, Bytes capacity, Listener listener = {});

    /// Waits for every Mutator to go. Throws an OutOfMemoryError if what lives does not fit.
    void collect(bool full);
    Duration paused() const { return Duration(paused_); }
    /// Changes whenever objects may have moved.
    Count epoch() const { return epoch_; }
    Bytes capacity() const { return Bytes(capacity_) * 8; }
    Usage usage() const { return {Bytes(oldTop_) * 8, Bytes(top_ - oldTop_) * 8}; }

    const Classes& classes;

private:
    friend class Mutator;
    friend class Roots;
    class Collector;

    void chargeUpTo(std::uint64_t top);
    void safepoint();
    void collectWhileStopped(bool full);
    void collectOnce(bool full);

    // In words.
    std::uint64_t capacity_;
    std::uint64_t reserved_; ///< More than the capacity, since a batch is never interrupted by a collection.
    std::unique_ptr<std::uint64_t[]> memory_;
    std::uint64_t permanentTop_ = 0; ///< The cached boxes lie below it.
    std::atomic<std::uint64_t> oldTop_ = 0;
    std::uint64_t survivorTop_ = 0;
    std::atomic<std::uint64_t> top_ = 1;
    std::atomic<std::uint64_t> collectAt_;
    std::uint64_t fullAt_;
    std::atomic<std::uint64_t> reportAt_ = 0;

    Listener listener_;
    std::atomic<Count> paused_ = 0;
    Count epoch_ = 0;
    std::mutex charging_;
    std::uint64_t charged_ = 0; ///< The furthest that it has ever been filled.
    std::shared_mutex world_;
    std::mutex rootsMutex_;
    std::unordered_set<Roots*> roots_;
};

/// References that keep their objects alive, and follow them when they move. Touch `refs` only beside a Mutator.
class Roots {
public:
    explicit Roots(Heap& owner, std::vector<Ref> initial = {});
    Roots(const Roots&) = delete;
    Roots& operator=(const Roots&) = delete;
    ~Roots();

    Heap& heap;
    std::vector<Ref> refs;
};

/// One thread's use of a heap for one batch. Making one is a safepoint, where the collector may run first. A thread
/// holds one at a time, and waits for nothing else meanwhile.
class Mutator {
public:
    /// One that only reads is no safepoint, and so cannot fail.
    enum Purpose : std::uint8_t { Allocates, Reads };
    explicit Mutator(Heap& owner, Purpose purpose = Allocates);
    Mutator(const Mutator&) = delete;
    Mutator& operator=(const Mutator&) = delete;
    ~Mutator();

    /// Zeroed. Each throws an OutOfMemoryError for more than the heap could ever hold.
    Ref allocate(const Class& type) { return place(type, type.size / 8); }
    Ref allocateArray(const Class& type, Count length);
    /// As valueOf, which shares the boxes of small whole numbers.
    Ref box(char kind, Value value);
    Bytes allocated() const { return allocated_; }
    std::shared_ptr<const Roots> keep(Ref object) const { return std::make_shared<Roots>(heap, std::vector{object}); }

    char* at(Ref object) const { return reinterpret_cast<char*>(memory_ + object); }
    const Class& classOf(Ref object) const { return classes[load<std::uint32_t>(at(object) + 8)]; }
    Count length(Ref array) const { return load<std::int32_t>(at(array) + headerSize); }
    char* elements(Ref array) const { return at(array) + arrayHeaderSize; }
    Bytes shallowSize(Ref object) const;

    Value get(Ref object, const Field& field) const { return read(at(object) + field.offset, field.kind()); }
    void set(Ref object, const Field& field, Value value) const {
        write(at(object) + field.offset, field.kind(), value);
    }
    Value element(Ref array, Count index, char kind = 'L') const {
        return read(elements(array) + (index * widthOf(kind)), kind);
    }
    void setElement(Ref array, Count index, Value value, char kind = 'L') const {
        write(elements(array) + (index * widthOf(kind)), kind, value);
    }
    /// Calls `visit` with the address of each reference in the object.
    void forEachReference(Ref object, const auto& visit) const {
        const Class& type = classOf(object);
        for (const int offset : type.references) {
            visit(at(object) + offset);
        }
        for (Count index = 0, count = type.isArray() && isReference(type.element[0]) ? length(object) : 0;
             index < count; ++index) {
            visit(elements(object) + (4 * index));
        }
    }

    template <class Number>
    static Number load(const char* address) {
        Number value;
        std::memcpy(&value, address, sizeof value);
        return value;
    }

    Heap& heap;
    const Classes& classes;

private:
    friend class Heap;
    struct Stopped {};
    Mutator(Heap& owner, Stopped /*byTheCaller*/) : heap(owner), classes(owner.classes), memory_(owner.memory_.get()) {}

    static Value read(const char* address, char kind) {
        const int width = widthOf(kind);
        return width == 8    ? load<std::int64_t>(address)
               : width == 1  ? load<std::int8_t>(address)
               : kind == 'I' ? Value{load<std::int32_t>(address)}
                             : Value{load<Ref>(address)};
    }
    static void write(char* address, char kind, Value value) {
        const int width = widthOf(kind);
        width == 8   ? std::memcpy(address, &value, 8)
        : width == 4 ? std::memcpy(address, &value, 4)
                     : std::memcpy(address, &value, 1);
    }
    Ref place(const Class& type, std::uint64_t words);
    void returnSpare();

    std::shared_lock<std::shared_mutex> running_;
    std::uint64_t* memory_;
    std::uint64_t next_ = 0; ///< Its own stretch of the heap, so that allocating takes no lock.
    std::uint64_t end_ = 0;
    Bytes allocated_ = 0;
};

} // namespace crossings::heap
