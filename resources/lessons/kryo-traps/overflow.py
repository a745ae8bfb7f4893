"""A large record streams through a shuffle, but a zero value must fit the buffer."""

import argparse

from crossings import jvm
from pyspark.sql import SparkSession

jvm.package("shop")


def job(spark):
    sc = jvm.Context(spark)
    size = 65 << 20
    big = bytes(size)
    one = sc.parallelize(range(1), 1)
    pairs = one.map(lambda i: (i, jvm.zeros(size)))
    moved = pairs.partitionBy(2)
    print("shuffled:", moved.count())
    pairs.aggregateByKey(big, lambda a, b: a, lambda a, b: a)


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
