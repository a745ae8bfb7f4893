"""Sends functions and broadcast values from the driver's Python to the engine, and reports what they hold."""

import pickle
from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from crossings.errors import could_not_serialize
from crossings.meter import Meter, Reporter, Start, start
from crossings.script import Call, current_call
from crossings.shipping import PlainShipment, Shipment
from pyspark.broadcast import Broadcast

if TYPE_CHECKING:
    from pyspark.context import SparkContext

next_broadcast = count().__next__
_inspected: dict[tuple[int, str], tuple[int, int]] = {}  # by line and name: the command's size, and its own


class Command(NamedTuple):
    data: bytes
    broadcasts: list[Broadcast[Any]]
    line: int  # of its heaviest function

    def numbers(self) -> list[int]:
        return [broadcast._number for broadcast in self.broadcasts]


def _report_culprit(reporter: Reporter, shipment: Shipment, calls: Sequence[Call], error: Exception) -> None:
    from crossings import closures

    for call in calls:
        for name, function in call.shipped:
            if chain := closures.path_to_culprit(shipment, name, function):
                too_deep = "recursion" in str(error).lower()
                fix = "Flatten this structure." if too_deep else closures.usual_fix(shipment.latest)
                failure = "is nested too deeply to pickle" if too_deep else f"is a {chain[-1]['type']}"
                failure = f"{chain[-1]['path'][-200:]} {failure}"
                captures = chain if len(chain) <= 100 else chain[:10]
                reporter.post("closureShipped", name=name, line=call.line, captures=captures, failure=failure, fix=fix)
                error.add_note(f"The {call.name} on line {call.line} ships {name}, and {failure}. {fix}")
                error._script_line = call.line  # type: ignore[attr-defined]
                return


def _pickle(reporter: Reporter, shipment: Shipment, value: Any, calls: Sequence[Call], what: str) -> bytes:
    try:
        return shipment.pickle(value)
    except Exception as cause:
        error = could_not_serialize(cause, what)
        _report_culprit(reporter, shipment, calls, error)
        raise error from None


def _inspect(reporter: Reporter, shipment: Shipment, calls: Sequence[Call], size: int) -> int:
    """Reports each of the user's functions, unless a command of about this size has shown it already."""
    from crossings.closures import Scales

    scales = Scales(shipment)
    heaviest = (0, calls[-1].line)
    names: set[tuple[int, str]] = set()
    for line, name, function in ((call.line, *shipped) for call in calls for shipped in call.shipped):
        while (line, name) in names:  # two lambdas on one line
            name += "′"
        names.add((line, name))
        earlier, weight = _inspected.get((line, name), (-size - 4096, 0))
        if abs(size - earlier) > size // 10 + 2048 and shipment.carried(function):
            try:
                closure = scales.weigh(name, function)
            except Exception:  # explaining a job must never fail it
                continue
            reporter.post("closureShipped", line=line, **closure)
            _inspected[line, name] = size, (weight := closure["bytes"])
        heaviest = max(heaviest, (weight, line))
    return heaviest[1]


def _crossed(reporter: Reporter, cargo: str, line: int, began: Start, size: int) -> None:
    meter = Meter(reporter, "encode", "fromDriverPython", "driverPython", "driver", line, cargo)
    meter.add(began, 0, size)
    meter.close()


def _publish(context: "SparkContext", data: bytes, line: int, cargo: str) -> Broadcast[Any]:
    number = next_broadcast()
    context._engine.ask("Broadcast", [(data, 1)], id=number, line=line, function=cargo == "function")
    broadcast: Broadcast[Any] = Broadcast(number, line, cargo, data if cargo != "function" else None)
    context._engine.release_with(broadcast, "Broadcast", number)
    return broadcast


def ship_value(context: "SparkContext", value: Any) -> Broadcast[Any]:
    reporter, call = context._engine.reporter, current_call()
    began = start()
    data = _pickle(reporter, PlainShipment(), value, [call._replace(shipped=(("value", value),))], "broadcast")
    _crossed(reporter, "broadcastValue", call.line, began, len(data))
    return _publish(context, data, call.line, "broadcastValue")


def ship_command(context: "SparkContext", command: Any, calls: Sequence[Call]) -> Command:
    reporter, shipment = context._engine.reporter, Shipment()
    began = start()
    data = _pickle(reporter, shipment, command, calls, "object")
    ended = start()
    line = _inspect(reporter, shipment, calls, len(data))
    now = start()  # the time spent inspecting is taken out again
    _crossed(reporter, "function", line, (began[0] + now[0] - ended[0], began[1] + now[1] - ended[1]), len(data))
    broadcasts = [held for held, _ in shipment.reductions.values() if isinstance(held, Broadcast)]
    if len(data) > context._auto_broadcast_above:
        broadcasts.append(_publish(context, pickle.dumps(data, pickle.HIGHEST_PROTOCOL), line, "function"))
        data = pickle.dumps(broadcasts[-1], pickle.HIGHEST_PROTOCOL)
    return Command(data, broadcasts, line)
