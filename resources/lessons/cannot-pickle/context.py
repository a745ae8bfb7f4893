"""The lambda reads sc, so it captures sc."""

import argparse

from pyspark.sql import SparkSession


def job(sc, rows, parts):
    ids = sc.range(0, rows, 1, parts)
    moved = ids.map(lambda n: n + sc.defaultParallelism)
    print("total:", moved.sum())


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=1_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=4
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext, **knobs)
