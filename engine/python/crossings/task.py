"""The task that this worker is running."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter_ns
from typing import Any

from crossings.meter import Meter, Reporter
from crossings.wire import Json


class Task:
    def __init__(self, header: Json, reporter: Reporter, memory_limit: int, folder: str) -> None:
        self.header = header
        self.reporter = reporter
        self.memory_limit = memory_limit
        self.folder = folder
        self.accumulators: dict[int, Any] = {}
        self.shipment_time = 0  # unpickling the function and broadcast values
        self.other_time = 0  # waiting on pipes, spilling and weighing: neither pickling nor user code
        self.converting = {"convertIn": 0, "convertOut": 0}  # between Arrow and what a UDF takes and gives
        self.memory_spilled = 0
        self.disk_spilled = 0
        reporter.task = {"task": header["task"], "stage": header["stage"]}
        reporter.meters.clear()

    def meter(self, step: str, boundary: str, source: str, target: str, line: int, cargo: str = "rows") -> Meter:
        return Meter(self.reporter, step, boundary, source, target, line, cargo)

    @contextmanager
    def timed(self, conversion: str) -> Iterator[None]:
        began = perf_counter_ns()
        yield
        self.converting[conversion] += perf_counter_ns() - began

    @contextmanager
    def not_user_code(self) -> Iterator[None]:
        began = perf_counter_ns()
        yield
        self.other_time += perf_counter_ns() - began


running: Task | None = None


def current() -> Task:
    assert running, "only a worker runs tasks"
    return running
