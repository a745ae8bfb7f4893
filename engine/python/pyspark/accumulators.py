import pickle
from typing import Any, Self

from crossings import task
from pyspark.errors import PySparkRuntimeError

_on_driver: "dict[int, Accumulator[Any]]" = {}


class AccumulatorParam[T]:
    def zero(self, value: T) -> T:
        raise NotImplementedError

    def addInPlace(self, value1: T, value2: T) -> T:
        raise NotImplementedError


class AddingAccumulatorParam(AccumulatorParam[Any]):
    def __init__(self, zero_value: Any) -> None:
        self.zero_value = zero_value

    def zero(self, value: Any) -> Any:
        return self.zero_value

    def addInPlace(self, value1: Any, value2: Any) -> Any:
        value1 += value2
        return value1


class Accumulator[T]:
    """A task gets a copy that starts at zero. What it added comes back with its result, if it succeeds."""

    def __init__(self, aid: int, value: T, accum_param: AccumulatorParam[T]) -> None:
        self.aid = aid
        self.accum_param = accum_param
        self._value = value

    def __reduce__(self) -> tuple[Any, ...]:
        return _copy_for_task, (self.aid, self.accum_param.zero(self._value), self.accum_param)

    @property
    def value(self) -> T:
        self._require_driver()
        return self._value

    @value.setter
    def value(self, value: T) -> None:
        self._require_driver()
        self._value = value

    def add(self, term: T) -> None:
        self._value = self.accum_param.addInPlace(self._value, term)

    def __iadd__(self, term: T) -> Self:
        self.add(term)
        return self

    def __str__(self) -> str:
        return str(self._value)

    def __repr__(self) -> str:
        return f"Accumulator<id={self.aid}, value={self._value}>"

    def _require_driver(self) -> None:
        if task.running:
            message = "Value `Accumulator.value` cannot be accessed inside tasks."
            raise PySparkRuntimeError(message, "VALUE_NOT_ACCESSIBLE")


def _copy_for_task(aid: int, zero: Any, param: AccumulatorParam[Any]) -> Accumulator[Any]:
    known = task.running.accumulators if task.running else _on_driver
    return known.setdefault(aid, Accumulator(aid, zero, param))


def create(value: Any, param: AccumulatorParam[Any] | None) -> Accumulator[Any]:
    if param is None:
        kind = next((kind for kind in (int, float, complex) if isinstance(value, kind)), None)
        if kind is None:
            raise TypeError(f"No default accumulator param for type {type(value)}")
        param = AddingAccumulatorParam(kind())
    aid = len(_on_driver)
    return _on_driver.setdefault(aid, Accumulator(aid, value, param))


def apply_updates(updates: bytes) -> None:
    for aid, term in pickle.loads(updates):
        _on_driver[aid].add(term)
