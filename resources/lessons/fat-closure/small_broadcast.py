"""Broadcast the field that is read."""

import random

from pyspark.sql import SparkSession


def job(sc):
    desk = Desk()
    ids = sc.range(0, 12, 1, 6)
    shared = sc.broadcast(desk.tariffs)
    quotes = ids.map(lambda n: shared.value[n])
    total = round(quotes.sum())
    print("total:", total)


class Desk:
    def __init__(self):
        rng = random.Random(1)
        self.tariffs = [rng.random() for _ in range(4000)]
        # No task reads this.
        self.archive = rng.randbytes(200_000)

    def quote(self, n):
        return self.tariffs[n]


if __name__ == "__main__":
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext)
