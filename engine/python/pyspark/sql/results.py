"""A DataFrame as the engine knows it, and the actions that bring its rows back."""

import json
import os
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from crossings import layouts, script
from crossings.errors import UnsupportedError
from crossings.wire import Json
from pyspark.core.lineage import Node, level_fields
from pyspark.errors import PySparkTypeError
from pyspark.rdd import RDD
from pyspark.sql import display
from pyspark.sql.column import Column, call, encode, named
from pyspark.sql.types import Row, StructType
from pyspark.storagelevel import StorageLevel

if TYPE_CHECKING:
    from pyspark.sql.session import SparkSession


class Results:
    def __init__(self, session: "SparkSession", described: Json, *needs: Any) -> None:
        self.sparkSession = session
        self.is_cached = False
        self.storageLevel = StorageLevel.NONE
        self._frame: int = described["frame"]
        self._names: list[str] = described["names"]
        self._ids: list[int] = described["ids"]
        self._needs = needs  # what the engine must not forget meanwhile
        session.sparkContext._engine.release_with(self, "frame", self._frame)

    def _ask(self, verb: str, /, **fields: Any) -> Json:
        return self.sparkSession._ask(verb, frame=self._frame, **fields)

    def _derive(self, verb: str, columns: Any = (), other: "Results | None" = None, **fields: Any) -> Self:
        given = list(map(named, columns))
        described = self._ask(verb, **encode(given), **fields, other=other._frame if other else None)
        return type(self)(self.sparkSession, described, self, other, given)

    def _references(self) -> list[Column]:
        """Its columns, even those that share a name."""
        return [
            Column("reference", (), self._frame, *column, needs=self)
            for column in zip(self._ids, self._names, strict=True)
        ]

    @property
    def columns(self) -> list[str]:
        return list(self._names)

    @cached_property
    def schema(self) -> StructType:
        return StructType.fromJson(json.loads(self._ask("schema")["schema"]))

    @property
    def dtypes(self) -> list[tuple[str, str]]:
        return [(field.name, field.dataType.simpleString()) for field in self.schema]

    def __repr__(self) -> str:
        return f"DataFrame[{', '.join(map(': '.join, self.dtypes))}]"

    def printSchema(self, level: int | None = None) -> None:
        print("root\n" + "".join(display.tree(self.schema, level or -1)))

    def explain(self, extended: bool | str | None = None, mode: str | None = None) -> None:
        if (mode or extended or "simple") != "simple":
            raise UnsupportedError("explain in any mode but the simple one")
        print(self._ask("explain")["text"])

    def limit(self, num: int) -> Self:
        return self._derive("limit", count=num)

    def collect(self) -> list[Row]:
        return self._ask("collect", read=layouts.reader(layouts.Pickled()), arrow=False)["result"]  # type: ignore[no-any-return]

    def count(self) -> int:
        return int(self._derive("aggregate", [call("count", 1)], results=1).collect()[0][0])

    def take(self, num: int) -> list[Row]:
        return self.limit(num).collect()

    def head(self, n: int | None = None) -> Any:
        return self.take(n) if n is not None else next(iter(self.take(1)), None)

    def first(self) -> Any:
        return self.head()

    def isEmpty(self) -> bool:
        return not self._derive("select").take(1)

    def show(self, n: int = 20, truncate: bool | int = True, vertical: bool = False) -> None:
        if type(n) is not int:
            raise PySparkTypeError(f"Argument `n` should be an int, got {type(n).__name__}.", "NOT_INT")
        shown = min(max(n, 0), (1 << 31) - 2)
        rows = self._derive("select", [call("toprettystring", column) for column in self._references()]).take(shown + 1)
        print(display.table(self._names, rows, shown, 20 if truncate is True else int(truncate), vertical))

    def toArrow(self) -> Any:
        from pyspark.sql import arrow

        return self._ask("collect", read=arrow.read_table, arrow=True)["result"]

    def toPandas(self) -> Any:
        from pyspark.sql import arrow

        if not self.sparkSession.conf._is_on("execution.arrow.pyspark.enabled"):
            return arrow.rows_to_pandas(self.collect(), self.schema, self.sparkSession.sparkContext._zone)
        return arrow.table_to_pandas(self.toArrow(), self.sparkSession.sparkContext._zone)

    @cached_property
    def rdd(self) -> RDD:
        context = self.sparkSession.sparkContext
        node = Node(context, "mapPartitions", [script.current_call()], needs=self, definition=self._ask("rdd"))
        return RDD(context, node, layouts.Pickled())

    def toLocalIterator(self, prefetchPartitions: bool = False) -> Iterator[Row]:
        return self.rdd.toLocalIterator()

    def foreach(self, f: Callable[[Row], None]) -> None:
        self.rdd.foreach(f)

    def foreachPartition(self, f: Callable[[Iterator[Row]], None]) -> None:
        self.rdd.foreachPartition(f)

    def cache(self) -> Self:
        return self.persist()

    def persist(self, storageLevel: StorageLevel = StorageLevel.MEMORY_AND_DISK_DESER) -> Self:
        return self if self.is_cached else self._set_level(storageLevel)

    def unpersist(self, blocking: bool = False) -> Self:
        return self._set_level(StorageLevel.NONE)

    def _set_level(self, level: StorageLevel) -> Self:
        self._ask(
            "persist",
            name=f"DataFrame at {os.path.basename(script.path)}:{script.current_line()}",
            **level_fields(level),
        )
        self.storageLevel, self.is_cached = level, level != StorageLevel.NONE
        self.sparkSession.sparkContext._pin(self, self.is_cached)
        return self
