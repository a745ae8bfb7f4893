"""Append to the driver's list, it seems."""

import argparse

from pyspark.sql import SparkSession


def job(sc, rows, parts):
    seen = []

    def note(n):
        seen.append(n)
        return n

    ids = sc.range(0, rows, 1, parts)
    noted = ids.map(note)
    print("rows:", noted.count())
    print("sum:", noted.sum())
    print("seen:", len(seen))


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=10_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=4
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext, **knobs)
