#include "expr/intervals.h"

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
                    failWith({ErrorKind::Runtime, "NULL_MAP_KEY", "2200E"}, "Cannot use null as map key.");
                }
                for (std::size_t earlier = 0; earlier < index; earlier += 2) {
                    if (data::compare(*args[earlier], row, *args[index], row) == 0) {
                        failWith({ErrorKind::Runtime, "DUPLICATED_MAP_KEY", "23505"},
                                 "A duplicate map key was found, please check the input data.");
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
        reject("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "",
               "The `map` requires 2n (n > 0) parameters but the actual number is {actualNum}.", expr.args.size());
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

ExprPtr structOf(Exprs values, const std::vector<std::string>& names) {
    Type type{Kind::Struct};
    for (const auto& [value, name] : std::views::zip(values, names)) {
        type.fields.push_back({name, value->type, value->nullable});
    }
    values.push_back(nullOf(type));
    return call("struct", std::move(values));
}

ExprPtr namedStruct(Expr& expr) {
    if (expr.args.size() % 2 == 1) {
        reject("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "42605",
               "The `named_struct` requires 2n (n > 0) parameters but the actual number is {actualNum}.",
               expr.args.size());
    }
    std::vector<std::string> names;
    Exprs values;
    for (const auto pair : expr.args | std::views::chunk(2)) {
        names.emplace_back(constantOf(expr, pair[0], {Kind::String}, "name").string(0));
        values.push_back(pair[1]);
    }
    return structOf(std::move(values), names);
}

/// Deals the values after the first argument into so many rows.
void bindStack(Expr& expr) {
    const Column given = constantOf(expr, expr.args[0], {Kind::Int}, "number of rows");
    if (given.isNull(0) || given.integer(0) < 1 || given.integer(0) > maxWeight) {
        mismatch(expr, "VALUE_OUT_OF_RANGE", "The number of rows must be positive.");
    }
    const auto rows = std::size_t(given.integer(0));
    Exprs values(expr.args.begin() + 1, expr.args.end());
    std::vector<std::string> names;
    while (names.size() * rows < values.size()) {
        names.push_back(text("col{}", names.size()));
    }
    values.resize(names.size() * rows, nullOf({}));
    Exprs records;
    for (const auto row : values | std::views::chunk(names.size())) {
        records.push_back(structOf({std::from_range, row}, names));
    }
    expr = *call("inline", {call("array", std::move(records), expr.line)}, expr.line);
    expr.type = expr.type.allNullable();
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
        reject("INVALID_EXTRACT_BASE_FIELD_TYPE", "42000",
               "Can't extract a value from \"{base}\". Need a complex type [STRUCT, ARRAY, MAP] but got {other}.",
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
            ? reject("FIELD_NOT_FOUND", "42704", "No such struct field `{fieldName}` in {fields}.", name,
                     join(names, ", "))
            : reject("AMBIGUOUS_REFERENCE_TO_FIELDS", "42000", "Ambiguous reference to the field `{field}`.", name);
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
            failWith({ErrorKind::ArrayIndex, "INVALID_ARRAY_INDEX", "22003"},
                     "The index {indexValue} is out of bounds. The array has {arraySize} elements.", index,
                     from.end(row) - at);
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
    const bool ofMoments = expr.args[0]->type.isMoment();
    const Type element = ofMoments ? unify(expr, {0, 1}) : unify(expr);
    const Type step =
        expr.args.size() > 2 ? expr.args[2]->type : Type::interval(data::TimeUnit::Day, data::TimeUnit::Day);
    const bool suitsDates = step.kind == Kind::YearMonth || step.lastUnit == data::TimeUnit::Day;
    if (ofMoments ? !step.isInterval() || (element.kind == Kind::Date && !suitsDates) : !element.isIntegral()) {
        unsupported("a sequence of {} in steps of {}", element.name(), step.name());
    }
    expr.type = Type::arrayOf(element, false);
}

/// Each is counted from the start, so that the 31st comes back after a shorter month.
void pushMoments(const Call& call, Integer start, Integer stop, Integer step, Column& moments) {
    const Kind by = call.expr.args.size() > 2 ? call.expr.args[2]->type.kind : Kind::DayTime;
    Pulse pulse;
    for (Integer moment = start, index = 1; step > 0 ? moment <= stop : moment >= stop; ++index) {
        pulse.beat();
        moments.push(moment);
        if (step == 0) {
            return;
        }
        moment = movedBy(start, moments.type.kind, by, index * step, call.context.zone);
    }
}

data::ColumnPtr sequence(const Call& call) {
    const auto args = call.args();
    return eachRow(call, args, [&](Column& out, std::size_t row) {
        const data::Wide start = args[0]->integer(row);
        const data::Wide distance = args[1]->integer(row) - start;
        const bool ofMoments = args[0]->type.isMoment();
        const Integer unit = ofMoments ? data::microsPerDay : 1;
        const Integer towardsStop = distance < 0 ? -unit : unit;
        const Integer step = args.size() > 2 ? args[2]->integer(row) : towardsStop;
        if (distance != 0 && (step == 0 || (distance < 0) != (step < 0))) {
            fail("Illegal sequence boundaries: {} to {} by {}", Integer(start), args[1]->integer(row), step);
        }
        if (ofMoments) {
            pushMoments(call, Integer(start), args[1]->integer(row), step, out.children[0]);
            out.close();
            return;
        }
        const data::Wide steps = distance == 0 ? 0 : distance / step;
        if (steps >= longestSequence) {
            failWith({ErrorKind::Runtime, "COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER", "54000"},
                     "Can't create array with more than {maxRoundedArrayLength} elements.", longestSequence);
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
    return {.name = name, .bind = bind, .form = Form::Generator};
}

} // namespace

Functions collectionFunctions() {
    return {
        {"array", bindArray, build, {}, false},
        {"map", bindMap, build, {}, false},
        {"struct", bindStruct, build, {}, false, describeStruct},
        standingFor("named_struct", namedStruct),
        {.name = "stack", .bind = bindStack, .form = Form::Generator},
        {"update_fields", bindFieldUpdate, updateFields, {}, false, describeFieldUpdate},
        {"extract_value", bindExtract, {}, "{0}[{1}]"},
        {"field", {}, field, "{0}.{1}"},
        {"record_field", bindRecordField, field, "{0}.{1}"},
        {"item", {}, item, "{0}[{1}]"},
        {"size", [](Expr& expr) { (requireCollection(expr), expr.type = {Kind::Int}); },
         [](const Call& call) {
             const auto from = call.arg(0);
             return eachRow(call, {from}, [&](Column& out, std::size_t row) {
                 out.push(Integer(from->end(row) - from->begin(row)));
             });
         }},
        {"sequence", bindSequence, sequence},
        generator("explode"),
        generator("inline"),
        generator("explode_outer"),
        generator("posexplode"),
        generator("posexplode_outer"),
    };
}

} // namespace crossings::expr
