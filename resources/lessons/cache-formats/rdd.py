"""Cache dicts, then add up one field."""

import argparse

from pyspark.sql import SparkSession


def job(spark, rows, parts):
    def reading(n):
        return {
            "serial": n,
            "sensor": n % 2000,
            "site": f"site-{n % 250}",
            "samples": [n % 13, n % 17],
        }

    sc = spark.sparkContext
    ids = sc.range(0, rows, 1, parts)
    kept = ids.map(reading).cache()
    kept.count()
    one = kept.map(lambda r: r["sensor"])
    print("total:", one.sum())


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=100_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=4
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
