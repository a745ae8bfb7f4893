#include "heap/object_tree.h"

#include "base/text.h"

#include <set>

namespace crossings::heap {
namespace {

class ObjectLister {
public:
    explicit ObjectLister(const Mutator& objects) : objects_(objects) {}

    void add(const std::string& name, Value value, char kind, int depth) {
        if (listed.size() >= mostLiveObjects) {
            return;
        }
        const std::string words = shortened(show(objects_, value, kind), 240);
        const auto object = Ref(value);
        if (!isReference(kind)) {
            listed.push_back({name, sourceNameOf(std::string(1, kind)), words, depth});
        } else if (object == 0 || !seen_.insert(object).second) {
            listed.push_back({name, object == 0 ? "null" : "the same object", words, depth});
        } else {
            addObject(name, object, words, depth);
        }
    }

    std::vector<LiveObject> listed;

private:
    void addObject(const std::string& name, Ref object, const std::string& words, int depth) {
        const Class& type = objects_.classOf(object);
        const std::string typeName = type.isArray() ? sourceNameOf(type.descriptor()) : type.simpleName();
        const bool isBox = type.name.starts_with("java.lang.");
        if (isBox || (type.isArray() && !isReference(type.element[0]))) {
            listed.push_back({name, typeName, words, depth, deepSize(objects_, {&object, 1})});
            return;
        }
        const Count length = type.isArray() ? objects_.length(object) : 0;
        listed.push_back(
            {name, typeName, words, depth, objects_.shallowSize(object), length + std::ssize(type.fields)});
        for (const Field& field : type.fields) {
            add(field.name, objects_.get(object, field), field.kind(), depth + 1);
        }
        for (Count index = 0; index < std::min<Count>(length, mostLiveObjects); ++index) {
            add("", objects_.element(object, index), 'L', depth + 1);
        }
    }

    const Mutator& objects_;
    std::set<Ref> seen_;
};

} // namespace

std::vector<LiveObject> listObjects(const Mutator& objects, Ref root) {
    ObjectLister lister(objects);
    lister.add("", root, 'L', 0);
    return std::move(lister.listed);
}

} // namespace crossings::heap
