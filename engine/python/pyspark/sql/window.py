import sys
from dataclasses import dataclass, replace
from typing import Any, Self

from pyspark.sql.column import Column, call, named, spread, typed
from pyspark.sql.types import LongType

_FAR = 1 << 63


@dataclass(frozen=True, eq=False)
class WindowSpec:
    _keys: tuple[Column, ...] = ()
    _orders: tuple[Column, ...] = ()
    _frame: tuple[bool, int, int] | None = None

    def partitionBy(self, *cols: Any) -> Self:
        return replace(self, _keys=tuple(map(named, spread(cols))))

    def orderBy(self, *cols: Any) -> Self:
        return replace(self, _orders=tuple(key if key._is_order() else key.asc() for key in map(named, spread(cols))))

    def rowsBetween(self, start: int, end: int) -> Self:
        return replace(self, _frame=(True, start, end))

    def rangeBetween(self, start: int, end: int) -> Self:
        return replace(self, _frame=(False, start, end))

    def _applied(self, function: Column) -> Column:
        of_rows, *bounds = self._frame or (not self._orders, -_FAR, 0 if self._orders else _FAR)
        ends = [typed(LongType(), str(-_FAR if bound <= -sys.maxsize else min(bound, _FAR - 1))) for bound in bounds]
        return call("over", function, of_rows, *ends, *self._keys, *self._orders)


class Window:
    unboundedPreceding, currentRow, unboundedFollowing = -_FAR, 0, _FAR - 1
    partitionBy, orderBy = WindowSpec().partitionBy, WindowSpec().orderBy
    rowsBetween, rangeBetween = WindowSpec().rowsBetween, WindowSpec().rangeBetween
