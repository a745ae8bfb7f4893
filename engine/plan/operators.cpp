#include "plan/operators.h"

namespace crossings::plan {

bool isInnerLike(JoinType type) {
    return type == JoinType::Inner || type == JoinType::Cross;
}

bool keepsUnmatchedLeft(JoinType type) {
    return !isInnerLike(type) && type != JoinType::RightOuter && type != JoinType::LeftSemi;
}

bool keepsUnmatchedRight(JoinType type) {
    return type == JoinType::RightOuter || type == JoinType::FullOuter;
}

bool showsRight(JoinType type) {
    return type != JoinType::LeftSemi && type != JoinType::LeftAnti && type != JoinType::Existence;
}

Exprs joinOutput(JoinType type, const Exprs& left, const Exprs& right, const Columns& exists) {
    if (!showsRight(type)) {
        return left + exists.list;
    }
    const Exprs first = keepsUnmatchedRight(type) ? mapped(left, asNullable) : left;
    return first + (keepsUnmatchedLeft(type) ? mapped(right, asNullable) : right);
}

Exprs columnsOf(const std::vector<Aggregation>& functions) {
    Exprs columns;
    for (const Aggregation& function : functions) {
        columns.push_back(function.result.column);
    }
    return columns;
}

double guessedRowSize(const Exprs& columns) {
    double size = 8;
    for (const ExprPtr& column : columns) {
        size += column->type.defaultSize();
    }
    return size;
}

Exprs outputOf(const Window& step, const Exprs& input) {
    Exprs output = input;
    for (const WindowColumn& function : step.functions) {
        output.push_back(function.result.column);
    }
    return output;
}

} // namespace crossings::plan
