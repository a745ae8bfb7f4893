"""The actions that bring a DataFrame's rows back, or keep them."""

import os
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Self

from crossings import layouts, script
from crossings.errors import UnsupportedError
from crossings.wire import Json
from pyspark.core.lineage import Node, level_fields
from pyspark.errors import PySparkTypeError
from pyspark.rdd import RDD
from pyspark.sql import display
from pyspark.sql.column import call
from pyspark.sql.frame import Frame
from pyspark.sql.types import Row
from pyspark.storagelevel import StorageLevel


class Results(Frame):
    def _act(self, kind: str, /, **fields: Any) -> Json:
        return self._ask(kind, name=script.current_call().name, **fields)

    def printSchema(self, level: int | None = None) -> None:
        print("root\n" + "".join(display.tree(self.schema, level or -1)))

    def explain(self, extended: bool | str | None = None, mode: str | None = None) -> None:
        chosen = mode or {True: "extended", False: "simple", None: "simple"}.get(extended, extended)  # type: ignore[arg-type]
        if chosen not in ("simple", "extended"):
            raise UnsupportedError(f"explain in the mode {chosen}")
        print(self._ask("Explain", extended=chosen == "extended")["text"])

    def collect(self) -> list[Row]:
        return self._act("Collect", read=layouts.reader(layouts.Pickled()), arrow=False)["result"]  # type: ignore[no-any-return]

    def count(self) -> int:
        return int(self._aggregate([call("count", 1)]).collect()[0][0])

    def take(self, num: int) -> list[Row]:
        return self.limit(num).collect()

    def head(self, n: int | None = None) -> Any:
        return self.take(n) if n is not None else next(iter(self.take(1)), None)

    def first(self) -> Any:
        return self.head()

    def isEmpty(self) -> bool:
        return not self.select().take(1)

    def show(self, n: int = 20, truncate: bool | int = True, vertical: bool = False) -> None:
        if type(n) is not int:
            raise PySparkTypeError(f"Argument `n` should be an int, got {type(n).__name__}.", "NOT_INT")
        shown = min(max(n, 0), (1 << 31) - 2)
        rows = self.select([call("toprettystring", column) for column in self._references()]).take(shown + 1)
        print(display.table(self.columns, rows, shown, 20 if truncate is True else int(truncate), vertical))

    def toArrow(self) -> Any:
        from pyspark.sql import arrow

        return self._act("Collect", read=arrow.read_table, arrow=True)["result"]

    def toPandas(self) -> Any:
        from pyspark.sql import arrow

        if not self._link.conf._is_on("execution.arrow.pyspark.enabled"):
            return arrow.rows_to_pandas(self.collect(), self.schema, self._link.context._zone)
        return arrow.table_to_pandas(self.toArrow(), self._link.context._zone)

    @cached_property
    def rdd(self) -> RDD:
        context = self._link.context
        node = Node(context, "mapPartitions", [script.current_call()], needs=self, definition=self._act("AsRdd"))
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
            "PersistFrame",
            name=f"DataFrame at {os.path.basename(script.path)}:{script.current_line()}",
            level=level_fields(level),
        )
        self.storageLevel, self.is_cached = level, level != StorageLevel.NONE
        self._link.context._pin(self, self.is_cached)
        return self
