#include "expr/function.h"

namespace crossings::expr {
namespace {

using data::Column;
using data::Kind;
using data::RowIndex;
using data::Type;
using Parts = std::vector<RowIndex>;

void bindArrayArgument(Expr& expr) {
    if (expr.args[0]->type.kind != Kind::Array) {
        wrongType(expr, 0, "\"ARRAY\"");
    }
    expr.type = expr.args[0]->type;
}

Parts partsOf(const Column& column, std::size_t row) {
    return {std::from_range, std::views::iota(RowIndex(column.begin(row)), RowIndex(column.end(row)))};
}

/// For a function that gives some of an array's elements, in some order.
Kernel choosing(std::function<void(Parts&, const data::Columns&, std::size_t)> choose) {
    return [choose = std::move(choose)](const Call& call) {
        const auto args = call.args();
        return eachRow(call, args, [&](Column& out, std::size_t row) {
            checkpoint();
            Parts parts = partsOf(*args[0], row);
            choose(parts, args, row);
            std::ranges::for_each(parts, [&](RowIndex part) { out.children[0].append(args[0]->children[0], part); });
            out.close();
        });
    };
}

std::weak_ordering nullsFirst(const Column& values, RowIndex one, const Column& others, RowIndex other) {
    checkpoint();
    return values.isNull(one) || others.isNull(other) ? others.isNull(other) <=> values.isNull(one)
                                                      : data::compare(values, one, others, other);
}

std::weak_ordering nullsFirst(const Column& values, RowIndex one, RowIndex other) {
    return nullsFirst(values, one, values, other);
}

void sortParts(Parts& parts, const data::Columns& args, std::size_t row) {
    const bool upwards = args[1]->integer(row) != 0;
    std::ranges::stable_sort(parts, [&](RowIndex one, RowIndex other) {
        return nullsFirst(args[0]->children[0], upwards ? one : other, upwards ? other : one) < 0;
    });
}

void dropRepeats(Parts& parts, const data::Columns& args, std::size_t /*row*/) {
    const auto less = [&](RowIndex one, RowIndex other) { return nullsFirst(args[0]->children[0], one, other) < 0; };
    std::set<RowIndex, decltype(less)> seen(less);
    std::erase_if(parts, [&](RowIndex part) { return !seen.insert(part).second; });
}

/// The distinct elements that the second array has too, or else those that it lacks.
Function setOperation(const char* name, bool shared) {
    const auto bind = [shared](Expr& expr) {
        bindArrayArgument(expr);
        const bool nulls = expr.type.fields[0].nullable;
        if (expr.args[1]->type.kind != Kind::Array) {
            wrongType(expr, 1, "\"ARRAY\"");
        }
        const bool otherNulls = expr.args[1]->type.fields[0].nullable;
        expr.type = Type::arrayOf(unify(expr).child(), nulls && (otherNulls || !shared));
        requireOrderable(expr, expr.type);
    };
    return {name, bind, choosing([shared](Parts& parts, const data::Columns& args, std::size_t row) {
                const Column& ours = args[0]->children[0];
                const Column& theirs = args[1]->children[0];
                Parts others = partsOf(*args[1], row);
                std::ranges::sort(others,
                                  [&](RowIndex one, RowIndex other) { return nullsFirst(theirs, one, other) < 0; });
                dropRepeats(parts, args, row);
                std::erase_if(parts, [&](RowIndex part) {
                    const auto order = [&](RowIndex other) { return nullsFirst(theirs, other, ours, part); };
                    const auto found =
                        std::ranges::partition_point(others, [&](RowIndex other) { return order(other) < 0; });
                    return (found != others.end() && order(*found) == 0) != shared;
                });
            })};
}

void slice(Parts& parts, const data::Columns& args, std::size_t row) {
    const Integer start = args[1]->integer(row);
    const Integer length = args[2]->integer(row);
    if (start == 0 || length < 0) {
        failWith({ErrorKind::Runtime, text("INVALID_PARAMETER_VALUE.{}", start == 0 ? "START" : "LENGTH"), "22023"},
                 "`slice` starts at 1 or -1, and has no negative length.");
    }
    const Integer first = start > 0 ? start - 1 : std::ssize(parts) + start;
    parts = Parts(std::from_range,
                  parts | std::views::drop(first < 0 ? std::ssize(parts) : first) | std::views::take(length));
}

void bindSearch(Expr& expr) {
    bindArrayArgument(expr);
    const auto element = widerType(expr.type.child(), expr.args[1]->type);
    if (!element || expr.args[1]->type.kind == Kind::Null ||
        (expr.type.child().kind == Kind::String) != (expr.args[1]->type.kind == Kind::String)) {
        mismatch(
            expr, "ARRAY_FUNCTION_DIFF_TYPES",
            text("Input to `{}` should have been \"ARRAY\" followed by a value with same element type.", expr.name));
    }
    requireOrderable(expr, *element);
    coerce(expr, 0, Type::arrayOf(*element, expr.type.fields[0].nullable));
    coerce(expr, 1, *element);
    const bool contains = expr.name == "array_contains";
    expr.nullable = expr.nullable || (contains && expr.type.fields[0].nullable);
    expr.type = {contains ? Kind::Boolean : Kind::Long};
}

data::ColumnPtr search(const Call& call) {
    const auto args = call.args();
    const Column& values = args[0]->children[0];
    return eachRow(call, args, [&](Column& out, std::size_t row) {
        Integer position = 0;
        bool anyNull = false;
        for (std::size_t part = args[0]->begin(row); part < args[0]->end(row) && position == 0; ++part) {
            anyNull = anyNull || values.isNull(part);
            position = !values.isNull(part) && data::compare(values, part, *args[1], row) == 0
                           ? Integer(part - args[0]->begin(row)) + 1
                           : 0;
        }
        out.type.kind == Kind::Long ? out.push(position)
        : position == 0 && anyNull  ? out.pushNull()
                                    : out.push(position > 0);
    });
}

data::ColumnPtr joined(const Call& call) {
    const auto args = call.args();
    const Column& values = args[0]->children[0];
    return eachRow(call, args, [&](Column& out, std::size_t row) {
        Text separator;
        for (const RowIndex part : partsOf(*args[0], row)) {
            if (!values.isNull(part) || args.size() > 2) {
                out.bytes.append(std::exchange(separator, args[1]->string(row)))
                    .append(values.isNull(part) ? args[2]->string(row) : values.string(part));
            }
        }
        out.close();
    });
}

void bindFlatten(Expr& expr) {
    if (bindArrayArgument(expr); expr.type.child().kind != Kind::Array) {
        wrongType(expr, 0, "\"ARRAY\" of \"ARRAY\"");
    }
    expr.nullable = expr.nullable || expr.type.fields[0].nullable;
    expr.type = Type(expr.type.child());
}

data::ColumnPtr flatten(const Call& call) {
    const auto outer = call.arg(0);
    const Column& inner = outer->children[0];
    return eachRow(call, {outer}, [&](Column& out, std::size_t row) {
        const Parts parts = partsOf(*outer, row);
        if (std::ranges::any_of(parts, [&](RowIndex part) { return inner.isNull(part); })) {
            return out.pushNull();
        }
        for (const RowIndex part : parts) {
            std::ranges::for_each(partsOf(inner, part),
                                  [&](RowIndex one) { out.children[0].append(inner.children[0], one); });
        }
        out.close();
    });
}

Function mapSide(const char* name, int side) {
    const auto bind = [side](Expr& expr) {
        if (expr.args[0]->type.kind != Kind::Map) {
            wrongType(expr, 0, "\"MAP\"");
        }
        expr.type = Type::arrayOf(expr.args[0]->type.child(side), true);
    };
    return {name, bind, [side](const Call& call) {
                const auto map = call.arg(0);
                return data::share({call.expr.type, map->size, map->nulls, map->words, {}, {map->children[side]}});
            }};
}

void bindElement(Expr& expr) {
    const Type from = expr.args[0]->type;
    if (from.kind != Kind::Array && from.kind != Kind::Map) {
        wrongType(expr, 0, "(\"ARRAY\" or \"MAP\")");
    }
    coerce(expr, 1, from.kind == Kind::Map ? from.child() : Type{Kind::Int});
    expr.type = from.fields.back().type;
    expr.nullable = expr.nullable || expr.name != "element_at" || from.kind == Kind::Map || from.fields[0].nullable;
}

data::ColumnPtr element(const Call& call) {
    const auto args = call.args();
    const Column& from = *args[0];
    return eachRow(call, args, [&](Column& out, std::size_t row) {
        const auto size = Integer(from.end(row) - from.begin(row));
        Integer at = 0;
        if (from.type.kind == Kind::Map) {
            for (; at < size && data::compare(from.children[0], from.begin(row) + at, *args[1], row) != 0; ++at) {
            }
        } else if (const Integer index = args[1]->integer(row); call.expr.name == "get") {
            at = index;
        } else if (index == 0) {
            failWith({ErrorKind::Runtime, "INVALID_INDEX_OF_ZERO", "22003"},
                     "The index 0 is invalid. An index shall be either < 0 or > 0 (the first element has index 1).");
        } else if (at = index > 0 ? index - 1 : size + index;
                   std::abs(index) > size && call.expr.name == "element_at") {
            failWith({ErrorKind::ArrayIndex, "INVALID_ARRAY_INDEX_IN_ELEMENT_AT", "22003"},
                     "The index {indexValue} is out of bounds. The array has {arraySize} elements. Use "
                     "`try_element_at` to tolerate accessing element at invalid index and return NULL instead.",
                     index, size);
        }
        at >= 0 && at < size ? out.append(from.children.back(), from.begin(row) + at) : out.pushNull();
    });
}

data::ColumnPtr reversed(const Call& call) {
    if (call.expr.type.kind == Kind::Array) {
        return choosing([](Parts& parts, auto&, auto) { std::ranges::reverse(parts); })(call);
    }
    return mapRows<Text>(call, [](Out out, Text words) {
        for (std::size_t end = words.size(), start = end; start-- > 0;) {
            if (!continues(words[start])) {
                out += words.substr(start, std::exchange(end, start) - start);
            }
        }
    });
}

} // namespace

Functions arrayFunctions() {
    const auto arrayAnd = [](Kind rest) {
        return [rest](Expr& expr) {
            bindArrayArgument(expr);
            for (std::size_t index = 1; index < expr.args.size(); ++index) {
                coerce(expr, index, {rest});
            }
        };
    };
    const Binder ordered = [=](Expr& expr) { (arrayAnd(Kind::Boolean)(expr), requireOrderable(expr, expr.type)); };
    return {
        {"sort_array", ordered, choosing(sortParts)},
        {"array_distinct", ordered, choosing(dropRepeats)},
        {"slice", arrayAnd(Kind::Int), choosing(slice)},
        {"array_contains", bindSearch, search},
        {"array_position", bindSearch, search},
        {"array_join",
         [=](Expr& expr) {
             (arrayAnd(Kind::String)(expr), coerce(expr, 0, Type::arrayOf({Kind::String}, true)),
              expr.type = {Kind::String});
         },
         joined},
        {"flatten", bindFlatten, flatten},
        {"element_at", bindElement, element},
        {"try_element_at", bindElement, element},
        {"get", bindElement, element},
        {"reverse",
         [](Expr& expr) {
             expr.args[0]->type.kind == Kind::Array ? bindArrayArgument(expr)
                                                    : signature({Kind::String}, Kind::String)(expr);
         },
         reversed},
        {"array_sort", ordered, choosing([](Parts& parts, auto& args, auto) {
             const Column& values = args[0]->children[0];
             std::ranges::stable_sort(parts,
                                      [&](RowIndex one, RowIndex other) { return nullsFirst(values, one, other) < 0; });
             std::ranges::stable_partition(parts, [&](RowIndex part) { return !values.isNull(part); });
         })},
        standingFor(
            "array_min",
            [](Expr& expr) { return call("get", {call("array_sort", expr.args), literal(Kind::Int, Integer{0})}); }),
        standingFor("array_max",
                    [](Expr& expr) {
                        return call("get", {call("sort_array", {expr.args[0], literal(Kind::Boolean, false)}),
                                            literal(Kind::Int, Integer{0})});
                    }),
        setOperation("array_intersect", true),
        setOperation("array_except", false),
        mapSide("map_keys", 0),
        mapSide("map_values", 1),
        standingFor("array_union", [](Expr& expr) { return call("array_distinct", {call("concat", expr.args)}); }),
    };
}

} // namespace crossings::expr
