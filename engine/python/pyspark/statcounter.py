import math
from collections.abc import Iterable
from copy import deepcopy
from typing import Any, Self


class StatCounter:
    """Welford's running mean and variance, merged in Spark's order of operations so that the last digits agree."""

    def __init__(self, values: Iterable[Any] | None = None) -> None:
        self.n = 0
        self.mu: Any = 0.0
        self.m2: Any = 0.0
        self.maxValue: Any = -math.inf
        self.minValue: Any = math.inf
        for value in values if values is not None else ():
            self.merge(value)

    def merge(self, value: Any) -> Self:
        self.n += 1
        distance = value - self.mu
        self.mu += distance / self.n
        self.m2 += distance * (value - self.mu)
        self._widen(value, value)
        return self

    def mergeStats(self, other: "StatCounter") -> Self:
        mine, theirs = self.n, other.n
        if mine == 0:
            vars(self).update(vars(other))
        elif theirs:
            total, distance = mine + theirs, other.mu - self.mu
            if theirs * 10 < mine:
                self.mu = self.mu + distance * theirs / total
            elif mine * 10 < theirs:
                self.mu = other.mu - distance * mine / total
            else:
                self.mu = (self.mu * mine + other.mu * theirs) / total
            self.m2 += other.m2 + distance * distance * mine * theirs / total
            self.n = total
            self._widen(other.minValue, other.maxValue)
        return self

    def _widen(self, low: Any, high: Any) -> None:
        if hasattr(low, "shape"):
            import numpy

            self.minValue, self.maxValue = numpy.minimum(self.minValue, low), numpy.maximum(self.maxValue, high)
        else:  # a NaN sticks, as it does in the NumPy functions that Spark uses
            if low < self.minValue or low != low:
                self.minValue = float(low)
            if high > self.maxValue or high != high:
                self.maxValue = float(high)

    def copy(self) -> Self:
        return deepcopy(self)

    def count(self) -> int:
        return self.n

    def mean(self) -> Any:
        return self.mu

    def sum(self) -> Any:
        return self.n * self.mu

    def min(self) -> Any:
        return self.minValue

    def max(self) -> Any:
        return self.maxValue

    def variance(self) -> Any:
        return self.m2 / self.n if self.n else math.nan

    def sampleVariance(self) -> Any:
        return self.m2 / (self.n - 1) if self.n > 1 else math.nan

    def stdev(self) -> Any:
        return _root(self.variance())

    def sampleStdev(self) -> Any:
        return _root(self.sampleVariance())

    def asDict(self, sample: bool = False) -> dict[str, Any]:
        variance = self.variance() if sample else self.sampleVariance()  # the wrong way round, as in PySpark
        totals = {"count": self.n, "mean": self.mu, "sum": self.sum(), "min": self.minValue, "max": self.maxValue}
        return totals | {"stdev": _root(variance), "variance": variance}

    def __repr__(self) -> str:
        return f"(count: {self.n}, mean: {self.mu}, stdev: {self.stdev()}, max: {self.maxValue}, min: {self.minValue})"


def _root(value: Any) -> Any:
    return value**0.5 if hasattr(value, "shape") else math.sqrt(value)
