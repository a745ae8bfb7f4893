"""A DataFrame's transformations. Each asks the engine to analyse one more step: see plan/analyzer.cpp."""

from collections.abc import Callable
from functools import reduce
from typing import Any, NoReturn, Self

from crossings.errors import UnsupportedError
from pyspark.errors import (
    AnalysisException,
    IllegalArgumentException,
    PySparkAttributeError,
    PySparkTypeError,
    PySparkValueError,
)
from pyspark.sql import udf
from pyspark.sql.column import Column, call, named, spread
from pyspark.sql.group import GroupedData
from pyspark.sql.readwriter import DataFrameWriter
from pyspark.sql.results import Results

# In the order of the engine's JoinType and Strategy.
_JOINS = (
    "inner",
    "cross",
    "left leftouter",
    "right rightouter",
    "outer full fullouter",
    "semi leftsemi",
    "anti leftanti",
)
_STRATEGIES = (
    "",
    "broadcast broadcastjoin mapjoin",
    "merge shuffle_merge mergejoin",
    "shuffle_hash",
    "shuffle_replicate_nl",
)


def _position(word: str, spellings: tuple[str, ...]) -> int | None:
    return next((index for index, words in enumerate(spellings) if word in words.split()), None)


def _require_column(value: Any, argument: str) -> Column:
    if not isinstance(value, Column):
        raise PySparkTypeError(f"Argument `{argument}` should be a Column, got {type(value).__name__}.", "NOT_COLUMN")
    return value


def _positive(partitions: int) -> int:
    if partitions < 1:
        raise IllegalArgumentException(f"requirement failed: Number of partitions ({partitions}) must be positive.")
    return partitions


class DataFrame(Results):
    def __getitem__(self, item: Any) -> Any:
        if isinstance(item, Column):
            return self.filter(item)
        if isinstance(item, list | tuple):
            return self.select(*item)
        if isinstance(item, int):
            return self._references()[item]
        if item == "*":
            return Column("all", (), self._frame, needs=self)
        found = {"id": None} if item.endswith(".*") else self._ask("column", name=item)
        return (
            named(item)
            if found["id"] is None
            else Column("reference", (), self._frame, found["id"], found["name"], needs=self)
        )

    _UNSUPPORTED = """_jdf approxQuantile asTable checkpoint colRegex corr cov createGlobalTempView
    createOrReplaceGlobalTempView createOrReplaceTempView
    createTempView crosstab cube describe dropna exceptAll exists fillna freqItems groupingSets
    inputFiles intersect intersectAll isLocal isStreaming lateralJoin localCheckpoint melt mergeInto metadataColumn na
    observe offset pandas_api plot randomSplit registerTempTable repartitionById replace rollup sameSemantics sample
    sampleBy scalar selectExpr semanticHash stat subtract summary tail to toJSON transpose unpivot withMetadata
    withWatermark writeStream writeTo"""

    def __getattr__(self, name: str) -> Any:
        if name in self._UNSUPPORTED.split():
            raise UnsupportedError(f"DataFrame.{name}")
        if name not in vars(self).get("_names", ()):
            raise PySparkAttributeError(f"Attribute `{name}` is not supported.", "ATTRIBUTE_NOT_SUPPORTED")
        return self[name]

    def __reduce__(self) -> NoReturn:
        self.sparkSession.sparkContext.__reduce__()

    @property
    def write(self) -> DataFrameWriter:
        return DataFrameWriter(self)

    def transform(self, func: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return func(self, *args, **kwargs)

    def select(self, *cols: Any) -> Self:
        return self._derive("select", spread(cols))

    def withColumn(self, colName: str, col: Column) -> Self:
        return self.withColumns({colName: col})

    def withColumns(self, colsMap: dict[str, Column]) -> Self:
        return self._derive("withColumns", [_require_column(col, "col").alias(name) for name, col in colsMap.items()])

    def withColumnRenamed(self, existing: str, new: str) -> Self:
        return self._derive("rename", names=[new if name.lower() == existing.lower() else None for name in self._names])

    def withColumnsRenamed(self, colsMap: dict[str, str]) -> Self:
        return reduce(lambda frame, names: frame.withColumnRenamed(*names), colsMap.items(), self)

    def toDF(self, *cols: str) -> Self:
        if len(cols) != len(self._names):
            raise AnalysisException(
                f"The number of columns doesn't match. Old names: {self._names}. New names: {list(cols)}.",
                "ASSIGNMENT_ARITY_MISMATCH",
            )
        return self._derive("rename", names=cols)

    def drop(self, *cols: Any) -> Self:
        columns = [named(col) for col in cols if not isinstance(col, str)]
        return self._derive(
            "drop",
            names=[col for col in cols if isinstance(col, str)],
            ids=[col._details[1] for col in columns if col._kind == "reference"],
            qualified=[col._details[0] for col in columns if col._kind == "name"],
        )

    def alias(self, alias: str) -> Self:
        return self._derive("alias", name=alias)

    def filter(self, condition: Column) -> Self:
        if isinstance(condition, str):
            raise UnsupportedError("a condition written in SQL")
        return self._derive("filter", [_require_column(condition, "condition")])

    where = filter

    def dropDuplicates(self, subset: list[str] | None = None) -> Self:
        if subset is not None and not isinstance(subset, list | tuple):
            raise PySparkTypeError(
                f"Argument `subset` should be a list or tuple, got {type(subset).__name__}.", "NOT_LIST_OR_TUPLE"
            )
        return self._derive("distinct", names=subset) if subset is not None else self.distinct()

    drop_duplicates = dropDuplicates

    def distinct(self) -> Self:
        return self._derive("distinct")

    def _keys(self, cols: tuple[Any, ...]) -> list[Column]:
        """A number stands for a column, counted from 1; a negative one sorts downwards."""
        return [
            (self[col - 1] if col > 0 else self[-col - 1].desc()) if type(col) is int else named(col)
            for col in spread(cols)
        ]

    def _sorted(self, cols: tuple[Any, ...], ascending: Any, everywhere: bool) -> Self:
        if not (keys := self._keys(cols)):
            raise PySparkValueError("At least one column must be specified.", "CANNOT_BE_EMPTY")
        upwards = ascending if isinstance(ascending, list) else [ascending] * len(keys)
        return self._derive(
            "sort",
            [key if up else key.desc() for key, up in zip(keys, upwards, strict=False)],
            None,
            **{"global": everywhere},
        )

    def sort(self, *cols: Any, ascending: Any = True) -> Self:
        return self._sorted(cols, ascending, True)

    orderBy = sort

    def sortWithinPartitions(self, *cols: Any, ascending: Any = True) -> Self:
        return self._sorted(cols, ascending, False)

    def groupBy(self, *cols: Any) -> GroupedData:
        return GroupedData(self, self._keys(cols))

    groupby = groupBy

    def agg(self, *exprs: Any) -> "DataFrame":
        return self.groupBy().agg(*exprs)

    def _spread_out(self, count: Any, cols: tuple[Any, ...], by_range: bool) -> Self:
        keys = spread(cols if isinstance(count, int) else (count, *cols))
        if by_range and not keys:
            raise PySparkValueError("At least one partition-by expression must be specified.", "CANNOT_BE_EMPTY")
        return self._derive(
            "repartition", keys, count=_positive(count) if isinstance(count, int) else 0, byRange=by_range
        )

    def repartition(self, numPartitions: Any, *cols: Any) -> Self:
        return self._spread_out(numPartitions, cols, False)

    def repartitionByRange(self, numPartitions: Any, *cols: Any) -> Self:
        return self._spread_out(numPartitions, cols, True)

    def coalesce(self, numPartitions: int) -> Self:
        return self._derive("coalesce", count=_positive(numPartitions))

    def hint(self, name: str, *parameters: Any) -> Self:
        word = name.lower()
        if word in ("coalesce", "repartition", "repartition_by_range"):
            return getattr(self, word.replace("_by_range", "ByRange"))(*spread(parameters))  # type: ignore[no-any-return]
        strategy = _position(word, _STRATEGIES)
        return self._derive("hint", strategy=strategy) if strategy else self  # Spark too ignores a hint that it lacks

    def union(self, other: "DataFrame") -> Self:
        return self._derive("union", other=other)

    unionAll = union

    def unionByName(self, other: "DataFrame", allowMissingColumns: bool = False) -> Self:
        if allowMissingColumns:
            raise UnsupportedError("unionByName(allowMissingColumns=True)")
        same_width = len(other._names) == len(self._names)
        return self.union(
            other.select([f"`{name.replace('`', '``')}`" for name in self._names]) if same_width else other
        )

    def join(self, other: "DataFrame", on: Any = None, how: str | None = None) -> Self:
        kind = _position((how or "inner").lower().replace("_", ""), _JOINS)
        if kind is None:
            message = (
                f"Unsupported join type '{how}'. Supported join types include: {', '.join(' '.join(_JOINS).split())}."
            )
            raise AnalysisException(message, "UNSUPPORTED_JOIN_TYPE")
        keys = [] if on is None else on if isinstance(on, list) else [on]
        if keys and isinstance(keys[0], str):
            return self._derive("join", other=other, how=kind, names=keys)
        condition = [reduce(lambda one, more: call("and", one, more), map(named, keys))] if keys else []
        return self._derive("join", condition, other, how=kind)

    def crossJoin(self, other: "DataFrame") -> Self:
        return self.join(other, how="cross")

    def mapInPandas(self, func: Callable[..., Any], schema: Any) -> Self:
        return self._derive("map", [udf.UserDefinedFunction(func, schema, "mapInPandas")(*self._references())])

    def mapInArrow(self, func: Callable[..., Any], schema: Any) -> Self:
        return self._derive("map", [udf.UserDefinedFunction(func, schema, "mapInArrow")(*self._references())])
