"""Bring only what is needed."""

import argparse

from pyspark.sql import SparkSession

SHOPS = ["rye", "ely", "ayr", "hay"]


def sale(n):
    return {"shop": SHOPS[n % 4], "price": 2.5 + n % 9, "bill": n}


def job(sc, rows):
    sales = sc.range(0, rows, 1, 2).map(sale)
    home = sales.map(lambda s: s["price"]).collect()
    total = sum(home)
    print("total:", total)


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=200_000)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext, **knobs)
