"""Add up first, then shuffle the sums."""

from operator import add

from pyspark.sql import SparkSession

SHOPS = ["rye", "ely", "ayr", "hay"] * 5
ROWS = [(shop, 1.0 + n * 5 % 9) for n, shop in enumerate(SHOPS)]


def job(sc):
    sales = sc.parallelize(ROWS, 2)
    sums = sales.reduceByKey(add, 2)
    home = dict(sums.collect())
    total = sum(home.values())
    print("total:", total)


if __name__ == "__main__":
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext)
