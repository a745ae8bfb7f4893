"""Cut the numbers into partitions."""

import argparse

from pyspark.sql import SparkSession


def job(sc, rows, parts):
    numbers = sc.range(0, rows, 1, parts)
    squares = numbers.map(lambda n: n * n)
    print("total:", squares.sum())


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=500_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=4
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext, **knobs)
