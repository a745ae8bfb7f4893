#include "data/keys.h"
#include "expr/function.h"

#include <cmath>

namespace crossings::expr {
namespace {

using data::Column;
using data::Kind;
using data::RowIndex;
using Rows = std::vector<RowIndex>;

Rows allRows(const Call& call) {
    return std::views::iota(RowIndex{0}, RowIndex(call.rows())) | std::ranges::to<std::vector>();
}

void bindComparison(Expr& expr) {
    // Structs compare by position, so their fields' names need not agree.
    const data::Type first = expr.args[0]->type;
    const bool areAlike =
        std::ranges::all_of(expr.args, [&](const ExprPtr& arg) { return arg->type.sameShape(first); });
    requireOrderable(expr, areAlike && first.isNested() ? first : unify(expr));
    expr.type = {Kind::Boolean};
}

/// For a test that is true or false even of a null.
Binder neverNull(Binder bind) {
    return [bind = std::move(bind)](Expr& expr) {
        bind(expr);
        std::tie(expr.type, expr.nullable) = std::pair(data::Type{Kind::Boolean}, false);
    };
}

template <class Test>
Kernel comparing(Test test) {
    return [test](const Call& call) {
        if (const data::Type& type = call.expr.args[0]->type; type.isIntegral()) {
            return mapRows<Integer, Integer>(call, test);
        }
        const auto sides = call.args();
        return eachRow(call, sides, [&](Column& out, std::size_t row) {
            const auto order = data::compare(*sides[0], row, *sides[1], row);
            out.push(test(int(order > 0) - int(order < 0), 0));
        });
    };
}

data::ColumnPtr equalOrBothNull(const Call& call) {
    const auto sides = call.args();
    return eachRow(call, {}, [&](Column& out, std::size_t row) {
        const int nulls = int(sides[0]->isNull(row)) + int(sides[1]->isNull(row));
        out.push(nulls == 2 || (nulls == 0 && data::compare(*sides[0], row, *sides[1], row) == 0));
    });
}

/// Spark's InSet: a long list of constants is looked up, not searched.
data::ColumnPtr isInSet(const Call& call) {
    struct Choices {
        data::KeyTable keys;
        bool anyNull = false;
    };
    auto& choices = call.context.stateOf<std::shared_ptr<const Choices>>(call.expr);
    if (!choices) {
        const memory::BatchBudget unsplit(1);
        Choices made;
        for (const ExprPtr& choice : call.expr.args | std::views::drop(1)) {
            made.keys.insert(data::encodeKeys({{choice, &choice->value}}, 1).string(0));
            made.anyNull = made.anyNull || choice->value.isNull(0);
        }
        choices = std::make_shared<const Choices>(std::move(made));
    }
    const auto values = call.arg(0);
    const Column keys = data::encodeKeys({values}, call.rows());
    return eachRow(call, {values}, [&](Column& out, std::size_t row) {
        const bool found = choices->keys.find(keys.string(row)) != data::noRow;
        if (!found && choices->anyNull) {
            out.pushNull();
        } else {
            out.push(found);
        }
    });
}

data::ColumnPtr isIn(const Call& call) {
    constexpr std::size_t longestSearched = 10; // spark.sql.optimizer.inSetConversionThreshold
    if (const auto given = std::span(call.expr.args).subspan(1);
        given.size() > longestSearched &&
        std::ranges::all_of(given, [](auto& one) { return one->form == Form::Literal; })) {
        return isInSet(call);
    }
    const auto args = call.args();
    if (args.size() == 1) { // not even null is among no values
        return eachRow(call, {}, [](Column& out, std::size_t) { out.push(false); });
    }
    return eachRow(call, {args[0]}, [&](Column& out, std::size_t row) {
        const auto choices = std::span(args).subspan(1);
        const bool found = std::ranges::any_of(
            choices, [&](auto& one) { return !one->isNull(row) && data::compare(*args[0], row, *one, row) == 0; });
        !found&& std::ranges::any_of(choices, [&](auto& one) { return one->isNull(row); }) ? out.pushNull()
                                                                                           : out.push(found);
    });
}

template <bool Wanted>
data::ColumnPtr isNull(const Call& call) {
    const auto value = call.arg(0);
    return eachRow(call, {}, [&](Column& out, std::size_t row) { out.push(value->isNull(row) == Wanted); });
}

/// `Deciding` is the value of one side that settles it. The right side sees only the rows that the left leaves open.
template <bool Deciding>
data::ColumnPtr connective(const Call& call) {
    const auto decides = [](const Column& side, std::size_t row) {
        return !side.isNull(row) && (side.integer(row) != 0) == Deciding;
    };
    const auto left = call.arg(0);
    Rows open = allRows(call);
    std::erase_if(open, [&](RowIndex row) { return decides(*left, row); });
    const auto right = call.argOn(1, open);
    std::size_t next = 0;
    return eachRow(call, {}, [&](Column& out, std::size_t row) {
        if (decides(*left, row) || decides(*right, next++)) {
            out.push(Deciding);
        } else {
            left->isNull(row) || right->isNull(next - 1) ? out.pushNull() : out.push(!Deciding);
        }
    });
}

/// Puts a result together from pieces that were each evaluated on some of the rows.
class Patchwork {
public:
    explicit Patchwork(const Call& call) : open(allRows(call)), call_(call), places_(call.rows(), {-1, 0}) {}

    /// Takes from `values`, which has one for each of `rows`, those that are not null.
    void fill(const Rows& rows, data::ColumnPtr values) {
        for (std::size_t index = 0; index < rows.size(); ++index) {
            places_[rows[index]] = values->isNull(index) ? places_[rows[index]] : std::pair(int(pieces_.size()), index);
        }
        pieces_.push_back(std::move(values));
    }
    bool isFilled(RowIndex row) const { return places_[row].first >= 0; }
    data::ColumnPtr finish() const {
        return eachRow(call_, {}, [&](Column& out, std::size_t row) {
            isFilled(RowIndex(row)) ? out.append(*pieces_[places_[row].first], places_[row].second) : out.pushNull();
        });
    }

    Rows open;

private:
    const Call& call_;
    data::Columns pieces_;
    std::vector<std::pair<int, std::size_t>> places_;
};

/// Conditions and values in turn, and then perhaps the value for the rest.
void bindWhen(Expr& expr) {
    std::vector<std::size_t> values;
    for (std::size_t index = 0; index < expr.args.size(); ++index) {
        if (index % 2 == 1 || index + 1 == expr.args.size()) {
            values.push_back(index);
        } else if (expr.args[index]->type.kind != Kind::Boolean) {
            wrongType(expr, index, "\"BOOLEAN\"");
        }
    }
    expr.type = unify(expr, values);
    expr.nullable = expr.args.size() % 2 == 0 ||
                    std::ranges::any_of(values, [&](auto index) { return expr.args[index]->nullable; });
}

data::ColumnPtr when(const Call& call) {
    Patchwork result(call);
    std::size_t index = 0;
    for (; index + 1 < call.expr.args.size() && !result.open.empty(); index += 2) {
        const auto truth = call.argOn(index, result.open);
        std::array<Rows, 2> byTruth;
        for (const auto& [position, row] : result.open | std::views::enumerate) {
            byTruth.at(!truth->isNull(position) && truth->integer(position) != 0 ? 1 : 0).push_back(row);
        }
        result.fill(byTruth[1], call.argOn(index + 1, byTruth[1]));
        result.open = std::move(byTruth[0]);
    }
    if (call.expr.args.size() % 2 == 1) {
        result.fill(result.open, call.argOn(call.expr.args.size() - 1, result.open));
    }
    return result.finish();
}

std::string describeWhen(const Expr& expr, bool ids) {
    std::string words = "CASE";
    for (std::size_t index = 0; index < expr.args.size(); ++index) {
        words += (index % 2 == 1                  ? " THEN "
                  : index + 1 == expr.args.size() ? " ELSE "
                                                  : " WHEN ") +
                 display(expr.args[index], ids);
    }
    return words + " END";
}

void bindFirstKnown(Expr& expr) {
    expr.type = unify(expr);
    expr.nullable = std::ranges::all_of(expr.args, &Expr::nullable);
}

data::ColumnPtr coalesce(const Call& call) {
    Patchwork result(call);
    for (std::size_t index = 0; index < call.expr.args.size() && !result.open.empty(); ++index) {
        result.fill(result.open, call.argOn(index, result.open));
        std::erase_if(result.open, [&](RowIndex row) { return result.isFilled(row); });
    }
    return result.finish();
}

void bindExtreme(Expr& expr) {
    const auto isText = [](auto& arg) { return arg->type.kind == Kind::String; };
    if (std::ranges::any_of(expr.args, isText) &&
        std::ranges::any_of(expr.args, [&](auto& arg) { return !isText(arg) && arg->type.kind != Kind::Null; })) {
        mismatch(expr, "DATA_DIFF_TYPES", text("Input to `{}` should all be the same type.", expr.name));
    }
    bindFirstKnown(expr);
    requireOrderable(expr, expr.type);
}

template <bool Greatest>
data::ColumnPtr extreme(const Call& call) {
    const auto args = call.args();
    return eachRow(call, {}, [&](Column& out, std::size_t row) {
        const Column* best = args[0].get();
        for (const auto& arg : args) {
            if (!arg->isNull(row) && (best->isNull(row) || (Greatest ? data::compare(*arg, row, *best, row) > 0
                                                                     : data::compare(*arg, row, *best, row) < 0))) {
                best = arg.get();
            }
        }
        out.append(*best, row);
    });
}

void bindOrder(Expr& expr) {
    requireOrderable(expr, expr.type = expr.args[0]->type);
}

} // namespace

Functions logicFunctions() {
    const Binder ofBooleans = signature({Kind::Boolean}, Kind::Boolean);
    const Binder anyType = neverNull([](Expr&) {});
    const Kernel unchanged = [](const Call& call) { return call.arg(0); };
    return {
        {.name = "lateralAliasReference",
         .bind = [](Expr& expr) { expr.type = expr.args[1]->type; },
         .kernel = [](const Call& call) { return call.arg(1); },
         .pattern = "lateralAliasReference({0})",
         .strict = false,
         .standsForLastArgument = true},
        {"=", bindComparison, comparing(std::equal_to()), "({0} = {1})"},
        {"<", bindComparison, comparing(std::less()), "({0} < {1})"},
        {"<=", bindComparison, comparing(std::less_equal()), "({0} <= {1})"},
        {">", bindComparison, comparing(std::greater()), "({0} > {1})"},
        {">=", bindComparison, comparing(std::greater_equal()), "({0} >= {1})"},
        {"<=>", neverNull(bindComparison), equalOrBothNull, "({0} <=> {1})", false},
        {"in", bindComparison, isIn, "({0} IN ({+}))", false},
        {"not", ofBooleans, rowwise<Integer>([](Integer truth) { return truth == 0; }), "(NOT {0})"},
        {"and", ofBooleans, connective<false>, "({0} AND {1})", false},
        {"or", ofBooleans, connective<true>, "({0} OR {1})", false},
        {"isnull", anyType, isNull<true>, "({0} IS NULL)", false},
        {"isnotnull", anyType, isNull<false>, "({0} IS NOT NULL)", false},
        {"isnan",
         neverNull(signature({Kind::Double}, Kind::Boolean)),
         [](const Call& call) {
             const auto value = call.arg(0);
             return eachRow(call, {}, [&](Column& out, std::size_t row) {
                 out.push(!value->isNull(row) && std::isnan(value->real(row)));
             });
         },
         {},
         false},
        {"when", bindWhen, when, {}, false, describeWhen},
        {"coalesce", bindFirstKnown, coalesce, {}, false},
        {"greatest", bindExtreme, extreme<true>, {}, false},
        {"least", bindExtreme, extreme<false>, {}, false},
        {"nvl", bindFirstKnown, coalesce, {}, false},
        {"ifnull", bindFirstKnown, coalesce, {}, false},
        standingFor("between",
                    [](Expr& expr) {
                        return call("and", {call(">=", {expr.args[0], expr.args[1]}, expr.line),
                                            call("<=", {expr.args[0], expr.args[2]}, expr.line)});
                    }),
        // Only their names are here. The optimizer makes joins or constants of them.
        {.name = "scalar_subquery", .pattern = "scalarsubquery({*})", .form = Form::Subquery},
        {.name = "exists_subquery", .pattern = "exists({*})", .form = Form::Subquery},
        {.name = "in_subquery", .pattern = "({0} IN (listquery({+})))", .form = Form::Subquery},
        {.name = "lateral_subquery", .pattern = "lateralsubquery({*})", .form = Form::Subquery},
        // A sort reads its direction from the name.
        {"asc_nulls_first", bindOrder, unchanged, "{0} ASC NULLS FIRST"},
        {"asc_nulls_last", bindOrder, unchanged, "{0} ASC NULLS LAST"},
        {"desc_nulls_first", bindOrder, unchanged, "{0} DESC NULLS FIRST"},
        {"desc_nulls_last", bindOrder, unchanged, "{0} DESC NULLS LAST"},
    };
}

} // namespace crossings::expr
