#include "base/text.h"
#include "codec/java_blocks.h"

#include <deque>

// The Java Object Serialization Specification, chapter 6.

namespace crossings::codec {
namespace {

using heap::Class;
using heap::Classes;
using heap::Field;
using heap::Mutator;
using heap::Ref;
using heap::Value;

enum Code : char {
    Null = 0x70,
    Reference,
    Descriptor,
    Object,
    String,
    Array,
    EndBlock = 0x78,
    Reset,
    LongString = 0x7C
};
constexpr std::int32_t magic = std::int32_t(0xACED0005);
constexpr int firstHandle = 0x7E0000;
constexpr char hasWriteObject = 1;
constexpr char isSerializable = 2;
constexpr auto big = std::endian::big;

/// As Spark's SerializationDebugger words it, from the culprit back to the root.
[[noreturn]] void refuse(const Mutator& objects, Ref culprit, const std::vector<Link>& path) {
    const std::string& name = objects.classOf(culprit).name;
    std::string words = text("{}\nSerialization stack:\n\t- object not serializable "
                             "(class: {}, value: {})",
                             name, name, heap::show(objects, culprit));
    for (const auto& [owner, field, index] : path | std::views::reverse) {
        const std::string& holder = objects.classOf(owner).name;
        words += field == nullptr
                     ? text("\n\t- element of array (index: {})\n\t- array (class {}, size {})", index, holder,
                            objects.length(owner))
                     : text("\n\t- field (class: {}, name: {}, type: class {})\n\t- object (class {}, {})", holder,
                            field->name, heap::classNameOf(field->descriptor), holder, heap::show(objects, owner));
    }
    throw NotSerializable(words, path, culprit);
}

class JavaWriter final : public ObjectWriter {
public:
    JavaWriter(heap::Heap& heap, int resetAfter, WrittenObject written)
        : seen_(heap), resetAfter_(resetAfter), written_(std::move(written)), descriptors_(heap.classes.size()) {}

    void write(const Mutator& objects, Ref root, std::string& out) override {
        objects_ = &objects;
        out_ = &out;
        if (!std::exchange(begun_, true)) {
            putNumber(out, magic, 4, big);
        }
        object(root);
        // Spark resets the stream now and then, or its table would keep every record alive.
        if (++sinceReset_ == resetAfter_) {
            out += char(Reset);
            seen_.clear();
            types_.clear();
            std::ranges::fill(descriptors_, 0);
            handles_ = firstHandle;
            sinceReset_ = 0;
        }
    }

private:
    void name(std::string_view words) {
        putNumber(*out_, std::ssize(words), 2, big);
        *out_ += words;
    }
    /// Refers back if the handle is set, and otherwise sets it.
    bool refersBack(int& handle) {
        if (handle == 0) {
            handle = handles_++;
            return false;
        }
        putNumber(*out_ += char(Reference), handle, 4, big);
        return true;
    }

    void describe(const Class* type) {
        if (type == nullptr) {
            *out_ += char(Null);
        } else if (!refersBack(descriptors_[type->id])) {
            *out_ += char(Descriptor);
            name(type->name);
            putNumber(*out_, type->serialVersionUid, 8, big);
            *out_ += type->handWritten ? char(isSerializable | hasWriteObject) : isSerializable;
            putNumber(*out_, std::ssize(type->javaOrder), 2, big);
            for (const Field* field : type->javaOrder) {
                *out_ += field->kind();
                name(field->name);
                if (heap::isReference(field->kind()) && !refersBack(types_[field->descriptor])) {
                    *out_ += char(String);
                    name(field->descriptor);
                }
            }
            *out_ += char(EndBlock);
            describe(type->super);
        }
    }

    void string(Ref object) {
        letters_.clear();
        putLetters(letters_, heap::lettersOf(*objects_, object), true);
        const bool isLong = letters_.size() > 0xFFFF;
        putNumber(*out_ += char(isLong ? LongString : String), std::ssize(letters_), isLong ? 8 : 2, big);
        *out_ += letters_;
    }

    void member(Value value, char kind, Link link) {
        if (!heap::isReference(kind)) {
            return putNumber(*out_, value, heap::widthOf(kind), big);
        }
        if (path_.size() == heap::deepestGraph) {
            heap::stackOverflow();
        }
        path_.push_back(link);
        object(Ref(value));
        path_.pop_back();
    }

    void object(Ref ref) {
        if (ref == 0) {
            *out_ += char(Null);
            return;
        }
        // An object's handle follows those of its descriptor, so the table holds its place in `handleOf_`.
        const std::size_t start = out_->size();
        const int place = seen_.size();
        if (const auto known = seen_.findOrAdd(ref, place)) {
            return putNumber(*out_ += char(Reference), handleOf_[*known], 4, big);
        }
        const Class& type = objects_->classOf(ref);
        if (!type.serializable) {
            refuse(*objects_, ref, path_);
        }
        if (type.id != Classes::String) {
            *out_ += char(type.isArray() ? Array : Object);
            describe(&type);
        }
        handleOf_.resize(place + 1);
        handleOf_[place] = handles_++;
        if (type.id == Classes::String) {
            string(ref);
        } else if (type.isArray()) {
            elements(ref, type.element[0]);
        } else {
            for (const Field* field : type.javaOrder) {
                member(objects_->get(ref, *field), field->kind(), {ref, field, 0});
            }
            if (type.handWritten) {
                writeByHand(*objects_, ref, *out_);
            }
        }
        if (written_) {
            written_(path_, ref, Bytes(out_->size() - start));
        }
    }

    void elements(Ref array, char kind) {
        const Count length = objects_->length(array);
        putNumber(*out_, length, 4, big);
        if (heap::widthOf(kind) == 1) {
            out_->append(objects_->elements(array), length);
            return;
        }
        for (Count index = 0; index < length; ++index) {
            member(objects_->element(array, index, kind), kind, {array, nullptr, index});
        }
    }

    heap::IdentityMap seen_;
    int resetAfter_;
    WrittenObject written_;
    std::vector<int> descriptors_; ///< Handles, by class.
    std::map<std::string_view, int> types_;
    std::vector<int> handleOf_;
    int handles_ = firstHandle;
    int sinceReset_ = 0;
    bool begun_ = false;
    std::vector<Link> path_;
    std::string letters_;
    const Mutator* objects_ = nullptr;
    std::string* out_ = nullptr;
};

/// A class as the stream describes it, matched by name with the one that is here.
struct Described {
    struct Member {
        char kind;
        std::string name;
        const Field* local; ///< Null if the class no longer has it.
    };
    const Class* type = nullptr;
    std::vector<Member> members;
    bool hasBlocks = false; ///< A writeObject added to its fields.
};

class JavaReader final : public ObjectReader {
public:
    explicit JavaReader(heap::Heap& heap) : handles_(heap) {}

    // A spilled shuffle is streams end to end, so a header may come again.
    bool atEnd(Input& in) override {
        try {
            while (in.peek() == Reset || in.peek() == 0xAC || (!begun_ && in.peek() >= 0)) {
                const bool reset = begun_ && in.peek() == Reset;
                if (const Value header = in.number(reset ? 1 : 4, big); !reset && header != magic) {
                    fail("java.io.StreamCorruptedException: invalid stream header: {:08X}", std::uint32_t(header));
                }
                in.note(Role::Framing, reset ? "reset" : "stream header");
                begun_ = true;
                handles_.refs.clear();
                descriptors_.clear();
                described_.clear();
            }
        } catch (const Input::Ended&) {
            ended();
        }
        return in.peek() < 0;
    }

    Ref read(Mutator& objects, Input& in) override {
        objects_ = &objects;
        in_ = &in;
        atEnd(in);
        try {
            return object("", 0);
        } catch (const Input::Ended&) {
            ended();
        }
    }

private:
    [[noreturn]] static void ended() { fail("java.io.EOFException: the bytes end inside an object"); }
    [[noreturn]] static void corrupt(int code) {
        fail("java.io.StreamCorruptedException: invalid type code: {:02X}", code);
    }

    Ref remember(Ref object, const Described* descriptor = nullptr) {
        descriptors_.push_back(descriptor);
        return handles_.refs.emplace_back(object);
    }
    std::size_t handle(bool ofClass) {
        const Value number = in_->number(4, big);
        const auto place = std::size_t(number - firstHandle);
        if (place >= descriptors_.size() || (descriptors_[place] != nullptr) != ofClass) {
            fail("java.io.StreamCorruptedException: invalid handle value: {:08X}", std::uint32_t(number));
        }
        return place;
    }
    std::size_t length(int width) {
        const auto size = width == 2 ? std::uint16_t(in_->number(2, big)) : std::size_t(in_->number(width, big));
        in_->note(Role::Length, "length", [&] { return std::to_string(size); });
        return size;
    }
    std::string name(Role role, std::string_view label) {
        std::string words(length(2), 0);
        in_->read(words.data(), words.size());
        in_->note(role, label, [&] { return words; });
        return words;
    }

    /// Null ends a chain of superclasses.
    const Described* descriptor(std::size_t depth) {
        const char code = char(in_->byte());
        if (code == Reference) {
            const Described* known = descriptors_[handle(true)];
            in_->note(Role::TypeName, "class seen before:", [&] { return known->type->simpleName(); });
            return known;
        }
        if (code != Null && (code != Descriptor || depth > heap::deepestGraph)) {
            corrupt(std::uint8_t(code));
        }
        in_->note(Role::Framing, code == Null ? "no superclass" : "class");
        if (code == Null) {
            return nullptr;
        }
        const std::string className = name(Role::TypeName, "");
        const Class* type = objects_->classes.find(className);
        const Value uid = in_->number(8, big);
        in_->note(Role::TypeName, "serialVersionUID", [&] { return std::to_string(uid); });
        if (type == nullptr) {
            fail("java.lang.ClassNotFoundException: {}", className);
        }
        if (!type->isArray() && uid != type->serialVersionUid) {
            fail("java.io.InvalidClassException: {}; local class incompatible: stream classdesc serialVersionUID = {}, "
                 "local class serialVersionUID = {}",
                 className, uid, type->serialVersionUid);
        }
        const int flags = in_->byte();
        if ((flags & ~hasWriteObject) != isSerializable || !type->serializable || type->id == Classes::String) {
            fail("java.io.InvalidClassException: {}; class invalid for deserialization", className);
        }
        in_->note(Role::Framing, "flags");
        Described& described = described_.emplace_back(type);
        described.hasBlocks = (flags & hasWriteObject) != 0;
        remember(0, &described);
        for (std::size_t count = length(2); count > 0; --count) {
            described.members.push_back(member(*type));
        }
        if (const int end = in_->byte(); end != EndBlock) {
            corrupt(end);
        }
        in_->note(Role::Framing, "end");
        if (const Described* super = descriptor(depth + 1); super != nullptr && !super->members.empty()) {
            fail("java.io.InvalidClassException: {}; Crossings reads no fields of a superclass", className);
        }
        return &described;
    }

    Described::Member member(const Class& type) {
        const char kind = char(in_->byte());
        in_->note(Role::TypeName, "type", [&] { return std::string(1, kind); });
        std::string fieldName = name(Role::FieldName, "");
        const auto local = std::ranges::find(type.javaOrder, fieldName, &Field::name);
        const Field* field = local == type.javaOrder.end() ? nullptr : *local;
        if (!std::string_view("ZBIJDL[").contains(kind) ||
            (field != nullptr && field->kind() != kind &&
             !(heap::isReference(kind) && heap::isReference(field->kind())))) {
            fail("java.io.InvalidClassException: {}; incompatible types for field {}", type.name, fieldName);
        }
        if (const int code = heap::isReference(kind) ? in_->byte() : 0; code == Reference) {
            handle(false);
            in_->note(Role::TypeName, "type seen before");
        } else if (code == String) {
            in_->note(Role::Framing, "string");
            remember(heap::newString(*objects_, name(Role::TypeName, "")));
        } else if (heap::isReference(kind)) {
            corrupt(code);
        }
        return {kind, std::move(fieldName), field};
    }

    Ref string(std::size_t size, std::string_view label) {
        letters_.clear();
        for (std::size_t used = 0; used < size;) {
            used += in_->peek() < 0x80 ? 1 : in_->peek() < 0xE0 ? 2 : 3;
            const auto letter = in_->letter();
            letter&& used <= size ? letters_.push_back(*letter)
                                  : fail("java.io.UTFDataFormatException: malformed input");
        }
        const Ref made = remember(heap::newString(*objects_, letters_));
        in_->note(Role::Value, label, [&] { return heap::show(*objects_, made); });
        return made;
    }

    Value value(char kind, std::string_view label, std::size_t depth) {
        if (heap::isReference(kind)) {
            return object(label, depth + 1);
        }
        const Value number = in_->number(heap::widthOf(kind), big);
        in_->note(Role::Value, label, [&] { return heap::show(*objects_, number, kind); });
        return number;
    }

    Ref object(std::string_view label, std::size_t depth) {
        if (depth > heap::deepestGraph) {
            heap::stackOverflow();
        }
        const char code = char(in_->byte());
        if (code == Null || code == Reference) {
            const Ref known = code == Null ? 0 : handles_.refs[handle(false)];
            in_->note(code == Null ? Role::Value : Role::Reference, label,
                      [&] { return std::string(code == Null ? "null" : "seen before"); });
            return known;
        }
        in_->note(Role::Framing, code == Object ? "object" : code == Array ? "array" : "string");
        if (code == String || code == LongString) {
            return string(length(code == String ? 2 : 8), label);
        }
        const Described* described = code == Object || code == Array ? descriptor(depth) : nullptr;
        if (described == nullptr || described->type->isArray() != (code == Array)) {
            corrupt(std::uint8_t(code));
        }
        return code == Array ? array(*described->type, label, depth) : instance(*described, label, depth);
    }

    Ref array(const Class& type, std::string_view label, std::size_t depth) {
        const Ref made = remember(objects_->allocateArray(type, Count(length(4))));
        const char kind = type.element[0];
        if (heap::widthOf(kind) == 1) {
            in_->read(objects_->elements(made), objects_->length(made));
            in_->note(Role::Value, label);
            return made;
        }
        for (Count index = 0; index < objects_->length(made); ++index) {
            const Value item = value(kind, label, depth);
            if (heap::isReference(kind) && item != 0 && !objects_->classOf(Ref(item)).isAssignableTo(type.element)) {
                fail("java.lang.ArrayStoreException: {}", objects_->classOf(Ref(item)).name);
            }
            objects_->setElement(made, index, item, kind);
        }
        return made;
    }

    Ref instance(const Described& described, std::string_view label, std::size_t depth) {
        const Class& type = *described.type;
        const Ref made = remember(objects_->allocate(type));
        for (const auto& [kind, fieldName, field] : described.members) {
            const Value item = value(kind, heap::isBox(type) ? label : fieldName, depth);
            if (field == nullptr) {
                continue;
            }
            if (heap::isReference(kind) && item != 0 &&
                !objects_->classOf(Ref(item)).isAssignableTo(field->descriptor)) {
                fail("java.lang.ClassCastException: cannot assign instance of {} to field {}.{} of type {} in instance "
                     "of {}",
                     objects_->classOf(Ref(item)).name, type.name, fieldName, heap::classNameOf(field->descriptor),
                     type.name);
            }
            objects_->set(made, *field, item);
        }
        if (described.hasBlocks) {
            readByHand(*objects_, made, *in_);
        } else if (type.handWritten && !type.handWritten->empty()) {
            fail("java.io.EOFException: {} has a readObject, and these bytes were written with no writeObject",
                 type.name);
        }
        return made;
    }

    heap::Roots handles_;
    std::vector<const Described*> descriptors_; ///< Beside `handles_`, for those that are of classes.
    std::deque<Described> described_;
    bool begun_ = false;
    std::u16string letters_;
    Mutator* objects_ = nullptr;
    Input* in_ = nullptr;
};

} // namespace

std::unique_ptr<ObjectWriter> javaWriter(heap::Heap& heap, int resetAfter, WrittenObject written) {
    return std::make_unique<JavaWriter>(heap, resetAfter, std::move(written));
}

std::unique_ptr<ObjectReader> javaReader(heap::Heap& heap) {
    return std::make_unique<JavaReader>(heap);
}

} // namespace crossings::codec
