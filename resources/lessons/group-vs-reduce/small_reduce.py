"""Add up, then shuffle the sums."""

from operator import add

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
sc = spark.sparkContext

shops = "rye ely ayr hay".split() * 5
sales = sc.parallelize(
    [
        (shop, 1.0 + n * 5 % 9)
        for n, shop in enumerate(shops)
    ],
    2,
)
totals = sales.reduceByKey(add, 2)
answer = dict(totals.collect())
print("total:", sum(answer.values()))
