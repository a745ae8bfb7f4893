#pragma once

#include "data/column.h"

/// Spark 2 counted days before October 1582 in the Julian calendar, and a later Spark can be told to write them so.
namespace crossings::exec {

/// Which values of a file are in the old calendar.
struct OldCalendar {
    bool dates = false;
    bool timestamps = false;
};

/// Makes each date, at any depth, read as it did for its writer. Throws an Error for a timestamp that would need it.
void bringToNewCalendar(data::Column& column, OldCalendar old);

} // namespace crossings::exec
