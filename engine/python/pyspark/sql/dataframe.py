"""A DataFrame's transformations. Each makes one more relation for the engine to bind: see binder/syntax.h."""

import random
from collections.abc import Callable
from functools import reduce
from itertools import accumulate, pairwise
from operator import attrgetter, itemgetter
from typing import Any, NoReturn, Self

from crossings.errors import UnsupportedError
from crossings.messages import Node
from pyspark.errors import IllegalArgumentException, PySparkAttributeError, PySparkTypeError, PySparkValueError
from pyspark.sql import by_name, cleaning, functions, syntax, udf
from pyspark.sql.column import Column, call, named, nodes, spread
from pyspark.sql.frame import require_column
from pyspark.sql.group import GroupedData
from pyspark.sql.results import Results
from pyspark.sql.writer import DataFrameWriter


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _positive(partitions: int) -> int:
    if partitions < 1:
        raise IllegalArgumentException(f"requirement failed: Number of partitions ({partitions}) must be positive.")
    return partitions


class DataFrame(Results):
    _UNSUPPORTED = """_jdf asTable checkpoint colRegex freqItems inputFiles isLocal isStreaming localCheckpoint
    mergeInto metadataColumn observe pandas_api plot repartitionById sameSemantics sampleBy semanticHash to transpose
    withMetadata withWatermark writeStream writeTo"""

    def __getattr__(self, name: str) -> Any:
        if name in self._UNSUPPORTED.split():
            raise UnsupportedError(f"DataFrame.{name}")
        if "_relation" not in vars(self) or name not in self._described["names"]:
            raise PySparkAttributeError(f"Attribute `{name}` is not supported.", "ATTRIBUTE_NOT_SUPPORTED")
        return self[name]

    def __reduce__(self) -> NoReturn:
        self._link.context.__reduce__()

    @property
    def write(self) -> DataFrameWriter:
        return DataFrameWriter(self)

    def transform(self, func: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return func(self, *args, **kwargs)

    def withColumn(self, colName: str, col: Column) -> Self:
        return self.withColumns({colName: col})

    def withColumns(self, colsMap: dict[str, Column]) -> Self:
        added = [require_column(col, "col").alias(name) for name, col in colsMap.items()]
        return self._derive("WithColumns", columns=nodes(added))

    def withColumnRenamed(self, existing: str, new: str) -> Self:
        return self._derive(
            "Rename", names=[new if name.lower() == existing.lower() else None for name in self.columns]
        )

    def withColumnsRenamed(self, colsMap: dict[str, str]) -> Self:
        return reduce(lambda frame, names: frame.withColumnRenamed(*names), colsMap.items(), self)

    def toDF(self, *cols: str) -> Self:
        if strays := [col for col in cols if not isinstance(col, str)]:
            message = f"Argument `cols` should be a list[str], got {type(strays[0]).__name__}."
            raise PySparkTypeError(message, "NOT_LIST_OF_STR")
        return self._derive("Rename", names=cols)

    def drop(self, *cols: Any) -> Self:
        names = [col for col in cols if isinstance(col, str)]
        return self._derive("Drop", names=names, columns=nodes(col for col in cols if not isinstance(col, str)))

    def alias(self, alias: str) -> Self:
        return self._derive("TableAlias", name=alias)

    def offset(self, num: int) -> Self:
        return self._derive("Offset", count=syntax.literal(num))

    def scalar(self) -> Column:
        return Column(Node("Subquery", kind="Scalar", query=self._relation))

    def exists(self) -> Column:
        return Column(Node("Subquery", kind="Exists", query=self._relation))

    def dropDuplicates(self, subset: list[str] | None = None) -> Self:
        if subset is not None and not isinstance(subset, list | tuple):
            raise PySparkTypeError(
                f"Argument `subset` should be a list or tuple, got {type(subset).__name__}.", "NOT_LIST_OR_TUPLE"
            )
        return self._derive("DropDuplicates", names=subset)

    drop_duplicates = dropDuplicates

    def distinct(self) -> Self:
        return self.dropDuplicates()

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
        ordered = [key if up else key.desc() for key, up in zip(keys, upwards, strict=False)]
        return self._derive("Sort", keys=nodes(ordered), everywhere=everywhere)

    def sort(self, *cols: Any, ascending: Any = True) -> Self:
        return self._sorted(cols, ascending, True)

    orderBy = sort

    def sortWithinPartitions(self, *cols: Any, ascending: Any = True) -> Self:
        return self._sorted(cols, ascending, False)

    def groupBy(self, *cols: Any) -> GroupedData[Self]:
        return GroupedData(self, self._keys(cols))

    groupby = groupBy

    def rollup(self, *cols: Any) -> GroupedData[Self]:
        keys = self._keys(cols)
        return GroupedData(self, keys, syntax.rollup([[key] for key in nodes(keys)]))

    def cube(self, *cols: Any) -> GroupedData[Self]:
        keys = self._keys(cols)
        return GroupedData(self, keys, syntax.cube([[key] for key in nodes(keys)]))

    def groupingSets(self, groupingSets: Any, *cols: Any) -> GroupedData[Self]:
        return GroupedData(self, self._keys(cols), [nodes(keys) for keys in groupingSets])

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
        partitions = _positive(count) if isinstance(count, int) else None
        return self._derive("Repartition", keys=nodes(keys), byRange=by_range, partitions=partitions)

    def repartition(self, numPartitions: Any, *cols: Any) -> Self:
        return self._spread_out(numPartitions, cols, False)

    def repartitionByRange(self, numPartitions: Any, *cols: Any) -> Self:
        return self._spread_out(numPartitions, cols, True)

    def coalesce(self, numPartitions: int) -> Self:
        return self._derive("Coalesce", partitions=_positive(numPartitions))

    def hint(self, name: str, *parameters: Any) -> Self:
        word = name.lower()
        if word in ("coalesce", "repartition", "repartition_by_range"):
            return getattr(self, word.replace("_by_range", "ByRange"))(*spread(parameters))  # type: ignore[no-any-return]
        # Spark too passes over a hint that it does not know.
        return self._derive("Hint", hint=syntax.JOIN_HINTS[word]) if word in syntax.JOIN_HINTS else self

    def _combined(self, operation: str, other: "DataFrame", keeps_repeats: bool) -> Self:
        sides = {"left": self._relation, "right": other._relation}
        return self._of(self._link, Node("SetOperation", operation=operation, keepsRepeats=keeps_repeats, **sides))

    def union(self, other: "DataFrame") -> Self:
        return self._combined("Union", other, keeps_repeats=True)

    unionAll = union

    def unionByName(self, other: "DataFrame", allowMissingColumns: bool = False) -> Self:
        if allowMissingColumns:
            both = by_name.merged(self.schema, other.schema)
            return self.select(by_name.columns(self, both)).union(other.select(by_name.columns(other, both)))
        by_name.require_same_fields(self.schema, other.schema)
        return self.union(other.select(by_name.columns(other, self.schema)))

    def intersect(self, other: "DataFrame") -> Self:
        return self._combined("Intersect", other, keeps_repeats=False)

    def intersectAll(self, other: "DataFrame") -> Self:
        return self._combined("Intersect", other, keeps_repeats=True)

    def subtract(self, other: "DataFrame") -> Self:
        return self._combined("Except", other, keeps_repeats=False)

    def exceptAll(self, other: "DataFrame") -> Self:
        return self._combined("Except", other, keeps_repeats=True)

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
        columns = {"kept": nodes(_listed(ids)), "values": None if values is None else nodes(_listed(values))}
        return self._derive("Unpivot", nameColumn=variableColumnName, valueColumn=valueColumnName, **columns)

    melt = unpivot

    @property
    def na(self) -> cleaning.DataFrameNaFunctions[Self]:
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
        self._link.views.add(name, lambda: self._relation, replaces=False)

    def createOrReplaceTempView(self, name: str) -> None:
        self._link.views.add(name, lambda: self._relation, replaces=True)

    registerTempTable = createOrReplaceTempView

    def createGlobalTempView(self, name: str) -> None:
        self.createTempView(f"global_temp.{name}")

    def createOrReplaceGlobalTempView(self, name: str) -> None:
        self.createOrReplaceTempView(f"global_temp.{name}")

    def _join(self, other: "DataFrame", on: Any, how: str | None, lateral: bool) -> Self:
        keys = [] if on is None else _listed(on)
        fields: dict[str, Any] = {"type": syntax.join_type(how or "inner"), "lateral": lateral, "ofFrames": True}
        if keys and isinstance(keys[0], str):
            fields["names"] = keys
        elif keys:
            fields["condition"] = reduce(lambda one, more: syntax.call("and", one, more), nodes(keys))
        return self._of(self._link, Node("Join", left=self._relation, right=other._relation, **fields))

    def join(self, other: "DataFrame", on: Any = None, how: str | None = None) -> Self:
        return self._join(other, on, how, lateral=False)

    def lateralJoin(self, other: "DataFrame", on: Column | None = None, how: str | None = None) -> Self:
        return self._join(other, on, how, lateral=True)

    def crossJoin(self, other: "DataFrame") -> Self:
        return self.join(other, how="cross")

    def _mapped(self, function: udf.UserDefinedFunction) -> Self:
        return self._derive("MapInPython", function=function(*self._references())._node)

    def mapInPandas(self, func: Callable[..., Any], schema: Any) -> Self:
        return self._mapped(udf.UserDefinedFunction(func, schema, "MapInPandas"))

    def mapInArrow(self, func: Callable[..., Any], schema: Any) -> Self:
        return self._mapped(udf.UserDefinedFunction(func, schema, "MapInArrow"))
