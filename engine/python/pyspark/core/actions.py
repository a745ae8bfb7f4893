"""Actions. Each folds inside partitions and then on the driver, in Spark's order, which shows in floats and ties."""

import builtins
import functools
import heapq
import math
import operator
import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any

from crossings import layouts
from crossings.errors import UnsupportedError
from pyspark.core.transformations import Function, Transformations
from pyspark.statcounter import StatCounter


def _reduced(f: Function, records: Iterable[Any]) -> Iterator[Any]:
    rest = iter(records)
    for first in rest:
        yield functools.reduce(f, rest, first)


def _tallied(records: Iterable[Any]) -> Iterator[dict[Any, int]]:
    counts: dict[Any, int] = defaultdict(int)
    for record in records:
        counts[record] += 1
    yield counts


def merged_with(f: Function, into: dict[Any, Any], pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    for key, value in pairs:
        into[key] = f(into[key], value) if key in into else value
    return into


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _even_edges(low: Any, high: Any, buckets: int) -> tuple[list[Any], Any]:
    try:
        width = (high - low) / buckets
    except TypeError:
        raise TypeError("Can not generate buckets with non-number in RDD") from None
    if math.isinf(width):
        raise ValueError("Can not generate buckets with infinite value")
    width = int(width) if int(width) * buckets == high - low else width
    return [*(index * width + low for index in range(buckets)), high], width


def _checked_width(edges: list[Any]) -> Any:
    """The width of every bucket, or None if they differ."""
    if len(edges) < 2:
        raise ValueError("buckets should have more than one value")
    if any(map(_is_missing, edges)):
        raise ValueError("can not have None or NaN in buckets")
    if sorted(edges) != edges:
        raise ValueError("buckets should be sorted")
    if len(set(edges)) != len(edges):
        raise ValueError("buckets should not contain duplicated values")
    try:
        widths = [high - low for low, high in pairwise(edges)]
        return (edges[-1] - edges[0]) / len(widths) if max(widths) - min(widths) < 1e-10 else None
    except TypeError:
        return None


class Actions(Transformations):
    def collect(self) -> list[Any]:
        return self._run()

    def toLocalIterator(self, prefetchPartitions: bool = False) -> Iterator[Any]:
        partitions = range(self._node.partitions)  # which pickles the functions now, as Spark does
        return (record for partition in partitions for record in self._run([partition]))

    def foreach(self, f: Function) -> None:
        self.map(f).count()

    def foreachPartition(self, f: Function) -> None:
        def visit(records: Iterator[Any]) -> Iterable[Any]:
            result = f(records)
            return result if isinstance(result, Iterable) else ()  # a generator does its work only when drained

        self.mapPartitions(visit).count()

    def saveAsTextFile(self, path: str, compressionCodecClass: str | None = None) -> None:
        if compressionCodecClass:
            raise UnsupportedError("saveAsTextFile with a compression codec")
        lines = self.mapPartitions(iter)
        lines._layout = layouts.Lines()
        lines._run(folder=os.fspath(path))

    def reduce(self, f: Function) -> Any:
        for result in _reduced(f, self.mapPartitions(lambda records: _reduced(f, records)).collect()):
            return result
        raise ValueError("Can not reduce() empty RDD")

    def aggregate(self, zeroValue: Any, seqOp: Function, combOp: Function) -> Any:
        partials = self.mapPartitions(lambda records: [functools.reduce(seqOp, records, zeroValue)])
        return functools.reduce(combOp, partials.collect(), zeroValue)

    def fold(self, zeroValue: Any, op: Function) -> Any:
        return self.aggregate(zeroValue, op, op)

    def treeAggregate(self, zeroValue: Any, seqOp: Function, combOp: Function, depth: int = 2) -> Any:
        if depth < 1:
            raise ValueError(f"Depth cannot be smaller than 1 but got {depth}.")
        width: float = self.getNumPartitions()
        if not width:
            return zeroValue
        partials = self.mapPartitions(lambda records: [functools.reduce(seqOp, records, zeroValue)])
        fan_in = builtins.max(math.ceil(width ** (1.0 / depth)), 2)
        while width > fan_in + width / fan_in:
            width /= fan_in
            keyed = partials._then(lambda index, records, n=int(width): ((index % n, record) for record in records))  # type: ignore[misc]
            partials = keyed.reduceByKey(combOp, int(width)).values()
        return partials.reduce(combOp)

    def treeReduce(self, f: Function, depth: int = 2) -> Any:
        def merge(left: list[Any], right: list[Any]) -> list[Any]:
            return [f(left[0], right[0])] if left and right else left or right

        for result in self.map(lambda record: [record]).treeAggregate([], merge, merge, depth):
            return result
        raise ValueError("Cannot reduce empty RDD.")

    def sum(self) -> Any:
        return self.mapPartitions(lambda records: [builtins.sum(records)]).fold(0, operator.add)

    def count(self) -> int:
        return int(self.mapPartitions(lambda records: [builtins.sum(1 for _ in records)]).sum())

    def max(self, key: Function | None = None) -> Any:
        return self.reduce(functools.partial(builtins.max, key=key) if key else builtins.max)

    def min(self, key: Function | None = None) -> Any:
        return self.reduce(functools.partial(builtins.min, key=key) if key else builtins.min)

    def stats(self) -> StatCounter:
        counters = self.mapPartitions(lambda records: [StatCounter(records)])
        return counters.reduce(StatCounter.mergeStats)  # type: ignore[no-any-return]

    def mean(self) -> Any:
        return self.stats().mean()

    def variance(self) -> Any:
        return self.stats().variance()

    def stdev(self) -> Any:
        return self.stats().stdev()

    def sampleVariance(self) -> Any:
        return self.stats().sampleVariance()

    def sampleStdev(self) -> Any:
        return self.stats().sampleStdev()

    def histogram(self, buckets: int | list[Any] | tuple[Any, ...]) -> tuple[Any, list[int]]:
        present = self.filter(lambda value: not _is_missing(value))
        if isinstance(buckets, list | tuple):
            edges, width = list(buckets), _checked_width(list(buckets))
        elif not isinstance(buckets, int):
            raise TypeError("buckets should be a list or tuple or number(int or long)")
        elif buckets < 1:
            raise ValueError("number of buckets must be >= 1")
        else:
            spans = present.map(lambda value: (value, value))
            low, high = spans.reduce(lambda a, b: (builtins.min(a[0], b[0]), builtins.max(a[1], b[1])))
            if low == high or buckets == 1:
                return [low, high], [present.count()]
            edges, width = _even_edges(low, high, buckets)

        def count_in(values: Iterator[Any]) -> Iterator[list[int]]:
            counts = [0] * (len(edges) - 1)
            for value in values:
                if edges[0] <= value <= edges[-1]:
                    index = int((value - edges[0]) / width) if width else bisect_right(edges, value) - 1
                    counts[builtins.min(index, len(counts) - 1)] += 1
            yield counts

        totals = present.mapPartitions(count_in).reduce(lambda a, b: list(builtins.map(operator.add, a, b)))
        return edges if isinstance(buckets, int) else buckets, totals

    def countByValue(self) -> dict[Any, int]:
        tallies = self.mapPartitions(_tallied)
        return tallies.reduce(lambda a, b: merged_with(operator.add, a, b.items()))  # type: ignore[no-any-return]

    def top(self, num: int, key: Function | None = None) -> list[Any]:
        return self._extremes(heapq.nlargest, num, key)

    def takeOrdered(self, num: int, key: Function | None = None) -> list[Any]:
        if num < 0:
            raise ValueError("top N cannot be negative.")
        return self._extremes(heapq.nsmallest, num, key) if num and self.getNumPartitions() else []

    def _extremes(self, choose: Function, num: int, key: Function | None) -> list[Any]:
        chosen = self.mapPartitions(lambda records: [choose(num, records, key=key)])
        return list(chosen.reduce(lambda a, b: choose(num, a + b, key=key)))

    def take(self, num: int) -> list[Any]:
        """One partition first, then as many more as the yield so far suggests."""
        found: list[Any] = []
        scanned, total = 0, self.getNumPartitions()
        while len(found) < num and scanned < total:
            guess = int(1.5 * num * scanned / len(found)) - scanned if found else scanned * 4
            batch = builtins.max(builtins.min(guess, scanned * 4), 1)
            wanted = math.ceil(num - len(found))
            leading = self._then(lambda _, records, n=wanted: islice(records, n))  # type: ignore[misc]
            found += leading._run(range(scanned, builtins.min(scanned + batch, total)))
            scanned += batch
        return found[:num]

    def first(self) -> Any:
        for record in self.take(1):
            return record
        raise ValueError("RDD is empty")

    def isEmpty(self) -> bool:
        return not self.take(1)
