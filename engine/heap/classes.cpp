#include "heap/classes.h"

#include "base/text.h"

#include <openssl/sha.h>

#include <cstring>

namespace crossings::heap {
namespace {

/// As ObjectStreamClass makes it: SHA-1 of the name, the modifiers and the members. For an array that is exact. A
/// class here has no bytecode, so its fields stand for its members.
std::int64_t defaultUid(const Class& type) {
    std::string shape{char(type.name.size() >> 8), char(type.name.size())};
    shape.append(type.name).append("\0\0\x04\x11", 4);
    std::ranges::for_each(type.fields, [&](const Field& field) { shape += field.name + field.descriptor; });
    std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
    SHA1(reinterpret_cast<const unsigned char*>(shape.data()), shape.size(), digest.data());
    std::int64_t uid = 0;
    std::memcpy(&uid, digest.data(), sizeof uid);
    return uid;
}

/// As HotSpot does it: the widest primitives first and references last, each in the first hole that it fits.
void layOut(Class& type) {
    std::vector<Field*> order(std::from_range,
                              type.fields | std::views::transform([](Field& field) { return &field; }));
    std::ranges::stable_sort(order, std::greater(),
                             [](Field* field) { return isReference(field->kind()) ? 0 : widthOf(field->kind()); });
    std::string used(headerSize, 'x');
    for (Field* field : order) {
        const std::size_t width = widthOf(field->kind());
        std::size_t at = 0;
        for (; used.find('x', at) < at + width; at += width) {
        }
        used.resize(std::max(used.size(), at + width), ' ');
        used.replace(at, width, width, 'x');
        field->offset = int(at);
        if (isReference(field->kind())) {
            type.references.push_back(field->offset);
        }
        if (!field->transient) {
            type.byName.push_back(field);
        }
    }
    type.size = int((used.size() + 7) / 8 * 8);
    std::ranges::sort(type.byName, {}, &Field::name);
    type.javaOrder = type.byName;
    std::ranges::stable_partition(type.javaOrder, [](const Field* field) { return !isReference(field->kind()); });
}

} // namespace

std::string classNameOf(std::string_view descriptor) {
    std::string name(descriptor.starts_with('L') ? descriptor.substr(1, descriptor.size() - 2) : descriptor);
    std::ranges::replace(name, '/', '.');
    return name;
}

std::string sourceNameOf(std::string_view descriptor) {
    static const std::map<char, std::string> primitives{
        {'Z', "boolean"}, {'B', "byte"}, {'I', "int"}, {'J', "long"}, {'D', "double"}};
    return descriptor[0] == '['   ? sourceNameOf(descriptor.substr(1)) + "[]"
           : descriptor[0] == 'L' ? classNameOf(descriptor)
                                  : primitives.at(descriptor[0]);
}

std::string Class::descriptor() const {
    std::string whole = isArray() ? name : "L" + name + ";";
    std::ranges::replace(whole, '.', '/');
    return whole;
}

bool Class::isAssignableTo(std::string_view wanted) const {
    if (wanted.starts_with('[')) {
        return isArray() &&
               (element == wanted.substr(1) || (isReference(element[0]) && wanted == "[Ljava/lang/Object;"));
    }
    const auto same = [](char ours, char theirs) { return ours == theirs || theirs == '/'; };
    return wanted == "Ljava/lang/Object;" || std::ranges::equal(name, wanted.substr(1, wanted.size() - 2), same);
}

Classes::Classes() {
    const auto builtin = [this](const char* name, std::uint64_t uid, std::vector<Field> fields,
                                const Class* super = nullptr) {
        return &define({name, std::int64_t(uid), std::move(fields), true, size() == Tuple2, super}, true);
    };
    const Class* number = builtin("java.lang.Number", 0x86ac951d0b94e08b, {});
    builtin("java.lang.Integer", 0x12e2a0a4f7818738, {{"value", "I"}}, number);
    builtin("java.lang.Long", 0x3b8be490cc8f23df, {{"value", "J"}}, number);
    builtin("java.lang.Double", 0x80b3c24a296bfb04, {{"value", "D"}}, number);
    builtin("java.lang.Boolean", 0xcd207280d59cfaee, {{"value", "Z"}});
    builtin("java.lang.String", 0xa0f0a4387a3bb342,
            {{"value", "[B"}, {"coder", "B"}, {"hash", "I"}, {"hashIsZero", "Z"}});
    builtin("scala.Tuple2", 0x01fbddcd22e7347a, {{"_1", "Ljava/lang/Object;"}, {"_2", "Ljava/lang/Object;"}});
    for (const char* element :
         {"B", "Ljava/lang/Object;", "Z", "I", "J", "D", "Ljava/lang/String;", "Lscala/Tuple2;"}) {
        defineArray(element);
    }
    // Spark registers this one with Kryo just after the user's classes, so it is what a stale id most often means.
    builtin("scala.collection.convert.JavaCollectionWrappers$IteratorWrapper", 3,
            {{"underlying", "Ljava/lang/Object;"}});
}

const Class& Classes::define(Class declared, bool hasUid) {
    Class& type = *all_.emplace_back(std::make_unique<Class>(std::move(declared)));
    type.id = int(all_.size()) - 1;
    type.serialVersionUid = hasUid ? type.serialVersionUid : defaultUid(type);
    layOut(type);
    byName_[type.name] = &type;
    return type;
}

const Class& Classes::defineArray(const std::string& element) {
    const std::string name = classNameOf("[" + element);
    return find(name) != nullptr ? *find(name) : define({.name = name, .element = element}, false);
}

const Class* Classes::find(std::string_view name) const {
    const auto found = byName_.find(name);
    return found == byName_.end() ? nullptr : found->second;
}

} // namespace crossings::heap
