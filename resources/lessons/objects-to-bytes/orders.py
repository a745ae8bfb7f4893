"""Weigh one order, and then cache many."""

import argparse

from crossings import jvm
from crossings.jvm import CaseClass, Long, StorageLevel
from pyspark.sql import SparkSession

jvm.package("shop")


def job(spark, rows):
    class Order(CaseClass, uid=1):
        id: Long
        item: str
        quantity: int
        price: float
        paid: bool

    def order(i):
        item = "item-" + i % 1000
        price = i % 400 * 0.25
        n, paid = i % 10 + 1, i % 2 == 0
        return Order(i, item, n, price, paid)

    sc = jvm.Context(spark)
    tea = Order(7, "tea", 2, 4.5, True)
    writer = jvm.Serializer(spark.conf.getAll)
    print("live:", jvm.size_of(tea))
    print("alone:", len(writer.serialize(tea)))

    level = spark.conf.get("shop.level", "MEMORY_ONLY")
    orders = sc.parallelize(range(rows), 4).map(order)
    orders.persist(getattr(StorageLevel, level))
    orders.count()


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=100_000)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
