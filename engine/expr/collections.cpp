#include "expr/function.h"

namespace crossings::expr {
namespace {

using data::Column;
using data::Kind;
using data::Type;

constexpr Integer longestSequence = 2'147'483'632; // the JVM's longest array

void bindArray(Expr& expr) {
    const Type element = expr.args.empty() ? Type() : unify(expr);
    expr.type = Type::arrayOf(element, std::exchange(expr.nullable, false));
}

/// Deals the arguments out to the children in turn, which builds an array, a map or a struct.
data::ColumnPtr build(const Call& call) {
    const auto args = call.args();
    return eachRow(call, {}, [&](Column& out, std::size_t row) {
        for (std::size_t index = 0; index < args.size(); ++index) {
            if (out.type.kind == Kind::Map && index % 2 == 0) {
                if (args[index]->isNull(row)) {
                    fail("[NULL_MAP_KEY] Cannot use null as map key. SQLSTATE: 2200E");
                }
                for (std::size_t earlier = 0; earlier < index; earlier += 2) {
                    if (data::compare(*args[earlier], row, *args[index], row) == 0) {
                        fail("[DUPLICATED_MAP_KEY] A duplicate map key was found, please check the input data. "
                             "SQLSTATE: 23505");
                    }
                }
            }
            out.children[index % out.children.size()].append(*args[index], row);
        }
        out.close();
    });
}

void bindMap(Expr& expr) {
    if (expr.args.size() % 2 == 1) {
        fail(
            "[WRONG_NUM_ARGS.WITHOUT_SUGGESTION] The `map` requires 2n (n > 0) parameters but the actual number is {}.",
            expr.args.size());
    }
    const auto everyOther = [&](std::size_t first) {
        return std::views::iota(first, std::max(first, expr.args.size())) | std::views::stride(2) |
               std::ranges::to<std::vector>();
    };
    const Type key = expr.args.empty() ? Type() : unify(expr, everyOther(0));
    const Type value = expr.args.empty() ? Type() : unify(expr, everyOther(1));
    requireOrderable(expr, key);
    expr.type = Type::mapOf(key, value,
                            std::ranges::any_of(everyOther(1), [&](auto index) { return expr.args[index]->nullable; }));
    expr.nullable = false;
}

/// The last argument lists the fields' names as a type, and is then dropped.
void bindStruct(Expr& expr) {
    expr.type = expr.args.back()->type;
    expr.args.pop_back();
    expr.nullable = false;
}

std::string describeStruct(const Expr& expr, bool ids) {
    std::vector<std::string> parts;
    for (const auto& [arg, field] : std::views::zip(expr.args, expr.type.fields)) {
        const std::string shown = display(arg, ids);
        parts.push_back(ids || shown == field.name || field.name == text("col{}", parts.size() + 1)
                            ? shown
                            : text("{} AS {}", shown, field.name));
    }
    return text("struct({})", join(parts, ", "));
}

/// withField gives a name and a value, and dropFields names alone.
void bindFieldUpdate(Expr& expr) {
    if (expr.args[0]->type.kind != Kind::Struct) {
        wrongType(expr, 0, "\"STRUCT\"");
    }
    expr.type = expr.args[0]->type;
    expr.nullable = expr.args[0]->nullable;
    const std::string name(expr.args[1]->value.string(0));
    const auto isNamed = [&](const data::Field& field) { return lowered(field.name) == lowered(name); };
    auto& fields = expr.type.fields;
    if (expr.args.size() == 3) {
        const data::Field made{name, expr.args[2]->type, expr.args[2]->nullable};
        std::ranges::any_of(fields, isNamed) ? void(std::ranges::replace_if(fields, isNamed, made))
                                             : fields.push_back(made);
    } else if (std::erase_if(fields, isNamed); fields.empty()) {
        mismatch(expr, "CANNOT_DROP_ALL_FIELDS", "Cannot drop all fields in struct.");
    }
}

data::ColumnPtr updateFields(const Call& call) {
    const auto args = call.args();
    const std::string name = lowered(call.expr.args[1]->value.string(0));
    std::vector<const Column*> sources;
    for (const auto& [field, child] : std::views::zip(args[0]->type.fields, args[0]->children)) {
        if (const bool named = lowered(field.name) == name; !named || args.size() == 3) {
            sources.push_back(named ? args[2].get() : &child);
        }
    }
    sources.resize(call.expr.type.fields.size(), args.back().get());
    return eachRow(call, {args[0]}, [&](Column& out, std::size_t row) {
        for (auto&& [child, source] : std::views::zip(out.children, sources)) {
            child.append(*source, row);
        }
        out.close();
    });
}

std::string describeFieldUpdate(const Expr& expr, bool ids) {
    return text("update_fields({}, {})", display(expr.args[0], ids),
                expr.args.size() == 3 ? text("WithField({})", display(expr.args[2], ids)) : "dropfield()");
}

/// column[key] and column.name, which become one of the three functions below.
void bindExtract(Expr& expr) {
    const Type from = expr.args[0]->type;
    const ExprPtr key = expr.args[1];
    const bool named = key->form == Form::Literal && key->type.kind == Kind::String && !key->nullable;
    const bool ofElements = from.kind == Kind::Array && from.child().kind == Kind::Struct && named;
    if (!from.isNested()) {
        fail("[INVALID_EXTRACT_BASE_FIELD_TYPE] Can't extract a value from \"{}\". Need a complex type [STRUCT, ARRAY, "
             "MAP] but got {}. SQLSTATE: 42000",
             display(expr.args[0]), from.quoted());
    }
    if (from.kind != Kind::Struct && !ofElements) {
        expr.name = "item";
        if (from.kind == Kind::Array && key->type.isNumeric() && !key->type.isIntegral()) {
            wrongType(expr, 1, "\"INTEGRAL\"");
        }
        coerce(expr, 1, from.kind == Kind::Map ? from.child() : Type{Kind::Long});
        expr.type = from.fields.back().type;
        const Exprs& elements = expr.args[0]->args;
        const bool known = expr.args[0]->name == "array" && key->form == Form::Literal && key->type.isIntegral() &&
                           std::size_t(key->value.integer(0)) < elements.size();
        expr.nullable = from.kind == Kind::Map ||
                        (known ? elements[key->value.integer(0)]->nullable : expr.nullable || from.fields[0].nullable);
        return;
    }
    const auto& fields = (ofElements ? from.child() : from).fields;
    const std::string name = named ? std::string(key->value.string(0)) : display(key);
    const auto matches = [&](const data::Field& field) { return named && lowered(field.name) == lowered(name); };
    const auto found = std::ranges::find_if(fields, matches);
    if (std::ranges::count_if(fields, matches) != 1) {
        const auto names = fields | std::views::transform([](auto& field) { return "`" + field.name + "`"; }) |
                           std::ranges::to<std::vector>();
        found == fields.end()
            ? fail("[FIELD_NOT_FOUND] No such struct field `{}` in {}. SQLSTATE: 42704", name, join(names, ", "))
            : fail("[AMBIGUOUS_REFERENCE_TO_FIELDS] Ambiguous reference to the field `{}`. SQLSTATE: 42000", name);
    }
    expr.name = "field";
    expr.id = static_cast<int>(found - fields.begin());
    expr.type = ofElements ? Type::arrayOf(found->type, found->nullable || from.fields[0].nullable) : found->type;
    expr.nullable = expr.nullable || (!ofElements && found->nullable);
}

/// A reader's column, by name and position. It is apart from `field` so that the optimizer can tell which are used.
void bindRecordField(Expr& expr) {
    const auto& fields = expr.args[0]->type.fields;
    const data::Column& position = expr.args[2]->value;
    if (expr.args[0]->type.kind != Kind::Struct || position.type.kind != Kind::Int ||
        std::size_t(position.integer(0)) >= fields.size()) {
        wrongType(expr, 0, "\"STRUCT\"");
    }
    expr.id = int(position.integer(0));
    std::tie(expr.type, expr.nullable) = std::pair(fields[expr.id].type, true);
}

data::ColumnPtr field(const Call& call) {
    auto from = call.arg(0);
    if (from->type.kind == Kind::Struct) {
        return {from, &from->children[call.expr.id]};
    }
    return data::share(
        {call.expr.type, from->size, from->nulls, from->words, {}, {from->children[0].children[call.expr.id]}});
}

data::ColumnPtr item(const Call& call) {
    const auto args = call.args();
    const Column& from = *args[0];
    return eachRow(call, args, [&](Column& out, std::size_t row) {
        std::size_t at = from.begin(row);
        if (from.type.kind == Kind::Map) {
            for (; at < from.end(row) && data::compare(from.children[0], at, *args[1], row) != 0; ++at) {
            }
        } else if (const Integer index = args[1]->integer(row); index >= 0 && std::size_t(index) < from.end(row) - at) {
            at += index;
        } else {
            fail("[INVALID_ARRAY_INDEX] The index {} is out of bounds. The array has {} elements. SQLSTATE: 22003",
                 index, from.end(row) - at);
        }
        at < from.end(row) ? out.append(from.children.back(), at) : out.pushNull();
    });
}

void requireCollection(const Expr& expr) {
    if (const Kind kind = expr.args[0]->type.kind; kind != Kind::Array && kind != Kind::Map) {
        wrongType(expr, 0, "(\"ARRAY\" or \"MAP\")");
    }
}

void bindSequence(Expr& expr) {
    const Type element = unify(expr);
    if (!element.isIntegral() && (element.kind != Kind::Date || expr.args.size() > 2)) {
        fail("Crossings does not support a sequence of {}.", element.name());
    }
    expr.type = Type::arrayOf(element, false);
}

data::ColumnPtr sequence(const Call& call) {
    const auto args = call.args();
    return eachRow(call, args, [&](Column& out, std::size_t row) {
        const data::Wide start = args[0]->integer(row);
        const data::Wide distance = args[1]->integer(row) - start;
        const Integer step = args.size() > 2 ? args[2]->integer(row) : distance < 0 ? -1 : 1;
        if (distance != 0 && (step == 0 || (distance < 0) != (step < 0))) {
            fail("Illegal sequence boundaries: {} to {} by {}", Integer(start), args[1]->integer(row), step);
        }
        const data::Wide steps = distance == 0 ? 0 : distance / step;
        if (steps >= longestSequence) {
            fail("[COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER] Can't create array with more than {} elements. SQLSTATE: "
                 "54000",
                 longestSequence);
        }
        for (Integer index = 0; index <= steps; ++index) {
            out.children[0].push(Integer(start + (data::Wide{index} * step)));
        }
        out.close();
    });
}

/// Its type lists the columns that it makes.
Function generator(const std::string& name) {
    const auto bind = [name](Expr& expr) {
        requireCollection(expr);
        expr.type = Type::structOf(expr.args[0]->type.fields);
        expr.type.fields[0].name = expr.type.fields.size() == 1 ? "col" : "key";
        if (name == "inline") {
            if (expr.type.fields.size() > 1 || expr.type.child().kind != Kind::Struct) {
                wrongType(expr, 0, "\"ARRAY<STRUCT>\"");
            }
            expr.type = expr.type.fields[0].nullable ? expr.type.child().allNullable() : Type(expr.type.child());
        }
        if (name.starts_with("pos")) {
            expr.type.fields.insert(expr.type.fields.begin(), {"pos", {Kind::Int}, false});
        }
        std::ranges::for_each(expr.type.fields,
                              [&](auto& made) { made.nullable = made.nullable || name.ends_with("outer"); });
    };
    return {.name = name, .least = 1, .most = 1, .bind = bind, .form = Form::Generator};
}

} // namespace

Functions collectionFunctions() {
    return {
        {"array", 0, many, bindArray, build, {}, false},
        {"map", 0, many, bindMap, build, {}, false},
        {"struct", 2, many, bindStruct, build, {}, false, describeStruct},
        {"update_fields", 2, 3, bindFieldUpdate, updateFields, {}, false, describeFieldUpdate},
        {"extract", 2, 2, bindExtract, {}, "{0}[{1}]"},
        {"field", 2, 2, {}, field, "{0}.{1}"},
        {"record_field", 3, 3, bindRecordField, field, "{0}.{1}"},
        {"item", 2, 2, {}, item, "{0}[{1}]"},
        {"size", 1, 1, [](Expr& expr) { (requireCollection(expr), expr.type = {Kind::Int}); },
         [](const Call& call) {
             const auto from = call.arg(0);
             return eachRow(call, {from}, [&](Column& out, std::size_t row) {
                 out.push(Integer(from->end(row) - from->begin(row)));
             });
         }},
        {"sequence", 2, 3, bindSequence, sequence},
        generator("explode"),
        generator("inline"),
        generator("explode_outer"),
        generator("posexplode"),
        generator("posexplode_outer"),
    };
}

} // namespace crossings::expr
