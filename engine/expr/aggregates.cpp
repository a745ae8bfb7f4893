#include "data/decimal.h"
#include "expr/accumulator.h"
#include "expr/intervals.h"

#include <cmath>

namespace crossings::expr {
namespace {

using data::Column;
using data::ColumnPtr;
using data::Columns;
using data::Kind;
using data::RowIndex;
using data::Type;
using data::Wide;
using Groups = Accumulator::Groups;

template <class State>
class StatePerGroup : public Accumulator {
public:
    void resize(std::size_t groups) override { states.resize(groups); }
    Bytes memory() const override { return Bytes(states.capacity() * sizeof(State)); }
    std::vector<State> states;
};

class Counter final : public StatePerGroup<Integer> {
public:
    explicit Counter(const Expr& /*call*/) {}
    void update(const Columns& args, Groups groups) override {
        const bool anyNulls = std::ranges::any_of(args, [](auto& arg) { return !arg->nulls.empty(); });
        for (std::size_t row = 0; row < groups.size(); ++row) {
            states[groups[row]] +=
                anyNulls && std::ranges::any_of(args, [&](auto& arg) { return arg->isNull(row); }) ? 0 : 1;
        }
    }
    void merge(const Columns& state, Groups groups) override {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            states[groups[row]] += state[0]->isNull(row) ? 0 : state[0]->integer(row);
        }
    }
    Columns state(Groups groups) const override { return {result(groups)}; }
    ColumnPtr result(Groups groups) const override {
        return perGroup({Kind::Long}, groups, [&](Column& out, RowIndex group) { out.push(states[group]); });
    }
};

/// Sums and averages.
template <class Number>
class Adder final : public StatePerGroup<std::pair<Number, Integer>> {
public:
    explicit Adder(const Expr& call) : result_(call.type), sum_(call.type), averages_(call.name == "avg") {
        if (const Type& from = call.args[0]->type; from.kind == Kind::Decimal) {
            sum_ = call.merges ? from : Type::decimal(from.precision + 10, from.scale);
        }
    }
    void update(const Columns& args, Groups groups) override { add(*args[0], nullptr, groups); }
    void merge(const Columns& state, Groups groups) override {
        add(*state[0], averages_ ? state[1].get() : nullptr, groups);
    }

    Columns state(Groups groups) const override {
        Columns columns{perGroup(sum_, groups, [&](Column& out, RowIndex group) {
            const auto& [sum, count] = this->states[group];
            count == 0 && !averages_ ? out.pushNull() : out.push(sum);
        })};
        if (averages_) {
            columns.push_back(perGroup({Kind::Long}, groups,
                                       [&](Column& out, RowIndex group) { out.push(this->states[group].second); }));
        }
        return columns;
    }

    ColumnPtr result(Groups groups) const override {
        return perGroup(result_, groups, [&](Column& out, RowIndex group) {
            const auto& [sum, count] = this->states[group];
            if (count == 0) {
                out.pushNull();
            } else if constexpr (std::is_same_v<Number, Wide>) {
                const auto digits = data::calculate('/', {sum, sum_.scale}, {averages_ ? count : 1, 0}, result_);
                digits ? out.push(*digits) : overflow();
            } else if constexpr (std::is_same_v<Number, Integer>) { // only intervals have such an average
                out.push(averages_ ? Integer(roundedQuotient(sum, count)) : sum);
            } else {
                out.push(averages_ ? sum / Number(count) : sum);
            }
        });
    }

private:
    [[noreturn]] static void overflow() {
        failWith({ErrorKind::Arithmetic, "ARITHMETIC_OVERFLOW", "22003"}, "{message}.",
                 std::is_same_v<Number, Wide> ? "Overflow in sum of decimals" : "long overflow");
    }

    void add(const Column& values, const Column* counts, Groups groups) {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            if (values.isNull(row)) {
                continue;
            }
            auto& [sum, count] = this->states[groups[row]];
            count += counts != nullptr ? counts->integer(row) : 1;
            if constexpr (std::is_same_v<Number, double>) {
                sum += values.real(row);
            } else if (__builtin_add_overflow(sum, valueAt<Number>(values, row), &sum)) {
                overflow();
            }
        }
    }

    Type result_;
    Type sum_;
    bool averages_;
};

/// min, max, first and last: each group keeps one of the values that it has seen.
class Chooser final : public StatePerGroup<std::optional<RowIndex>> {
public:
    explicit Chooser(const Expr& call)
        : kept_(Column::of(call.type)), byValue_(call.name.starts_with('m')),
          prefersLater_(call.name == "max" || call.name.starts_with("last")),
          skipsNulls_(byValue_ || call.ignoresNulls) {}

    void update(const Columns& args, Groups groups) override { choose(*args[0], nullptr, groups); }
    void merge(const Columns& state, Groups groups) override {
        choose(*state[0], byValue_ ? nullptr : state[1].get(), groups);
    }
    Bytes memory() const override { return StatePerGroup::memory() + kept_.memory(); }

    Columns state(Groups groups) const override {
        Columns columns{result(groups)};
        if (!byValue_) {
            columns.push_back(perGroup({Kind::Boolean}, groups,
                                       [&](Column& out, RowIndex group) { out.push(states[group].has_value()); }));
        }
        return columns;
    }
    ColumnPtr result(Groups groups) const override {
        return perGroup(kept_.type, groups, [&](Column& out, RowIndex group) {
            states[group] ? out.append(kept_, *states[group]) : out.pushNull();
        });
    }

private:
    void choose(const Column& values, const Column* isSet, Groups groups) {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            auto& chosen = states[groups[row]];
            if (isSet != nullptr ? isSet->integer(row) == 0 : skipsNulls_ && values.isNull(row)) {
                continue;
            }
            const auto order =
                chosen && byValue_ ? data::compare(values, row, kept_, *chosen) : std::weak_ordering::greater;
            if (!chosen || (prefersLater_ ? order > 0 : order < 0)) {
                chosen = static_cast<RowIndex>(kept_.size);
                kept_.append(values, row);
            }
        }
        if (kept_.weight() > (2 * liveWeight_) + (64 * KiB)) { // drops the values that were displaced
            const Column all = std::exchange(kept_, Column::of(kept_.type));
            for (auto& chosen : states | std::views::filter(&std::optional<RowIndex>::has_value)) {
                kept_.append(all, std::exchange(*chosen, static_cast<RowIndex>(kept_.size)));
            }
            liveWeight_ = kept_.weight() + StatePerGroup::memory();
        }
    }

    Column kept_;
    Bytes liveWeight_ = 0; ///< After displaced values were last dropped.
    bool byValue_;
    bool prefersLater_;
    bool skipsNulls_;
};

class Collector final : public StatePerGroup<std::vector<RowIndex>> {
public:
    explicit Collector(const Expr& call) : type_(call.type), values_(Column::of(call.type.child())) {}

    void update(const Columns& args, Groups groups) override {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            add(*args[0], row, groups[row]);
        }
    }
    void merge(const Columns& state, Groups groups) override {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            for (std::size_t part = state[0]->begin(row); part < state[0]->end(row); ++part) {
                add(state[0]->children[0], part, groups[row]);
            }
        }
    }
    Columns state(Groups groups) const override { return {result(groups)}; }
    ColumnPtr result(Groups groups) const override {
        return perGroup(type_, groups, [&](Column& out, RowIndex group) {
            std::ranges::for_each(states[group], [&](RowIndex row) { out.children[0].append(values_, row); });
            out.close();
        });
    }
    Bytes memory() const override {
        return StatePerGroup::memory() + values_.memory() + Bytes(values_.size * sizeof(RowIndex));
    }

private:
    void add(const Column& source, std::size_t row, RowIndex group) {
        if (!source.isNull(row)) {
            states[group].push_back(static_cast<RowIndex>(values_.size));
            values_.append(source, row);
        }
    }

    Type type_;
    Column values_;
};

/// Count, mean and central moments, in Spark's order of operations so that the last digits agree.
template <std::size_t Order>
class Moments final : public StatePerGroup<std::array<double, Order + 1>> {
public:
    explicit Moments(const Expr& call)
        : rooted_(call.name.starts_with("stddev")), lost_(call.name.ends_with("pop") ? 0 : 1) {}

    void update(const Columns& args, Groups groups) override {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            if (auto& m = this->states[groups[row]]; !args[0]->isNull(row)) {
                const double gap = args[0]->real(row) - m[1];
                const double step = gap / ++m[0];
                m[1] += step;
                m[2] += gap * (gap - step);
                if constexpr (Order >= 3) {
                    m[3] = m[3] - (3 * step * m[2]) + (gap * ((gap * gap) - (step * step)));
                }
                if constexpr (Order >= 4) {
                    m[4] = m[4] - (4 * step * m[3]) - (6 * (step * step) * m[2]) +
                           (gap * ((gap * (gap * gap)) - (step * (step * step))));
                }
            }
        }
    }
    void merge(const Columns& state, Groups groups) override {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            auto& m = this->states[groups[row]];
            const auto other = [&](int index) { return state[index]->real(row); };
            const double count = m[0];
            const double more = other(0);
            const double gap = other(1) - m[1];
            const double step = count + more == 0 ? 0 : gap / (count + more);
            if constexpr (Order >= 4) {
                m[4] = m[4] + other(4) +
                       (step * step * step * gap * count * more * ((count * count) - (count * more) + (more * more))) +
                       (6 * step * step * ((count * count * other(2)) + (more * more * m[2]))) +
                       (4 * step * ((count * other(3)) - (more * m[3])));
            }
            if constexpr (Order >= 3) {
                m[3] = m[3] + other(3) + (step * step * gap * count * more * (count - more)) +
                       (3 * step * ((count * other(2)) - (more * m[2])));
            }
            m[2] = m[2] + other(2) + (gap * step * count * more);
            m[1] += step * more;
            m[0] += more;
        }
    }
    Columns state(Groups groups) const override {
        Columns parts;
        for (std::size_t index = 0; index <= Order; ++index) {
            parts.push_back(perGroup({Kind::Double}, groups,
                                     [&](Column& out, RowIndex group) { out.push(this->states[group].at(index)); }));
        }
        return parts;
    }
    ColumnPtr result(Groups groups) const override {
        return perGroup({Kind::Double}, groups, [&](Column& out, RowIndex group) {
            const auto& m = this->states[group];
            const double variance = m[2] / (m[0] - lost_);
            (Order == 2 ? m[0] <= lost_ : m[2] == 0) ? out.pushNull()
            : Order == 2                             ? out.push(rooted_ ? std::sqrt(variance) : variance)
            : Order == 3 ? out.push(std::sqrt(m[0]) * m.back() / std::sqrt(m[2] * m[2] * m[2]))
                         : out.push((m[0] * m.back() / (m[2] * m[2])) - 3);
        });
    }

private:
    bool rooted_;
    double lost_;
};

void bindSum(Expr& expr) {
    const Type from = expr.args[0]->type;
    const bool averages = expr.name == "avg";
    expr.nullable = true;
    if (from.isInterval()) {
        expr.type = averages ? call("multiply_interval", {expr.args[0], literal(Kind::Int, Integer{1})})->type : from;
        return;
    }
    expr.type = from.kind == Kind::Decimal
                    ? Type::decimal(from.precision + (averages ? 4 : 10), from.scale + (averages ? 4 : 0))
                    : Type{from.isIntegral() && !averages ? Kind::Long : Kind::Double};
    if (!from.isNumeric() && from.kind != Kind::String && from.kind != Kind::Null) {
        wrongType(expr, 0, "\"NUMERIC\"");
    }
    coerce(expr, 0, from.kind == Kind::Decimal ? from : expr.type);
}

std::unique_ptr<Accumulator> makeAdder(const Expr& call) {
    if (call.type.kind == Kind::Decimal) {
        return std::make_unique<Adder<Wide>>(call);
    }
    return call.type.isReal() ? std::unique_ptr<Accumulator>(std::make_unique<Adder<double>>(call))
                              : std::make_unique<Adder<Integer>>(call);
}

/// A second argument says whether to skip nulls.
void bindChoice(Expr& expr) {
    expr.ignoresNulls =
        expr.args.size() > 1 && !rowsWhere(constantOf(expr, expr.args[1], {Kind::Boolean}, "ignoreNulls")).empty();
    expr.args.resize(1);
    std::tie(expr.type, expr.nullable) = std::pair(expr.args[0]->type, true);
    if (expr.name.starts_with('m')) {
        requireOrderable(expr, expr.type);
    }
}

void bindFiltered(Expr& expr) {
    const Expr& function = *expr.args[0];
    if (function.form != Form::Aggregate || function.python) {
        reject("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "42000",
               "The function `{prettyName}` does not support FILTER.", function.name);
    }
    if (expr.args[1]->type.kind != Kind::Boolean) {
        wrongType(expr, 1, "\"BOOLEAN\"");
    }
    expr.type = function.type;
    expr.nullable = function.nullable;
}

template <class Made>
std::unique_ptr<Accumulator> make(const Expr& call) {
    return std::make_unique<Made>(call);
}

Function aggregate(const char* name, Binder bind, std::unique_ptr<Accumulator> (*accumulator)(const Expr&)) {
    return {
        .name = name, .bind = std::move(bind), .strict = false, .form = Form::Aggregate, .accumulator = accumulator};
}

} // namespace

Functions aggregateFunctions() {
    const Binder bindCount = [](Expr& expr) {
        std::tie(expr.type, expr.nullable) = std::pair(Type{Kind::Long}, false);
    };
    Functions all{
        aggregate("count", bindCount, make<Counter>),
        // The binder turns these three into parts of an aggregate step.
        aggregate("filtered", bindFiltered, nullptr),
        aggregate(
            "grouping", [](Expr& expr) { std::tie(expr.type, expr.nullable) = std::pair(Type{Kind::Byte}, false); },
            nullptr),
        aggregate("grouping_id", bindCount, nullptr),
        aggregate("sum", bindSum, makeAdder),
        aggregate("avg", bindSum, makeAdder),
        aggregate(
            "mean", [](Expr& expr) { (expr.name = "avg", bindSum(expr)); }, makeAdder),
        aggregate("min", bindChoice, make<Chooser>),
        aggregate("max", bindChoice, make<Chooser>),
        aggregate("first", bindChoice, make<Chooser>),
        aggregate("last", bindChoice, make<Chooser>),
        aggregate("first_value", bindChoice, make<Chooser>),
        aggregate("last_value", bindChoice, make<Chooser>),
        aggregate(
            "collect_list",
            [](Expr& expr) {
                std::tie(expr.type, expr.nullable) = std::pair(Type::arrayOf(expr.args[0]->type, false), false);
            },
            make<Collector>),
    };
    std::ranges::find(all, "filtered", &Function::name)->pattern = "{0} FILTER (WHERE {1})";
    std::ranges::find(all, "collect_list", &Function::name)->keepsObjects = true;
    for (const char* name : {"stddev", "stddev_samp", "stddev_pop", "variance", "var_samp", "var_pop"}) {
        all.push_back(aggregate(name, signature({Kind::Double}, Kind::Double, true), make<Moments<2>>));
    }
    all.push_back(aggregate("skewness", signature({Kind::Double}, Kind::Double, true), make<Moments<3>>));
    all.push_back(aggregate("kurtosis", signature({Kind::Double}, Kind::Double, true), make<Moments<4>>));
    return all;
}

ExprPtr ignoringNulls(Expr call) {
    static const std::set<std::string> able{"first", "first_value", "last", "last_value", "lag", "lead", "nth_value"};
    if (!able.contains(call.name)) {
        reject("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "42000",
               "The function `{prettyName}` does not support IGNORE NULLS.", call.name);
    }
    call.ignoresNulls = true;
    if (call.name == "first_value" || call.name == "last_value") { // Spark forgets the longer name here
        call.name.resize(call.name.find('_'));
    }
    return finish(std::move(call));
}

std::unique_ptr<Accumulator> makeAccumulator(const Expr& aggregate) {
    return findFunction(aggregate.name).accumulator(aggregate);
}

std::vector<Type> stateTypes(const Expr& aggregate) {
    return makeAccumulator(aggregate)->state({}) | std::views::transform(&Column::type) |
           std::ranges::to<std::vector>();
}

} // namespace crossings::expr
