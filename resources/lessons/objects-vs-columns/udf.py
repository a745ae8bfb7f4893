"""One step that the engine cannot see inside."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark, rows):
    i = F.col("id")
    prefix = F.lit("item-")
    item = F.concat(prefix, i % 1000)
    ids = spark.range(0, rows, 1, 4)
    orders = ids.select(
        item.alias("item"),
        (i % 10 + 1).alias("quantity"),
        (i % 400 * 0.25).alias("price"),
        (i % 2 == 0).alias("paid"),
    ).cache()
    orders.count()
    times = F.udf(lambda p, q: p * q, "double")
    due = times("price", "quantity")
    paid = orders.where(F.col("paid"))
    items = paid.groupBy("item")
    sums = items.agg(F.sum(due))
    home = dict(sums.collect())
    print("total:", sum(home.values()))


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=1_000_000)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
