from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from crossings.errors import no_attribute
from pyspark.sql import functions, types, udf
from pyspark.sql.column import Column, call, named

if TYPE_CHECKING:
    from pyspark.sql.dataframe import DataFrame


def _over_numbers(name: str) -> Callable[..., "DataFrame"]:
    def method(self: "GroupedData", *cols: str) -> "DataFrame":
        columns = zip(self._frame._references(), self._frame.schema, strict=True)
        numeric = [column for column, field in columns if isinstance(field.dataType, types.NumericType)]
        return self._aggregate([call(name, named(column)) for column in cols or numeric])

    return method


class GroupedData:
    def __init__(self, frame: "DataFrame", keys: list[Column]) -> None:
        self._frame = frame
        self._keys = keys

    def _aggregate(self, results: list[Column]) -> "DataFrame":
        return self._frame._derive("aggregate", self._keys + results, results=len(results))

    def agg(self, *exprs: Any) -> "DataFrame":
        assert exprs, "exprs should not be empty"
        if len(exprs) == 1 and isinstance(exprs[0], dict):
            return self._aggregate([getattr(functions, function.lower())(name) for name, function in exprs[0].items()])
        assert all(isinstance(expr, Column) for expr in exprs), "all exprs should be Column"
        return self._aggregate(list(exprs))

    def count(self) -> "DataFrame":
        return self._aggregate([call("count", 1).alias("count")])

    sum, min, max = _over_numbers("sum"), _over_numbers("min"), _over_numbers("max")
    avg = mean = _over_numbers("avg")

    def applyInPandas(self, func: Callable[..., Any], schema: Any) -> "DataFrame":
        applied = udf.UserDefinedFunction(func, schema, "groupedMap")(*self._frame._references())
        return self._frame._derive("map", [*self._keys, applied])

    _UNSUPPORTED = "apply applyInArrow applyInPandasWithState cogroup pivot transformWithStateInPandas"

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)
