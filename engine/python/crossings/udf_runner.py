"""Runs a DataFrame's Python functions in a worker, as an RDD's steps are run. exec/python_functions.cpp feeds it."""

from collections.abc import Callable, Iterator
from functools import reduce
from importlib import import_module
from itertools import batched
from typing import Any, NamedTuple

from crossings import layouts
from crossings.wire import Json
from pyspark.sql.types import DataType

_ROW_BATCH = 100


class Call(NamedTuple):
    function: Callable[..., Any]
    returns: DataType
    kind: str
    arguments: list[int]

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)


def _chained(inner: Callable[..., Any], outer: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: outer(inner(*values))


def _calls(plan: Json, command: bytes, load: Callable[[bytes], Any]) -> Iterator[Call]:
    for call in plan["calls"]:
        links = []
        for size in call["sizes"]:  # the outermost first
            links.append(load(command[:size]))
            command = command[size:]
        yield Call(reduce(_chained, (link[0] for link in reversed(links))), links[0][1], links[0][2], call["arguments"])


def _on_rows(calls: list[Call], width: int) -> Callable[[int, Iterator[Any]], Iterator[Any]]:
    def applied(call: Call, rows: Any) -> list[Any]:
        function = call.function
        if call.arguments != list(range(width)):
            rows = [[row[position] for position in call.arguments] for row in rows]
        results = [function(*row) for row in rows]
        return list(map(call.returns.toInternal, results)) if call.returns.needConversion() else results

    def step(_: int, rows: Iterator[Any]) -> Iterator[Any]:
        # As a generator, it turns a StopIteration from the user's code into an error, and not the end of the rows.
        for batch in batched(rows, _ROW_BATCH):
            results = [applied(call, batch) for call in calls]
            yield from results[0] if len(calls) == 1 else zip(*results, strict=True)

    return step


def load(plan: Json, command: bytes, unpickle: Callable[[bytes], Any]) -> tuple[list[Any], Any, Any]:
    """The steps, and the layouts of their input and output."""
    calls = list(_calls(plan, command, unpickle))
    if plan["kind"] == "Row":
        return [_on_rows(calls, plan["width"])], layouts.Pickled(), layouts.Pickled(_ROW_BATCH)
    from crossings.arrow_udfs import ArrowMessages, OnBatches

    return [OnBatches(calls, plan["keys"], plan["zone"])], ArrowMessages(), ArrowMessages()


def import_libraries(kind: str) -> None:
    """Ahead of the function, so that a slow import is not taken for unpickling or converting."""
    if kind != "Row":
        import_module("crossings.arrow_udfs")
    if kind != "Row" and not kind.startswith(("Arrow", "MapInArrow")):
        import_module("pandas")
