"""RDDs of JVM objects. Python describes each step once, and sees no record."""

from collections.abc import Callable, Iterable
from operator import index
from typing import Any, NoReturn, Self
from weakref import WeakKeyDictionary

import pyspark
from crossings import script
from crossings.errors import UnsupportedError
from crossings.jvm import classes, images, serializers, types
from crossings.jvm.closures import Closure, close
from crossings.jvm.images import Collected
from crossings.jvm.link import Link
from crossings.jvm.types import PAIR, Type
from crossings.wire import Json
from pyspark.core import shipper
from pyspark.core.lineage import Node, definition_of, level_fields
from pyspark.errors import SparkException

_Level = pyspark.StorageLevel
_classes_known: WeakKeyDictionary[Node, int] = WeakKeyDictionary()  # when its lineage began


class StorageLevel:
    """Scala's, where MEMORY_ONLY keeps live objects."""

    NONE = _Level(False, False, False, False)
    DISK_ONLY = _Level(True, False, False, False)
    DISK_ONLY_2 = _Level(True, False, False, False, 2)
    DISK_ONLY_3 = _Level(True, False, False, False, 3)
    MEMORY_ONLY = _Level(False, True, False, True)
    MEMORY_ONLY_2 = _Level(False, True, False, True, 2)
    MEMORY_ONLY_SER = _Level(False, True, False, False)
    MEMORY_ONLY_SER_2 = _Level(False, True, False, False, 2)
    MEMORY_AND_DISK = _Level(True, True, False, True)
    MEMORY_AND_DISK_2 = _Level(True, True, False, True, 2)
    MEMORY_AND_DISK_SER = _Level(True, True, False, False)
    MEMORY_AND_DISK_SER_2 = _Level(True, True, False, False, 2)
    OFF_HEAP = _Level(True, True, True, False)


class Broadcast:
    def __init__(self, context: "Context", value: Any) -> None:
        link, self._value, self._number = context._link, value, shipper.next_broadcast()
        reply = link.ask("BroadcastObject", [images.write(link, value)], id=self._number, encoding=context._encoding())
        self._kind = types.type_of(value)
        link.context._engine.release_with(self, "Broadcast", self._number)
        link.context._engine.release_with(self, "Held", reply["held"])

    @property
    def value(self) -> Any:
        if not classes.tracer:
            return self._value
        classes.tracer.broadcasts.append(self)
        return classes.tracer.slot("broadcast", self._kind, number=self._number)


class Context:
    """The SparkContext as Scala sees it."""

    def __init__(self, spark: Any = None) -> None:
        if not isinstance(context := getattr(spark, "sparkContext", spark), pyspark.SparkContext | None):
            raise TypeError("A Context takes a SparkSession or a SparkContext, and has its settings.")
        self._link = Link.to(context)
        self._settings = dict(self._link.context.getConf().getAll())

    def _encoding(self, *kinds: Type) -> Json:
        return serializers.encoding(self._settings, *kinds)

    def _node(
        self,
        kind: str,
        parent: Node | None,
        batches: Iterable[bytes] = (),
        needs: Any = None,
        step: Json | None = None,
        encoding: Json | None = None,
        **fields: Any,
    ) -> Node:
        if index(fields.get("partitions", 1)) < 1:
            raise ValueError("Positive number of partitions required")
        call, parents = script.current_call(), [parent] if parent else []
        rdd = definition_of(kind, [call], parents, **fields)
        reply = self._link.ask("DefineObjects", batches, rdd=rdd, step=step, encoding=encoding)
        node = Node(self._link.context, kind, [call], parents, needs=needs, definition=reply)
        _classes_known[node] = _classes_known[parent] if parent else len(classes.declarations)
        return node

    def parallelize(self, values: Iterable[Any], numSlices: int | None = None) -> "RDD":
        slices = self._link.context.defaultParallelism if numSlices is None else numSlices
        if isinstance(values, range):  # only its bounds travel
            kind = types.type_of([values.start, values.stop]).parts[0]
            bounds: Json = {"start": values.start, "stride": values.step, "count": len(values), "numbers": kind.kind}
            return RDD(
                self, self._node("parallelize", None, step={"operation": "Range", **bounds}, partitions=slices), kind
            )
        values = values if isinstance(values, list | Collected) else list(values)
        image, encoding = images.write(self._link, values), self._encoding()
        source = self._node("parallelize", None, [image], partitions=slices, encoding=encoding)
        node = self._node("parallelize", source, step={"operation": "Decode"}, partitions=slices, encoding=encoding)
        return RDD(self, node, types.type_of(values).parts[0])

    def broadcast(self, value: Any) -> Broadcast:
        return Broadcast(self, value)


class RDD:
    def __init__(self, context: Context, node: Node, element: Type, partitioned: bool = False) -> None:
        self._context, self._link, self._node, self._partitioned = context, context._link, node, partitioned
        self._element = types.INT if element == types.BYTE else types.ANY if element == types.NULL else element
        self._level = StorageLevel.NONE

    def __getattr__(self, name: str) -> NoReturn:
        raise UnsupportedError(f"{name} on an RDD of JVM objects", "jvm")

    def _then(
        self,
        operation: str,
        element: Type,
        closure: Closure | None = None,
        *more: bytes,
        keeps: bool = True,
        encoding: Json | None = None,
        **fields: Any,
    ) -> "RDD":
        fields |= {"function": closure.function} if closure else {}
        batches, needs = ([closure.image, *more], closure.broadcasts) if closure else ([], None)
        node = self._context._node(
            "mapPartitions", self._node, batches, needs, {"operation": operation.title(), **fields}, encoding
        )
        return RDD(self._context, node, element, keeps and self._partitioned)

    def _mapped(self, function: Any, body: Callable[[Any], Any] | None = None, keeps: bool = False) -> "RDD":
        closure = close(self._link, function, self._element, body=body)
        return self._then("map", closure.result, closure, keeps=keeps)

    @property
    def _sides(self) -> tuple[Type, ...]:
        if self._element.descriptor != PAIR:
            raise TypeError(f"This needs an RDD of pairs, and this one holds {self._element}. Use keyBy first.")
        return self._element.parts

    def map(self, f: Callable[[Any], Any]) -> "RDD":
        return self._mapped(f)

    def filter(self, f: Callable[[Any], Any]) -> "RDD":
        return self._then("filter", self._element, close(self._link, f, self._element, wanted=types.BOOLEAN))

    def keyBy(self, f: Callable[[Any], Any]) -> "RDD":
        return self._mapped(f, lambda record: (f(record), record))

    def mapValues(self, f: Callable[[Any], Any]) -> "RDD":
        return self._mapped(f, lambda pair: (pair[0], f(pair[1])), keeps=bool(self._sides))

    def keys(self) -> "RDD":
        return self._mapped(lambda pair: self._sides and pair[0])

    def values(self) -> "RDD":
        return self._mapped(lambda pair: self._sides and pair[1])

    def _is_spread_over(self, partitions: int | None) -> bool:
        return self._partitioned and partitions in (None, self._node.partitions)

    def partitionBy(self, numPartitions: int | None = None) -> "RDD":
        if self._is_spread_over(numPartitions):
            return self
        if self._sides[0].kind == "[":
            raise SparkException("HashPartitioner cannot partition array keys.")
        if numPartitions is None:
            numPartitions = int(self._context._settings.get("spark.default.parallelism", self._node.partitions))
        encoding = self._context._encoding(*self._sides)
        node = self._context._node("shuffle", self._node, partitions=numPartitions, roundRobin=False, encoding=encoding)
        return RDD(self._context, node, self._element, True)

    def _merged(self, merge: Closure, partitions: int | None) -> "RDD":
        """Pairs that each task has combined already."""
        spread = self._is_spread_over(partitions)
        return self if spread else self.partitionBy(partitions)._then("combine", self._element, merge)

    def reduceByKey(self, func: Callable[[Any, Any], Any], numPartitions: int | None = None) -> "RDD":
        value = self._sides[1]
        merge = close(self._link, func, value, value, wanted=value)
        return self._then("combine", self._element, merge)._merged(merge, numPartitions)

    def aggregateByKey(self, zero: Any, seqFunc: Any, combFunc: Any, numPartitions: int | None = None) -> "RDD":
        kind = types.type_of(zero)
        add = close(self._link, seqFunc, kind, self._sides[1], wanted=kind)
        pairs, image = types.pair_of(self._sides[0], kind), images.write(self._link, zero)
        combined = self._then("combine", pairs, add, image, encoding=self._context._encoding())
        return combined._merged(close(self._link, combFunc, kind, kind, wanted=kind), numPartitions)

    def groupByKey(self, numPartitions: int | None = None) -> "RDD":
        group = Type(types.array_of(types.ANY).descriptor, self._sides[1:])
        return self.partitionBy(numPartitions)._then("group", types.pair_of(self._sides[0], group))

    def getNumPartitions(self) -> int:
        return self._node.partitions

    def persist(self, level: pyspark.StorageLevel = StorageLevel.MEMORY_ONLY) -> Self:
        if not isinstance(level, _Level):
            raise TypeError(f"persist takes a level such as jvm.StorageLevel.DISK_ONLY, not {level!r}.")
        if StorageLevel.NONE not in (self._level, level) and self._level != level:
            raise SparkException("Cannot change storage level of an RDD after it was already assigned a level")
        self._level = level
        rdd = {"id": self._node.id, "name": str(self._node), "level": level_fields(level, of_objects=True)}
        self._link.ask("PersistObjects", rdd=rdd, encoding=self._context._encoding(self._element))
        self._link.context._pin(self._node, level != StorageLevel.NONE)
        return self

    def cache(self) -> Self:
        return self.persist()

    def unpersist(self) -> Self:
        return self.persist(StorageLevel.NONE)

    def _run(self, partitions: Iterable[int] | None = None, merge: Closure | None = None) -> Collected:
        classes.refuse_if_replaced(_classes_known[self._node])
        kind = types.array_of(self._element)
        reply = self._link.ask(
            "CollectObjects",
            [merge.image] if merge else [],
            name=script.current_call().name,
            id=self._node.id,
            partitions=list(range(self._node.partitions) if partitions is None else partitions),
            arrayClass=self._link.id_of(kind.descriptor),
            encoding=self._context._encoding(),
            merge=merge.function if merge else None,
        )
        return Collected(self._link, reply["held"], reply["length"], kind)

    def collect(self) -> Collected:
        return self._run()

    def count(self) -> int:
        return int(sum(self._then("count", types.LONG)._run()))

    def take(self, num: int) -> list[Any]:
        found: list[Any] = []
        scanned, total = 0, self._node.partitions
        while len(found) < num and scanned < total:
            partitions = range(scanned, scanned := min(max(5 * scanned, 1), total))
            found += self._then("take", self._element, count=num - len(found))._run(partitions)
        return found[: max(num, 0)]

    def first(self) -> Any:
        return _only(self.take(1))

    def reduce(self, f: Callable[[Any, Any], Any]) -> Any:
        merge = close(self._link, f, self._element, self._element, wanted=self._element)
        return _only(self._then("reduce", self._element, merge)._run(merge=merge))

    def sum(self) -> float:
        """A Double, as in Scala."""
        merge = close(self._link, lambda one, other: one + other, types.DOUBLE, types.DOUBLE)
        return float(sum(self.map(lambda number: number * 1.0)._then("reduce", types.DOUBLE, merge)._run()))


def _only(values: Any) -> Any:
    if not len(values):
        raise SparkException("java.lang.UnsupportedOperationException: empty collection")
    return values[0]
