"""Send the table once to each executor."""

import argparse

from pyspark.sql import SparkSession


def job(sc, rows, table, parts):
    zones = {c: c * c % 7 for c in range(table)}
    ids = sc.range(0, rows, 1, parts)
    orders = ids.map(lambda n: (n * 31 % table, n))
    shared = sc.broadcast(zones)
    found = orders.map(lambda o: shared.value[o[0]])
    print("total:", found.sum())


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=100_000)
    cli.add_argument("--table", type=int, default=20_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=8
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext, **knobs)
