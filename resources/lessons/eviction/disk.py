"""What is evicted goes to disk."""

import argparse
import os

from pyspark import StorageLevel
from pyspark.sql import SparkSession


def job(sc, rows, parts):
    computed = sc.accumulator(0)

    def noise(ns):
        computed.add(1)
        return (os.urandom(100) for _ in ns)

    ids = sc.range(0, rows, 1, parts)
    level = StorageLevel.MEMORY_AND_DISK
    old = ids.mapPartitions(noise).persist(level)
    new = ids.mapPartitions(noise).persist(level)
    old.count()
    new.count()
    before = computed.value
    old.count()
    print("again:", computed.value - before)


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=160_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=8
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext, **knobs)
