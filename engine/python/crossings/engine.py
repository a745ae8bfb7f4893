"""The driver's line to the engine. session/session.cpp is the other end."""

import json
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from crossings import messages, wire
from crossings.meter import Meter, Reporter, start

type Reader = Callable[[Iterator[bytes], Meter], Any]


class Engine:
    def __init__(self) -> None:
        self._channel = wire.Channel()
        # A script's threads take turns, so their jobs run one after another.
        self._lock = threading.RLock()
        self._serial = 0
        self._released: list[tuple[str, int]] = []
        self.reporter = Reporter(self._send_events, "driverPython")
        greeting, frames = self._receive()
        self.source, self.path, *self.arguments = (frame.data for frame in frames)
        self.settings: dict[str, str] = greeting["settings"]
        self.scratch: str = greeting["scratch"]
        self.options = greeting
        self._may_interrupt = self._interrupted = False

    def on_interrupt(self, *_: object) -> None:
        """Never in the middle of a request, which would leave half a frame in the pipe."""
        self._interrupted = True
        if self._may_interrupt:
            self._interrupted = False
            raise KeyboardInterrupt

    def forget_interrupt(self) -> None:
        self._interrupted = False

    @contextmanager
    def interruptible(self, allowed: bool = True) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        before, self._may_interrupt = self._may_interrupt, allowed
        try:
            if self._interrupted:
                self.on_interrupt()
            yield
        finally:
            self._may_interrupt = before
        if self._interrupted:
            self.on_interrupt()

    def ask(
        self,
        kind: str,
        /,
        batches: Iterable[tuple[bytes, int]] = (),
        read: Reader | None = None,
        line: int = 0,
        **fields: Any,
    ) -> wire.Json:
        """`kind` is a struct in session/requests.h. What `read` makes of the batches sent back is the "result"."""
        body, nodes = messages.flattened(fields)
        with self._lock, self.interruptible(False):
            for data, records in batches:
                self._channel.send(wire.BATCH, data, records)
            self.reporter.flush()
            self._serial += 1
            released = [self._released.pop(0) for _ in range(len(self._released))]
            message = {"line": line, "released": released, "body": messages.tagged(kind, **body)}
            self._channel.send_json(wire.CONTROL, {"serial": self._serial, "nodes": nodes, "message": message})
            reply, frames = self._receive()
            while reply["serial"] != self._serial:  # to an action that the script interrupted
                reply, frames = self._receive()
            answer: wire.Json = reply.get("answer", {})
            if frames or read:
                answer["result"] = self._take(frames, read, line, "arrow" if fields.get("arrow") else "pickle")
        if "error" in reply:
            from pyspark.errors import from_engine

            raise from_engine(reply["error"], of_query=kind != "RunJob")
        return answer

    def release_with(self, owner: object, kind: str, number: int) -> None:
        """Once nothing refers to `owner`, the engine may drop its side too."""
        weakref.finalize(owner, self._released.append, (kind, number))

    def forget_owners(self) -> None:
        """A stopped context has dropped everything, and the next must not hear of it."""
        self._released = []

    def _take(self, frames: list[wire.Frame], read: Reader | None, line: int, format: str) -> Any:
        from pyspark import accumulators

        def batches() -> Iterator[bytes]:
            while frames:
                if (frame := frames.pop()).kind == wire.BATCH:
                    yield frame.data

        meter = Meter(self.reporter, "decode", "toDriverPython", "driverPython", "driverPython", line)
        meter.set_format(format)
        for update in (frame.data for frame in frames if frame.kind == wire.ACCUMULATORS):
            began = start()
            accumulators.apply_updates(update)
            meter.add(began, 0, len(update))
        frames.reverse()
        result = read(batches(), meter) if read else None
        meter.close()
        self.reporter.flush()
        return result

    def _send_events(self, events: wire.Json) -> None:
        with self._lock, self.interruptible(False):
            self._channel.send_json(wire.EVENTS, events)

    def _receive(self) -> tuple[wire.Json, list[wire.Frame]]:
        frames = []
        while (frame := self._channel.receive()).kind != wire.CONTROL:
            frames.append(frame)
        return json.loads(frame.data), frames


connection: Engine | None = None  # stays None in a worker
