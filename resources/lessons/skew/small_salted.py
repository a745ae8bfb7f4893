"""A salt splits page 1's visits."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark):
    n = F.col("id")
    page = F.when(n % 5 > 0, 1)
    page = page.otherwise(n % 2 + 2)
    ids = spark.range(0, 20, 1, 2)
    visits = ids.withColumn("page", page)
    pages = spark.range(1, 4, 1, 1)
    pages = pages.toDF("page")
    salt = 3 + n % 4
    visits = visits.withColumn("s", salt)
    salts = F.expr("sequence(3L, 6L)")
    pages = pages.withColumn("s", F.explode(salts))
    on = ["page", "s"]
    pages = pages.hint("merge")
    both = visits.join(pages, on)
    print("total:", len(both.collect()))


if __name__ == "__main__":
    with SparkSession.builder.getOrCreate() as spark:
        job(spark)
