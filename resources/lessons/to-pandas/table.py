"""Bring a table to pandas. A setting decides how it travels."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark, rows, parts):
    n = F.col("id")
    ids = spark.range(0, rows, 1, parts)
    bills = ids.withColumn("due", n / 7)
    table = bills.toPandas()
    print("total:", table["id"].sum())


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=200_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=4
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
