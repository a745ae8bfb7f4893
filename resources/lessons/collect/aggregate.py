"""Bring a summary."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark, rows, parts):
    ids = spark.range(0, rows, 1, parts)
    text = F.col("id").cast("string")
    bills = ids.withColumn("token", F.md5(text))
    digit = F.substring("token", 1, 1)
    groups = bills.groupBy(digit)
    home = groups.count().collect()
    print("rows:", len(home))


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=200_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=8
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
