"""An RDD as a node in the engine, or as Python steps that wait to be shipped as one command."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Self, cast

from crossings import layouts, script, wire
from crossings.messages import tagged
from crossings.script import Call, current_call
from pyspark import files
from pyspark.core import shipper
from pyspark.errors import PySparkRuntimeError, SparkException
from pyspark.storagelevel import StorageLevel

if TYPE_CHECKING:
    from pyspark.context import SparkContext
    from pyspark.rdd import RDD

type StepFunction = Callable[[int, Iterator[Any]], Iterable[Any]]

_SPARK_NAMES = {"parallelize": "ParallelCollection", "text": "Hadoop", "shuffle": "Shuffled", "coalesce": "Coalesced"}


class Partitioner(NamedTuple):
    numPartitions: int
    partitionFunc: Callable[[Any], int]

    def __call__(self, key: Any) -> int:
        return self.partitionFunc(key) % self.numPartitions


class Node:
    """The engine's side of an RDD. It is defined there on first use, so a missing file fails no sooner than that."""

    def __init__(
        self,
        context: "SparkContext",
        kind: str,
        calls: Sequence[Call],
        parents: Sequence["Node"] = (),
        batches: Sequence[tuple[bytes, int]] = (),
        partitioner: Partitioner | None = None,
        needs: Any = None,
        definition: wire.Json | None = None,
        **fields: Any,
    ) -> None:
        self.kind = kind
        self.call = calls[-1]
        self.parents = parents
        self.partitioner = partitioner
        self._needs = needs  # what the engine must not forget meanwhile
        self._context = context
        self._batches = batches
        self._calls = calls
        self._fields = fields
        self._definition: wire.Json = {}
        if definition:
            self._adopt(definition)
        elif parents:
            self.defined()

    @property
    def id(self) -> int:
        return int(self.defined()._definition["id"])

    @property
    def partitions(self) -> int:
        return int(self.defined()._definition["partitions"])

    def defined(self) -> Self:
        if not self._definition:
            asked = definition_of(self.kind, self._calls, self.parents, **self._fields)
            self._adopt(self._context._engine.ask("DefineRdd", self._batches, None, self.call.line, **asked))
        return self

    def _adopt(self, definition: wire.Json) -> None:
        self._definition, self._batches = definition, ()
        self._context._engine.release_with(self, "Node", definition["id"])

    def __str__(self) -> str:
        name = _SPARK_NAMES.get(self.kind, self.kind[0].upper() + self.kind[1:])
        return f"{name}RDD[{self.id}] at {self.call.name} at {os.path.basename(script.path)}:{self.call.line}"


def definition_of(kind: str, calls: Sequence[Call], parents: Sequence[Node], **fields: Any) -> wire.Json:
    operation = tagged(kind[0].upper() + kind[1:], **fields)
    return {"operation": operation, "calls": [call[:2] for call in calls], "parents": [one.id for one in parents]}


class _Step(NamedTuple):
    function: StepFunction
    call: Call
    preserves_partitioning: bool


class Lineage:
    def __init__(
        self,
        ctx: "SparkContext",
        source: Node,
        layout: layouts.Readable,
        partitioner: Partitioner | None = None,
        steps: tuple[_Step, ...] = (),
    ) -> None:
        self.ctx = self.context = ctx
        self.partitioner = partitioner
        self.is_cached = False
        self._source = source
        self._source_layout = layout
        self._steps = steps
        self._layout: layouts.Readable = layouts.Pickled() if steps else layout
        self._built = None if steps else source
        self._level = StorageLevel.NONE
        self._name: str | None = None

    def _derive(self, *arguments: Any) -> "RDD":
        return cast("RDD", type(self)(self.ctx, *arguments))

    def _then(self, function: StepFunction, preserves_partitioning: bool = False) -> "RDD":
        """Steps run in one worker, with nothing pickled between them, until one is cached."""
        step = _Step(function, current_call(), preserves_partitioning)
        partitioner = self.partitioner if preserves_partitioning else None
        if self._steps and not self.is_cached:
            return self._derive(self._source, self._source_layout, partitioner, (*self._steps, step))
        return self._derive(self._node, self._layout, partitioner, (step,))

    def _laid_out(self, layout: layouts.Pickled | layouts.Lines) -> "RDD":
        if type(self._layout) is type(layout) and self._layout == layout:
            return cast("RDD", self)
        copy = self._then(_unchanged, True)
        copy._layout = layout
        return copy

    def _written_as(self, layout: layouts.Writable) -> Node:
        calls = [step.call for step in self._steps]
        functions = [step.function for step in self._steps]
        command = shipper.ship_command(self.ctx, (functions, self._source_layout, layout), calls)
        preserved = all(step.preserves_partitioning for step in self._steps)
        return Node(
            self.ctx,
            "python",
            calls,
            [self._source],
            [(command.data, 0)],
            self._source.partitioner if preserved else None,
            needs=command.broadcasts,
            broadcasts=command.numbers(),
            pyFiles=files.py_files,
            inputLine=calls[0].line,
            functionLine=command.line,
        )

    @property
    def _node(self) -> Node:
        if self._built is None:
            self._built = self._written_as(cast(layouts.Writable, self._layout))
        return self._built

    def _run(self, partitions: Iterable[int] | None = None, **sink: Any) -> list[Any]:
        call, node, link = current_call(), self._node, self.ctx._engine
        existing = range(node.partitions)
        chosen = list(existing if partitions is None else partitions)
        if missing := [partition for partition in chosen if partition not in existing]:
            raise SparkException(
                f"Attempting to access a non-existent partition: {missing[0]}. "
                f"Total number of partitions: {len(existing)}"
            )
        job: dict[str, Any] = {
            "id": node.id,
            "name": call.name,
            "line": call.line,
            "partitions": chosen,
            "zone": self.ctx._zone,
        }
        return link.ask("RunJob", (), layouts.reader(self._layout), **job, **sink)["result"]  # type: ignore[no-any-return]

    def getNumPartitions(self) -> int:
        return self._source.partitions

    def id(self) -> int:
        return self._node.id

    def name(self) -> str | None:
        return self._name

    def setName(self, name: str) -> Self:
        self._name = name
        return self._announce_level() if self.is_cached else self

    def cache(self) -> Self:
        return self.persist()

    def persist(self, storageLevel: StorageLevel = StorageLevel.MEMORY_ONLY) -> Self:
        if not isinstance(storageLevel, StorageLevel):
            raise TypeError("storageLevel must be of type pyspark.StorageLevel")
        if self._level not in (StorageLevel.NONE, storageLevel):
            raise SparkException("Cannot change storage level of an RDD after it was already assigned a level")
        self.is_cached, self._level, self._cache_line = True, storageLevel, current_call().line
        return self._announce_level()

    def unpersist(self, blocking: bool = False) -> Self:
        self.is_cached, self._level, self._cache_line = False, StorageLevel.NONE, 0
        return self._announce_level()

    def getStorageLevel(self) -> StorageLevel:
        return self._level

    def _announce_level(self) -> Self:
        node = self._node
        self.ctx._engine.ask(
            "PersistRdd",
            id=node.id,
            name=str(self._name or node),
            line=self._cache_line,
            level=level_fields(self._level),
        )
        self.ctx._pin(node, self.is_cached)
        return self

    def toDebugString(self) -> bytes:
        def lines(node: Node, indent: str, opens_stage: bool) -> Iterator[str]:
            yield f"{indent}({node.partitions}) {node} []" if opens_stage else f"{indent} |  {node} []"
            for parent in node.parents:
                yield from lines(parent, indent + "   " * (node.kind == "shuffle"), node.kind == "shuffle")

        return "\n".join(lines(self._node, "", True)).encode()

    def __repr__(self) -> str:
        return str(self._node)

    def __reduce__(self) -> NoReturn:
        raise PySparkRuntimeError(
            "It appears that you are attempting to broadcast an RDD or reference an RDD from an action or "
            "transformation. RDD transformations and actions can only be invoked by the driver, not inside of other "
            "transformations. For more information, see SPARK-5063.",
            "RDD_TRANSFORM_ONLY_VALID_ON_DRIVER",
        )


def _unchanged(_: int, records: Iterator[Any]) -> Iterator[Any]:
    return records


def level_fields(level: StorageLevel, of_objects: bool = False) -> wire.Json:
    places = {"disk": bool(level.useDisk), "memory": bool(level.useMemory), "offHeap": bool(level.useOffHeap)}
    live = of_objects and level.deserialized and level.useMemory
    return {"places": places | {"replicas": level.replication, "deserialized": live}, "description": str(level)}
