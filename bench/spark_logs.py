"""Cuts one application's event log into a log for each round, with no path, host or user in it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow

type Event = dict[str, Any]

_OPENING = ("LogStart", "ResourceProfileAdded", "ExecutorAdded", "BlockManagerAdded", "EnvironmentUpdate")
_EMPTIED = ("Details", "details", "Log Urls", "Attributes", "Full Stack Trace", "Stack Trace", "modifiedConfigs")
_KEPT_PROPERTIES = ("spark.sql.execution.id", "spark.job.description")
_FOLDERS = re.compile(r"(?:file:)?(?<![\w)\]])/(?:[\w.@=-]+/)+")
_ADDRESS = re.compile(r"\b\d+\.\d+\.\d+\.\d+\b")


class Round(NamedTuple):
    variant: str
    number: int
    first_mark: int
    last_mark: int
    began: int  # in milliseconds, as is the next
    ended: int
    failed: bool


def _kind(event: Event) -> str:
    return str(event["Event"]).removeprefix("SparkListener")


def _scrubbed(value: Any, key: str = "") -> Any:
    if key in _EMPTIED:
        return type(value)() if value else value
    if key == "Host":
        return "host"
    if key == "Properties":
        return _scrubbed({name: value[name] for name in _KEPT_PROPERTIES if name in value})
    if isinstance(value, dict):
        return {name: _scrubbed(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_scrubbed(item) for item in value]
    return _ADDRESS.sub("host", _FOLDERS.sub("", value)) if isinstance(value, str) else value


class RoundLog(NamedTuple):
    """One round as an application of its own, which starts and ends when its script did."""

    round: Round
    opening: list[Event]
    events: list[Event]

    def _opened(self, event: Event, settings: dict[str, str]) -> Event:
        if _kind(event) == "EnvironmentUpdate":
            master = event["Spark Properties"]["spark.master"]
            master = master if master.startswith("local") else "standalone"
            emptied: Event = {name: {} for name in event if name != "Event"}
            return event | emptied | {"Spark Properties": settings | {"spark.master": master}}
        return event | {"Timestamp": self.round.began} if "Timestamp" in event else event

    def packed(self, title: str, settings: dict[str, str]) -> bytes:
        start = {"App Name": title, "App ID": f"round-{self.round.number}", "Timestamp": self.round.began, "User": ""}
        events = [
            *(self._opened(event, settings) for event in self.opening),
            {"Event": "SparkListenerApplicationStart"} | start,
            *self.events,
            {"Event": "SparkListenerApplicationEnd", "Timestamp": self.round.ended},
        ]
        lines = "".join(json.dumps(_scrubbed(event), separators=(",", ":")) + "\n" for event in events)
        return bytes(pyarrow.Codec("zstd", 15).compress(lines.encode(), asbytes=True))


def _of_its_own(events: list[Event]) -> list[Event]:
    """A task of a job that failed can end after its round has, and so inside the next."""
    stages = {stage for event in events if _kind(event) == "JobStart" for stage in event["Stage IDs"]}
    return [event for event in events if "Stage ID" not in event or event["Stage ID"] in stages]


def cut(log: Path, rounds: list[Round]) -> Iterator[RoundLog]:
    events = [json.loads(line) for line in log.read_text().splitlines()]
    marks = {event["RDD ID"]: place for place, event in enumerate(events) if _kind(event) == "UnpersistRDD"}
    for one in rounds:
        first, last = marks[one.first_mark], marks[one.last_mark]
        opening = [event for event in events[:first] if _kind(event) in _OPENING]
        yield RoundLog(one, opening, _of_its_own(events[first + 1 : last]))
