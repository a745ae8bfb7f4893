"""Weigh one order, and then cache many."""

import argparse

from crossings import jvm
from crossings.jvm import CaseClass, Long, StorageLevel
from pyspark.sql import SparkSession

jvm.package("shop")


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


def job(spark, rows):
    sc = jvm.Context(spark)
    tea = Order(7, "tea", 2, 4.5, True)
    conf = spark.conf.getAll
    writer = jvm.Serializer(conf)
    alone = writer.serialize(tea)
    print("live:", jvm.size_of(tea))
    print("alone:", len(alone))

    name = spark.conf.get("shop.level", "MEMORY_ONLY")
    level = getattr(StorageLevel, name)
    ids = sc.parallelize(range(rows), 4)
    orders = ids.map(order)
    orders.persist(level)
    orders.count()


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=100_000)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
