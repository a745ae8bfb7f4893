"""Combining and sorting in a worker, with runs on disk once the process outgrows spark.python.worker.memory."""

import gc
import heapq
import os
import pickle
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import batched, chain, compress, islice, repeat
from operator import length_hint
from typing import Any

from crossings import host, layouts, task, wire
from crossings.meter import start

_BUCKETS = 59
_MAX_DEPTH = 2
_RUN_BATCH = 1024
_MOST_SEEN = 48

type Pairs = Iterable[tuple[Any, Any]]
type Absorb = Callable[[dict[Any, Any], Pairs], None]
type _Run = list[tuple[int, int]]  # offsets and sizes


class _SpillFile:
    """Compressed pickles in a file that has no name, so that nothing can leave it behind."""

    def __init__(self, line: int) -> None:
        import tempfile

        self._task = task.current()
        self._line = line
        self._file = tempfile.TemporaryFile(dir=self._task.folder)  # noqa: SIM115 - closed when dropped
        self._writing = self._task.meter("encode", "spill", "worker", "disk", line)
        self._reading = self._task.meter("decode", "spill", "disk", "worker", line)

    def write(self, records: Iterable[Any]) -> _Run:
        run = []
        for batch in batched(records, _RUN_BATCH):
            began = start()
            data = layouts.dumps(batch)
            packed = zlib.compress(data, 1)
            run.append((self._file.tell(), len(packed)))
            try:
                self._file.write(packed)
                self._file.flush()
            except OSError as error:
                error.filename = self._task.folder
                raise
            self._writing.add(began, len(batch), len(data), len(packed))
            if not self._task.disk_spilled:  # for the byte inspector
                self._task.channel.send(wire.SPILLED, data, key=self._line)
            self._task.disk_spilled += len(packed)
        return run

    def read(self, run: _Run) -> Iterator[Any]:
        for offset, size in run:
            with self._task.timed():
                began = start()
                data = zlib.decompress(os.pread(self._file.fileno(), size, offset))
                batch = pickle.loads(data)
                self._reading.add(began, len(batch), len(data), size)
            yield from batch

    def spill(self, parts: Callable[[], Iterable[Iterable[Any]]], release: Callable[[], None]) -> list[_Run]:
        """As on Spark, the memory spilled is by how much the process shrinks."""
        with self._task.timed():
            runs = [self.write(part) for part in parts()]
            before = host.resident_bytes()
            release()
            gc.collect()
            self._task.memory_spilled += max(before - host.resident_bytes(), 0)
        return runs


def _next_limit(limit: float) -> float:
    """Freed memory seldom goes back to the system, so the limit rises with it rather than spill at every check."""
    return max(limit, host.resident_bytes() * 1.05)


def _chunks(items: Iterable[Any]) -> Iterator[Iterator[Any]]:
    """Lazy slices, between which memory is checked. They stay lazy because a step may reuse one mutable record."""
    rest = iter(items)
    size = 1000
    for first in rest:
        yield chain((first,), islice(rest, size - 1))
        size = min(size * 3 // 2, 20_000)


def combine(pairs: Pairs, merge: Absorb, line: int) -> Pairs:
    """Keys come in the order first seen, unless it spills."""
    return _combine(pairs, merge, merge, task.current().memory_limit, line, 0)


def combine_for_shuffle(pairs: Pairs, absorb: Absorb, merge: Absorb, line: int, groups: bool) -> Pairs:
    """Tells the engine how many pairs went in, and which if they are few. `merge` absorbs what `absorb` combined."""
    rest = iter(pairs)
    few: list[Any] = []

    def first_ones() -> Iterator[Any]:
        for pair in islice(rest, _MOST_SEEN):
            if _is_plain(pair):
                few.append(pair)
            yield pair

    tally = repeat(True, sys.maxsize)  # counts at C's speed
    current = task.current()
    counted = compress(chain(first_ones(), rest), tally)
    combined = _combine(counted, absorb, merge, current.memory_limit * 0.9, line, 0)
    count = sys.maxsize - length_hint(tally)
    kind = wire.GROUPED if groups else wire.COMBINED
    current.channel.send(kind, layouts.dumps(few) if len(few) == count else b"", count, line)
    return combined


def _is_plain(value: Any, depth: int = 0) -> bool:
    """Whether it cannot change later, and can be pickled cheaply without running the user's code."""
    if type(value) is tuple:
        return depth < 3 and len(value) < 10 and all(_is_plain(part, depth + 1) for part in value)
    return value is None or type(value) in (int, float, bool) or (type(value) is str and len(value) < 200)


def _combine(pairs: Pairs, absorb: Absorb, merge: Absorb, limit: float, line: int, depth: int) -> Pairs:
    held: dict[Any, Any] = {}
    file: _SpillFile | None = None
    spills: list[list[_Run]] = []

    def buckets() -> list[list[Any]]:
        parts: list[list[Any]] = [[] for _ in range(_BUCKETS)]
        for pair in held.items():
            parts[hash((pair[0], depth)) % _BUCKETS].append(pair)
        return parts

    for chunk in _chunks(pairs):
        absorb(held, chunk)
        if depth < _MAX_DEPTH and host.resident_bytes() >= limit:
            file = file or _SpillFile(line)
            spills.append(file.spill(buckets, held.clear))
            limit = _next_limit(limit)
    if not file:
        return held.items()
    if held:
        spills.append(file.spill(buckets, held.clear))
    read = file.read
    return chain.from_iterable(
        _combine(chain.from_iterable(map(read, runs)), merge, merge, _next_limit(limit), line, depth + 1)
        for runs in zip(*spills, strict=True)
    )


def sort(records: Iterable[Any], key: Callable[[Any], Any], reverse: bool, line: int) -> Iterable[Any]:
    limit = _next_limit(task.current().memory_limit * 0.9)
    held: list[Any] = []
    file: _SpillFile | None = None
    runs: list[Iterable[Any]] = []
    for chunk in _chunks(records):
        held += chunk
        if host.resident_bytes() > limit:
            held.sort(key=key, reverse=reverse)
            file = file or _SpillFile(line)
            runs += map(file.read, file.spill(lambda: [held], held.clear))  # noqa: B023 - called at once
            limit = _next_limit(limit)
    held.sort(key=key, reverse=reverse)
    return heapq.merge(*runs, held, key=key, reverse=reverse) if runs else held
