"""Most visits are to page 0."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()

n = F.col("id")
page = F.when(n % 6 > 0, 0)
page = page.otherwise(n % 12 / 6 + 1)
ids = spark.range(0, 24, 1, 2)
visits = ids.withColumn(
    "page", page.cast("long")
)
pages = spark.range(0, 3, 1, 1)
pages = pages.toDF("page")
on = ["page"]
pages = pages.hint("merge")
both = visits.join(pages, on)
print("total:", len(both.collect()))
