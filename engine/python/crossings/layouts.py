"""How an RDD's records lie in batches. Sizes follow PySpark's serializers, so that bytes and order agree."""

import gc
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice, product
from typing import Any, NamedTuple

import cloudpickle

from crossings.errors import could_not_serialize
from crossings.meter import Meter, start

AUTOMATIC = 0
UNLIMITED = -1
_BEST_SIZE = 1 << 16
_LINES_PER_BATCH = 1000


class Encoded(NamedTuple):
    data: bytes
    records: list[Any]
    key: int = 0


def dumps(value: Any) -> bytes:
    try:
        return cloudpickle.dumps(value, pickle.HIGHEST_PROTOCOL)  # type: ignore[no-any-return]
    except Exception as error:
        raise could_not_serialize(error) from None


@contextmanager
def collection_paused() -> Iterator[None]:
    """As PySpark reads a broadcast value: nothing new is garbage yet."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _metered(encode: Callable[[list[Any]], bytes], records: list[Any], meter: Meter, key: int = 0) -> Encoded:
    began = start()
    data = encode(records)
    meter.add(began, len(records), len(data))
    return Encoded(data, records, key)


def _decode(decode: Callable[[bytes], list[Any]], batches: Iterator[bytes], meter: Meter) -> Iterator[list[Any]]:
    for data in batches:
        began = start()
        records = decode(data)
        meter.add(began, len(records), len(data))
        yield records


class Pickled(NamedTuple):
    """Lists of `size` records, or of as many as make about 64 KiB."""

    size: int = AUTOMATIC
    format: str = "pickle"

    def write(self, records: Iterator[Any], meter: Meter) -> Iterator[Encoded]:
        size = self.size or 1
        while batch := list(islice(records, size)):
            encoded = _metered(dumps, batch, meter)
            yield encoded
            if self.size == AUTOMATIC:
                if len(encoded.data) < _BEST_SIZE:
                    size *= 2
                elif len(encoded.data) > _BEST_SIZE * 10 and size > 1:
                    size //= 2

    def read(self, batches: Iterator[bytes], meter: Meter) -> Iterator[Iterable[Any]]:
        return _decode(pickle.loads, batches, meter)


class Lines(NamedTuple):
    """UTF-8 lines, each ended by a line feed."""

    decoded_as: str = "str"
    format: str = "text"

    def write(self, records: Iterator[Any], meter: Meter) -> Iterator[Encoded]:
        def encode(batch: list[Any]) -> bytes:
            texts = (record.decode(errors="replace") if isinstance(record, bytes) else str(record) for record in batch)
            return ("\n".join(texts) + "\n").encode()

        while batch := list(islice(records, _LINES_PER_BATCH)):
            yield _metered(encode, batch, meter)

    def read(self, batches: Iterator[bytes], meter: Meter) -> Iterator[Iterable[Any]]:
        def decode(data: bytes) -> list[Any]:
            text = data.decode(errors="replace")
            return list((text.split("\n") if self.decoded_as == "str" else text.encode().split(b"\n"))[:-1])

        return _decode(decode, batches, meter)


class Bucketed(NamedTuple):
    """Pairs on their way into a shuffle: a list for each reducer, flushed after ever more records."""

    reducers: int
    reducer_of: Callable[[Any], int]
    format: str = "pickle"

    def write(self, records: Iterator[Any], meter: Meter) -> Iterator[Encoded]:
        from crossings import host, task

        reducers, reducer_of, _ = self
        limit = task.current().memory_limit / 2
        flush_after: float = min(10 * reducers, 1000)
        more = True
        while more:
            buckets: dict[int, list[Any]] = {}
            count = 0
            while more and count <= flush_after:
                wanted = min(1000, int(flush_after) + 1 - count)
                chunk = [(key, value) for key, value in islice(records, wanted)]  # a step may reuse one mutable pair
                for pair in chunk:
                    reducer = reducer_of(pair[0]) % reducers
                    if reducer in buckets:
                        buckets[reducer].append(pair)
                    else:
                        buckets[reducer] = [pair]
                count += len(chunk)
                more = len(chunk) == wanted
                if count % 1000 == 0 and host.resident_bytes() > limit:
                    break
            sizes = []
            for reducer in list(buckets):
                encoded = _metered(dumps, buckets.pop(reducer), meter, int(reducer))
                sizes.append(len(encoded.data))
                yield encoded
            average_mib = sum(sizes) // max(len(sizes), 1) >> 20
            if average_mib < 1:
                flush_after = min(flush_after * 1.5, 1e18)
            elif average_mib > 10:
                flush_after = max(int(flush_after / 1.5), 1)


class Paired(NamedTuple):
    """Batches from two RDDs in turn, to be zipped or multiplied out."""

    multiply: bool
    left: "Readable"
    right: "Readable"
    format: str = "pickle"

    def read(self, batches: Iterator[bytes], meter: Meter) -> Iterator[Iterable[Any]]:
        for left, right in zip(self.left.read(batches, meter), self.right.read(batches, meter), strict=False):
            if self.multiply:
                yield product(left, right)
                continue
            left, right = list(left), list(right)
            if len(left) != len(right):
                sizes = f"({len(left)}, {len(right)})"
                raise ValueError(f"Can not deserialize PairRDD with different number of items in batches: {sizes}")
            yield zip(left, right, strict=True)


type Readable = Pickled | Lines | Paired
type Writable = Pickled | Lines | Bucketed


def width(layout: Readable) -> int:
    """How many batches are read together."""
    return width(layout.left) + width(layout.right) if isinstance(layout, Paired) else 1


def reader(layout: Readable) -> Callable[[Iterator[bytes], Meter], list[Any]]:
    def read(batches: Iterator[bytes], meter: Meter) -> list[Any]:
        return list(chain.from_iterable(layout.read(batches, meter)))

    return read
