#pragma once

#include "heap/heap.h"

#include <span>

/// What Java and Scala know how to do with any object.
namespace crossings::heap {

/// A String's UTF-16 units, which take one byte each if all of them fit.
struct Letters {
    std::string_view bytes;
    bool wide = false;

    std::size_t size() const { return bytes.size() >> int(wide); }
    char16_t operator[](std::size_t index) const {
        return wide ? Mutator::load<char16_t>(bytes.data() + (2 * index)) : static_cast<unsigned char>(bytes[index]);
    }
    void appendTo(std::u16string& out) const;
    std::string utf8() const;
};
Letters lettersOf(const Mutator& objects, Ref string);
Ref newString(Mutator& objects, std::u16string_view letters);
Ref newString(Mutator& objects, std::string_view utf8);

Ref newPair(Mutator& objects, Ref first, Ref second);
/// Throws a NullPointerException or a ClassCastException unless it is of that class.
Ref checked(const Mutator& objects, Ref object, const Class& wanted);
std::pair<Ref, Ref> pairOf(const Mutator& objects, Ref tuple);
/// An Object[], kept alive. That is how a batch holds its records.
std::shared_ptr<const Roots> keepAll(Mutator& objects, std::span<const Ref> records);
/// The records of `keepAll`. They hold as long as the Mutator does.
std::span<const Ref> recordsOf(const Mutator& objects, const Roots& batch);

/// With all that they reach, each object once.
Bytes deepSize(const Mutator& objects, std::span<const Ref> roots);
/// As toString, but stopping where it would run on.
std::string show(const Mutator& objects, Value value, char kind = 'L');
/// As hashCode, by which Spark partitions.
std::int32_t hashCode(const Mutator& objects, Ref object);
/// Bytes that are the same just for equal objects.
void appendKey(const Mutator& objects, Ref object, std::string& out);

/// Numbers objects by identity, and keeps them alive meanwhile, as a serializer's table of references does.
class IdentityMap {
public:
    explicit IdentityMap(Heap& heap) : objects_(heap) {}
    /// The number that it has, or nothing after giving it `number`.
    std::optional<int> findOrAdd(Ref object, int number);
    int size() const { return int(numbers_.size()); }
    void clear();

private:
    std::size_t probe(Ref object) const;
    void rehash(std::size_t slots);

    Roots objects_;
    std::vector<int> numbers_;
    std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(16); ///< A position in `objects_`, plus one.
    Count epoch_ = 0;
};

/// Deeper than this, serializing, comparing or hashing throws a StackOverflowError, as the JVM does at about this
/// depth.
inline constexpr std::size_t deepestGraph = 2000;
[[noreturn]] void stackOverflow();

} // namespace crossings::heap
