"""The lambda captures a large array."""

import argparse

from crossings import jvm
from crossings.jvm import CaseClass, Long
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


def job(spark, entries, parts):
    sc = jvm.Context(spark)
    table = sc.parallelize(range(entries), 2).map(order).collect()
    ids = sc.parallelize(range(24), parts)
    prices = ids.map(lambda i: table[i].price)
    print("total:", prices.sum())


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--entries", type=int, default=100_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=12
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
