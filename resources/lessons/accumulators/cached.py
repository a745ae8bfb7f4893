"""Cache, so that the map runs once."""

import argparse

from pyspark.sql import SparkSession


def job(sc, rows, parts):
    seen = sc.accumulator(0)

    def note(n):
        seen.add(1)
        return n

    ids = sc.range(0, rows, 1, parts)
    noted = ids.map(note).cache()
    print("rows:", noted.count())
    print("sum:", noted.sum())
    print("seen:", seen.value)


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=10_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=4
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext, **knobs)
