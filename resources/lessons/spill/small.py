"""Sort many small partitions."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark, rows):
    ids = spark.range(0, rows, 1, 32)
    text = F.col("id").cast("string")
    done = ids.select(F.md5(text).alias("c")).sortWithinPartitions(
        "c"
    )
    # A rank needs the sort to stay.
    r = F.monotonically_increasing_id()
    ranked = done.select(r.alias("r"))
    both = ranked.agg(F.count("r"), F.max("r"))
    print("rows:", both.first()[0])


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=400_000)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
