#include "data/keys.h"
#include "expr/accumulator.h"
#include "expr/function.h"

namespace crossings::expr {
namespace {

/// Spark's PivotFirst: an array with a place for each of the pivot's values, which are the call's own `value`. Its
/// arguments are the pivot column and what to put in that value's place.
class PivotFirst final : public Accumulator {
public:
    explicit PivotFirst(const Expr& call) : call_(call), kept_(data::Column::of(call.type.child())) {}

    void resize(std::size_t groups) override { places_.resize(groups * width(), data::noRow); }

    void update(const data::Columns& args, Groups groups) override {
        if (positions_.empty()) {
            numberValues();
        }
        const data::Column keys = data::encodeKeys({args[0]}, groups.size());
        for (std::size_t row = 0; row < groups.size(); ++row) {
            if (const data::RowIndex key = values_.find(keys.string(row)); key != data::noRow) {
                for (const std::size_t position : positions_[key]) {
                    put(groups[row], position, *args[1], row);
                }
            }
        }
    }

    void merge(const data::Columns& state, Groups groups) override {
        for (std::size_t row = 0; row < groups.size(); ++row) {
            for (std::size_t position = 0; position < width(); ++position) {
                put(groups[row], position, state[0]->children[0], state[0]->begin(row) + position);
            }
        }
    }

    data::Columns state(Groups groups) const override { return {result(groups)}; }

    data::ColumnPtr result(Groups groups) const override {
        return perGroup(call_.type, groups, [&](data::Column& out, data::RowIndex group) {
            out.children[0].append(data::take(kept_, std::span(places_).subspan(group * width(), width())), 0, width());
            out.close();
        });
    }

    Bytes memory() const override { return kept_.memory() + Bytes(places_.capacity() * sizeof(data::RowIndex)); }

private:
    std::size_t width() const { return call_.value.size; }

    void numberValues() {
        const data::Column keys = data::encodeKeys({data::share(call_.value)}, width());
        for (std::size_t position = 0; position < width(); ++position) {
            const data::RowIndex key = values_.insert(keys.string(position));
            positions_.resize(values_.size());
            positions_[key].push_back(position);
        }
    }

    void put(data::RowIndex group, std::size_t position, const data::Column& source, std::size_t row) {
        if (!source.isNull(row)) {
            places_[(group * width()) + position] = data::RowIndex(kept_.size);
            kept_.append(source, row);
        }
    }

    const Expr& call_;
    data::KeyTable values_;
    std::vector<std::vector<std::size_t>> positions_; ///< By key, since a script may name a value twice.
    data::Column kept_;
    std::vector<data::RowIndex> places_; ///< In `kept_`, by group and position.
};

void bindPivot(Expr& expr) {
    const data::Type values = data::Type::arrayOf(expr.args[0]->type, true);
    expr.value = constantOf(expr, expr.args[2], values, "pivot values").children[0];
    expr.args.pop_back();
    expr.type = data::Type::arrayOf(expr.args[1]->type, true);
    expr.nullable = false;
}

} // namespace

Functions pivotFunctions() {
    return {{.name = "pivotfirst",
             .bind = bindPivot,
             .strict = false,
             .form = Form::Aggregate,
             .accumulator = [](const Expr& call) { return std::make_unique<PivotFirst>(call); }}};
}

} // namespace crossings::expr
