"""Each field is a column, and each step is a loop over a batch of it."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark, rows):
    i = F.col("id")
    orders = spark.range(0, rows, 1, 4).select(
        F.concat(F.lit("item-"), i % 1000).alias("item"),
        (i % 10 + 1).alias("quantity"),
        (i % 400 * 0.25).alias("price"),
        (i % 2 == 0).alias("paid"),
    ).cache()
    orders.count()
    due = F.col("price") * F.col("quantity")
    paid = orders.where(F.col("paid"))
    sums = paid.groupBy("item").agg(F.sum(due))
    print("total:", sum(row[1] for row in sums.collect()))


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=1_000_000)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
