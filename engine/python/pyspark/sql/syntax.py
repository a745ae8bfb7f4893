"""The nodes that both DataFrame calls and SQL text are made into."""

import datetime
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import combinations
from typing import Any

from crossings.errors import UnsupportedError
from crossings.messages import Node
from pyspark.errors import AnalysisException
from pyspark.sql import ddl, inference
from pyspark.sql import types as t

_JOIN_TYPES = {
    "Inner": "inner",
    "Cross": "cross",
    "LeftOuter": "left leftouter",
    "RightOuter": "right rightouter",
    "FullOuter": "outer full fullouter",
    "LeftSemi": "semi leftsemi",
    "LeftAnti": "anti leftanti",
}
JOIN_HINTS = {
    **dict.fromkeys(("broadcast", "broadcastjoin", "mapjoin"), "Broadcast"),
    **dict.fromkeys(("merge", "shuffle_merge", "mergejoin"), "Merge"),
    "shuffle_hash": "ShuffledHash",
    "shuffle_replicate_nl": "Cartesian",
}
_NUMPY_TYPES = {"int8": "byte", "int16": "short", "int32": "int", "int64": "long", "float32": "float"}
_MOST_GROUPING_SETS = 4096


def call(name: str, *arguments: Node) -> Node:
    return Node("Call", name=name, arguments=arguments)


def alias(value: Node, *names: str) -> Node:
    return Node("Alias", value=value, names=names)


def cast(value: Node, kind: t.DataType | str, tolerant: bool = False) -> Node:
    return Node("Cast", value=value, type=ddl.as_type(kind).json(), tolerant=tolerant)


def parts_of(name: str) -> list[str]:
    """Split at the dots that stand outside backticks."""
    pieces = re.findall(r"(?:^|\.)(?:`((?:[^`]|``)*)`(?=\.|\Z)|([^.]*))", name)
    return [quoted.replace("``", "`") or plain for quoted, plain in pieces]


def name(text: str) -> Node:
    if text == "*" or text.endswith(".*"):
        return Node("Star", owner=parts_of(text)[:-1])
    return Node("Name", parts=parts_of(text))


def typed(kind: t.DataType | str, text: str | None = None) -> Node:
    return Node("Literal", type=ddl.as_type(kind).json(), text=text)


def _number(value: int | Decimal) -> Node:
    if isinstance(value, int) and -(1 << 63) <= value < 1 << 63:
        return typed(t.IntegerType() if -(1 << 31) <= value < 1 << 31 else t.LongType(), str(value))
    digits = format(Decimal(value), "f")
    whole, _, fraction = digits.lstrip("-0").partition(".")
    return typed(t.DecimalType(max(len(whole + fraction), 1), len(fraction)), digits)


def literal(value: Any) -> Node:
    if type(value).__module__ == "numpy" and not value.shape:
        kind = _NUMPY_TYPES.get(value.dtype.name)
        return typed(kind, str(value)) if kind else literal(value.item())
    if type(value) is int or isinstance(value, Decimal):
        return _number(value)
    if isinstance(value, datetime.datetime | datetime.timedelta):
        held = t.TimestampType() if isinstance(value, datetime.datetime) else t.DayTimeIntervalType()
        return Node("Microseconds", type=held.json(), count=held.toInternal(value))
    if isinstance(value, bytes | bytearray):
        return Node("Binary", bytes=list(value))
    if isinstance(value, str):
        return typed(t.StringType(), str(value))
    if value is None:
        return typed(t.NullType())
    if isinstance(value, bool | float | datetime.date):
        return typed(inference.type_of(value), str(value))
    raise UnsupportedError(f"a literal of type {type(value).__name__}")


def text_of(node: Node) -> str | None:
    """That of a literal."""
    return node["text"] if node.kind == "Literal" else None


def join_type(how: str) -> str:
    word = how.lower().replace("_", "")
    for kind, spellings in _JOIN_TYPES.items():
        if word in spellings.split():
            return kind
    known = ", ".join(" ".join(_JOIN_TYPES.values()).split())
    message = f"Unsupported join type '{how}'. Supported join types include: {known}."
    raise AnalysisException(message, "UNSUPPORTED_JOIN_TYPE")


def _joined(groups: Iterable[Sequence[Node]]) -> list[Node]:
    return [key for group in groups for key in group]


def limit_grouping_sets(count: int) -> None:
    if count > _MOST_GROUPING_SETS:
        raise UnsupportedError(f"more than {_MOST_GROUPING_SETS:,} grouping sets")


def rollup(groups: Sequence[Sequence[Node]]) -> list[list[Node]]:
    return [_joined(groups[:count]) for count in range(len(groups), -1, -1)]


def cube(groups: Sequence[Sequence[Node]]) -> list[list[Node]]:
    """In Spark's order, which is that of the sets' grouping_id."""
    limit_grouping_sets(2 ** len(groups))
    places = range(len(groups))
    choices = [choice for size in range(len(groups) + 1) for choice in combinations(places, size)]
    choices.sort(key=lambda choice: [place not in choice for place in places])
    return [_joined(groups[place] for place in choice) for choice in choices]
