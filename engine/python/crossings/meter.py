"""Measures the crossings that happen in Python, and reports them as the recording's events."""

import gc
from collections.abc import Callable
from time import perf_counter_ns, thread_time_ns
from typing import Any

from crossings.wire import Json

_INTERVAL = 50_000_000

type Start = tuple[int, int]


def start() -> Start:
    return thread_time_ns(), perf_counter_ns()


class Reporter:
    """Gathers one process's events, and sends them at most every 50 ms unless flushed."""

    def __init__(self, send: Callable[[Json], None], site: str, executor: int = 0) -> None:
        self._send = send
        self._executor = executor
        self.here = self.place(site)
        self.task: Json = {}
        self.meters: list[Meter] = []
        self.paused = 0
        self._pause_reported = 0
        self._pause_began = 0
        self._events: list[Json] = []
        self._last_sent = perf_counter_ns()
        self.on_flush: Callable[[], None] = lambda: None
        gc.callbacks.append(self._on_collection)

    def place(self, site: str) -> Json:
        return {"site": site, "executor": self._executor}

    def post(self, kind: str, /, **fields: Any) -> None:
        self._events.append({kind: fields})

    def flush_if_due(self, now: int) -> None:
        if now - self._last_sent >= _INTERVAL:
            self.flush()

    def flush(self) -> None:
        for meter in list(self.meters):
            meter.post()
        if (paused := self.paused) > self._pause_reported:
            self.post("paused", place=self.here, task=self.task.get("task", -1), total=paused - self._pause_reported)
            self._pause_reported = paused
        self.on_flush()
        if self._events:
            events, self._events = self._events, []
            self._send({"events": events})
        self._last_sent = perf_counter_ns()

    def _on_collection(self, phase: str, _info: dict[str, int]) -> None:
        if phase == "start":
            self._pause_began = perf_counter_ns()
        else:
            self.paused += perf_counter_ns() - self._pause_began


class Meter:
    """One kind of crossing. Callers time whole batches, never single records."""

    def __init__(
        self, reporter: Reporter, step: str, boundary: str, source: str, target: str, line: int, cargo: str = "rows"
    ) -> None:
        self._reporter = reporter
        self._kind = {"step": step, "boundary": boundary, "cargo": cargo, "line": line, **reporter.task}
        self._kind |= {"from": reporter.place(source), "to": reporter.place(target)}
        self._wall = self._cpu = self._batches = self._records = self._encoded = self._stored = 0
        self.total_wall = self.total_cpu = 0
        reporter.meters.append(self)

    def set_format(self, name: str) -> None:
        self._kind["format"] = name

    def add(self, began: Start, records: int, encoded: int, stored: int | None = None) -> None:
        now = perf_counter_ns()
        wall = now - began[1]
        cpu = min(thread_time_ns() - began[0], wall)
        self._cpu += cpu
        self.total_cpu += cpu
        self._wall += wall
        self.total_wall += wall
        self._records += records
        self._batches += records > 0
        self._encoded += encoded
        self._stored += encoded if stored is None else stored
        self._reporter.flush_if_due(now)

    def post(self) -> None:
        if self._stored:
            amounts = {"records": self._records, "encodedBytes": self._encoded, "bytes": self._stored}
            self._reporter.post(
                "crossing", **self._kind, **amounts, wall=self._wall, cpu=self._cpu, batches=self._batches
            )
            self._wall = self._cpu = self._batches = self._records = self._encoded = self._stored = 0

    def close(self) -> None:
        self.post()
        self._reporter.meters.remove(self)
