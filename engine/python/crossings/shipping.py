"""Pickles what the driver ships to executors, and keeps what the closure inspector needs to explain it."""

import copyreg
import io
import pickle
from functools import cached_property
from types import FunctionType, MethodType
from typing import Any

import cloudpickle


def _has_custom_pickling(kind: type) -> bool:
    hooks = ("__reduce_ex__", "__reduce__", "__getstate__", "__getnewargs__", "__getnewargs_ex__")
    return any(hook in vars(base) for base in kind.__mro__[:-1] for hook in hooks) or issubclass(kind, list | dict)


class Shipment(cloudpickle.Pickler):  # type: ignore[misc]
    """The one real pickling pass. It notes what each custom hook returned, so that none is ever run again."""

    by_value = True

    def __init__(self) -> None:
        self._buffer = io.BytesIO()
        super().__init__(self._buffer, pickle.HIGHEST_PROTOCOL)
        self._custom: dict[type, bool] = {}
        self.reductions: dict[int, tuple[Any, Any]] = {}  # by id: the object, kept alive, and its reduction
        self.latest: Any = None  # after a failure, the culprit

    def pickle(self, value: Any) -> bytes:
        self.dump(value)
        return self._buffer.getvalue()

    def carried(self, value: Any) -> bool:
        """One call may feed several commands, as aggregateByKey does, each with only some of its arguments."""
        if type(value) is MethodType:
            return self.carried(value.__self__)
        return id(value) in self.reductions or id(value) in self._memoized

    @cached_property
    def _memoized(self) -> dict[int, Any]:
        return self.memo.copy()  # type: ignore[no-any-return]

    def reducer_override(self, obj: Any) -> Any:
        self.latest = obj
        kind = type(obj)
        if kind is FunctionType or issubclass(kind, type):
            reduction = super().reducer_override(obj) if self.by_value else NotImplemented
        else:
            if kind not in self._custom:
                self._custom[kind] = kind in self.dispatch_table or _has_custom_pickling(kind)
            if not self._custom[kind]:
                return NotImplemented
            reducer = self.dispatch_table.get(kind)
            reduction = reducer(obj) if reducer else obj.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
            if isinstance(reduction, tuple):  # its items come as iterators, which one pass would use up
                items = tuple(None if part is None else list(part) for part in reduction[3:5])
                reduction = reduction[:3] + items + reduction[5:]
        self.reductions[id(obj)] = (obj, reduction)
        return replay(reduction)


class PlainShipment(Shipment):
    """As PySpark pickles a broadcast value: functions and classes go by name only."""

    by_value = False
    dispatch_table = copyreg.dispatch_table


def replay(reduction: Any) -> Any:
    if not isinstance(reduction, tuple):
        return reduction
    return reduction[:3] + tuple(None if part is None else iter(part) for part in reduction[3:5]) + reduction[5:]
