"""Broadcast the table, and join."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark, rows, codes, parts):
    zones = {n: f"zone-{n % 7}" for n in range(codes)}
    ids = spark.range(0, rows, 1, parts)
    code = F.col("id") % codes
    sent = ids.select(code).toDF("code")
    table = spark.createDataFrame(
        zones.items(), "code long, zone string"
    )
    small = F.broadcast(table)
    zoned = sent.join(small, "code")
    names = zoned.select("zone")
    count = names.distinct().count()
    print("zones:", count)


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=500_000)
    cli.add_argument("--codes", type=int, default=5_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=4
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
