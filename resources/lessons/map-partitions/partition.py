"""Open one for each partition."""

import argparse
import sqlite3

from pyspark.sql import SparkSession


def job(sc, rows, parts):
    opened = sc.accumulator(0)

    def double(ns):
        db = sqlite3.connect(":memory:")
        opened.add(1)
        for n in ns:
            found = db.execute("select 2 * ?", [n])
            yield found.fetchone()[0]

    ids = sc.range(0, rows, 1, parts)
    print("total:", ids.mapPartitions(double).sum())
    print("connections:", opened.value)


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=2_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=8
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext, **knobs)
