from collections.abc import Callable
from functools import reduce
from typing import Any

from crossings.errors import no_attribute
from crossings.messages import Node
from pyspark.errors import AnalysisException
from pyspark.sql import functions, types, udf
from pyspark.sql.column import Column, call, lit, named, nodes
from pyspark.sql.results import Results

_MOST_PIVOT_VALUES = 10_000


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


class GroupedData[Rows: Results]:
    def __init__(
        self,
        frame: Rows,
        keys: list[Column],
        sets: list[list[Node]] | None = None,
        pivot: tuple[Column, list[Any]] | None = None,
    ) -> None:
        self._frame = frame
        self._keys = keys
        self._sets = sets
        self._pivot = pivot

    def _aggregate(self, results: list[Column]) -> Rows:
        if not self._pivot:
            return self._frame._aggregate(results, self._keys, self._sets)
        column, values = self._pivot
        parts = {"keys": nodes(self._keys), "values": nodes(map(lit, values)), "results": nodes(results)}
        return self._frame._derive("Pivot", column=column._node, **parts)

    def pivot(self, pivot_col: str, values: list[Any] | None = None) -> "GroupedData[Rows]":
        if self._sets is not None:
            raise AnalysisException("pivot is only supported after a groupBy.")
        if values is None:
            found = self._frame._aggregate([], [named(pivot_col)]).take(_MOST_PIVOT_VALUES + 1)
            if len(found) > _MOST_PIVOT_VALUES:
                raise AnalysisException(
                    f"The pivot column {pivot_col} has more than {_MOST_PIVOT_VALUES} distinct values."
                )
            values = sorted((row[0] for row in found), key=lambda one: (one is not None, one))
        return GroupedData(self._frame, self._keys, pivot=(named(pivot_col), values))

    def agg(self, *exprs: Any) -> Rows:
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

    def count(self) -> Rows:
        return self._aggregate([call("count", 1).alias("count")])

    def _over_numbers(self, name: str, cols: tuple[str, ...]) -> Rows:
        columns = zip(self._frame._references(), self._frame.schema, strict=True)
        numeric = [column for column, field in columns if isinstance(field.dataType, types.NumericType)]
        return self._aggregate([call(name, named(column)) for column in cols or numeric])

    def sum(self, *cols: str) -> Rows:
        return self._over_numbers("sum", cols)

    def min(self, *cols: str) -> Rows:
        return self._over_numbers("min", cols)

    def max(self, *cols: str) -> Rows:
        return self._over_numbers("max", cols)

    def avg(self, *cols: str) -> Rows:
        return self._over_numbers("avg", cols)

    mean = avg

    def applyInPandas(self, func: Callable[..., Any], schema: Any) -> Rows:
        applied = udf.UserDefinedFunction(func, schema, "GroupedMap")(*self._frame._references())
        return self._frame._derive("MapInPython", keys=nodes(self._keys), function=applied._node)

    _UNSUPPORTED = "apply applyInArrow applyInPandasWithState cogroup transformWithStateInPandas"

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)
