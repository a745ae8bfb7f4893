"""Cache each day's orders and read them twice. Older days are evicted to make room."""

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


def job(spark, rows, days):
    sc = jvm.Context(spark)
    name = spark.conf.get("shop.level", "MEMORY_ONLY")
    level = getattr(StorageLevel, name)
    total = 0
    for _ in range(days):
        orders = sc.parallelize(range(rows), 4).map(order)
        orders.persist(level)
        total += orders.count()
        total += orders.filter(lambda o: o.paid).count()
    print("total:", total)


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=500_000)
    cli.add_argument("--days", type=int, default=5)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
