"""Count on the executors."""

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


def job(spark, rows):
    sc = jvm.Context(spark)
    orders = sc.parallelize(range(rows), 4).map(order)
    print("orders:", orders.count())


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=400_000)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
