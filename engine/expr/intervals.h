#pragma once

#include "data/interval.h"
#include "expr/function.h"

namespace crossings::expr {

/// What +, -, * or / means for a date, a timestamp or an interval. Null if it means what it does for numbers.
ExprPtr arithmeticOfTime(char operation, const Expr& call);
/// A date or a timestamp of this kind, moved. Months and whole days are counted on the zone's calendar.
Integer movedBy(Integer moment, data::Kind kind, data::Kind intervalKind, Integer amount, const data::Zone& zone);
Integer addMonths(Integer date, Integer count);
/// Rounded half up.
data::Wide roundedQuotient(data::Wide dividend, data::Wide divisor);

} // namespace crossings::expr
