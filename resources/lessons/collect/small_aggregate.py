"""Bring a summary."""

import os

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark):
    # Each bill has a scan of 256 KB.
    scan = F.udf(lambda _: os.urandom(256_000), "binary")
    ids = spark.range(0, 24, 1, 4)
    bills = ids.withColumn("scan", scan("id"))
    size = F.sum(F.length("scan"))
    home = bills.agg(size).collect()
    print("rows:", len(home))


if __name__ == "__main__":
    with SparkSession.builder.getOrCreate() as spark:
        job(spark)
