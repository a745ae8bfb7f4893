"""Shuffle every sale, then add up."""

import argparse

from pyspark.sql import SparkSession


def job(sc, rows, shops, parts):
    ids = sc.range(0, rows, 1, parts)
    sales = ids.map(lambda n: (n % shops, n % 9973))
    groups = sales.groupByKey()
    totals = groups.mapValues(sum)
    answer = dict(totals.collect())
    total = sum(answer.values())
    print("total:", total)


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=200_000)
    cli.add_argument("--shops", type=int, default=100)
    cli.add_argument("--partitions", dest="parts", type=int, default=4)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext, **knobs)
