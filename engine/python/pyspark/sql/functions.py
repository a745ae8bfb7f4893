"""To add a function: define it in one of the engine's tables in expr/, and give its parameters here."""

import random
from collections.abc import Callable
from inspect import signature
from typing import Any

from crossings.errors import UnsupportedError, refuse_all
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.sql import ddl, record_options, types
from pyspark.sql.column import Column, call, lambda_of, lit, named, spread, typed
from pyspark.sql.udf import PandasUDFType, arrow_udf, call_udf, pandas_udf, udf

# A string names a column, but is a value for a parameter that ends in =. A * takes any number of columns.
_BY_PARAMETERS = {
    "": "cume_dist current_date current_timestamp dense_rank monotonically_increasing_id now percent_rank rank "
    "row_number spark_partition_id",
    "col": "abs array_distinct array_max array_min array_size array_sort "
    "asc_nulls_first asc_nulls_last avg cardinality ceil ceiling collect_list "
    "collect_set day dayofmonth dayofweek dayofyear desc_nulls_first desc_nulls_last exp explode explode_outer flatten "
    "floor hour initcap isnan isnotnull isnull last_day lcase length ln log10 log2 lower map_keys map_values max md5 "
    "median min minute month negative posexplode posexplode_outer quarter reverse second sha sha1 size sqrt stddev "
    "stddev_pop stddev_samp sum typeof ucase upper var_pop var_samp variance weekday weekofyear year kurtosis skewness",
    "*": "array coalesce concat greatest hash least struct",
    "col1 col2": "array_except array_intersect array_union corr covar_pop covar_samp ifnull nullif nvl pow power",
    "left right": "contains try_divide",
    "str prefix": "startswith",
    "str suffix": "endswith",
    "dividend divisor": "pmod",
    "col scale": "round",
    "col rsd": "approx_count_distinct",
    "col percentage accuracy": "approx_percentile percentile_approx",
    "col percentage": "percentile",
    "start days": "date_add date_sub dateadd",
    "start months": "add_months",
    "end start": "date_diff datediff",
    "date1 date2 roundOff": "months_between",
    "date dayOfWeek=": "next_day",
    "date format=": "date_format trunc",
    "format= timestamp": "date_trunc",
    "col format=": "to_date to_timestamp try_to_date",
    "col format": "try_to_timestamp",
    "timestamp format=": "from_unixtime unix_timestamp",
    "timestamp tz=": "from_utc_timestamp to_utc_timestamp",
    "str pos len": "substr substring",
    "str len": "left right",
    "col len pad=": "lpad rpad",
    "col n": "repeat",
    "str substr=": "instr",
    "substr= str pos": "locate",
    "str delim= count": "substring_index",
    "src search replace": "replace",
    "src replace pos len": "overlay",
    "srcCol matching= replace=": "translate",
    "str pattern= limit": "split",
    "str pattern= idx": "regexp_extract",
    "string pattern= replacement=": "regexp_replace",
    "str regexp": "rlike",
    "col d": "format_number",
    "col value=": "array_contains array_position",
    "col extraction=": "element_at",
    "col extraction": "try_element_at",
    "col index": "get",
    "col delimiter= null_replacement=": "array_join",
    "col asc": "sort_array",
    "x start length": "slice",
    "start stop step": "sequence",
    "col path=": "get_json_object",
    "n": "ntile",
    "col offset": "nth_value",
}
_RENAMED = {"asc": "asc_nulls_first", "desc": "desc_nulls_last", "mean": "avg", "array_agg": "collect_list"}


def _function(name: str, parameters: str, distinct: bool = False) -> Callable[..., Column]:
    def function(*given: Any, **keywords: Any) -> Column:
        if parameters == "*":
            return call(name, *map(named, spread(given)), distinct=distinct)
        names = parameters.split()
        values = [*given, *(keywords.pop(one.rstrip("="), None) for one in names[len(given) :])]
        if keywords or len(values) > len(names):
            raise UnsupportedError(f"{name} with arguments other than ({', '.join(names).replace('=', '')})")
        while len(values) > 1 or (values and not given):
            if values[-1] is not None or (names[len(values) - 1] == "value="):
                break
            values.pop()
        pairs = zip(values, names, strict=False)
        return call(name, *(named(one) if isinstance(one, str) and at[-1] != "=" else one for one, at in pairs))

    return function


globals().update({name: _function(name, given) for given, names in _BY_PARAMETERS.items() for name in names.split()})
globals().update({name: _function(known, "col") for name, known in _RENAMED.items()})
col = column = named
create_map = _function("map", "*")
countDistinct = count_distinct = _function("count", "*", distinct=True)
sumDistinct = sum_distinct = _function("sum", "*", distinct=True)


def expr(str: str) -> Column:
    from pyspark.sql import parser

    return parser.expression(str)


def count(col: Any) -> Column:
    counted = named(col)
    is_star = counted._kind == "all" or (counted._kind, counted._details) == ("name", ("*",))
    return call("count", 1 if is_star else counted)


def first(col: Any, ignorenulls: bool = False) -> Column:
    return call("first", named(col), ignorenulls)


def last(col: Any, ignorenulls: bool = False) -> Column:
    return call("last", named(col), ignorenulls)


def lag(col: Any, offset: int = 1, default: Any = None) -> Column:
    return call("lag", named(col), offset, default)


def lead(col: Any, offset: int = 1, default: Any = None) -> Column:
    return call("lead", named(col), offset, default)


def log(arg1: Any, arg2: Any = None) -> Column:
    return call("ln", named(arg1)) if arg2 is None else call("log", arg1, named(arg2))


def concat_ws(sep: str, *cols: Any) -> Column:
    return call("concat_ws", sep, *map(named, spread(cols)))


def format_string(format: str, *cols: Any) -> Column:
    return call("format_string", format, *map(named, cols))


def _trimming(name: str) -> Callable[..., Column]:
    return lambda col, trim=None: call(name, *(() if trim is None else (named(trim),)), named(col))


trim, ltrim, rtrim = _trimming("trim"), _trimming("ltrim"), _trimming("rtrim")


def sha2(col: Any, numBits: int) -> Column:
    if numBits not in (0, 224, 256, 384, 512):
        raise PySparkValueError("Value for `numBits` has to be amongst [0, 224, 256, 384, 512].", "VALUE_NOT_ALLOWED")
    return call("sha2", named(col), numBits)


def rand(seed: int | None = None) -> Column:
    return call("rand", typed(types.LongType(), str(random.SystemRandom().getrandbits(63) if seed is None else seed)))


def when(condition: Column, value: Any) -> Column:
    if not isinstance(condition, Column):
        message = f"Argument `condition` should be a Column, got {type(condition).__name__}."
        raise PySparkTypeError(message, "NOT_COLUMN")
    return call("when", condition, value)


def broadcast(df: Any) -> Any:
    return df.hint("broadcast")


def _over_elements(name: str) -> Callable[..., Column]:
    def function(col: Any, f: Callable[..., Column]) -> Column:
        roles = [(named(col), "element"), (named(col), "position")][: len(signature(f).parameters)]
        return call(name, named(col), lambda_of(f, roles))

    return function


transform, filter, exists, forall = map(_over_elements, ("transform", "filter", "exists", "forall"))


def aggregate(col: Any, initialValue: Any, merge: Callable[..., Column], finish: Any = None) -> Column:
    array, total = named(col), (named(initialValue), "sum")
    ending = [lambda_of(finish, [total])] if finish else []
    return call("aggregate", array, total[0], lambda_of(merge, [total, (array, "element")]), *ending)


def _packed(format: str, options: dict[str, Any] | None) -> str:
    return record_options.packed(record_options.checked(format, options or {}))


def _parsing(format: str) -> Callable[..., Column]:
    def function(col: Any, schema: Any, options: dict[str, Any] | None = None) -> Column:
        if isinstance(schema, Column) and schema._kind != "literal":
            raise UnsupportedError(f"from_{format} with a schema that is computed")
        kind = ddl.as_type(schema._details[1] if isinstance(schema, Column) else schema)
        return call(f"from_{format}", named(col), typed(kind), _packed(format, options))

    return function


def _printing(format: str) -> Callable[..., Column]:
    return lambda col, options=None: call(f"to_{format}", named(col), _packed(format, options))


from_json, from_csv, to_json, to_csv = _parsing("json"), _parsing("csv"), _printing("json"), _printing("csv")


def json_tuple(col: Any, *fields: Any) -> Column:
    parts = (call("json_field", named(col), field).alias(f"c{at}") for at, field in enumerate(fields))
    return Column("several", tuple(parts))


_OWN = (__name__, "pyspark.sql.udf")
__all__ = [name for name, one in list(globals().items()) if name[0] != "_" and getattr(one, "__module__", "") in _OWN]
__all__ += ["PandasUDFType", "arrow_udf", "call_udf", "col", "column", "lit", "pandas_udf", "udf"]
__getattr__ = refuse_all(__name__)
