#include "base/text.h"
#include "workbench/contender.h"

namespace crossings::workbench {
namespace {

void learn(const heap::Mutator& objects, heap::Value value, Shape& shape, std::vector<heap::Ref>& path, Count& budget) {
    if (!heap::isReference(shape.kind) || value == 0) {
        return;
    }
    const auto object = heap::Ref(value);
    const heap::Class& type = objects.classOf(object);
    if (std::ranges::contains(path, object) || path.size() > 30 || --budget < 0) {
        std::ranges::contains(path, object) ? fail("It holds trees, and this record is a cycle.")
                                            : fail("As a tree, this record is over 30 deep or 100,000 objects large.");
    }
    if (shape.type != nullptr && shape.type != &type) {
        fail("It needs one class for {}, and this record has several.", shape.name);
    }
    if (std::exchange(shape.type, &type) == nullptr && !shape.isString()) {
        shape.parts.resize(type.isArray() ? 1 : 0, {type.isArray() ? type.element[0] : 'L', nullptr, shape.name});
        for (const auto& [index, field] : type.fields | std::views::enumerate) {
            shape.parts.resize(shape.parts.size() + (field.transient ? 0 : 1),
                               {field.kind(), nullptr, heap::isBox(type) ? shape.name : field.name, int(index)});
        }
    }
    path.push_back(object);
    for (Shape& part : shape.parts) {
        for (Count index = 0; index < (type.isArray() ? objects.length(object) : 1); ++index) {
            learn(objects, type.isArray() ? objects.element(object, index, part.kind) : part.in(objects, object), part,
                  path, budget);
        }
    }
    path.pop_back();
}

} // namespace

Shape shapeOf(const heap::Mutator& objects, heap::Ref record) {
    Shape shape{.name = "value"};
    std::vector<heap::Ref> path;
    Count budget = 100'000;
    learn(objects, record, shape, path, budget);
    return shape;
}

} // namespace crossings::workbench
