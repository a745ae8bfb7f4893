"""A DataFrame's transformations. Each asks the engine to analyse one more step: see plan/analyzer.cpp."""

import random
from collections.abc import Callable
from functools import reduce
from itertools import accumulate, pairwise
from operator import attrgetter, itemgetter
from typing import Any, NoReturn, Self

from crossings.errors import UnsupportedError
from pyspark.errors import (
    AnalysisException,
    IllegalArgumentException,
    PySparkAttributeError,
    PySparkTypeError,
    PySparkValueError,
)
from pyspark.sql import by_name, cleaning, functions, udf
from pyspark.sql.column import Column, call, lit, named, quoted, spread
from pyspark.sql.group import GroupedData, Subtotals
from pyspark.sql.readwriter import DataFrameWriter
from pyspark.sql.results import Results
from pyspark.sql.window import Window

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

    _UNSUPPORTED = """_jdf asTable checkpoint colRegex exists freqItems groupingSets inputFiles isLocal
    isStreaming lateralJoin localCheckpoint mergeInto metadataColumn observe offset pandas_api plot repartitionById
    sameSemantics sampleBy scalar semanticHash to transpose withMetadata withWatermark writeStream writeTo"""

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

    def filter(self, condition: Column | str) -> Self:
        condition = functions.expr(condition) if isinstance(condition, str) else condition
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

    def rollup(self, *cols: Any) -> GroupedData:
        return Subtotals(self, keys := self._keys(cols), [(1 << count) - 1 for count in range(len(keys) + 1)])

    def cube(self, *cols: Any) -> GroupedData:
        return Subtotals(self, keys := self._keys(cols), list(range(1 << len(keys))))

    def crosstab(self, col1: str, col2: str) -> "DataFrame":
        first, second = (call("coalesce", named(name).cast("string"), "null") for name in (col1, col2))
        pairs = self.select(first.alias(f"{col1}_{col2}"), second.alias("_second"))
        return pairs.groupBy(pairs[0]).pivot("_second").count().na.fill(0)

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
            both = by_name.merged(self.schema, other.schema)
            return self.select(by_name.columns(self, both)).union(other.select(by_name.columns(other, both)))
        by_name.require_same_fields(self.schema, other.schema)
        return self.union(other.select(by_name.columns(other, self.schema)))

    def _matched(self, other: "DataFrame", how: str, keeps_repeats: bool) -> Self:
        """The rows that have, or lack, their like in the other."""
        kinds = [field.dataType for field in self.union(other).schema]

        def side(frame: Any, prefix: str) -> Any:
            pairs = enumerate(zip(frame._references(), kinds, strict=True))
            rows = frame.select([column.cast(kind).alias(f"{prefix}{at}") for at, (column, kind) in pairs])
            among_equals = call("row_number").over(Window.partitionBy(rows.columns).orderBy(lit(0)))
            return rows.withColumn(prefix, among_equals) if keeps_repeats else rows

        left, right = side(self, "left"), side(other, "right")
        equal = [one.eqNullSafe(twin) for one, twin in zip(left._references(), right._references(), strict=True)]
        rows = left.join(right, equal, how)
        return (rows.drop("left") if keeps_repeats else rows.distinct()).toDF(*self._names)  # type: ignore[no-any-return]

    def intersect(self, other: "DataFrame") -> Self:
        return self._matched(other, "semi", False)

    def intersectAll(self, other: "DataFrame") -> Self:
        return self._matched(other, "semi", True)

    def subtract(self, other: "DataFrame") -> Self:
        return self._matched(other, "anti", False)

    def exceptAll(self, other: "DataFrame") -> Self:
        return self._matched(other, "anti", True)

    def selectExpr(self, *expr: Any) -> Self:
        return self.select(list(map(functions.expr, spread(expr))))

    def sample(self, withReplacement: Any = None, fraction: Any = None, seed: int | None = None) -> Self:
        if isinstance(withReplacement, float):
            withReplacement, fraction, seed = False, withReplacement, seed if fraction is None else fraction
        if withReplacement:
            raise UnsupportedError("DataFrame.sample with replacement")
        if not 0 <= fraction <= 1:
            raise IllegalArgumentException(f"Sampling fraction ({fraction}) must be on interval [0, 1].")
        return self.where(functions.rand(seed) < float(fraction))

    def randomSplit(self, weights: list[float], seed: int | None = None) -> list[Self]:
        draw = functions.rand(random.SystemRandom().getrandbits(63) if seed is None else seed).alias("_draw")
        drawn = self.sortWithinPartitions(self._references()).select("*", draw)
        edges = list(accumulate((weight / sum(weights) for weight in weights), initial=0.0))
        return [
            drawn.where((named("_draw") >= low) & (named("_draw") < high)).drop("_draw")
            for low, high in pairwise(edges)
        ]

    def unpivot(self, ids: Any, values: Any, variableColumnName: str, valueColumnName: str) -> Self:
        kept = self.select(ids).columns
        keys = list(ids) if isinstance(ids, list | tuple) else [ids]
        if values is None:
            values = list(map(quoted, self.drop(*kept).columns))
        columns = list(map(named, values if isinstance(values, list | tuple) else [values]))
        pairs = [
            call("struct", lit(name).alias(variableColumnName), column.alias(valueColumnName))
            for name, column in zip(self.select(columns).columns, columns, strict=True)
        ]
        rows = self.select(*keys, call("explode", call("array", *pairs)).alias("_pair"))
        return rows.select(*map(quoted, kept), "_pair.*")

    melt = unpivot

    @property
    def na(self) -> cleaning.DataFrameNaFunctions:
        return cleaning.DataFrameNaFunctions(self)

    @property
    def stat(self) -> cleaning.DataFrameStatFunctions:
        return cleaning.DataFrameStatFunctions(self)

    dropna, fillna, replace = (property(attrgetter(f"na.{name}")) for name in ("drop", "fill", "replace"))
    corr, cov, approxQuantile = (property(attrgetter(f"stat.{name}")) for name in ("corr", "cov", "approxQuantile"))

    def describe(self, *cols: Any) -> "DataFrame":
        return (self.select(*cols) if cols else self).summary("count", "mean", "stddev", "min", "max")

    def summary(self, *statistics: Any) -> "DataFrame":
        return cleaning.summary(
            self, spread(statistics) or ("count", "mean", "stddev", "min", "25%", "50%", "75%", "max")
        )

    def toJSON(self) -> Any:
        return self.select(functions.to_json(call("struct", *self._references()))).rdd.map(itemgetter(0))

    def tail(self, num: int) -> list[Any]:
        return self.collect()[-num:] if num > 0 else []

    def createTempView(self, name: str) -> None:
        self.sparkSession.catalog._add(name, self, False)

    def createOrReplaceTempView(self, name: str) -> None:
        self.sparkSession.catalog._add(name, self, True)

    registerTempTable = createOrReplaceTempView

    def createGlobalTempView(self, name: str) -> None:
        self.createTempView(f"global_temp.{name}")

    def createOrReplaceGlobalTempView(self, name: str) -> None:
        self.createOrReplaceTempView(f"global_temp.{name}")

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
