"""Cache flat columns, then add up one."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark, rows, parts):
    n = F.col("id")
    prefix = F.lit("site-")
    site = F.concat(prefix, n % 250)
    ids = spark.range(0, rows, 1, parts)
    kept = ids.select(
        n.alias("serial"),
        (n % 2000).alias("sensor"),
        site.alias("site"),
    ).cache()
    kept.count()
    total = kept.agg(F.sum("sensor"))
    print("total:", total.first()[0])


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=100_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=4
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
