#include "base/text.h"
#include "codec/annotations.h"
#include "codec/unsafe_row.h"

#include <spanstream>

namespace crossings::codec {
namespace {

using data::Column;
using data::Kind;

constexpr std::size_t wordSize = 8;

/// A row's field or an array's element, beside the decoded value that it holds.
struct Member {
    const Column& column;
    std::size_t row;
    std::string name;
};

void annotateValue(std::string_view bytes, const Member& value, Annotator& notes);

/// Rows and arrays alike are null bits, a slot for each member, and then what does not fit in a slot.
void annotateMembers(std::string_view whole, std::string_view rest, const std::vector<Member>& members, bool inRow,
                     Annotator& notes) {
    notes.take(rest, (members.size() + 63) / 64 * wordSize, Role::Framing, "null bits");
    std::vector<std::pair<const Member*, std::uint64_t>> longer;
    for (const Member& member : members) {
        const data::Type& type = member.column.type;
        const bool fixed = isFixedWidth(type) && type.kind != Kind::Null;
        const std::size_t slot = fixed && !inRow ? type.defaultSize() : wordSize;
        if (member.column.isNull(member.row)) {
            notes.take(rest, slot, Role::Padding, member.name, "NULL");
        } else if (fixed) {
            notes.take(rest, type.defaultSize(), Role::Value, member.name,
                       notes.isListing() ? showValue(member.column, member.row) : "");
            notes.take(rest, slot - type.defaultSize(), Role::Padding, "padding");
        } else {
            std::uint64_t bits = 0;
            rest.copy(reinterpret_cast<char*>(&bits), wordSize);
            notes.take(rest, wordSize, Role::Length, member.name + ": size, offset",
                       text("{}, {}", bits & 0xFFFFFFFF, bits >> 32));
            longer.emplace_back(&member, bits);
        }
    }
    for (const auto& [member, bits] : longer) {
        notes.take(rest, (bits >> 32) - (whole.size() - rest.size()), Role::Padding, "padding");
        annotateValue(rest.substr(0, bits & 0xFFFFFFFF), *member, notes);
        rest.remove_prefix(std::min<std::size_t>(bits & 0xFFFFFFFF, rest.size()));
    }
    notes.take(rest, rest.size(), Role::Padding, "padding");
}

void annotateArray(std::string_view bytes, const Member& owner, const Column& elements, Annotator& notes) {
    std::vector<Member> members;
    for (std::size_t row = owner.column.begin(owner.row); row < owner.column.end(owner.row); ++row) {
        members.push_back({elements, row, notes.isListing() ? text("{}[{}]", owner.name, members.size()) : ""});
    }
    std::string_view rest = bytes;
    notes.take(rest, wordSize, Role::Length, owner.name + ": count", std::to_string(members.size()));
    annotateMembers(bytes, rest, members, false, notes);
}

void annotateValue(std::string_view bytes, const Member& value, Annotator& notes) {
    const Column& column = value.column;
    if (column.type.kind == Kind::Struct) {
        std::vector<Member> members;
        for (const auto& [child, field] : std::views::zip(column.children, column.type.fields)) {
            members.push_back({child, value.row, field.name});
        }
        annotateMembers(bytes, bytes, members, true, notes);
    } else if (column.type.isNested()) {
        if (column.type.kind == Kind::Map) {
            std::uint64_t size = 0;
            notes.take(bytes, wordSize, Role::Length, value.name + ": size of keys")
                .copy(reinterpret_cast<char*>(&size), wordSize);
            annotateArray(bytes.substr(0, size), value, column.children[0], notes);
            bytes.remove_prefix(std::min<std::size_t>(size, bytes.size()));
        }
        annotateArray(bytes, value, column.children.back(), notes);
    } else {
        notes.take(bytes, bytes.size(), Role::Value, value.name, notes.isListing() ? showValue(column, value.row) : "");
    }
}

} // namespace

void annotateUnsafeValue(std::string_view bytes, const Column& column, std::size_t row, const std::string& name,
                         Annotator& notes) {
    annotateValue(bytes, {column, row, name}, notes);
}

void UnsafeRows::annotate(std::string_view bytes, Annotator& notes) const {
    notes.name("UnsafeRow");
    std::ispanstream source(bytes);
    while (!bytes.empty() && !notes.isFull()) {
        const data::Batch decoded = read(*source.rdbuf(), 1).value();
        describeRows(decoded, row_, notes);
        const std::size_t size = bytes.size() - source.rdbuf()->in_avail() - 4;
        notes.take(bytes, 4, Role::Length, "row length", std::to_string(size));
        std::vector<Member> members;
        for (const auto& [column, field] : std::views::zip(decoded.columns, row_.fields)) {
            members.push_back({*column, 0, field.name});
        }
        annotateMembers(bytes.substr(0, size), bytes.substr(0, size), members, true, notes);
        bytes.remove_prefix(size);
    }
}

} // namespace crossings::codec
