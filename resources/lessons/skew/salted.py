"""Give each visit one of 32 salts, and each page all of them."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark, rows, hot, parts):
    n = F.col("id")
    page = F.when(n % 100 < hot, 0)
    page = page.otherwise(n % 200)
    ids = spark.range(0, rows, 1, parts)
    visits = ids.withColumn("page", page)
    pages = spark.range(200)
    title = n.cast("string").alias("title")
    pages = pages.select(n.alias("page"), title)
    visits = visits.withColumn("s", n % 32)
    salts = F.expr("sequence(0, 31)")
    pages = pages.withColumn("s", F.explode(salts))
    on = ["page", "s"]
    pages = pages.hint("merge")
    both = visits.join(pages, on)
    # Real work for each joined row: a signed link.
    link = F.concat_ws("/", "title", "id")
    signed = F.sha2(F.sha2(link, 512), 512)
    total = both.agg(F.sum(F.instr(signed, "a")))
    print("total:", total.first()[0])


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=400_000)
    cli.add_argument("--hot", type=int, default=90)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=4
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
