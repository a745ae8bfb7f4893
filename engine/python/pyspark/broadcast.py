import pickle
from collections.abc import MutableMapping
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from crossings import engine, task
from crossings.layouts import collection_paused
from crossings.meter import start
from pyspark.errors import PySparkRuntimeError, SparkException

_known: "MutableMapping[int, Broadcast[Any]]" = WeakValueDictionary() if engine.connection else {}


class Broadcast[T]:
    """Pickles as its number alone. A worker unpickles the value on first use, and keeps it for later tasks."""

    def __init__(self, number: int, line: int, cargo: str, pickled: bytes | None = None) -> None:
        self._number = number
        self._line = line
        self._cargo = cargo
        self._pickled = pickled
        self._destroyed = False
        _known[number] = self

    def __reduce__(self) -> tuple[Any, ...]:
        self._require_driver("reduced")
        return _find, (self._number, self._line, self._cargo)

    @cached_property
    def value(self) -> T:
        return pickle.loads(self._pickled) if self._pickled else self._load()  # type: ignore[no-any-return]

    def unpersist(self, blocking: bool = False) -> None:
        self._require_driver("unpersisted").ask("Withdraw", id=self._number, destroy=False)

    def destroy(self, blocking: bool = False) -> None:
        self._require_driver("destroyed").ask("Withdraw", id=self._number, destroy=True)
        self._destroyed = True
        self._pickled = None

    def _require_driver(self, operation: str) -> engine.Engine:
        if not engine.connection:
            raise PySparkRuntimeError(f"Broadcast can only be {operation} in driver.", "INVALID_BROADCAST_OPERATION")
        self._require_alive()
        return engine.connection

    def _require_alive(self) -> None:
        if self._destroyed:
            raise SparkException(f"Attempted to use Broadcast({self._number}) after it was destroyed")

    def _load(self) -> Any:
        self._require_alive()
        current = task.current()
        # A broadcast function's value is its pickle, so reading that is only a copy.
        step = "copy" if self._cargo == "function" else "decode"
        meter = current.meter(step, "broadcast", "disk", "worker", self._line, self._cargo)
        began = start()
        try:
            with open(current.header["broadcasts"][str(self._number)], "rb") as file, collection_paused():
                value = pickle.load(file)
                meter.add(began, 0, file.tell())
        except AttributeError as error:
            error.add_note(
                "Real Spark fails here too: a broadcast names its classes and does not carry them. Move the class to a "
                "module of its own, or broadcast plain data."
            )
            raise
        meter.close()
        current.spent_as("workerFunction", meter)
        return value


def _find(number: int, line: int, cargo: str) -> Broadcast[Any]:
    if task.running and str(number) not in task.running.header["broadcasts"]:
        raise PySparkRuntimeError(f"Broadcast variable `{number}` not loaded.", "BROADCAST_VARIABLE_NOT_LOADED")
    return _known.get(number) or Broadcast(number, line, cargo)


def keep_only(needed: dict[str, str]) -> None:
    """As on Spark, a worker forgets the values that its next task does not use."""
    for number in [number for number in _known if str(number) not in needed]:
        del _known[number]
