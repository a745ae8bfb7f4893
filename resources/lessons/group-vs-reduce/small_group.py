"""Shuffle every sale, then add up."""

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
groups = sales.groupByKey(2)
totals = groups.mapValues(sum)
answer = dict(totals.collect())
print("total:", sum(answer.values()))
