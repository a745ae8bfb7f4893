from collections.abc import Callable
from datetime import datetime
from functools import partial, reduce
from typing import TYPE_CHECKING, Any, NoReturn

from crossings.errors import no_attribute
from pyspark.errors import AnalysisException
from pyspark.sql import functions, types, udf
from pyspark.sql.column import Column, call, lit, named, typed

if TYPE_CHECKING:
    from pyspark.sql.dataframe import DataFrame


def _over_numbers(name: str) -> Callable[..., "DataFrame"]:
    def method(self: "GroupedData", *cols: str) -> "DataFrame":
        columns = zip(self._frame._references(), self._frame.schema, strict=True)
        numeric = [column for column, field in columns if isinstance(field.dataType, types.NumericType)]
        return self._aggregate([call(name, named(column)) for column in cols or numeric])

    return method


def _as_spark_orders(names: dict[str, str]) -> list[str]:
    """A dict reaches Spark as a Java HashMap, and past four entries becomes Scala's hash trie."""

    def hashed(name: str) -> int:
        return reduce(lambda total, letter: (31 * total + ord(letter)) % 2**32, name, 0)

    def mixed(name: str) -> int:
        bits = (hashed(name) + ~(hashed(name) << 9)) % 2**32
        bits = (bits ^ bits >> 14) * 17 % 2**32
        return bits ^ bits >> 10

    def walk(group: list[str], shift: int) -> list[str]:
        slots = [[name for name in group if mixed(name) >> shift & 31 == slot] for slot in range(32)]
        nested = [name for slot in slots if slot[1:] for name in (walk(slot, shift + 5) if shift < 32 else slot)]
        return [slot[0] for slot in slots if len(slot) == 1] + nested

    return (
        walk(list(names), 0)
        if len(names) > 4
        else sorted(names, key=lambda name: (hashed(name) ^ hashed(name) >> 16) % 16)
    )


class GroupedData:
    def __init__(self, frame: "DataFrame", keys: list[Column], pivot: tuple[Column, list[Any]] | None = None) -> None:
        self._pivot = pivot
        self._frame = frame
        self._keys = keys

    def _aggregate(self, results: list[Column]) -> "DataFrame":
        if self._pivot:
            return self._pivoted(results, *self._pivot)
        return self._frame._derive("aggregate", self._keys + results, results=len(results))

    def _pivot_names(self, key: Column, value: Any, results: list[str]) -> list[str]:
        label = str(value)
        if value is None:
            label = "null"
        elif isinstance(value, bool):
            label = label.lower()
        elif isinstance(value, float | datetime):  # which Java writes in its own way
            as_text = lit(value).cast(self._frame.select(key).schema[0].dataType).cast("string")
            label = self._frame._ask("constant", **as_text._encoded())["value"]
        return [f"{label}_{result}" for result in results] if len(results) > 1 else [label]

    def _pivoted(self, results: list[Column], key: Column, values: list[Any]) -> "DataFrame":
        unpivoted = GroupedData(self._frame, self._keys)
        fields = unpivoted._aggregate(results).schema[len(self._keys) :]
        if values and all(isinstance(field.dataType, types.NumericType | types.BooleanType) for field in fields):
            return self._spread(results, key, values, fields.names)

        def only_where(chosen: Column, part: Column) -> Column | None:
            if not part._is_aggregate():
                return None
            name, distinct = part._details
            rest = (True,) if name in ("first", "last") else part._arguments[1:]
            return call(name, call("when", chosen, part._arguments[0]), *rest, distinct=distinct)

        columns = []
        for value in values:
            chosen = key.eqNullSafe(value)
            for result, name in zip(results, self._pivot_names(key, value, fields.names), strict=True):
                unnamed = result._arguments[0] if result._kind == "alias" else result
                columns.append(unnamed._rewritten(partial(only_where, chosen)).alias(name))
        return unpivoted._aggregate(columns)

    def _spread(self, results: list[Column], key: Column, values: list[Any], names: list[str]) -> "DataFrame":
        """As Spark does for numbers: aggregates by the pivot column too, and then moves each result to its column."""
        width = len(self._keys)
        tall = GroupedData(self._frame, [*self._keys, key.alias("__pivot")])._aggregate(results)
        columns = tall._references()
        gathered = [
            call("pivotfirst", columns[width], result, values).alias(f"__pivot_{name}")
            for result, name in zip(columns[width + 1 :], names, strict=True)
        ]
        wide = GroupedData(tall, columns[:width])._aggregate(gathered)
        columns = wide._references()
        cells = [
            call("get", array, position).alias(name)
            for position, value in enumerate(values)
            for array, name in zip(columns[width:], self._pivot_names(key, value, names), strict=True)
        ]
        return wide.select(*columns[:width], *cells)

    def pivot(self, pivot_col: str, values: list[Any] | None = None) -> "GroupedData":
        if values is None:
            values = sorted(
                (row[0] for row in self._frame.select(pivot_col).distinct().take(10_001)),
                key=lambda one: (one is not None, one),
            )
            if len(values) > 10_000:
                raise AnalysisException(f"The pivot column {pivot_col} has more than 10000 distinct values.")
        return GroupedData(self._frame, self._keys, (named(pivot_col), values))

    def agg(self, *exprs: Any) -> "DataFrame":
        assert exprs, "exprs should not be empty"
        if len(exprs) == 1 and isinstance(exprs[0], dict):
            return self._aggregate(
                [getattr(functions, exprs[0][name].lower())(name) for name in _as_spark_orders(exprs[0])]
            )
        assert all(isinstance(expr, Column) for expr in exprs), "all exprs should be Column"
        return self._aggregate(list(exprs))

    def __repr__(self) -> str:
        keys, columns = ", ".join(key._text() for key in self._keys), repr(self._frame).removeprefix("DataFrame")
        return f"GroupedData[grouping expressions: [{keys}], value: {columns}, type: GroupBy]"

    def count(self) -> "DataFrame":
        return self._aggregate([call("count", 1).alias("count")])

    sum, min, max = _over_numbers("sum"), _over_numbers("min"), _over_numbers("max")
    avg = mean = _over_numbers("avg")

    def applyInPandas(self, func: Callable[..., Any], schema: Any) -> "DataFrame":
        applied = udf.UserDefinedFunction(func, schema, "groupedMap")(*self._frame._references())
        return self._frame._derive("map", [*self._keys, applied])

    _UNSUPPORTED = "apply applyInArrow applyInPandasWithState cogroup transformWithStateInPandas"

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)


class Subtotals(GroupedData):
    """For rollup and cube. Each row is repeated for each mask, whose bits say which keys become null."""

    def __init__(self, frame: "DataFrame", keys: list[Column], masks: list[int]) -> None:
        super().__init__(frame, keys)
        self._masks = masks

    def _aggregate(self, results: list[Column]) -> "DataFrame":
        names, mask = self._frame.select(self._keys).columns, named("spark_grouping_id")
        masks = call("array", *(typed(types.LongType(), str(one)) for one in self._masks))
        repeated = self._frame.select("*", call("explode", masks).alias("spark_grouping_id"))
        keys = [
            call("when", mask.bitwiseAND(1 << (len(names) - 1 - at)) == 0, key).alias(names[at])
            for at, key in enumerate(self._keys)
        ]
        return GroupedData(repeated, [*keys, mask])._aggregate(results).drop("spark_grouping_id")

    def pivot(self, *_: Any, **__: Any) -> NoReturn:
        raise AnalysisException("pivot is only supported after a groupBy.")
