"""A nightly report, with crossings in plain sight."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark, rows):
    n = F.col("id")
    shout = F.udf(lambda s: s + "!")
    ids = spark.range(0, rows, 1, 4)
    sales = ids.withColumn("k", n % 50)
    shops = spark.range(50).toDF("k")
    small = F.broadcast(shops)
    both = sales.join(small, "k")
    tag = F.md5(n.cast("string"))
    both = both.withColumn("a", tag)
    loud = shout("a").alias("a")
    both = both.select("k", loud)
    both = both.where(F.col("k") < 40)
    both.cache()
    by_shop = both.groupBy("k").count()
    found = by_shop.collect()
    names = ", ".join(["a", "b"])
    texts = both.rdd.map(lambda r: r.a)
    print(len(found), names)
    print(texts.count())


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=100_000)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
