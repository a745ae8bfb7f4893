"""Transformations that do not look at keys.

User functions are called from generators, never from map() or filter(), which would take a StopIteration that one
raised for the end of the data.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from crossings import layouts
from crossings.script import current_call
from pyspark.core.lineage import Lineage, Node, StepFunction

if TYPE_CHECKING:
    from pyspark.rdd import RDD

type Function = Callable[..., Any]

_REPARTITION_BATCH = 10
_ZIP_BATCH = 100


class Transformations(Lineage):
    def mapPartitionsWithIndex(self, f: StepFunction, preservesPartitioning: bool = False) -> "RDD":
        return self._then(f, preservesPartitioning)

    def mapPartitions(self, f: Callable[[Iterator[Any]], Iterable[Any]], preservesPartitioning: bool = False) -> "RDD":
        return self._then(lambda _, records: f(records), preservesPartitioning)

    def map(self, f: Function, preservesPartitioning: bool = False) -> "RDD":
        return self._then(lambda _, records: (f(record) for record in records), preservesPartitioning)

    def flatMap(self, f: Function, preservesPartitioning: bool = False) -> "RDD":
        return self._then(lambda _, records: (item for record in records for item in f(record)), preservesPartitioning)

    def filter(self, f: Function) -> "RDD":
        return self._then(lambda _, records: (record for record in records if f(record)), True)

    def glom(self) -> "RDD":
        return self._then(lambda _, records: iter([list(records)]))

    def keyBy(self, f: Function) -> "RDD":
        return self._then(lambda _, records: ((f(record), record) for record in records))

    def union(self, other: "RDD") -> "RDD":
        united = self._union([other])
        if self.partitioner == other.partitioner and self.getNumPartitions() == united.getNumPartitions():
            united.partitioner = self.partitioner
        return united

    def __add__(self, other: "RDD") -> "RDD":
        if not isinstance(other, Lineage):
            raise TypeError("Only an RDD can be added to an RDD")
        return self.union(other)

    def _union(self, others: Sequence[Lineage]) -> "RDD":
        parts = [self, *others]
        if any(part._layout != self._layout for part in parts):
            parts = [part._laid_out(layouts.Pickled()) for part in parts]
        nodes = [part._node for part in parts if part.getNumPartitions()]
        shared = nodes[0].partitioner if len({node.partitioner for node in nodes}) == 1 else None
        node = Node(self.ctx, "union", [current_call()], nodes, partitioner=shared, aligned=shared is not None)
        return self._derive(node, parts[0]._layout)

    def repartition(self, numPartitions: int) -> "RDD":
        return self.coalesce(numPartitions, shuffle=True)

    def coalesce(self, numPartitions: int, shuffle: bool = False) -> "RDD":
        if not numPartitions > 0:
            raise ValueError("Number of partitions must be positive.")
        source = self._laid_out(layouts.Pickled(_REPARTITION_BATCH)) if shuffle else self
        kind = "shuffle" if shuffle else "coalesce"
        how: dict[str, Any] = {"roundRobin": True} if shuffle else {}
        node = Node(self.ctx, kind, [current_call()], [source._node], partitions=numPartitions, **how)
        return self._derive(node, source._layout)

    def cartesian(self, other: "RDD") -> "RDD":
        # Pairs come batch by batch, and to Spark each line of text is a batch.
        left, right = (
            side._laid_out(layouts.Pickled(1)) if isinstance(side._layout, layouts.Lines) else side
            for side in (self, other)
        )
        widths: dict[str, Any] = {"leftWidth": layouts.width(left._layout), "rightWidth": layouts.width(right._layout)}
        node = Node(self.ctx, "cartesian", [current_call()], [left._node, right._node], **widths)
        return self._derive(node, layouts.Paired(True, left._layout, right._layout))

    def zip(self, other: "RDD") -> "RDD":
        if self.getNumPartitions() != other.getNumPartitions():
            raise ValueError("Can only zip with RDD which has the same number of partitions")
        size = min(side._layout.size if isinstance(side._layout, layouts.Pickled) else 0 for side in (self, other))
        layout = layouts.Pickled(size if size > 0 else _ZIP_BATCH)
        node = Node(self.ctx, "zip", [current_call()], [side._laid_out(layout)._node for side in (self, other)])
        return self._derive(node, layouts.Paired(False, layout, layout))

    def zipWithIndex(self) -> "RDD":
        starts = [0]
        if self.getNumPartitions() > 1:
            for size in self.mapPartitions(lambda records: [sum(1 for _ in records)]).collect():
                starts.append(starts[-1] + size)
        return self._then(lambda index, records: ((record, n) for n, record in enumerate(records, starts[index])))

    def zipWithUniqueId(self) -> "RDD":
        step = self.getNumPartitions()
        return self._then(lambda index, records: ((record, n * step + index) for n, record in enumerate(records)))
