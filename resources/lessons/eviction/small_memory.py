"""What is evicted is gone."""

import os

from pyspark import StorageLevel
from pyspark.sql import SparkSession


def job(sc):
    taken = sc.accumulator(0)

    def photo(n):
        taken.add(1)
        return n, os.urandom(1_000_000)

    ids = sc.range(0, 6, 1, 6)
    level = StorageLevel.MEMORY_ONLY
    old = ids.map(photo).persist(level)
    new = ids.map(photo).persist(level)
    old.count()
    new.count()
    before = taken.value
    old.count()
    print("again:", taken.value - before)


if __name__ == "__main__":
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext)
