"""Add them in one call."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark, columns):
    n = F.col("id")
    names = [f"q{i}" for i in range(columns)]
    survey = spark.range(0, 10000, 1, 4)
    survey = survey.withColumns(
        {name: n % (i + 2) for i, name in enumerate(names)}
    )
    every = map(F.sum, names)
    sums = survey.agg(*every)
    print("total:", sum(sums.first()))


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--columns", type=int, default=150)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
