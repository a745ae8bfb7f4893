"""The same filter in Python, where the optimizer cannot see it."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark, rows, parts):
    n = F.col("id")
    ids = spark.range(0, rows, 1, parts)
    note = F.md5(n.cast("string"))
    sales = ids.select(n, (n % 50).alias("shop"), note)
    spread = sales.repartition("shop")
    few = spread.rdd.filter(lambda row: row.id % 10 == 0)
    shops = few.map(lambda row: row.shop).collect()
    print("sales:", len(shops))


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=100_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=4
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
