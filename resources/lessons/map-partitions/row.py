"""Open a connection for every row."""

import argparse
import sqlite3

from pyspark.sql import SparkSession


def job(sc, rows, parts):
    opened = sc.accumulator(0)

    def double(n):
        db = sqlite3.connect(":memory:")
        opened.add(1)
        found = db.execute("select 2 * ?", [n])
        return found.fetchone()[0]

    ids = sc.range(0, rows, 1, parts)
    total = ids.map(double).sum()
    print("total:", total)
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
