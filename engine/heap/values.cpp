#include "heap/values.h"

#include "base/text.h"
#include "data/printing.h"

#include <boost/locale/encoding_utf.hpp>

#include <cmath>

namespace crossings::heap {
namespace {

using boost::locale::conv::utf_to_utf;

void appendText(const Mutator& objects, Value value, char kind, std::string& out) {
    constexpr std::size_t enough = 300;
    if (!isReference(kind) || value == 0) {
        out += kind == 'D'         ? data::showReal(std::bit_cast<double>(value), false)
               : kind == 'Z'       ? value != 0 ? "true" : "false"
               : isReference(kind) ? "null"
                                   : std::to_string(value);
        return;
    }
    const Ref object = Ref(value);
    const Class& type = objects.classOf(object);
    if (type.id == Classes::String) {
        Letters letters = lettersOf(objects, object);
        letters.bytes = letters.bytes.substr(0, 2 * enough);
        out += letters.utf8();
    } else if (isBox(type)) {
        appendText(objects, objects.get(object, type.fields[0]), type.fields[0].kind(), out);
    } else if (type.isArray() || type.isCase) {
        out += type.isArray() ? "Array(" : type.id == Classes::Tuple2 ? "(" : type.simpleName() + "(";
        const Count count = type.isArray() ? objects.length(object) : std::ssize(type.fields);
        for (Count index = 0; index < count && out.size() < enough; ++index) {
            out += index > 0 ? "," : "";
            type.isArray()
                ? appendText(objects, objects.element(object, index, type.element[0]), type.element[0], out)
                : appendText(objects, objects.get(object, type.fields[index]), type.fields[index].kind(), out);
        }
        out += out.size() < enough ? ")" : out.ends_with("…") ? "" : "…";
    } else {
        out += text("{}@{:x}", type.name, object);
    }
}

const Class& comparable(const Mutator& objects, Ref object, std::size_t depth) {
    const Class& type = objects.classOf(object);
    if (depth > deepestGraph) {
        stackOverflow();
    }
    thread_local Count reached = 0; // a shared object counts each time, so a small graph can be a huge tree
    reached = depth == 0 ? 0 : reached + 1;
    if (reached > 1'000'000) {
        fail("A key, or a side of ==, may reach up to 1,000,000 objects.");
    }
    if (!type.isCase && !isBox(type) && type.id != Classes::String) {
        fail("{} is equal only to itself, and each task has its own copy. Compare numbers, strings, pairs or case "
             "classes of them.",
             sourceNameOf(type.descriptor()));
    }
    return type;
}

std::uint32_t mix(std::uint32_t hash, std::uint32_t part) {
    return (std::rotl(hash ^ (std::rotl(part * 0xcc9e2d51, 15) * 0x1b873593), 13) * 5) + 0xe6546b64;
}

std::uint32_t hashOfLetters(const auto& letters) {
    std::uint32_t hash = 0;
    for (std::size_t index = 0; index < letters.size(); ++index) {
        hash = (31 * hash) + letters[index];
    }
    return hash;
}

/// Inside a case class, Scala's ## makes equal numbers of different types hash alike.
std::uint32_t hashOf(const Mutator& objects, Value value, char kind, std::size_t depth) {
    if (kind == 'D' && depth > 0) {
        const auto real = std::bit_cast<double>(value);
        if (std::abs(real) < 0x1p63 && real == std::trunc(real)) {
            return hashOf(objects, Value(real), 'J', depth);
        }
        if (double(float(real)) == real) {
            return std::bit_cast<std::uint32_t>(float(real));
        }
    }
    if (kind == 'D' || (kind == 'J' && (depth == 0 || !std::in_range<std::int32_t>(value)))) {
        return std::uint32_t(value ^ Value(std::uint64_t(value) >> 32));
    }
    if (!isReference(kind) || value == 0) {
        return kind != 'Z' ? std::uint32_t(value) : value != 0 ? 1231 : 1237;
    }
    const Class& type = comparable(objects, Ref(value), depth);
    if (!type.isCase) {
        return isBox(type) ? hashOf(objects, objects.get(Ref(value), type.fields[0]), type.fields[0].kind(), depth)
                           : hashOfLetters(lettersOf(objects, Ref(value)));
    }
    std::uint32_t hash = mix(0xcafebabe, hashOfLetters(type.simpleName())); // MurmurHash3.productHash
    for (const Field& field : type.fields) {
        hash = mix(hash, hashOf(objects, objects.get(Ref(value), field), field.kind(), depth + 1));
    }
    hash ^= type.fields.size();
    hash = (hash ^ (hash >> 16)) * 0x85ebca6b;
    hash = (hash ^ (hash >> 13)) * 0xc2b2ae35;
    return hash ^ (hash >> 16);
}

void appendKey(const Mutator& objects, Ref object, std::string& out, std::size_t depth) {
    const auto append = [&](auto number) { out.append(reinterpret_cast<const char*>(&number), sizeof number); };
    const Class* type = object == 0 ? nullptr : &comparable(objects, object, depth);
    append(type == nullptr ? -1 : type->id);
    if (type != nullptr && type->id == Classes::String) {
        const Letters letters = lettersOf(objects, object);
        append(letters.wide ? -std::ssize(letters.bytes) : std::ssize(letters.bytes));
        out += letters.bytes;
    } else if (type != nullptr) {
        for (const Field& field : type->fields) {
            const Value value = objects.get(object, field);
            isReference(field.kind())
                ? appendKey(objects, Ref(value), out, depth + 1)
                : append(field.kind() == 'D' && depth > 0 && std::bit_cast<double>(value) == 0 ? 0 : value);
        }
    }
}

} // namespace

void stackOverflow() {
    fail("java.lang.StackOverflowError: the objects are nested more than {} deep, or go round in a circle. Hold a long "
         "chain in an array instead.",
         showCount(deepestGraph));
}

void Letters::appendTo(std::u16string& out) const {
    for (std::size_t index = 0; index < size(); ++index) {
        out += (*this)[index];
    }
}

std::string Letters::utf8() const {
    std::u16string units;
    appendTo(units);
    return utf_to_utf<char>(units);
}

Letters lettersOf(const Mutator& objects, Ref string) {
    const auto& fields = objects.classes[Classes::String].fields;
    const Ref array = Ref(objects.get(string, fields[0]));
    return {{objects.elements(array), std::size_t(objects.length(array))}, objects.get(string, fields[1]) != 0};
}

Ref newString(Mutator& objects, std::u16string_view letters) {
    const bool wide = std::ranges::any_of(letters, [](char16_t letter) { return letter > 0xFF; });
    const Class& type = objects.classes[Classes::String];
    const Ref string = objects.allocate(type);
    const Ref array = objects.allocateArray(objects.classes[Classes::ByteArray], std::ssize(letters) << int(wide));
    if (wide) {
        std::memcpy(objects.elements(array), letters.data(), 2 * letters.size());
    } else {
        std::ranges::copy(letters, objects.elements(array));
    }
    objects.set(string, type.fields[0], array);
    objects.set(string, type.fields[1], Value{wide});
    return string;
}

Ref newString(Mutator& objects, std::string_view utf8) {
    return newString(objects, utf_to_utf<char16_t>(utf8.begin(), utf8.end()));
}

Ref newPair(Mutator& objects, Ref first, Ref second) {
    const Class& type = objects.classes[Classes::Tuple2];
    const Ref pair = objects.allocate(type);
    objects.set(pair, type.fields[0], first);
    objects.set(pair, type.fields[1], second);
    return pair;
}

Ref checked(const Mutator& objects, Ref object, const Class& wanted) {
    if (object == 0) {
        fail("java.lang.NullPointerException: found null where a {} was needed", wanted.name);
    }
    if (&objects.classOf(object) != &wanted) {
        fail("java.lang.ClassCastException: class {} cannot be cast to class {}", objects.classOf(object).name,
             wanted.name);
    }
    return object;
}

std::pair<Ref, Ref> pairOf(const Mutator& objects, Ref tuple) {
    const Class& type = objects.classes[Classes::Tuple2];
    return {objects.get(checked(objects, tuple, type), type.fields[0]), objects.get(tuple, type.fields[1])};
}

std::shared_ptr<const Roots> keepAll(Mutator& objects, std::span<const Ref> records) {
    const Ref array = objects.allocateArray(objects.classes[Classes::ObjectArray], std::ssize(records));
    std::ranges::copy(records, reinterpret_cast<Ref*>(objects.elements(array)));
    return objects.keep(array);
}

std::span<const Ref> recordsOf(const Mutator& objects, const Roots& batch) {
    return {reinterpret_cast<const Ref*>(objects.elements(batch.refs[0])), std::size_t(objects.length(batch.refs[0]))};
}

Bytes deepSize(const Mutator& objects, std::span<const Ref> roots) {
    thread_local std::vector<bool> seen; // all false between calls, so that a small graph costs little in a large heap
    std::vector<Ref> found;
    const auto reach = [&](Ref object) {
        if (object >= seen.size()) {
            seen.resize(2 * std::size_t{object} + 1);
        }
        if (object != 0 && !seen[object]) {
            found.push_back(object);
            seen[object] = true;
        }
    };
    std::ranges::for_each(roots, reach);
    Bytes size = 0;
    for (std::size_t next = 0; next < found.size(); ++next) {
        size += objects.shallowSize(found[next]);
        objects.forEachReference(found[next], [&](const char* slot) { reach(Mutator::load<Ref>(slot)); });
    }
    std::ranges::for_each(found, [](Ref object) { seen[object] = false; });
    return size;
}

std::string show(const Mutator& objects, Value value, char kind) {
    std::string words;
    appendText(objects, value, kind, words);
    return words;
}

std::int32_t hashCode(const Mutator& objects, Ref object) {
    return std::int32_t(hashOf(objects, object, 'L', 0));
}

void appendKey(const Mutator& objects, Ref object, std::string& out) {
    appendKey(objects, object, out, 0);
}

std::size_t IdentityMap::probe(Ref object) const {
    std::size_t at = (object * 0x9E3779B97F4A7C15ULL >> 32) & (slots_.size() - 1);
    while (slots_[at] != 0 && objects_.refs[slots_[at] - 1] != object) {
        at = (at + 1) & (slots_.size() - 1);
    }
    return at;
}

void IdentityMap::rehash(std::size_t slots) {
    epoch_ = objects_.heap.epoch();
    slots_.assign(slots, 0);
    for (std::uint32_t position = 0; position < objects_.refs.size(); ++position) {
        slots_[probe(objects_.refs[position])] = position + 1;
    }
}

std::optional<int> IdentityMap::findOrAdd(Ref object, int number) {
    if (const bool crowded = 2 * numbers_.size() >= slots_.size(); crowded || epoch_ != objects_.heap.epoch()) {
        rehash(slots_.size() << int(crowded));
    }
    std::uint32_t& slot = slots_[probe(object)];
    if (slot != 0) {
        return numbers_[slot - 1];
    }
    objects_.refs.push_back(object);
    numbers_.push_back(number);
    slot = std::uint32_t(numbers_.size());
    return std::nullopt;
}

void IdentityMap::clear() {
    slots_.assign(std::bit_ceil(std::max(2 * numbers_.size() + 1, 16UZ)), 0);
    objects_.refs.clear();
    numbers_.clear();
}

} // namespace crossings::heap
