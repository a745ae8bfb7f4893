#include "base/text.h"
#include "codec/annotations.h"
#include "data/printing.h"

namespace crossings::codec {
namespace {

enum class Does : std::uint8_t {
    Nothing,
    Mark,
    Constant,
    Unsigned,
    Signed,
    Real,
    Text,
    Data,
    Global,
    Open,
    Gather,
    Fill,
    Put,
    Get,
    Name,
    Call,
    State
};

struct Opcode {
    char code;
    const char* label;
    Does does = Does::Nothing;
    int fixed = 0;          ///< Bytes of its argument.
    int lengthWidth = 0;    ///< Or bytes that give the argument's length.
    const char* marks = ""; ///< A constant's text, or a container's brackets.
    int takes = 0;          ///< Values that it takes off the stack; -1 for all since the mark.
};

// clang-format off
constexpr auto opcodes = std::to_array<Opcode>({
    {'\x80', "protocol", Does::Nothing, 1}, {'\x95', "frame", Does::Nothing, 8}, {'.', "end"}, {'(', "mark", Does::Mark},
    {'N', "None", Does::Constant, 0, 0, "None"}, {'\x88', "bool", Does::Constant, 0, 0, "True"},
    {'\x89', "bool", Does::Constant, 0, 0, "False"},
    {'K', "int", Does::Unsigned, 1}, {'M', "int", Does::Unsigned, 2}, {'J', "int", Does::Signed, 4},
    {'\x8a', "int", Does::Signed, 0, 1}, {'\x8b', "int", Does::Signed, 0, 4}, {'G', "float", Does::Real, 8},
    {'\x8c', "str", Does::Text, 0, 1}, {'X', "str", Does::Text, 0, 4}, {'\x8d', "str", Does::Text, 0, 8},
    {'C', "bytes", Does::Data, 0, 1}, {'B', "bytes", Does::Data, 0, 4}, {'\x8e', "bytes", Does::Data, 0, 8},
    {'\x96', "bytearray", Does::Data, 0, 8}, {'c', "class", Does::Global}, {'\x93', "class", Does::Name, 0, 0, "", 2},
    {']', "list", Does::Open, 0, 0, "[]"}, {'}', "dict", Does::Open, 0, 0, "{:}"}, {'\x8f', "set", Does::Open, 0, 0, "{}"},
    {')', "tuple", Does::Open, 0, 0, "()"}, {'\x85', "tuple", Does::Gather, 0, 0, "()", 1},
    {'\x86', "tuple", Does::Gather, 0, 0, "()", 2}, {'\x87', "tuple", Does::Gather, 0, 0, "()", 3},
    {'t', "tuple", Does::Gather, 0, 0, "()", -1}, {'\x91', "frozenset", Does::Gather, 0, 0, "{}", -1},
    {'a', "append", Does::Fill, 0, 0, "", 1}, {'e', "append", Does::Fill, 0, 0, "", -1},
    {'s', "set item", Does::Fill, 0, 0, "", 2}, {'u', "set items", Does::Fill, 0, 0, "", -1},
    {'\x90', "add", Does::Fill, 0, 0, "", -1},
    {'\x94', "memo", Does::Put}, {'q', "memo", Does::Put, 1}, {'r', "memo", Does::Put, 4},
    {'h', "seen before", Does::Get, 1}, {'j', "seen before", Does::Get, 4},
    {'R', "call", Does::Call, 0, 0, "", 2}, {'\x81', "new", Does::Call, 0, 0, "", 2},
    {'\x92', "new", Does::Call, 0, 0, "", 3}, {'b', "set state", Does::State, 0, 0, "", 1},
    {'0', "pop", Does::Nothing, 0, 0, "", 1}, {'1', "pop", Does::Nothing, 0, 0, "", -1},
});
// clang-format on

/// One opcode with its argument. A string's role is known only once something has used it.
struct Instruction {
    const Opcode* opcode;
    std::size_t size = 0;
    Role role = Role::Framing;
    std::string value;
};

/// A value on the pickle machine's stack, as text.
struct Item {
    std::string words;
    std::string_view brackets;
    std::vector<std::string> members; ///< The first few.
    std::size_t count = 0;
    std::optional<std::size_t> literal; ///< The instruction that spells it, if it is a string.
    bool repeated = false;
    std::vector<std::size_t> keys; ///< Likewise, of a dict.
    std::size_t start = 0;         ///< The first instruction of a class or function.
    std::string type;
    Bytes size = 0;          ///< Of a number, a string or bytes, as sys.getsizeof gives it.
    std::vector<Item> parts; ///< The first few members.

    std::string show() const {
        if (brackets.empty()) {
            return words;
        }
        std::string all = words + brackets.front();
        for (std::size_t index = 0; index < members.size(); ++index) {
            all.append(index == 0 ? "" : brackets.size() == 3 && index % 2 == 1 ? ": " : ", ").append(members[index]);
        }
        return shortened(all +
                             (count > members.size()           ? ", …"
                              : count == 1 && brackets == "()" ? ","
                                                               : "") +
                             brackets.back(),
                         200);
    }
};

/// As CPython 3.13 lays them out. A list may have spare room besides.
Bytes liveSize(const Item& item) {
    if (item.type == "tuple") {
        return 40 + (8 * Bytes(item.count));
    }
    return item.type == "list" ? 56 + (8 * Bytes(item.count)) : item.size;
}

void listObjects(const Item& item, const std::string& name, int depth, std::vector<LiveObject>& objects) {
    objects.push_back({name, item.type, item.show(), depth, liveSize(item), Count(item.count)});
    const std::size_t stride = item.type == "dict" ? 2 : 1;
    for (std::size_t at = 0; at + stride <= item.parts.size() && objects.size() < mostLiveObjects; at += stride) {
        listObjects(item.parts[at + stride - 1], stride == 2 ? item.parts[at].words : "", depth + 1, objects);
    }
}

std::uint64_t littleEndian(std::string_view bytes) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data(), std::min(bytes.size(), sizeof bits));
    return bits;
}

/// Python keeps 30 bits in every four bytes. One too long to have been read is left unknown.
Bytes intSize(std::int64_t value, std::size_t width) {
    const auto bits = Bytes(std::bit_width(value < 0 ? -std::uint64_t(value) : std::uint64_t(value)));
    return width > 8 ? 0 : 24 + (4 * std::max<Bytes>((bits + 29) / 30, 1));
}

bool isAscii(std::string_view letters) {
    return std::ranges::all_of(letters, [](char letter) { return (letter & 0x80) == 0; });
}

class Reading {
public:
    Reading(std::string_view pickle, std::size_t room) : rest_(pickle) {
        while (!rest_.empty() && instructions.size() < room) {
            const auto* opcode = std::ranges::find(opcodes, bytes(1)[0], &Opcode::code);
            if (opcode == opcodes.end()) {
                fail("A pickle holds an unknown opcode.");
            }
            const std::size_t size = opcode->does == Does::Global ? rest_.find('\n', rest_.find('\n') + 1) + 1
                                     : opcode->lengthWidth > 0    ? littleEndian(bytes(opcode->lengthWidth))
                                                                  : opcode->fixed;
            instructions.push_back({opcode, size});
            run(*opcode, bytes(size));
        }
    }

    /// A batch is a list or tuple of records. If the reading stopped early, they are still on the stack.
    std::vector<Item> records() const {
        if (stack_.size() == 1 && stack_[0].words.empty() && stack_[0].brackets.size() == 2) {
            return stack_[0].parts;
        }
        const std::size_t first = marks_.empty() ? 0 : marks_[0];
        std::size_t last = marks_.size() > 1 ? marks_[1] : stack_.size();
        // A short tuple is built from the items above it, so the unfinished record lies there in pieces.
        while (last > first + 1 && stack_[last - 1].type != stack_[first].type) {
            --last;
        }
        std::vector<Item> found = first == 1 && !stack_.empty() ? stack_[0].parts : std::vector<Item>();
        for (std::size_t index = first; index < std::min({last, first + mostSeen + 1, stack_.size()}); ++index) {
            found.push_back(stack_[index]);
        }
        return found;
    }

    std::vector<Instruction> instructions;

private:
    std::string_view bytes(std::size_t size) {
        if (size > rest_.size()) {
            fail("A pickle ends too soon.");
        }
        return std::exchange(rest_, rest_.substr(size)).substr(0, size);
    }
    Item& top() { return stack_.empty() ? stack_.emplace_back() : stack_.back(); }
    std::vector<Item> pop(int count) {
        std::size_t first = stack_.size() - std::min<std::size_t>(count, stack_.size());
        if (count < 0 && !marks_.empty()) {
            first = std::min(marks_.back(), stack_.size());
            marks_.pop_back();
        }
        std::vector<Item> taken(std::from_range, stack_ | std::views::drop(first) | std::views::as_rvalue);
        stack_.resize(first);
        taken.resize(std::max<Count>(std::ssize(taken), count));
        return taken;
    }
    void use(const Item& item, Role role) {
        if (item.literal) {
            instructions[*item.literal].role = role;
        }
    }
    void fill(Item& container, std::vector<Item>& items) {
        for (Item& item : items) {
            if (container.brackets.size() == 3 && container.count % 2 == 0 && item.literal) {
                // A key that comes again names a field. One that does not is data.
                item.repeated ? use(item, Role::FieldName) : container.keys.push_back(*item.literal);
            }
            if (++container.count <= 16) {
                container.members.push_back(item.show());
            }
            if (container.count <= mostSeen + 1) {
                container.parts.push_back(std::move(item));
            }
        }
    }
    void push(const std::string& words, Bytes size, Role role = Role::Value) {
        Instruction& last = instructions.back();
        last.role = role;
        last.value = words;
        stack_.push_back({.words = words, .start = instructions.size() - 1, .type = last.opcode->label, .size = size});
    }

    /// cloudpickle sends a script's own class whole, by two calls. A Row is made by a call of what another returned.
    void call(const Item& callee, const Item& arguments) {
        const bool makesClass = callee.words == "_make_skeleton_class" && arguments.members.size() > 1;
        if (makesClass || callee.words == "_class_setstate") {
            for (Instruction& part : instructions | std::views::drop(callee.start)) {
                part.role = part.role == Role::Framing ? part.role : Role::TypeName;
            }
        }
        std::string words = makesClass                                ? arguments.members[1]
                            : callee.words.starts_with("_create_row") ? "Row"
                                                                      : callee.words;
        std::erase(words, '\'');
        stack_.push_back({.words = makesClass ? words : words + arguments.show(),
                          .count = arguments.count,
                          .type = shortened(words, 30),
                          .parts = arguments.parts});
    }

    void run(const Opcode& opcode, std::string_view argument) {
        std::vector<Item> taken = pop(opcode.takes);
        const std::uint64_t bits = littleEndian(argument);
        const int spare = 64 - (8 * int(std::clamp<std::size_t>(argument.size(), 1, 8)));
        switch (opcode.does) {
        case Does::Nothing:
            return;
        case Does::Mark:
            return marks_.push_back(stack_.size());
        case Does::Constant:
            return push(opcode.marks, 0);
        case Does::Unsigned:
            return push(std::to_string(bits), 28);
        case Does::Signed:
            return push(argument.size() > 8 ? "<large int>" : std::to_string(std::int64_t(bits << spare) >> spare),
                        intSize(std::int64_t(bits << spare) >> spare, argument.size()));
        case Does::Real:
            return push(data::showReal(std::bit_cast<double>(std::byteswap(bits)), false), 24);
        case Does::Text:
            push("'" + shortened(argument, 60) + "'", isAscii(argument) ? 41 + std::ssize(argument) : 0);
            top().literal = instructions.size() - 1;
            return;
        case Does::Data:
            return push(text("<{}>", showCount(std::ssize(argument), "byte")), 33 + std::ssize(argument));
        case Does::Global:
            return push(std::string(trimmed(argument.substr(argument.find('\n') + 1))), 0, Role::TypeName);
        case Does::Name:
            std::ranges::for_each(taken, [&](const Item& part) { use(part, Role::TypeName); });
            std::erase(taken[1].words, '\'');
            return stack_.push_back({.words = taken[1].words, .start = taken[0].start});
        case Does::Open:
        case Does::Gather:
            stack_.push_back({.brackets = opcode.marks, .type = opcode.label});
            return fill(top(), taken);
        case Does::Fill:
            top().brackets = top().brackets.empty() ? opcode.label[0] == 's' ? "{:}" : "[]" : top().brackets;
            return fill(top(), taken);
        case Does::Put:
            memo_[argument.empty() ? memo_.size() : bits] = {
                .words = top().count > 4 ? "…" : top().show(), .literal = top().literal, .type = top().type};
            return;
        case Does::Get:
            push(memo_[bits].words, 0, Role::Framing);
            top().type = memo_[bits].type;
            top().literal = memo_[bits].literal;
            top().repeated = true;
            return;
        case Does::Call:
            return call(taken[0], taken[1]);
        case Does::State:
            std::ranges::for_each(taken[0].keys, [&](std::size_t key) { instructions[key].role = Role::FieldName; });
            top().words = top().words.substr(0, top().words.find("()")) + taken[0].show();
            top().count = 1;
            top().parts = {std::move(taken[0])};
        }
    }

    std::string_view rest_;
    std::vector<Item> stack_;
    std::vector<std::size_t> marks_;
    std::map<std::size_t, Item> memo_;
};

bool isBare(const Instruction& instruction) {
    return instruction.role == Role::Framing && instruction.value.empty();
}

} // namespace

void annotatePickle(std::string_view pickle, Annotator& notes) {
    const Reading reading(pickle, notes.room() / 2 + 1);
    notes.name("pickle");
    for (const Item& record : notes.wantsRecords() ? reading.records() : std::vector<Item>()) {
        std::vector<LiveObject> objects;
        listObjects(record, "", 0, objects);
        notes.record(std::move(objects));
    }
    for (auto next = reading.instructions.begin(); next != reading.instructions.end();) {
        std::string labels;
        std::size_t size = 0;
        for (int joined = 0; joined < 3 && next != reading.instructions.end() && isBare(*next); ++joined, ++next) {
            labels.append(joined > 0 ? ", " : "").append(next->opcode->label);
            size += 1 + next->size;
        }
        if (size > 0) {
            notes.take(pickle, size, Role::Framing, labels);
            continue;
        }
        const auto& [opcode, length, role, value] = *next++;
        if (role == Role::Framing || opcode->does == Does::Constant) {
            notes.take(pickle, 1 + length, role, role == Role::Value ? "" : opcode->label, value);
        } else {
            notes.take(pickle, 1, Role::TypeName, opcode->label);
            notes.take(pickle, opcode->lengthWidth, Role::Length, "length", std::to_string(length));
            notes.take(pickle, length, role, role == Role::Value ? "" : role == Role::TypeName ? "name" : "key", value);
        }
    }
    if (!pickle.empty()) {
        notes.close();
    }
}

} // namespace crossings::codec
