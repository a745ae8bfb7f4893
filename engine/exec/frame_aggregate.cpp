#include "exec/frame_aggregate.h"

#include "base/checkpoint.h"

/// Spark adds up each frame afresh, which is quadratic for wide ones. Here a wide frame is cut at a fixed row: the
/// state of each tail before that row is computed once, and merged with one running state for the rows beyond it.
namespace crossings::exec {
namespace {

using data::RowIndex;

constexpr std::array<RowIndex, 1> onlyGroup{0};

Count widestAfreshFor(const expr::Expr& function) {
    // With values in it, each tail would be as large as its rows. The last digits of doubles depend on their order.
    const auto mergesBadly = [](const data::Type& type) {
        return type.isNested() || type.kind == data::Kind::Binary || type.isReal();
    };
    const bool onlyChooses = function.name == "min" || function.name == "max";
    const bool merges =
        (onlyChooses && function.type.isReal()) || std::ranges::none_of(expr::stateTypes(function), mergesBadly);
    return merges ? 100 : std::numeric_limits<Count>::max();
}

} // namespace

FrameAggregate::FrameAggregate(const expr::Expr& function, data::Batch arguments)
    : function_(function), arguments_(std::move(arguments)), widestAfresh_(widestAfreshFor(function)) {}

const data::Column& FrameAggregate::over(Count from, Count to) {
    if (from != from_ || to != to_) {
        const bool onlyGrows = whole_.state && from == whole_.from;
        const bool slides = from < to_ && !onlyGrows;
        result_ = slides && to - from > widestAfresh_ ? byMerging(from, to) : afresh(from, to);
        from_ = from;
        to_ = to;
    }
    return *result_;
}

FrameAggregate::Stretch FrameAggregate::emptyAt(Count row) const {
    Stretch empty{.state = expr::makeAccumulator(function_), .from = row, .to = row};
    empty.state->resize(1);
    return empty;
}

void FrameAggregate::extend(Stretch& stretch, Count to) const {
    while (stretch.to < to) {
        checkpoint();
        const data::Batch added = arguments_.slice(stretch.to, std::min<Count>(to - stretch.to, data::batchRows));
        stretch.state->update(added.columns, std::vector<RowIndex>(added.rows(), 0));
        stretch.to += added.records;
    }
}

data::ColumnPtr FrameAggregate::afresh(Count from, Count to) {
    if (!whole_.state || from != whole_.from || to < whole_.to) {
        whole_ = emptyAt(from);
    }
    extend(whole_, to);
    return whole_.state->result(onlyGroup);
}

data::ColumnPtr FrameAggregate::byMerging(Count from, Count to) {
    if (from < tails_.from || from >= tails_.to || to < beyond_.to) {
        computeTails(from, to);
    }
    extend(beyond_, to);
    const Stretch both = emptyAt(from);
    both.state->merge(tails_.state->state(std::array{RowIndex(from - tails_.from)}), onlyGroup);
    both.state->merge(beyond_.state->state(onlyGroup), onlyGroup);
    return both.state->result(onlyGroup);
}

void FrameAggregate::computeTails(Count from, Count to) {
    tails_ = {.state = expr::makeAccumulator(function_), .from = from, .to = to};
    beyond_ = emptyAt(to);
    const std::vector groups(std::from_range, std::views::iota(RowIndex{0}, RowIndex(to - from)));
    tails_.state->resize(groups.size());
    tails_.state->update(arguments_.slice(from, to - from).columns, groups);
    Pulse pulse;
    for (auto group = RowIndex(groups.size() - 1); group > 0; --group) {
        pulse.beat();
        tails_.state->merge(tails_.state->state(std::array{group}), std::array{group - 1});
    }
}

} // namespace crossings::exec
