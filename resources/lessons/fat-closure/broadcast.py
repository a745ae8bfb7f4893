"""Broadcast the field that is read."""

import argparse
import random

from pyspark.sql import SparkSession


def job(sc, scale, partitions):
    desk = Desk(scale)
    ids = sc.range(20_000, numSlices=partitions)
    shared = sc.broadcast(desk.tariffs)
    quotes = ids.map(lambda n: shared.value[n])
    print("total:", round(quotes.sum()))


class Desk:
    def __init__(self, scale):
        rng = random.Random(1)
        self.tariffs = [
            rng.random() for _ in range(50_000 * scale)
        ]
        # No task reads this.
        self.archive = rng.randbytes(4_000_000 * scale)

    def quote(self, n):
        return self.tariffs[n]


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--scale", type=int, default=1)
    cli.add_argument(
        "--partitions", type=int, default=8
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext, **knobs)
