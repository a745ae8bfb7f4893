#include "base/text.h"
#include "codec/object_formats.h"

// Kryo 4 with its FieldSerializer, and the registrations that Spark 4.1 makes.

namespace crossings::codec {
namespace {

using heap::Class;
using heap::Classes;
using heap::Encoding;
using heap::Field;
using heap::Mutator;
using heap::Ref;
using heap::Value;

constexpr int unregistered = -1;
constexpr int firstFreeId = 44;
constexpr int sparksLaterIds = 224;
// What the stream holds for null and for "by name" or "first met". Ids and references count on from there.
enum Mark : std::uint8_t { NullMark, FirstMark, NumberedMark };

/// Spark registers its own classes, then the user's, and then Scala's, so each of the user's moves Scala's up.
class Registry {
public:
    Registry(const Classes& classes, const Encoding& encoding) : classes_(classes), ids_(classes.size(), unregistered) {
        static const std::map<int, const char*> before{{0, "java.lang.Integer"},
                                                       {1, "java.lang.String"},
                                                       {3, "java.lang.Boolean"},
                                                       {7, "java.lang.Long"},
                                                       {8, "java.lang.Double"},
                                                       {18, "[Z"},
                                                       {19, "[B"},
                                                       {21, "[I"},
                                                       {22, "[J"},
                                                       {24, "[D"},
                                                       {26, "[Ljava.lang.String;"},
                                                       {27, "[[Ljava.lang.String;"}};
        static const std::map<int, const char*> after{
            {0, "scala.collection.convert.JavaCollectionWrappers$IteratorWrapper"},
            {26, "scala.Tuple2"},
            {83, "[Ljava.lang.Object;"},
            {127, "[Lscala.Tuple2;"},
            {152, "[[B"}};
        std::ranges::for_each(before, [&](auto& entry) { add(entry.second, entry.first); });
        for (const auto& [name, id] : encoding.registered) {
            const Class* type = classes.find(name);
            if (type == nullptr || (id != unregistered && (id < nextId_ || byId_.contains(id)))) {
                fail("org.apache.spark.SparkException: [FAILED_REGISTER_CLASS_WITH_KRYO] Failed to register classes "
                     "with Kryo. SQLSTATE: KD000\nCaused by: {}",
                     type == nullptr ? "java.lang.ClassNotFoundException: " + name
                                     : text("the id {} for {} is taken. Choose one from {} up.", id, name, nextId_));
            }
            if (ids_[type->id] == unregistered) {
                add(name, id == unregistered ? freeId() : id);
            }
        }
        int passed = 0;
        for (const auto& [position, name] : after) {
            for (; passed < position; ++passed) {
                freeId();
            }
            if (const Class* type = classes.find(name); type == nullptr || ids_[type->id] == unregistered) {
                add(name, freeId());
            }
            ++passed;
        }
    }

    int idOf(const Class& type) const { return ids_[type.id]; }
    const Class* classWith(int id) const { return byId_.contains(id) ? byId_.at(id) : nullptr; }
    bool isSparks(int id) const { return id < nextId_ + sparksLaterIds - 153; }

private:
    int freeId() {
        for (; byId_.contains(nextId_); ++nextId_) {
        }
        return nextId_++;
    }
    /// A class that was declared again keeps its id.
    void add(std::string_view name, int id) {
        byId_[id] = classes_.find(name);
        for (std::size_t index = 0; index < classes_.size(); ++index) {
            ids_[index] = classes_[index].name == name ? id : ids_[index];
        }
    }

    const Classes& classes_;
    std::vector<int> ids_;
    std::map<int, const Class*> byId_;
    int nextId_ = firstFreeId;
};

/// Where a field or an element can hold only one class, Kryo leaves the class out. Java calls every array final, but
/// for a field Kryo looks at its elements.
bool isFinal(std::string_view descriptor, bool ofField) {
    const std::string_view base = descriptor.substr(descriptor.find_first_not_of('['));
    return (!ofField && descriptor[0] == '[') || base[0] != 'L' ||
           (base.starts_with("Ljava/lang/") && base != "Ljava/lang/Object;");
}

/// What the writer and the reader share: their settings, and the fields that they are inside.
class Kryo {
protected:
    Kryo(const heap::Heap& heap, const Encoding& encoding) : encoding_(encoding), registry_(heap.classes, encoding) {}

    [[noreturn]] void refuse(const std::string& problem, const std::string& cause = {}) const {
        std::string words =
            (problem.starts_with("java.") && trace_.empty() ? "" : "com.esotericsoftware.kryo.KryoException: ") +
            problem;
        words += trace_.empty() ? "" : "\nSerialization trace:";
        for (const auto& [type, field] : trace_ | std::views::reverse | std::views::take(20)) {
            words += text("\n{} ({})", field->name, type->name);
        }
        throw Error(words + (cause.empty() ? "" : "\nCaused by: " + cause));
    }
    void requireRegistered(const Class& type) const {
        if (encoding_.registrationRequired && registry_.idOf(type) == unregistered) {
            const std::string name = heap::sourceNameOf(type.descriptor());
            refuse(text("java.lang.IllegalArgumentException: Class is not registered: {}\nNote: To register this class "
                        "use: kryo.register({}.class);",
                        name, name));
        }
    }
    bool tracks(const Class& type) const { return encoding_.tracksReferences && !heap::isBox(type); }
    static bool acceptsNull(const Class& type) { return type.isArray() || type.id == Classes::String; }
    bool isVariable(char kind) const { return !encoding_.fixedWidth && (kind == 'I' || kind == 'J'); }
    std::endian order() const { return encoding_.fixedWidth ? std::endian::little : std::endian::big; }
    static const Class& classNamed(const Mutator& objects, std::string_view descriptor) {
        return descriptor == "Ljava/lang/String;" ? objects.classes[Classes::String]
                                                  : *objects.classes.find(heap::classNameOf(descriptor));
    }
    void descend() {
        if (++depth_ > heap::deepestGraph) {
            heap::stackOverflow();
        }
    }

    Encoding encoding_;
    Registry registry_;
    std::vector<std::pair<const Class*, const Field*>> trace_;
    std::vector<const Class*> named_; ///< In this record. Kryo forgets them after each.
    std::size_t depth_ = 0;
};

class KryoWriter final : public ObjectWriter, Kryo {
public:
    KryoWriter(heap::Heap& heap, const Encoding& encoding, bool bounded)
        : Kryo(heap, encoding), seen_(heap), bounded_(bounded) {}

    void write(const Mutator& objects, Ref root, std::string& out) override {
        objects_ = &objects;
        out_ = &out;
        object(root, nullptr);
        named_.clear();
        seen_.clear();
    }

private:
    /// Bytes and strings fill the buffer before they ask for more. A number asks for all of its width.
    void checkRoom(std::size_t before, bool fills) const {
        const auto limit = std::size_t(encoding_.largestBuffer);
        if (bounded_ && out_->size() > limit) {
            const std::string problem =
                text("Buffer overflow. Available: {}, required: {}", fills ? 0 : limit - std::min(before, limit),
                     std::min(out_->size() - (fills ? limit : before), limit));
            fail("org.apache.spark.SparkException: [KRYO_BUFFER_OVERFLOW] Kryo serialization failed: {}. To avoid "
                 "this, increase \"spark.kryoserializer.buffer.max\" value. "
                 "SQLSTATE: 54006\nCaused by: com.esotericsoftware.kryo.KryoException: {}",
                 problem, problem);
        }
    }
    void varint(std::uint64_t number) {
        const std::size_t before = out_->size();
        for (int written = 0; number >= 0x80 && written < 8; ++written, number >>= 7) {
            *out_ += char(number | 0x80);
        }
        *out_ += char(number);
        checkRoom(before, false);
    }
    void primitive(Value value, char kind) {
        if (isVariable(kind)) {
            return varint((std::uint64_t(value) << 1) ^ std::uint64_t(value >> 63));
        }
        putNumber(*out_, value, heap::widthOf(kind), order());
        checkRoom(out_->size() - heap::widthOf(kind), false);
    }

    /// A short ASCII string has no length: its last letter's top bit ends it.
    void string(heap::Letters letters) {
        if (letters.size() > 1 && letters.size() < 64 && !letters.wide &&
            std::ranges::all_of(letters.bytes, [](char byte) { return (byte & 0x80) == 0; })) {
            (*out_ += letters.bytes).back() |= char(0x80);
        } else {
            const std::size_t length = letters.size() + 1;
            *out_ += char(0x80 | (length >= 0x40 ? 0x40 : 0) | (length & 0x3F));
            if (length >= 0x40) {
                varint(length >> 6);
            }
            putLetters(*out_, letters, false);
        }
        checkRoom(0, true);
    }

    void announce(const Class& type) {
        if (const int id = registry_.idOf(type); id != unregistered) {
            return varint(NumberedMark + id);
        }
        const std::size_t number = std::ranges::find(named_, &type) - named_.begin();
        varint(FirstMark);
        varint(number);
        if (number == named_.size()) {
            named_.push_back(&type);
            string({type.name});
        }
    }

    /// `fixed` is the class, where the reader knows it too.
    void object(Ref ref, const Class* fixed) {
        if (ref == 0) {
            const bool asString = fixed != nullptr && fixed->id == Classes::String && !encoding_.tracksReferences;
            return asString ? out_->push_back(char(0x80)) : varint(NullMark);
        }
        const Class& type = objects_->classOf(ref);
        requireRegistered(type);
        if (fixed == nullptr) {
            announce(type);
        }
        if (const auto known = tracks(type) ? seen_.findOrAdd(ref, seen_.size()) : std::nullopt) {
            return varint(NumberedMark + *known);
        }
        if (tracks(type) || (fixed != nullptr && !acceptsNull(type))) {
            varint(FirstMark);
        }
        descend();
        if (type.id == Classes::String) {
            string(heap::lettersOf(*objects_, ref));
        } else if (type.isArray()) {
            elements(ref, type);
        } else {
            fields(ref, type);
        }
        --depth_;
    }

    void fields(Ref ref, const Class& type) {
        for (const Field* field : type.byName) {
            if (!heap::isReference(field->kind())) {
                primitive(objects_->get(ref, *field), field->kind());
                continue;
            }
            trace_.resize(trace_.size() + (type.id == Classes::Tuple2 ? 0 : 1), {&type, field});
            object(Ref(objects_->get(ref, *field)),
                   isFinal(field->descriptor, true) ? &classNamed(*objects_, field->descriptor) : nullptr);
            trace_.resize(trace_.size() - (type.id == Classes::Tuple2 ? 0 : 1));
        }
    }

    void elements(Ref array, const Class& type) {
        const char kind = type.element[0];
        const Count length = objects_->length(array);
        varint(length + 1);
        if (!heap::isReference(kind) && (heap::widthOf(kind) == 1 || encoding_.fixedWidth)) {
            out_->append(objects_->elements(array), length * heap::widthOf(kind));
            return checkRoom(0, true);
        }
        const Class* fixed =
            heap::isReference(kind) && isFinal(type.element, false) ? &classNamed(*objects_, type.element) : nullptr;
        for (Count index = 0; index < length; ++index) {
            const Value item = objects_->element(array, index, kind);
            heap::isReference(kind) ? object(Ref(item), fixed) : primitive(item, kind);
        }
    }

    heap::IdentityMap seen_;
    bool bounded_;
    const Mutator* objects_ = nullptr;
    std::string* out_ = nullptr;
};

class KryoReader final : public ObjectReader, Kryo {
public:
    KryoReader(heap::Heap& heap, const Encoding& encoding) : Kryo(heap, encoding) {}

    bool atEnd(Input& in) override { return in.peek() < 0; }

    Ref read(Mutator& objects, Input& in) override {
        objects_ = &objects;
        in_ = &in;
        named_.clear();
        seen_.clear();
        try {
            return object(nullptr, "");
        } catch (const Input::Ended&) {
            refuse("Buffer underflow.");
        }
    }

private:
    std::uint64_t varint(int mostBytes = 5) {
        std::uint64_t number = 0;
        for (int index = 0; index < mostBytes; ++index) {
            const std::uint64_t byte = in_->byte();
            number |= (index == 8 ? byte : byte & 0x7F) << (7 * index);
            if (byte < 0x80) {
                break;
            }
        }
        return mostBytes == 5 ? std::uint32_t(number) : number;
    }
    Value primitive(char kind, std::string_view label) {
        const std::uint64_t zigzag = isVariable(kind) ? varint(kind == 'I' ? 5 : 9) : 0;
        const Value value =
            isVariable(kind) ? Value((zigzag >> 1) ^ -(zigzag & 1)) : in_->number(heap::widthOf(kind), order());
        in_->note(Role::Value, label, [&] { return heap::show(*objects_, value, kind); });
        return value;
    }

    /// Into `letters_`. False for null.
    bool string() {
        letters_.clear();
        std::uint8_t byte = in_->byte();
        if (byte < 0x80) {
            for (; byte < 0x80; byte = in_->byte()) {
                letters_ += byte;
            }
            letters_ += char16_t(byte & 0x7F);
            return true;
        }
        const std::uint64_t length = (byte & 0x3FU) | ((byte & 0x40) != 0 ? varint() << 6 : 0);
        in_->note(Role::Length, "length + 1", [&] { return std::to_string(length); });
        while (letters_.size() + 1 < length) {
            letters_ += in_->letter().value_or(u'?');
        }
        return length > 0;
    }

    const Class* announced(std::string_view label) {
        const auto mark = varint();
        if (mark == FirstMark) {
            const std::size_t number = varint();
            in_->note(Role::TypeName, number < named_.size() ? "class named before" : "class by name");
            return number < named_.size() ? named_[number] : named_.emplace_back(&byName());
        }
        const int id = int(mark - NumberedMark);
        const Class* type = mark == NullMark ? nullptr : registry_.classWith(id);
        if (mark != NullMark && type == nullptr) {
            refuse(id >= 0 && registry_.isSparks(id)
                       ? text("The class ID {} is one of Spark's own classes, which Crossings does not model.", id)
                       : text("Encountered unregistered class ID: {}", id));
        }
        in_->note(type == nullptr ? Role::Value : Role::TypeName, type == nullptr ? label : "class id", [&] {
            return type == nullptr
                       ? "null"
                       : text("{}: {}", id,
                              type->isArray() ? heap::sourceNameOf(type->descriptor()) : type->simpleName());
        });
        return type;
    }
    const Class& byName() {
        string();
        const std::string name =
            heap::Letters{{reinterpret_cast<const char*>(letters_.data()), 2 * letters_.size()}, true}.utf8();
        in_->note(Role::TypeName, "", [&] { return std::string(name); });
        const Class* type = objects_->classes.find(name);
        if (type == nullptr) {
            refuse("Unable to find class: " + name, "java.lang.ClassNotFoundException: " + name);
        }
        requireRegistered(*type);
        return *type;
    }

    Ref object(const Class* fixed, std::string_view label) {
        const Class* type = fixed != nullptr ? fixed : announced(label);
        if (type == nullptr) {
            return 0;
        }
        if (tracks(*type) || (fixed != nullptr && !acceptsNull(*type))) {
            const std::size_t mark = varint();
            if (mark >= NumberedMark + seen_.size()) {
                refuse(text("java.lang.IndexOutOfBoundsException: Index {} out of bounds for length {}",
                            mark - NumberedMark, seen_.size()));
            }
            in_->note(mark == NullMark    ? Role::Value
                      : mark == FirstMark ? Role::Framing
                                          : Role::Reference,
                      mark == FirstMark ? "new" : label, [&] {
                          return std::string(mark == NullMark ? "null" : mark == FirstMark ? "" : "seen before");
                      });
            if (mark != FirstMark) {
                return mark == NullMark ? 0 : seen_[mark - NumberedMark];
            }
        }
        descend();
        const Ref made = type->id == Classes::String ? stringObject(label)
                         : type->isArray()           ? array(*type, label)
                         : heap::isBox(*type)
                             ? objects_->box(type->fields[0].kind(), primitive(type->fields[0].kind(), label))
                             : instance(*type);
        --depth_;
        return made;
    }

    Ref remember(Ref object) { return encoding_.tracksReferences ? seen_.emplace_back(object) : object; }
    Ref assignable(Ref object, std::string_view descriptor) const {
        if (object != 0 && !objects_->classOf(object).isAssignableTo(descriptor)) {
            refuse(text("java.lang.ClassCastException: class {} cannot be cast to class {}",
                        objects_->classOf(object).name, heap::classNameOf(descriptor)));
        }
        return object;
    }

    Ref stringObject(std::string_view label) {
        const Ref made = remember(string() ? heap::newString(*objects_, letters_) : 0);
        in_->note(Role::Value, label, [&] { return heap::show(*objects_, made); });
        return made;
    }

    Ref instance(const Class& type) {
        const Ref made = remember(objects_->allocate(type));
        for (const Field* field : type.byName) {
            if (!heap::isReference(field->kind())) {
                objects_->set(made, *field, primitive(field->kind(), field->name));
                continue;
            }
            trace_.resize(trace_.size() + (type.id == Classes::Tuple2 ? 0 : 1), {&type, field});
            const Class* fixed = isFinal(field->descriptor, true) ? &classNamed(*objects_, field->descriptor) : nullptr;
            objects_->set(made, *field, assignable(object(fixed, field->name), field->descriptor));
            trace_.resize(trace_.size() - (type.id == Classes::Tuple2 ? 0 : 1));
        }
        return made;
    }

    Ref array(const Class& type, std::string_view label) {
        const Count length = Count(varint()) - 1;
        in_->note(Role::Length, "length + 1", [&] { return std::to_string(length + 1); });
        const Ref made = remember(length < 0 ? 0 : objects_->allocateArray(type, length));
        const char kind = type.element[0];
        if (made != 0 && !heap::isReference(kind) && (heap::widthOf(kind) == 1 || encoding_.fixedWidth)) {
            in_->read(objects_->elements(made), length * heap::widthOf(kind));
            in_->note(Role::Value, label, [&] { return heap::show(*objects_, made); });
            return made;
        }
        const Class* fixed =
            heap::isReference(kind) && isFinal(type.element, false) ? &classNamed(*objects_, type.element) : nullptr;
        for (Count index = 0; index < length; ++index) {
            objects_->setElement(made, index,
                                 heap::isReference(kind) ? assignable(object(fixed, label), type.element)
                                                         : primitive(kind, label),
                                 kind);
        }
        return made;
    }

    std::vector<Ref> seen_; ///< Within one record, so no collection comes between.
    std::u16string letters_;
    Mutator* objects_ = nullptr;
    Input* in_ = nullptr;
};

} // namespace

std::unique_ptr<ObjectWriter> kryoWriter(heap::Heap& heap, const Encoding& encoding, bool bounded) {
    return std::make_unique<KryoWriter>(heap, encoding, bounded);
}

std::unique_ptr<ObjectReader> kryoReader(heap::Heap& heap, const Encoding& encoding) {
    return std::make_unique<KryoReader>(heap, encoding);
}

} // namespace crossings::codec
