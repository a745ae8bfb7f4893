#pragma once

#include "base/units.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

/// Objects as the JVM lays them out, for the lessons that are Scala's on real Spark.
namespace crossings::heap {

/// A type goes by the JVM's descriptor, whose first letter gives its kind: Z, B, I, J or D, or L or [ for a reference.
inline bool isReference(char kind) {
    return kind == 'L' || kind == '[';
}
inline int widthOf(char kind) {
    return kind == 'J' || kind == 'D' ? 8 : kind == 'Z' || kind == 'B' ? 1 : 4;
}
/// "Lshop/Order;" gives "shop.Order", and "[Lshop/Order;" gives "[Lshop.Order;", as Class.getName does.
std::string classNameOf(std::string_view descriptor);
/// "shop.Order[]", "int".
std::string sourceNameOf(std::string_view descriptor);

inline constexpr int headerSize = 12;
inline constexpr int arrayHeaderSize = 16;

struct Field {
    std::string name;
    std::string descriptor;
    bool transient = false;
    int offset = 0;

    char kind() const { return descriptor[0]; }
};

/// A field that the class's own writeObject writes, after those that are written by default.
struct HandWritten {
    int field; ///< Its position as declared.
    char form; ///< A primitive's kind, S for a short, or U for text.
};

struct Class {
    std::string name;
    std::int64_t serialVersionUid = 0;
    std::vector<Field> fields; ///< As declared.
    bool serializable = true;
    bool isCase = false; ///< Equal, hashed and printed by its fields.
    const Class* super = nullptr;
    std::string element;                                 ///< An array's descriptor of its elements.
    bool isDeclared = false;                             ///< By the script.
    std::optional<std::vector<HandWritten>> handWritten; ///< Set if it has a writeObject.

    // Worked out when it is defined.
    int id = 0;
    int size = 0;
    std::vector<int> references;         ///< Their offsets.
    std::vector<const Field*> byName;    ///< Those that are not transient, as Kryo writes them.
    std::vector<const Field*> javaOrder; ///< The same with primitives first.

    bool isArray() const { return !element.empty(); }
    std::string descriptor() const;
    std::string simpleName() const { return name.substr(name.find_last_of(".$") + 1); }
    bool isAssignableTo(std::string_view wanted) const;
};

/// The class path. Classes are defined only between jobs, so tasks read it freely.
class Classes {
public:
    enum Builtin : std::uint8_t { Number, Integer, Long, Double, Boolean, String, Tuple2, ByteArray, ObjectArray };

    Classes();
    /// Without a serialVersionUID, one follows from its name and fields. From now on the name means this class.
    const Class& define(Class declared, bool hasUid);
    const Class& defineArray(const std::string& element);

    const Class& operator[](std::size_t id) const { return *all_[id]; }
    std::size_t size() const { return all_.size(); }
    const Class* find(std::string_view name) const;

private:
    std::vector<std::unique_ptr<Class>> all_;
    std::map<std::string, const Class*, std::less<>> byName_;
};

inline bool isBox(const Class& type) {
    return type.id >= Classes::Integer && type.id <= Classes::Boolean;
}

} // namespace crossings::heap
