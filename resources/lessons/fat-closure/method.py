"""Ship a method, and so its object."""

import argparse
import random

from pyspark.sql import SparkSession


def job(sc, scale, parts):
    desk = Desk(scale)
    ids = sc.range(0, 20_000, 1, parts)
    quotes = ids.map(desk.quote)
    print("total:", round(quotes.sum()))


class Desk:
    def __init__(self, scale):
        rng = random.Random(1)
        count = 150_000 * scale
        self.tariffs = [rng.random() for _ in range(count)]
        # No task reads this.
        self.archive = rng.randbytes(8_000_000 * scale)

    def quote(self, n):
        return self.tariffs[n]


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--scale", type=int, default=1)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=8
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext, **knobs)
