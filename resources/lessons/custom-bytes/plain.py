"""Java serialization writes every field as it is."""

import argparse

from crossings import jvm
from crossings.jvm import Serializable, StorageLevel
from pyspark.sql import SparkSession

jvm.package("shop")


class Sale(Serializable, uid=1):
    id: int
    item: str
    cups: int


def job(spark, rows):
    sc = jvm.Context(spark)
    ids = sc.parallelize(range(rows), 2)
    sales = ids.map(lambda i: Sale(i, "tea-" + i % 50, i % 9 + 1))
    sales.persist(StorageLevel.MEMORY_ONLY_SER).count()
    print("cups:", round(sales.map(lambda s: s.cups).sum()))


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=200_000)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
