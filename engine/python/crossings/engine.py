"""The driver's line to the engine. session/session.cpp is the other end."""

import json
import threading
from collections.abc import Iterable
from typing import Any, NamedTuple

from crossings import wire
from crossings.meter import Reporter


class Reply(NamedTuple):
    fields: wire.Json
    frames: list[wire.Frame]

    def checked(self) -> wire.Json:
        if "error" in self.fields:
            from pyspark.errors import SparkException

            raise SparkException(self.fields["error"], self.fields["line"])
        return self.fields


class Engine:
    def __init__(self) -> None:
        self._channel = wire.Channel()
        # A script's threads take turns, so their jobs run one after another.
        self.lock = threading.RLock()
        self.reporter = Reporter(self._send_events, "driverPython")
        greeting = self._receive()
        self.source, self.path, *self.arguments = (frame.data for frame in greeting.frames)
        self.settings: dict[str, str] = greeting.fields["settings"]
        self.scratch: str = greeting.fields["scratch"]

    def exchange(self, verb: str, batches: Iterable[tuple[bytes, int]] = (), **fields: Any) -> Reply:
        with self.lock:
            for data, records in batches:
                self._channel.send(wire.BATCH, data, records)
            self.reporter.flush()
            self._channel.send_json(wire.CONTROL, {"do": verb, **fields})
            return self._receive()

    def ask(self, verb: str, batches: Iterable[tuple[bytes, int]] = (), **fields: Any) -> wire.Json:
        return self.exchange(verb, batches, **fields).checked()

    def _send_events(self, events: wire.Json) -> None:
        with self.lock:
            self._channel.send_json(wire.EVENTS, events)

    def _receive(self) -> Reply:
        frames = []
        while (frame := self._channel.receive()).kind != wire.CONTROL:
            frames.append(frame)
        return Reply(json.loads(frame.data), frames)


connection: Engine | None = None  # stays None in a worker
