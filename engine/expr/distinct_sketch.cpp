#include "expr/accumulator.h"
#include "expr/function.h"
#include "expr/sketch_bias.h"

#include <xxhash.h>

#include <cmath>

namespace crossings::expr {
namespace {

using data::Column;
using data::Kind;

constexpr int indexBits = 9; // for Spark's usual error of 5%
constexpr int registers = 1 << indexBits;

std::uint64_t hashOf(const Column& column, std::size_t row) {
    if (column.type.isBytes()) {
        return XXH64(column.string(row).data(), column.string(row).size(), 42);
    }
    const bool zero = column.type.isReal() && column.real(row) == 0;
    const std::uint64_t bits = zero                                ? 0
                               : column.type.kind == Kind::Decimal ? std::uint64_t(column.decimal(row))
                               : column.type.isReal()              ? data::fixedBits(column, row)
                                                                   : column.integer(row);
    return XXH64(&bits, std::clamp(column.type.defaultSize(), 4, 8), 42);
}

/// HyperLogLog++, as Heule, Nunkesser and Hall describe it.
class Sketch final : public Accumulator {
public:
    void resize(std::size_t groups) override { ranks_.resize(groups); }
    Bytes memory() const override { return Bytes(ranks_.capacity() * registers); }

    void update(const data::Columns& args, Groups groups) override {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            if (!args[0]->isNull(row)) {
                const std::uint64_t hash = hashOf(*args[0], row);
                char& rank = ranks_[groups[row]].at(hash >> (64 - indexBits));
                rank = std::max(rank, char(std::countl_zero((hash << indexBits) | (1U << (indexBits - 1))) + 1));
            }
        }
    }

    void merge(const data::Columns& state, Groups groups) override {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            auto& ranks = ranks_[groups[row]];
            std::ranges::transform(ranks, state[0]->string(row), ranks.begin(), std::ranges::max);
        }
    }

    data::Columns state(Groups groups) const override {
        return {perGroup({Kind::Binary}, groups, [&](Column& out, auto group) { out.push(Text(ranks_[group])); })};
    }

    data::ColumnPtr result(Groups groups) const override {
        return perGroup({Kind::Long}, groups,
                        [&](Column& out, auto group) { out.push(Integer(std::llround(estimate(ranks_[group])))); });
    }

private:
    static double estimate(const std::array<char, registers>& ranks) {
        const auto empty = std::ranges::count(ranks, 0);
        const double linear = registers * std::log(registers / double(empty));
        const double raw =
            0.7213 / (1 + (1.079 / registers)) * registers * registers /
            std::ranges::fold_left(ranks, 0.0, [](double sum, char rank) { return sum + std::ldexp(1, -rank); });
        if (empty > 0 && linear <= 400) {
            return linear;
        }
        auto nearest = sketchBias;
        std::ranges::partial_sort(nearest, nearest.begin() + 6, {},
                                  [&](auto& point) { return std::abs(point[0] - raw); });
        return raw >= 5 * registers
                   ? raw
                   : raw - (std::ranges::fold_left(std::span(nearest).first(6) | std::views::elements<1>, 0.0,
                                                   std::plus()) /
                            6);
    }

    std::vector<std::array<char, registers>> ranks_;
};

void bind(Expr& expr) {
    if (const data::Type& type = expr.args[0]->type; expr.args.size() > 1 || type.isNested() || type.precision > 18) {
        unsupported("approx_count_distinct {}", expr.args.size() > 1 ? "with a chosen error" : "of " + type.name());
    }
    std::tie(expr.type, expr.nullable) = std::pair(data::Type{Kind::Long}, false);
}

} // namespace

Functions sketchFunctions() {
    return {{.name = "approx_count_distinct",
             .bind = bind,
             .strict = false,
             .form = Form::Aggregate,
             .accumulator = [](const Expr&) { return std::make_unique<Sketch>(); },
             .keepsObjects = true}};
}

} // namespace crossings::expr
