"""Cache, shuffle and broadcast the same orders."""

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


def job(spark, rows, objects):
    sc = jvm.Context(spark)
    ids = sc.parallelize(range(rows), 4)
    orders = ids.map(order)
    orders.persist(StorageLevel.MEMORY_ONLY_SER)
    pairs = orders.keyBy(lambda o: o.id)
    pairs.partitionBy(4).count()

    # Each order is three objects.
    many = sc.parallelize(range(objects // 3), 4).map(order)
    table = sc.broadcast(many.collect())
    few = sc.parallelize(range(1000), 4)
    prices = few.map(lambda i: table.value[i].price)
    print("total:", prices.sum())


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=200_000)
    cli.add_argument("--objects", type=int, default=1_000_000)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
