#pragma once

#include "expr/expression.h"

namespace crossings::expr {

/// One aggregate's running state for many groups. Its partial state has the columns of Spark's own buffer, since that
/// is what is shuffled.
class Accumulator {
public:
    using Groups = std::span<const data::RowIndex>;
    virtual ~Accumulator() = default;

    /// Groups are only ever added.
    virtual void resize(std::size_t groups) = 0;
    /// Row i belongs to `groups[i]`.
    virtual void update(const data::Columns& args, Groups groups) = 0;
    virtual void merge(const data::Columns& state, Groups groups) = 0;
    virtual data::Columns state(Groups groups) const = 0;
    virtual data::ColumnPtr result(Groups groups) const = 0;
    virtual Bytes memory() const = 0;
};

data::ColumnPtr perGroup(const data::Type& type, Accumulator::Groups groups, const auto& push) {
    auto out = data::Column::of(type);
    out.words.reserve(groups.size());
    std::ranges::for_each(groups, [&](data::RowIndex group) { push(out, group); });
    return data::share(std::move(out));
}

std::unique_ptr<Accumulator> makeAccumulator(const Expr& aggregate);
std::vector<data::Type> stateTypes(const Expr& aggregate);

} // namespace crossings::expr
