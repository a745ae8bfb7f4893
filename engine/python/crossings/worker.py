"""A Python worker: runs one task after another for its executor. exec/python_runner.cpp is the other end."""

import gc
import json
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from itertools import chain
from time import thread_time_ns
from types import FunctionType, ModuleType
from typing import Any

from crossings import host, layouts, script, task, wire
from crossings.meter import Reporter, Start, start
from pyspark import broadcast, files

_SAMPLE_SIZE = 16 * 1024


def _live_bytes(records: list[Any]) -> int | None:
    """What the records take in memory, each object counted once. None if they lead to far more than they pickle."""
    seen: set[int] = set()
    total, pending = 0, [records]
    while pending:
        item: Any = pending.pop()
        if id(item) not in seen and not callable(item) and not isinstance(item, ModuleType):
            seen.add(id(item))
            if isinstance(type(item).__sizeof__, FunctionType) or len(seen) + len(pending) > _SAMPLE_SIZE * 2:
                return None  # the first is the user's code, or a library's guess
            total += sys.getsizeof(item)
            pending += [*item, *item.values()] if type(item) is dict else gc.get_referents(item)
    return total


class _Run:
    def __init__(self, current: task.Task, start_cpu: int) -> None:
        self._channel = current.channel
        self._start_cpu = start_cpu
        self._task = current
        self._header = header = current.header
        self._input_ended = False
        self._unpickling = current.meter("decode", "toPython", "worker", "worker", header["inputLine"])
        self._pickling = current.meter("encode", "fromPython", "worker", "executor", header["outputLine"])

    def run(self) -> bool:
        command = self._channel.receive().data
        current = self._task
        paused, began = current.reporter.paused, start()
        summary: wire.Json = {}
        try:
            self._process(command)
        except BaseException as error:
            failure = script.describe(error)
            summary = {"failure": failure.traceback, "line": failure.line}
        wall = self._report_legs(began)
        summary |= {
            "imports": wall["workerStart"],
            "function": wall["workerFunction"],
            "unpickle": wall["workerDecode"] + wall["convertIn"],
            "pickle": wall["workerEncode"] + wall["convertOut"],
            "user": wall["userCode"],
            "gc": current.reporter.paused - paused,
            "memorySpilled": current.memory_spilled,
            "diskSpilled": current.disk_spilled,
        }
        for stream in (sys.stdout, sys.stderr):
            with suppress(ValueError):  # the task closed it
                stream.flush()
        current.reporter.flush()
        self._channel.send_json(wire.CONTROL, summary)
        for _ in self._batches():
            pass
        return "failure" not in summary

    def _report_legs(self, began: Start) -> dict[str, int]:
        """Reports their CPU times, and returns their wall times."""
        current = self._task
        current.spent_as("workerDecode", self._unpickling)
        current.spent_as("workerEncode", self._pickling)
        cpu, wall = (now - then for now, then in zip(start(), began, strict=True))
        current.wall["userCode"] = max(wall - current.wall.total(), 0)
        current.cpu["userCode"] = max(cpu - current.cpu.total(), 0)
        current.cpu["workerWait"] = max(wall - cpu, 0)
        current.cpu["workerStart"] += self._start_cpu
        legs = [{"leg": leg, "time": time} for leg, time in current.cpu.items()]
        current.reporter.post("roundTripped", stage=self._header["stage"], legs=legs)
        return current.wall

    def _process(self, command: bytes) -> None:
        files.put_on_path(self._header["pyFiles"])
        broadcast.keep_only(self._header["broadcasts"])
        steps, reading, writing = self._load_udfs(command) if self._header["udfs"] else self._load(command)
        self._unpickling.set_format(reading.format)
        self._pickling.set_format(writing.format)
        records: Any = chain.from_iterable(reading.read(self._batches(), self._unpickling))
        for step in steps:
            records = step(self._header["split"], records)
        sample = None
        for batch in writing.write(iter(records), self._pickling):
            began = start()
            self._channel.send(wire.BATCH, batch.data, len(batch.records), batch.key)
            self._task.spent("workerPipe", began)
            if self._header["partition"] == 0 and len(sample.data if sample else b"") < len(batch.data) <= _SAMPLE_SIZE:
                sample = batch
        if sample and len(sample.records) > 1 and isinstance(sample.records, list):
            self._weigh(sample)
        if self._task.accumulators:
            began_updates = start()
            updates = layouts.dumps([(key, held._value) for key, held in self._task.accumulators.items()])
            self._pickling.add(began_updates, 0, len(updates))
            self._channel.send(wire.ACCUMULATORS, updates)

    def _load_udfs(self, command: bytes) -> Any:
        plan = json.loads(self._header["udfs"])
        with self._task.timed("workerStart"):
            from crossings import udf_runner

            udf_runner.import_libraries(plan["kind"])
        return udf_runner.load(plan, command, self._load)

    def _load(self, command: bytes) -> Any:
        loaded = self._unpickle(command, "toPython")
        # A large function came as a broadcast of its pickle, which each task still unpickles for itself.
        return self._unpickle(loaded.value, "broadcast") if isinstance(loaded, broadcast.Broadcast) else loaded

    def _unpickle(self, command: bytes, boundary: str) -> Any:
        meter = self._task.meter("decode", boundary, "worker", "worker", self._header["functionLine"], "function")
        began = start()
        loaded = pickle.loads(command)
        meter.add(began, 0, len(command))
        meter.close()
        self._task.spent_as("workerFunction", meter)
        return loaded

    def _batches(self) -> Iterator[bytes]:
        while not self._input_ended:
            began = start()
            frame = self._channel.receive()
            self._task.spent("workerPipe", began)
            self._input_ended = frame.kind == wire.END
            if not self._input_ended:
                yield frame.data

    def _weigh(self, sample: layouts.Encoded) -> None:
        with self._task.timed():
            if live := _live_bytes(sample.records):
                place = {"stage": self._header["stage"], "line": self._header["outputLine"]}
                sizes = {"records": len(sample.records), "liveBytes": live, "encodedBytes": len(sample.data)}
                self._task.reporter.post("weighed", **place, **sizes)


def main() -> None:
    channel = wire.Channel()
    greeting = json.loads(channel.receive().data)
    script.adopt(greeting["script"], greeting["source"])
    files.SparkFiles._root = greeting["files"]
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    reporter = Reporter(lambda events: channel.send_json(wire.EVENTS, events), "worker", greeting["executor"])
    reporter.on_flush = lambda: reporter.post(
        "gauged", gauge="processMemory", place=reporter.here, bytes=host.resident_bytes()
    )
    for module in greeting["imports"]:
        import_module(module)
    if "pyarrow" in sys.modules:
        import_module("crossings.arrow_udfs")
    channel.send_json(wire.CONTROL, {})
    if greeting["addressSpace"]:
        host.limit_address_space(greeting["addressSpace"])
    start_cpu = thread_time_ns()
    while True:
        header = json.loads(channel.receive().data)
        task.running = task.Task(header, channel, reporter, greeting["memory"], greeting["folder"])
        if not _Run(task.running, start_cpu).run():
            return
        start_cpu = 0
