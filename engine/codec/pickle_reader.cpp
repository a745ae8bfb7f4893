#include "codec/pickle_reader.h"

#include "base/conditions.h"
#include "base/text.h"
#include "data/decimal.h"
#include "data/printing.h"

#include <boost/locale/encoding_utf.hpp>
#include <cstring>

namespace crossings::codec {
namespace {

using data::Column;
using data::Kind;

struct Unpickled {
    enum Type : std::uint8_t { None, Bool, Int, Float, Str, Bytes, Decimal, List, Tuple, Dict, Global, HugeInt };
    Type type = None;
    std::int64_t number = 0; ///< The value's bits; for a container, its place among them all.
    std::string_view bytes;
};
constexpr std::array typeNames{"NoneType", "bool", "int",   "float", "str",  "bytes",
                               "Decimal",  "list", "tuple", "dict",  "type", "int"};

class Unpickler {
public:
    explicit Unpickler(std::string_view pickle) : rest_(pickle) {}

    Unpickled load() {
        for (char opcode = bytes(1)[0]; opcode != '.'; opcode = bytes(1)[0]) {
            step(opcode);
        }
        return pop();
    }

    const std::vector<Unpickled>& items(const Unpickled& container) const { return containers_[container.number]; }

private:
    [[noreturn]] static void damaged() { fail("A pickle from Python is damaged."); }

    std::string_view bytes(std::size_t size) {
        if (size > rest_.size()) {
            damaged();
        }
        return std::exchange(rest_, rest_.substr(size)).substr(0, size);
    }
    std::int64_t bits(std::size_t width) {
        std::int64_t value = 0;
        std::memcpy(&value, bytes(width).data(), width);
        return value;
    }
    Unpickled& top() { return stack_.empty() ? (damaged(), stack_.back()) : stack_.back(); }
    Unpickled pop() {
        const Unpickled value = top();
        stack_.pop_back();
        return value;
    }
    std::size_t sinceMark() {
        if (marks_.empty() || marks_.back() > stack_.size()) {
            damaged();
        }
        const std::size_t count = stack_.size() - marks_.back();
        marks_.pop_back();
        return count;
    }
    /// Moves the top `count` values into the container below them, or into a new one.
    void gather(std::size_t count, std::optional<Unpickled::Type> fresh) {
        if (count + (fresh ? 0 : 1) > stack_.size()) {
            damaged();
        }
        const auto first = stack_.end() - Count(count);
        const Unpickled target = fresh ? Unpickled{*fresh, std::ssize(containers_)} : *(first - 1);
        if (target.type < Unpickled::List || target.type > Unpickled::Dict) {
            damaged();
        }
        auto& held = fresh ? containers_.emplace_back() : containers_[target.number];
        held.insert(held.end(), first, stack_.end());
        stack_.erase(first, stack_.end());
        if (fresh) {
            stack_.push_back(target);
        }
    }
    void pushLong(std::string_view digits) {
        std::int64_t value = !digits.empty() && (digits.back() & 0x80) != 0 ? -1 : 0;
        std::memcpy(&value, digits.data(), std::min(digits.size(), sizeof value));
        stack_.push_back({digits.size() > sizeof value ? Unpickled::HugeInt : Unpickled::Int, value});
    }
    void pushGlobal() {
        const std::string_view name = pop().bytes;
        const std::string_view module = pop().bytes;
        if (module != "decimal" || name != "Decimal") {
            fail("net.razorvine.pickle.PickleException: expected zero arguments for construction of ClassDict (for "
                 "{}.{}). "
                 "Return plain Python values (item() for NumPy's), and declare a date's or a Row's type.",
                 module, name);
        }
        stack_.push_back({Unpickled::Global});
    }

    void step(char opcode) {
        switch (opcode) {
        case '\x80': // PROTO
        case '\x95': // FRAME
            bytes(opcode == '\x80' ? 1 : 8);
            return;
        case '(':
            return marks_.push_back(stack_.size());
        case 'N':
            return stack_.push_back({});
        case '\x88':
        case '\x89':
            return stack_.push_back({Unpickled::Bool, opcode == '\x88' ? 1 : 0});
        case 'K':
        case 'M':
            return stack_.push_back({Unpickled::Int, bits(opcode == 'K' ? 1 : 2)});
        case 'J':
            return pushLong(bytes(4));
        case '\x8a':
        case '\x8b':
            return pushLong(bytes(bits(opcode == '\x8a' ? 1 : 4)));
        case 'G':
            return stack_.push_back({Unpickled::Float, std::byteswap(bits(8))});
        case '\x8c':
        case 'X':
        case '\x8d':
            return stack_.push_back({Unpickled::Str, 0, bytes(bits(opcode == '\x8c' ? 1 : opcode == 'X' ? 4 : 8))});
        case 'C':
        case 'B':
        case '\x8e':
        case '\x96':
            return stack_.push_back({Unpickled::Bytes, 0, bytes(bits(opcode == 'C' ? 1 : opcode == 'B' ? 4 : 8))});
        case ']':
        case '}':
        case '\x8f': // a set, which Spark takes for no type at all
            return gather(0, opcode == ']' ? Unpickled::List : opcode == '}' ? Unpickled::Dict : Unpickled::Tuple);
        case ')':
            return gather(0, Unpickled::Tuple);
        case '\x85':
        case '\x86':
        case '\x87':
            return gather(opcode - '\x84', Unpickled::Tuple);
        case 't':
            return gather(sinceMark(), Unpickled::Tuple);
        case 'a':
        case 's':
            return gather(opcode == 'a' ? 1 : 2, std::nullopt);
        case 'e':
        case 'u':
            return gather(sinceMark(), std::nullopt);
        case '\x90': // ADDITEMS
            gather(sinceMark(), std::nullopt);
            top() = {Unpickled::Global};
            return;
        case '\x94': // MEMOIZE
            return memo_.push_back(top());
        case 'h':
        case 'j': {
            const std::size_t index = bits(opcode == 'h' ? 1 : 4);
            return index < memo_.size() ? stack_.push_back(memo_[index]) : damaged();
        }
        case '\x93':
            return pushGlobal();
        case 'R': {
            const Unpickled arguments = pop();
            top() = arguments.type == Unpickled::Tuple && items(arguments).size() == 1
                        ? Unpickled{Unpickled::Decimal, 0, items(arguments)[0].bytes}
                        : (damaged(), Unpickled());
            return;
        }
        default:
            damaged();
        }
    }

    std::string_view rest_;
    std::vector<Unpickled> stack_;
    std::vector<std::size_t> marks_;
    std::vector<Unpickled> memo_;
    std::vector<std::vector<Unpickled>> containers_;
};

/// EvaluatePython.makeFromJava.
class Converter {
public:
    Converter(const Unpickler& source, Mismatches& mismatches) : source_(source), mismatches_(mismatches) {}

    void push(const Unpickled& value, Column& column) {
        if (value.type == Unpickled::None || column.type.kind == Kind::Null) {
            column.pushNull();
        } else if (!tryPush(value, column)) {
            if (mismatches_.count++ == 0) {
                mismatches_.found = typeNames.at(value.type);
                mismatches_.expected = column.type.name();
            }
            column.pushNull();
        }
    }

private:
    bool tryPush(const Unpickled& value, Column& column) {
        const Kind kind = column.type.kind;
        const bool sequence = value.type == Unpickled::List || value.type == Unpickled::Tuple;
        if (kind == Kind::String) {
            appendText(value, column.bytes, 0);
            column.close();
        } else if (value.type == Unpickled::Int &&
                   (column.type.isIntegral() || column.type.isMoment() || column.type.isInterval())) {
            data::pushFixedBits(column, value.number); // wraps around, as on Spark
        } else if (value.type == Unpickled::Bool && kind == Kind::Boolean) {
            column.push(value.number);
        } else if (value.type == Unpickled::Float && column.type.isReal()) {
            column.push(std::bit_cast<double>(value.number));
        } else if ((value.type == Unpickled::Bytes || value.type == Unpickled::Str) && kind == Kind::Binary) {
            column.push(value.bytes);
        } else if (value.type == Unpickled::Decimal && kind == Kind::Decimal) {
            const auto digits = data::parseDecimal(value.bytes).and_then([&](auto parsed) {
                return data::rescale(parsed, column.type);
            });
            digits ? column.push(*digits)
                   : failWith({ErrorKind::Arithmetic, "NUMERIC_VALUE_OUT_OF_RANGE", ""},
                              "{value} cannot be represented as {type}.", value.bytes, column.type.name());
        } else if (kind == Kind::Map ? value.type == Unpickled::Dict : sequence && column.type.isNested()) {
            const auto& items = source_.items(value);
            if (kind == Kind::Struct && items.size() != column.children.size()) {
                failWith({ErrorKind::IllegalArgument, "STRUCT_ARRAY_LENGTH_MISMATCH", ""},
                         "Input row doesn't have expected number of values required by the schema. {expected} fields "
                         "are required while {actual} values are provided.",
                         column.children.size(), items.size());
            }
            for (std::size_t index = 0; kind != Kind::Map && index < items.size(); ++index) {
                push(items[index], column.children[index % column.children.size()]);
            }
            if (kind == Kind::Map) {
                pushEntries(items, column);
            }
            column.close();
        } else {
            return false;
        }
        return true;
    }

    /// In the order of the Java HashMap that Spark unpickles a dict into, by way of a second one that it fills
    /// backwards.
    void pushEntries(const auto& items, data::Column& map) {
        auto sides = data::Column::of(map.type).children;
        for (std::size_t index = 0; index < items.size() / 2 * 2; ++index) {
            push(items[index], sides[index % 2]);
        }
        const data::Column& keys = sides[0];
        const auto place = [&](std::size_t entry) {
            std::uint32_t hash = keys.type.isIntegral() ? std::uint32_t(keys.integer(entry)) : 0;
            if (const std::string_view key = keys.type.kind == Kind::String ? keys.string(entry) : ""; !key.empty()) {
                std::ranges::for_each(boost::locale::conv::utf_to_utf<char16_t>(key.begin(), key.end()),
                                      [&](char16_t unit) { hash = (31 * hash) + unit; });
            }
            hash ^= hash >> 16;
            const std::size_t buckets = std::bit_ceil(((keys.size * 4) + 2) / 3);
            return std::tuple(hash % buckets, hash % std::max(buckets, 16UZ), keys.size - entry);
        };
        std::vector order(std::from_range, std::views::iota(0UZ, keys.size) | std::views::transform(place));
        std::ranges::sort(order);
        for (const std::size_t fromEnd : order | std::views::elements<2>) {
            map.children[0].append(keys, keys.size - fromEnd);
            map.children[1].append(sides[1], keys.size - fromEnd);
        }
    }

    /// Where text is declared, Spark takes Java's toString of whatever came.
    void appendText(const Unpickled& value, std::string& out, int depth) {
        if (value.type == Unpickled::Str || value.type == Unpickled::Decimal) {
            out += value.bytes;
        } else if (value.type == Unpickled::Int) {
            out += std::to_string(value.number);
        } else if (value.type == Unpickled::Float) {
            out += data::showReal(std::bit_cast<double>(value.number), false);
        } else if (value.type <= Unpickled::Bool) {
            out += value.type == Unpickled::None ? "null" : value.number != 0 ? "true" : "false";
        } else if (value.type == Unpickled::List && depth < data::maxTypeDepth) {
            const char* separator = "";
            out += '[';
            for (const Unpickled& item : source_.items(value)) {
                appendText(item, out += std::exchange(separator, ", "), depth + 1);
            }
            out += ']';
        } else {
            fail("Python gave a {} where a string was declared. Crossings does not support that; use str(), or declare "
                 "its type.",
                 typeNames.at(value.type));
        }
    }

    const Unpickler& source_;
    Mismatches& mismatches_;
};

} // namespace

void unpickleInto(std::string_view pickle, Column& column, Mismatches& mismatches) {
    Unpickler unpickler(pickle);
    const Unpickled list = unpickler.load();
    if (list.type != Unpickled::List && list.type != Unpickled::Tuple) {
        fail("A pickle from Python holds no list.");
    }
    Converter converter(unpickler, mismatches);
    for (const Unpickled& item : unpickler.items(list)) {
        converter.push(item, column);
    }
}

} // namespace crossings::codec
