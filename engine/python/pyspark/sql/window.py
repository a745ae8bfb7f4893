import sys
from dataclasses import dataclass, replace
from typing import Any, Self

from crossings.messages import Node
from pyspark.sql import syntax
from pyspark.sql.column import Column, named, nodes, spread

_FAR = 1 << 63


def _offset(bound: int) -> Node | None:
    return None if abs(bound) >= sys.maxsize else syntax.literal(bound)


@dataclass(frozen=True, eq=False)
class WindowSpec:
    _keys: tuple[Column, ...] = ()
    _orders: tuple[Column, ...] = ()
    _frame: tuple[bool, int, int] | None = None

    def partitionBy(self, *cols: Any) -> Self:
        return replace(self, _keys=tuple(map(named, spread(cols))))

    def orderBy(self, *cols: Any) -> Self:
        return replace(self, _orders=tuple(map(named, spread(cols))))

    def rowsBetween(self, start: int, end: int) -> Self:
        return replace(self, _frame=(True, start, end))

    def rangeBetween(self, start: int, end: int) -> Self:
        return replace(self, _frame=(False, start, end))

    def _applied(self, function: Column) -> Column:
        frame = None
        if self._frame:
            of_rows, start, end = self._frame
            frame = {"ofRows": of_rows, "start": _offset(start), "end": _offset(end)}
        keys = {"partitionBy": nodes(self._keys), "orderBy": nodes(self._orders)}
        return Column(Node("Over", function=function._node, frame=frame, **keys))


class Window:
    unboundedPreceding, currentRow, unboundedFollowing = -_FAR, 0, _FAR - 1
    partitionBy, orderBy = WindowSpec().partitionBy, WindowSpec().orderBy
    rowsBetween, rangeBetween = WindowSpec().rowsBetween, WindowSpec().rangeBetween
