#include "heap/image.h"

#include "base/text.h"
#include "heap/values.h"

// An image is the root's number, and then each object: its class, its length, and its letters, its elements or eight
// bytes for each field. Objects are numbered from 1.

namespace crossings::heap {

Ref readImage(Mutator& objects, std::string_view image, const std::function<Ref(int)>& held) {
    const auto take = [&](std::size_t size) {
        if (size > image.size()) {
            fail("An image of objects ends too soon.");
        }
        return std::exchange(image, image.substr(size)).data();
    };
    const auto number = [&] { return Mutator::load<std::int32_t>(take(4)); };
    const int root = number();
    std::vector<Ref> made{0};
    std::vector<Ref> unlinked;
    while (!image.empty()) {
        const Class& type = objects.classes[std::min<std::size_t>(number(), objects.classes.size() - 1)];
        const std::size_t length = std::uint32_t(number());
        if (type.id == Classes::String) {
            std::u16string letters(length, 0);
            std::memcpy(letters.data(), take(2 * length), 2 * length);
            made.push_back(newString(objects, letters));
        } else if (isBox(type)) {
            made.push_back(objects.box(type.fields[0].kind(), Mutator::load<Value>(take(8))));
        } else if (type.isArray()) {
            const std::size_t size = length * widthOf(type.element[0]);
            std::memcpy(
                objects.elements(unlinked.emplace_back(made.emplace_back(objects.allocateArray(type, Count(length))))),
                take(size), size);
        } else {
            unlinked.push_back(made.emplace_back(objects.allocate(type)));
            std::ranges::for_each(type.fields, [&](const Field& field) {
                objects.set(made.back(), field, Mutator::load<Value>(take(8)));
            });
        }
    }
    const auto linked = [&](int reference) { return reference < 0 ? held(-reference) : made.at(reference); };
    for (const Ref object : unlinked) {
        objects.forEachReference(object, [&](char* slot) {
            const Ref target = linked(Mutator::load<std::int32_t>(slot));
            std::memcpy(slot, &target, sizeof target);
        });
    }
    return linked(root);
}

std::string writeImage(const Mutator& objects, Ref root) {
    std::string image;
    const auto put = [&](auto number) { image.append(reinterpret_cast<const char*>(&number), sizeof number); };
    IdentityMap numbers(objects.heap);
    std::vector<Ref> found;
    const auto numberOf = [&](Value object) {
        const auto known = object == 0 ? 0 : numbers.findOrAdd(Ref(object), numbers.size() + 1);
        return known ? *known : (found.push_back(Ref(object)), numbers.size());
    };
    put(numberOf(root));
    for (std::size_t next = 0; next < found.size(); ++next) {
        const Ref object = found[next];
        const Class& type = objects.classOf(object);
        std::u16string letters;
        if (type.id == Classes::String) {
            lettersOf(objects, object).appendTo(letters);
        }
        const Count length = type.isArray() ? objects.length(object) : std::ssize(letters);
        put(type.id);
        put(int(length));
        if (type.id == Classes::String) {
            image.append(reinterpret_cast<const char*>(letters.data()), 2 * letters.size());
        } else if (!type.isArray()) {
            for (const Field& field : type.fields) {
                put(isReference(field.kind()) ? numberOf(objects.get(object, field)) : objects.get(object, field));
            }
        } else if (isReference(type.element[0])) {
            objects.forEachReference(object, [&](const char* slot) { put(numberOf(Mutator::load<Ref>(slot))); });
        } else {
            image.append(objects.elements(object), length * widthOf(type.element[0]));
        }
    }
    return image;
}

} // namespace crossings::heap
