"""Operations by key. As on Spark, Python combines, partitions and sorts; the engine only moves the pickles."""

import sys
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial, reduce
from itertools import product
from typing import TYPE_CHECKING, Any, cast

from crossings import layouts, spill
from crossings.script import current_call
from pyspark.core.actions import merged_with
from pyspark.core.lineage import Node, Partitioner
from pyspark.core.sampling import Sampling
from pyspark.core.transformations import Function
from pyspark.resultiterable import ResultIterable

if TYPE_CHECKING:
    from pyspark.rdd import RDD

_SAMPLES_PER_RANGE = 20


def portable_hash(x: Any) -> int:
    """PySpark's hash, which unlike Python's gives None the same value in every process."""
    if not isinstance(x, tuple):
        return 0 if x is None else hash(x)
    mixed = 0x345678
    for part in x:
        mixed = (mixed ^ portable_hash(part)) * 1000003 & sys.maxsize
    return mixed ^ len(x)


def _same(value: Any) -> Any:
    return value


def _fold_into(first: Function, fold: Function, held: dict[Any, Any], pairs: spill.Pairs) -> None:
    for key, value in pairs:
        held[key] = fold(held[key], value) if key in held else first(value)


def _append_into(held: dict[Any, list[Any]], pairs: spill.Pairs) -> None:
    for key, value in pairs:
        if key in held:
            held[key].append(value)
        else:
            held[key] = [value]


def _extend_into(held: dict[Any, list[Any]], pairs: spill.Pairs) -> None:
    merged_with(list.__iadd__, held, pairs)


def _by_side(sides: int, tagged: ResultIterable) -> list[list[Any]]:
    values: list[list[Any]] = [[] for _ in range(sides)]
    for side, value in tagged:
        values[side].append(value)
    return values


class Pairs(Sampling):
    def keys(self) -> "RDD":
        return self._then(lambda _, pairs: (pair[0] for pair in pairs))

    def values(self) -> "RDD":
        return self._then(lambda _, pairs: (pair[1] for pair in pairs))

    def mapValues(self, f: Function) -> "RDD":
        return self._then(lambda _, pairs: ((pair[0], f(pair[1])) for pair in pairs), True)

    def flatMapValues(self, f: Function) -> "RDD":
        return self._then(lambda _, pairs: ((pair[0], value) for pair in pairs for value in f(pair[1])), True)

    def collectAsMap(self) -> dict[Any, Any]:
        return dict(self.collect())

    def countByKey(self) -> dict[Any, int]:
        return self.keys().countByValue()

    def lookup(self, key: Any) -> list[Any]:
        matches = self.filter(lambda pair: pair[0] == key).values()
        return matches._run([self.partitioner(key)] if self.partitioner else None)

    def reduceByKeyLocally(self, func: Function) -> dict[Any, Any]:
        partials = self.mapPartitions(lambda pairs: [merged_with(func, {}, pairs)])
        return dict(partials.reduce(lambda a, b: merged_with(func, a, b.items())))

    def _reducers(self, asked: int | None) -> int:
        if asked is not None:
            return asked
        configured = self.ctx._conf.contains("spark.default.parallelism")
        return self.ctx.defaultParallelism if configured else self.getNumPartitions()

    def partitionBy(self, numPartitions: int | None, partitionFunc: Function = portable_hash) -> "RDD":
        partitioner = Partitioner(self._reducers(numPartitions), partitionFunc)
        if partitioner.numPartitions < min(self.getNumPartitions(), 1):
            raise ValueError(f"Number of partitions ({partitioner.numPartitions}) must be positive.")
        if self.partitioner == partitioner:
            return cast("RDD", self)
        buckets = self.mapPartitions(iter, True)._written_as(layouts.Bucketed(*partitioner))
        shuffle: dict[str, Any] = {"partitions": partitioner.numPartitions, "roundRobin": False}
        node = Node(self.ctx, "shuffle", [current_call()], [buckets], partitioner=partitioner, **shuffle)
        return self._derive(node, layouts.Pickled(layouts.UNLIMITED), partitioner)

    def _combined(self, absorb: Function, merge: Function, reducers: int | None, reducer_of: Function) -> "RDD":
        line = current_call().line
        groups = absorb is _append_into
        local = self.mapPartitions(
            lambda pairs: iter(spill.combine_for_shuffle(pairs, absorb, merge, line, groups)), True
        )
        shuffled = local.partitionBy(reducers, reducer_of)
        return shuffled.mapPartitions(lambda pairs: iter(spill.combine(pairs, merge, line)), True)

    def combineByKey(
        self,
        createCombiner: Function,
        mergeValue: Function,
        mergeCombiners: Function,
        numPartitions: int | None = None,
        partitionFunc: Function = portable_hash,
    ) -> "RDD":
        absorb = partial(_fold_into, createCombiner, mergeValue)
        return self._combined(absorb, partial(merged_with, mergeCombiners), numPartitions, partitionFunc)

    def reduceByKey(
        self, func: Function, numPartitions: int | None = None, partitionFunc: Function = portable_hash
    ) -> "RDD":
        return self._combined(partial(merged_with, func), partial(merged_with, func), numPartitions, partitionFunc)

    def aggregateByKey(
        self,
        zeroValue: Any,
        seqFunc: Function,
        combFunc: Function,
        numPartitions: int | None = None,
        partitionFunc: Function = portable_hash,
    ) -> "RDD":
        def first(value: Any) -> Any:
            return seqFunc(deepcopy(zeroValue), value)

        return self.combineByKey(first, seqFunc, combFunc, numPartitions, partitionFunc)

    def foldByKey(
        self, zeroValue: Any, func: Function, numPartitions: int | None = None, partitionFunc: Function = portable_hash
    ) -> "RDD":
        return self.aggregateByKey(zeroValue, func, func, numPartitions, partitionFunc)

    def groupByKey(self, numPartitions: int | None = None, partitionFunc: Function = portable_hash) -> "RDD":
        return self._combined(_append_into, _extend_into, numPartitions, partitionFunc).mapValues(ResultIterable)

    def groupBy(self, f: Function, numPartitions: int | None = None, partitionFunc: Function = portable_hash) -> "RDD":
        return self.keyBy(f).groupByKey(numPartitions, partitionFunc)

    def distinct(self, numPartitions: int | None = None) -> "RDD":
        return self.map(lambda record: (record, None)).reduceByKey(lambda kept, _: kept, numPartitions).keys()

    def _grouped_with(self, others: Sequence["Pairs"], reducers: int | None) -> "RDD":
        """Each key with a list of values for each side."""

        def tagged(side: int, rdd: Pairs) -> "RDD":
            return rdd.mapValues(lambda value: (side, value))

        sides = [tagged(side, rdd) for side, rdd in enumerate([self, *others])]
        united = reduce(lambda left, right: left.union(right), sides)
        return united.groupByKey(reducers).mapValues(partial(_by_side, len(sides)))

    def groupWith(self, other: "RDD", *others: "RDD") -> "RDD":
        return self._grouped_with([other, *others], None).mapValues(lambda sides: tuple(map(ResultIterable, sides)))

    def cogroup(self, other: "RDD", numPartitions: int | None = None) -> "RDD":
        return self._grouped_with([other], numPartitions).mapValues(lambda sides: tuple(map(ResultIterable, sides)))

    def _joined(self, other: "RDD", reducers: int | None, no_left: list[None], no_right: list[None]) -> "RDD":
        groups = self._grouped_with([other], reducers)
        return groups.flatMapValues(lambda sides: product(sides[0] or no_left, sides[1] or no_right))

    def join(self, other: "RDD", numPartitions: int | None = None) -> "RDD":
        return self._joined(other, numPartitions, [], [])

    def leftOuterJoin(self, other: "RDD", numPartitions: int | None = None) -> "RDD":
        return self._joined(other, numPartitions, [], [None])

    def rightOuterJoin(self, other: "RDD", numPartitions: int | None = None) -> "RDD":
        return self._joined(other, numPartitions, [None], [])

    def fullOuterJoin(self, other: "RDD", numPartitions: int | None = None) -> "RDD":
        return self._joined(other, numPartitions, [None], [None])

    def subtractByKey(self, other: "RDD", numPartitions: int | None = None) -> "RDD":
        return self._grouped_with([other], numPartitions).flatMapValues(lambda sides: () if sides[1] else sides[0])

    def subtract(self, other: "RDD", numPartitions: int | None = None) -> "RDD":
        left, right = (side.map(lambda record: (record, True)) for side in (self, other))
        return left.subtractByKey(right, numPartitions).keys()

    def intersection(self, other: "RDD") -> "RDD":
        left, right = (side.map(lambda record: (record, None)) for side in (self, other))
        return left._grouped_with([right], None).filter(lambda group: all(group[1])).keys()

    def _sorted_within(self, ascending: bool, keyfunc: Function) -> "RDD":
        line = current_call().line

        def sort(pairs: Iterator[Any]) -> Iterator[Any]:
            return iter(spill.sort(pairs, lambda pair: keyfunc(pair[0]), not ascending, line))

        return self.mapPartitions(sort, True)

    def repartitionAndSortWithinPartitions(
        self,
        numPartitions: int | None = None,
        partitionFunc: Function = portable_hash,
        ascending: bool = True,
        keyfunc: Function = _same,
    ) -> "RDD":
        return self.partitionBy(numPartitions, partitionFunc)._sorted_within(ascending, keyfunc)

    def sortByKey(self, ascending: bool = True, numPartitions: int | None = None, keyfunc: Function = _same) -> "RDD":
        """Runs two jobs at once, as Spark does: a count, and a sample that sets the ranges."""
        ranges = self._reducers(numPartitions)
        if ranges == 1:
            return (self.coalesce(1) if self.getNumPartitions() > 1 else self)._sorted_within(ascending, keyfunc)
        if not (total := self.count()):
            return cast("RDD", self)
        drawn = self.sample(False, min(ranges * _SAMPLES_PER_RANGE / total, 1), 1).keys().collect()
        sample = sorted(map(keyfunc, drawn))
        bounds = [sample[len(sample) * index // ranges] for index in range(1, ranges)]

        def range_of(key: Any) -> int:
            position = bisect_left(bounds, keyfunc(key))
            return position if ascending else ranges - 1 - position

        return self.partitionBy(ranges, range_of)._sorted_within(ascending, keyfunc)

    def sortBy(self, keyfunc: Function, ascending: bool = True, numPartitions: int | None = None) -> "RDD":
        return self.keyBy(keyfunc).sortByKey(ascending, numPartitions).values()
