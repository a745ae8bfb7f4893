"""The task that this worker is running."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter_ns, thread_time_ns
from typing import Any

from crossings.meter import Meter, Reporter, Start, start
from crossings.wire import Channel, Json


class Task:
    def __init__(self, header: Json, channel: Channel, reporter: Reporter, memory_limit: int, folder: str) -> None:
        self.header = header
        self.channel = channel
        self.reporter = reporter
        self.memory_limit = memory_limit
        self.folder = folder
        self.accumulators: dict[int, Any] = {}
        # By the legs of trace/events.h. What none of them claims is the user's code.
        self.wall: Counter[str] = Counter()
        self.cpu: Counter[str] = Counter()
        self.memory_spilled = 0
        self.disk_spilled = 0
        reporter.task = {"task": header["task"], "stage": header["stage"]}
        reporter.meters.clear()

    def meter(self, step: str, boundary: str, source: str, target: str, line: int, cargo: str = "rows") -> Meter:
        return Meter(self.reporter, step, boundary, source, target, line, cargo)

    def spent(self, leg: str, began: Start) -> None:
        self.wall[leg] += perf_counter_ns() - began[1]
        self.cpu[leg] += thread_time_ns() - began[0]

    def spent_as(self, leg: str, meter: Meter) -> None:
        self.wall[leg] += meter.total_wall
        self.cpu[leg] += meter.total_cpu

    @contextmanager
    def timed(self, leg: str = "workerOther") -> Iterator[None]:
        began = start()
        yield
        self.spent(leg, began)


running: Task | None = None


def current() -> Task:
    assert running, "only a worker runs tasks"
    return running
