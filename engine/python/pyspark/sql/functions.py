"""To add a function: define it in one of the engine's tables in expr/, and give its parameters in signatures.txt."""

from collections.abc import Callable
from inspect import signature
from random import SystemRandom
from typing import Any

from crossings.errors import UnsupportedError, refuse_all
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.sql import ddl, record_options, signatures, syntax, types
from pyspark.sql.column import Column, call, lambda_of, lit, named, spread, typed
from pyspark.sql.udf import PandasUDFType, arrow_udf, call_udf, pandas_udf, udf


def _arguments(name: str, given: tuple[Any, ...], keywords: dict[str, Any]) -> list[Any]:
    parameters = signatures.parameters(name)
    if parameters and parameters[-1].repeats and not keywords:
        texts = len([parameter for parameter in parameters if parameter.takes_text])
        return [*given[:texts], *map(named, spread(given[texts:]))]
    names = [parameter.name for parameter in parameters]
    if len(given) > len(names) or not set(keywords) <= set(names[len(given) :]):
        raise UnsupportedError(f"{name} with arguments other than ({', '.join(names)})")
    values = dict(zip(names, given, strict=False)) | keywords
    arguments = []
    for parameter in parameters:
        value = values.get(parameter.name)
        if value is None and parameter.default is signatures.REQUIRED and parameter.name not in values:
            raise TypeError(f"{name}() missing a required argument: '{parameter.name}'")
        if value is None and parameter.default is signatures.OPTIONAL:
            break
        if value is None and parameter.default is not signatures.REQUIRED:
            arguments.append(parameter.default)
        else:
            arguments.append(named(value) if isinstance(value, str) and not parameter.takes_text else value)
    return arguments


def _function(name: str) -> Callable[..., Column]:
    def function(*given: Any, **keywords: Any) -> Column:
        return call(name, *_arguments(name, given, keywords))

    function.__name__ = name
    return function


def _of_column(method: Callable[[Column], Column]) -> Callable[..., Column]:
    return lambda col: method(named(col))


globals().update({name: _function(name) for name in signatures.of_python()})
col = column = named
mean, array_agg, pow = _function("avg"), _function("collect_list"), _function("power")
asc, desc = _of_column(Column.asc), _of_column(Column.desc)
asc_nulls_first, asc_nulls_last = _of_column(Column.asc_nulls_first), _of_column(Column.asc_nulls_last)
desc_nulls_first, desc_nulls_last = _of_column(Column.desc_nulls_first), _of_column(Column.desc_nulls_last)


def expr(str: str) -> Column:
    from pyspark.sql.text import reading

    return Column(reading.expression(str))


def create_map(*cols: Any) -> Column:
    return call("map", *map(named, spread(cols)))


def count(col: Any) -> Column:
    return call("count", named(col))


def count_distinct(*cols: Any) -> Column:
    return call("count", *map(named, spread(cols)), distinct=True)


def sum_distinct(col: Any) -> Column:
    return call("sum", named(col), distinct=True)


countDistinct, sumDistinct = count_distinct, sum_distinct


def log(arg1: Any, arg2: Any = None) -> Column:
    return call("ln", named(arg1)) if arg2 is None else call("log", arg1, named(arg2))


def _trimming(name: str) -> Callable[..., Column]:
    return lambda col, trim=None: call(name, *(() if trim is None else (named(trim),)), named(col))


trim, ltrim, rtrim = _trimming("trim"), _trimming("ltrim"), _trimming("rtrim")


def sha2(col: Any, numBits: int) -> Column:
    if numBits not in (0, 224, 256, 384, 512):
        raise PySparkValueError("Value for `numBits` has to be amongst [0, 224, 256, 384, 512].", "VALUE_NOT_ALLOWED")
    return call("sha2", named(col), numBits)


def rand(seed: int | None = None) -> Column:
    return call("rand", typed(types.LongType(), str(SystemRandom().getrandbits(63) if seed is None else seed)))


def when(condition: Column, value: Any) -> Column:
    if not isinstance(condition, Column):
        message = f"Argument `condition` should be a Column, got {type(condition).__name__}."
        raise PySparkTypeError(message, "NOT_COLUMN")
    return call("when", condition, value)


def broadcast(df: Any) -> Any:
    return df.hint("broadcast")


def _over_elements(name: str) -> Callable[..., Column]:
    def function(col: Any, f: Callable[..., Column]) -> Column:
        return call(name, named(col), lambda_of(f, len(signature(f).parameters)))

    return function


transform, filter, exists, forall = map(_over_elements, ("transform", "filter", "exists", "forall"))


def aggregate(col: Any, initialValue: Any, merge: Callable[..., Column], finish: Any = None) -> Column:
    ending = [lambda_of(finish, 1)] if finish else []
    return call("aggregate", named(col), named(initialValue), lambda_of(merge, 2), *ending)


def _packed(format: str, options: dict[str, Any] | None) -> str:
    return record_options.packed(record_options.checked(format, options or {}))


def _parsing(format: str) -> Callable[..., Column]:
    def function(col: Any, schema: Any, options: dict[str, Any] | None = None) -> Column:
        if isinstance(schema, Column) and syntax.text_of(schema._node) is None:
            raise UnsupportedError(f"from_{format} with a schema that is computed")
        kind = ddl.as_type(syntax.text_of(schema._node) if isinstance(schema, Column) else schema)
        return call(f"from_{format}", named(col), typed(kind), _packed(format, options))

    return function


def _printing(format: str) -> Callable[..., Column]:
    return lambda col, options=None: call(f"to_{format}", named(col), _packed(format, options))


from_json, from_csv, to_json, to_csv = _parsing("json"), _parsing("csv"), _printing("json"), _printing("csv")


def json_tuple(col: Any, *fields: Any) -> Column:
    return call("json_tuple", named(col), *fields)


_OWN = (__name__, "pyspark.sql.udf")
__all__ = [name for name, one in list(globals().items()) if name[0] != "_" and getattr(one, "__module__", "") in _OWN]
__all__ += ["PandasUDFType", "arrow_udf", "call_udf", "col", "column", "lit", "pandas_udf", "udf"]
__getattr__ = refuse_all(__name__)
