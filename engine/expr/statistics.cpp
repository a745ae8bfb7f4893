#include "codec/spark_hash.h"
#include "data/keys.h"
#include "expr/accumulator.h"
#include "expr/function.h"
#include "expr/quantile_sketch.h"

#include <cmath>

namespace crossings::expr {
namespace {

using data::Column;
using data::Columns;
using data::Kind;
using data::RowIndex;
using data::Type;

/// Count, both means, the co-moment, and both squared distances, in Spark's order of operations.
class Covariance final : public Accumulator {
public:
    explicit Covariance(const Expr& call) : name_(call.name) {}

    void resize(std::size_t groups) override { states_.resize(groups); }
    Bytes memory() const override { return Bytes(states_.capacity() * sizeof(State)); }

    void update(const Columns& args, Groups groups) override {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            if (auto& [count, xMean, yMean, both, xSquares, ySquares] = states_[groups[row]];
                !args[0]->isNull(row) && !args[1]->isNull(row)) {
                const double x = args[0]->real(row);
                const double y = args[1]->real(row);
                const double dx = x - xMean;
                const double dy = y - yMean;
                xMean += dx / ++count;
                yMean += dy / count;
                both += dx * (y - yMean);
                xSquares += dx * (x - xMean);
                ySquares += dy * (y - yMean);
            }
        }
    }

    void merge(const Columns& state, Groups groups) override {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            const State old = states_[groups[row]];
            const auto other = [&](int index) { return state[index]->real(row); };
            const double count = old[0] + other(0);
            const double dx = other(1) - old[1];
            const double dy = other(2) - old[2];
            const double xStep = count == 0 ? 0 : dx / count;
            const double yStep = count == 0 ? 0 : dy / count;
            const auto sum = [&](int index, double cross) {
                return old.at(index) + other(index) + (cross * old[0] * other(0));
            };
            states_[groups[row]] = {count,
                                    old[1] + (xStep * other(0)),
                                    old[2] + (yStep * other(0)),
                                    sum(3, dx * yStep),
                                    sum(4, dx * xStep),
                                    sum(5, dy * yStep)};
        }
    }

    Columns state(Groups groups) const override {
        Columns columns;
        for (std::size_t index = 0; index < std::tuple_size_v<State>; ++index) {
            columns.push_back(perGroup({Kind::Double}, groups,
                                       [&](Column& out, RowIndex group) { out.push(states_[group].at(index)); }));
        }
        return columns;
    }

    data::ColumnPtr result(Groups groups) const override {
        const double lost = name_ == "covar_pop" ? 0 : 1;
        return perGroup({Kind::Double}, groups, [&](Column& out, RowIndex group) {
            const State& state = states_[group];
            const double divisor = name_ == "corr" ? std::sqrt(state[4] * state[5]) : state[0] - lost;
            if (state[0] > lost && divisor == 0) {
                failWith({ErrorKind::Arithmetic, "DIVIDE_BY_ZERO", "22012"}, "Division by zero.");
            }
            state[0] <= lost ? out.pushNull() : out.push(state[3] / divisor);
        });
    }

private:
    using State = std::array<double, 6>;
    std::string name_;
    std::vector<State> states_;
};

/// Gathers each group's values as collect_list does, and works out its result from them.
class Gathering final : public Accumulator {
public:
    using Finish = void (*)(const Expr& call, const Column& values, std::vector<RowIndex> parts, Column& out);

    Gathering(const Expr& call, Finish finish) : call_(call), finish_(finish) {
        const Type& given = call.args[0]->type;
        list_ = makeAccumulator({.name = "collect_list", .type = call.merges ? given : Type::arrayOf(given, false)});
    }

    void resize(std::size_t groups) override { list_->resize(groups); }
    void update(const Columns& args, Groups groups) override { list_->update(args, groups); }
    void merge(const Columns& state, Groups groups) override { list_->merge(state, groups); }
    Bytes memory() const override { return list_->memory(); }
    Columns state(Groups groups) const override {
        return call_.name == "collect_set" ? Columns{result(groups)} : list_->state(groups);
    }

    data::ColumnPtr result(Groups groups) const override {
        const auto lists = list_->result(groups);
        std::size_t row = 0;
        return perGroup(call_.type, groups, [&](Column& out, RowIndex) {
            finish_(call_, lists->children[0],
                    {std::from_range, std::views::iota(RowIndex(lists->begin(row)), RowIndex(lists->end(row)))}, out);
            ++row;
        });
    }

private:
    Expr call_;
    Finish finish_;
    std::unique_ptr<Accumulator> list_;
};

void sortByValue(const Column& values, std::vector<RowIndex>& parts) {
    Pulse pulse;
    std::ranges::stable_sort(parts, [&](RowIndex one, RowIndex other) {
        pulse.beat();
        return data::compare(values, one, values, other) < 0;
    });
}

/// Scala's ## for numbers, and for the rest Spark's hash, which is a string's.
std::uint32_t hashCode(const Column& values, RowIndex row, std::int32_t sparkHash) {
    if (values.type.isBytes() || values.type.isNested() || values.type.kind == Kind::Decimal) {
        return sparkHash;
    }
    Integer bits = values.type.kind == Kind::Boolean ? 1237 - (6 * values.integer(row)) : values.integer(row);
    if (const double real = values.real(row);
        values.type.isReal() && std::abs(real) < 0x1p63 && real == std::trunc(real)) {
        bits = Integer(real);
    } else if (values.type.isReal() && double(float(real)) == real) {
        return std::bit_cast<std::uint32_t>(float(real));
    }
    return std::uint32_t(std::in_range<std::int32_t>(bits) ? bits : bits ^ (bits >> 32));
}

/// In the order of the Scala HashSet that Spark keeps them in.
void finishSet(const Expr& /*call*/, const Column& values, std::vector<RowIndex> parts, Column& out) {
    sortByValue(values, parts);
    parts.erase(std::ranges::unique(
                    parts, [&](RowIndex one, RowIndex other) { return data::compare(values, one, values, other) == 0; })
                    .begin(),
                parts.end());
    const auto hashes = codec::hashRows({data::share(data::take(values, parts))}, parts.size());
    const std::size_t buckets = std::bit_ceil(std::max((parts.size() * 4 / 3) + 1, 16UZ));
    std::vector<std::tuple<std::size_t, std::int32_t, RowIndex>> order;
    for (const auto [part, sparkHash] : std::views::zip(parts, hashes)) {
        const std::uint32_t hash = hashCode(values, part, sparkHash);
        order.emplace_back((hash ^ (hash >> 16)) % buckets, hash ^ (hash >> 16), part);
    }
    std::ranges::sort(order);
    std::ranges::for_each(order, [&](auto& entry) { out.children[0].append(values, std::get<2>(entry)); });
    out.close();
}

/// The shares are kept as the call's value.
void finishPercentiles(const Expr& call, const Column& values, std::vector<RowIndex> parts, Column& out) {
    if (parts.empty()) {
        return out.pushNull();
    }
    sortByValue(values, parts);
    Column& target = out.children.empty() ? out : out.children[0];
    for (std::size_t index = 0; index < call.value.size; ++index) {
        const double place = call.value.real(index) * double(parts.size() - 1);
        const double below = values.real(parts[std::size_t(place)]);
        const double above = values.real(parts[std::size_t(std::ceil(place))]);
        target.push(below == above ? below
                                   : ((std::ceil(place) - place) * below) + ((place - std::floor(place)) * above));
    }
    out.children.empty() ? void() : out.close();
}

void bindPercentiles(Expr& expr) {
    const ExprPtr given = expr.args.size() > 1 ? expr.args[1] : literal(Kind::Double, 0.5);
    const bool several = given->type.kind == Kind::Array;
    const Type shares = Type::arrayOf({Kind::Double}, true);
    expr.value = constantOf(expr, several ? given : call("array", {given}), shares, "percentage").children[0];
    if (std::ranges::any_of(std::views::iota(0UZ, expr.value.size), [&](auto index) {
            return expr.value.isNull(index) || std::isnan(expr.value.real(index)) ||
                   std::abs(expr.value.real(index) - 0.5) > 0.5;
        })) {
        mismatch(expr, "VALUE_OUT_OF_RANGE", "The percentage must be between [0.0, 1.0].");
    }
    if (const Type& type = expr.args[0]->type;
        !expr.name.contains("approx") || !(type.isNumeric() || type.isMoment() || type.isInterval())) {
        coerce(expr, 0, {Kind::Double});
    }
    std::tie(expr.type, expr.nullable) =
        std::pair(several ? Type::arrayOf(expr.args[0]->type, false) : expr.args[0]->type, true);
}

/// Its third argument is an accuracy, or else the error itself.
Function approximating(const char* name, bool byAccuracy) {
    const auto bind = [byAccuracy](Expr& expr) {
        bindPercentiles(expr);
        const Column given = constantOf(expr, expr.args[2], {Kind::Double}, "accuracy");
        if (byAccuracy && !expr.args[2]->type.isIntegral()) {
            wrongType(expr, 2, "INTEGRAL");
        }
        if (given.isNull(0) || given.real(0) < 0 || (byAccuracy && (given.real(0) < 1 || given.real(0) > INT32_MAX))) {
            mismatch(expr, "VALUE_OUT_OF_RANGE", "The accuracy must be between (0, 2147483647].");
        }
        expr.value.push(byAccuracy ? 1 / given.real(0) : std::min(given.real(0), 1.0));
    };
    return {.name = name,
            .bind = bind,
            .strict = false,
            .form = Form::Aggregate,
            .accumulator = makeQuantileSketch,
            .keepsObjects = true};
}

Function gathering(const char* name, Binder bind, Gathering::Finish finish) {
    return {.name = name,
            .bind = std::move(bind),
            .strict = false,
            .form = Form::Aggregate,
            .accumulator = [finish](const Expr& call) { return std::make_unique<Gathering>(call, finish); },
            .keepsObjects = true};
}

} // namespace

Functions statisticsFunctions() {
    Functions all{
        gathering(
            "collect_set",
            [](Expr& expr) { (requireOrderable(expr, expr.args[0]->type), findFunction("collect_list").bind(expr)); },
            finishSet),
        gathering("percentile", bindPercentiles, finishPercentiles),
        gathering("median", bindPercentiles, finishPercentiles),
        approximating("percentile_approx", true),
        approximating("approx_percentile", true),
        approximating("approx_quantile", false),
    };
    std::ranges::find(all, "percentile", &Function::name)->pattern = "percentile({*}, 1)";
    for (const char* name : {"corr", "covar_samp", "covar_pop"}) {
        all.push_back({.name = name,
                       .bind = signature({Kind::Double}, Kind::Double, true),
                       .strict = false,
                       .form = Form::Aggregate,
                       .accumulator = [](const Expr& call) { return std::make_unique<Covariance>(call); }});
    }
    return all;
}

} // namespace crossings::expr
