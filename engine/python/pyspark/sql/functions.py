"""To add a function: define it in one of the engine's tables in expr/, and name it here."""

import random
from collections.abc import Callable
from typing import Any

from crossings.errors import refuse_all
from pyspark.errors import PySparkTypeError
from pyspark.sql import types
from pyspark.sql.column import Column, call, lit, named, spread, typed
from pyspark.sql.udf import PandasUDFType, arrow_udf, call_udf, pandas_udf, udf

_OF_COLUMNS = """abs array asc_nulls_first asc_nulls_last avg ceil coalesce collect_list concat datediff dayofmonth
    desc_nulls_first desc_nulls_last explode explode_outer floor greatest hash hour isnan isnotnull isnull least length
    lower ltrim max md5 min minute monotonically_increasing_id month negative posexplode posexplode_outer rtrim second
    sequence sha1 size spark_partition_id sqrt stddev stddev_pop stddev_samp struct sum trim upper var_pop var_samp
    variance year contains startswith endswith"""
_RENAMED = {"asc": "asc_nulls_first", "desc": "desc_nulls_last", "mean": "avg", "create_map": "map"}
_OF_COLUMNS_OR_NUMBERS = "date_add date_sub pmod pow round substring"


def _of_columns(name: str, numbers: bool = False, distinct: bool = False) -> Callable[..., Column]:
    def function(*cols: Any, **keywords: Any) -> Column:
        if len(keywords) > 1:
            raise TypeError(f"Crossings takes the arguments of {name} by position.")
        given = spread((*cols, *keywords.values()))
        return call(
            name, *(one if numbers and isinstance(one, int | float) else named(one) for one in given), distinct=distinct
        )

    return function


globals().update({name: _of_columns(name) for name in _OF_COLUMNS.split()})
globals().update({name: _of_columns(name, numbers=True) for name in _OF_COLUMNS_OR_NUMBERS.split()})
globals().update({name: _of_columns(known) for name, known in _RENAMED.items()})
col = column = named
countDistinct = count_distinct = _of_columns("count", distinct=True)
sum_distinct = _of_columns("sum", distinct=True)


def count(col: Any) -> Column:
    counted = named(col)
    return call("count", 1 if (counted._kind, counted._details) == ("name", ("*",)) else counted)


def first(col: Any, ignorenulls: bool = False) -> Column:
    return call("first", named(col), ignorenulls)


def last(col: Any, ignorenulls: bool = False) -> Column:
    return call("last", named(col), ignorenulls)


def concat_ws(sep: str, *cols: Any) -> Column:
    return call("concat_ws", sep, *map(named, cols))


def rand(seed: int | None = None) -> Column:
    return call("rand", typed(types.LongType(), str(random.SystemRandom().getrandbits(63) if seed is None else seed)))


def when(condition: Column, value: Any) -> Column:
    if not isinstance(condition, Column):
        raise PySparkTypeError(
            f"Argument `condition` should be a Column, got {type(condition).__name__}.", "NOT_COLUMN"
        )
    return call("when", condition, value)


def broadcast(df: Any) -> Any:
    return df.hint("broadcast")


__all__ = [
    "PandasUDFType",
    "arrow_udf",
    "broadcast",
    "call_udf",
    "col",
    "column",
    "concat_ws",
    "count",
    "countDistinct",
]
__all__ += ["count_distinct", "first", "last", "lit", "pandas_udf", "rand", "sum_distinct", "udf", "when"]
# The last three hide Python's own on Spark, so a star import must not silently leave those in place.
__all__ += f"{_OF_COLUMNS} {_OF_COLUMNS_OR_NUMBERS} {' '.join(_RENAMED)} expr filter slice".split()
__getattr__ = refuse_all(__name__)
