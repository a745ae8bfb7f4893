"""A nightly report, with crossings in plain sight."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark, rows):
    n = F.col("id")
    loud = F.udf(str.upper)
    df = spark.range(rows)
    df = df.withColumn("k", n % 50)
    ks = spark.range(40).toDF("k")
    ks = F.broadcast(ks)
    df = df.join(ks, "k")
    tag = F.md5(n.cast("string"))
    df = df.withColumn("a", tag)
    a = loud("a").alias("a")
    df = df.select("k", a)
    df.cache()
    sums = df.groupBy("k").count()
    found = sums.collect()
    both = ", ".join(["a", "b"])
    sizes = df.rdd.map(len)
    print(len(found), both)
    print(sizes.count())


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=100_000)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
