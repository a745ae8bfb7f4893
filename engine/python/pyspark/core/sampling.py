"""Random samples. The draws are made in PySpark's order, so a seed picks the same records."""

import math
import sys
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise, repeat
from typing import TYPE_CHECKING, Any

from pyspark.core.actions import Actions

if TYPE_CHECKING:
    from random import Random

    from pyspark.rdd import RDD


def _generator(seed: int | None) -> "Random":
    from random import Random

    return Random(seed)


def _poisson(random: "Random", mean: float) -> int:
    arrivals = 0
    if mean < 20:
        floor, product = math.exp(-mean), random.random()
        while product > floor:
            arrivals, product = arrivals + 1, product * random.random()
    else:
        elapsed = random.expovariate(mean)
        while elapsed < 1:
            arrivals, elapsed = arrivals + 1, elapsed + random.expovariate(mean)
    return arrivals


def _copies(random: "Random", replace: bool, fraction: float) -> int:
    return _poisson(random, fraction) if replace else random.random() < fraction


def _fraction_for(wanted: int, total: int, replace: bool) -> float:
    """Enough that one pass nearly always yields `wanted` records."""
    fraction = wanted / total
    if replace:
        return fraction + (9 if wanted < 12 else 5) * math.sqrt(fraction / total)
    margin = -math.log(5e-5) / total
    return min(1, fraction + margin + math.sqrt(margin * margin + 2 * margin * fraction))


class Sampling(Actions):
    def _drawn(self, seed: int | None, copies_of: Callable[["Random", Any], int]) -> "RDD":
        base = _generator(None).randint(0, sys.maxsize) if seed is None else seed

        def draw(index: int, records: Iterator[Any]) -> Iterator[Any]:
            random = _generator(base ^ index)
            for _ in range(10):  # neighbouring seeds start alike
                random.randint(0, 1)
            for record in records:
                if copies := copies_of(random, record):
                    yield from repeat(record, copies)

        return self._then(draw, True)

    def sample(self, withReplacement: bool, fraction: float, seed: int | None = None) -> "RDD":
        if not fraction >= 0:
            raise ValueError("Fraction must be nonnegative.")
        return self._drawn(seed, lambda random, _: _copies(random, withReplacement, fraction))

    def sampleByKey(self, withReplacement: bool, fractions: dict[Any, float], seed: int | None = None) -> "RDD":
        for fraction in fractions.values():
            assert fraction >= 0, f"Negative fraction value: {fraction}"
        pairs = self._then(lambda _, records: ((key, value) for key, value in records), True)
        return pairs._drawn(seed, lambda random, pair: _copies(random, withReplacement, fractions[pair[0]]))

    def randomSplit(self, weights: list[float], seed: int | None = None) -> "list[RDD]":
        if not all(weight >= 0 for weight in weights):
            raise ValueError("Weights must be nonnegative")
        if not (total := sum(weights)) > 0:
            raise ValueError("Sum of weights must be positive")
        shared = _generator(None).getrandbits(32) if seed is None else seed

        def between(low: float, high: float) -> "RDD":
            return self._drawn(shared, lambda random, _: low <= random.random() < high)

        return [between(*span) for span in pairwise(accumulate((weight / total for weight in weights), initial=0.0))]

    def takeSample(self, withReplacement: bool, num: int, seed: int | None = None) -> list[Any]:
        if num < 0:
            raise ValueError("Sample size cannot be negative.")
        if not num or not self.getNumPartitions() or not (total := self.count()):
            return []
        random = _generator(seed)
        if num >= total and not withReplacement:
            chosen = self.collect()
        else:
            fraction = _fraction_for(num, total, withReplacement)
            while len(chosen := self.sample(withReplacement, fraction, seed).collect()) < num:
                seed = random.randint(0, sys.maxsize)
        random.shuffle(chosen)
        return chosen[:num]
