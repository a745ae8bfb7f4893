"""Call Python for each batch, as an Arrow array."""

import argparse

from pyspark.sql import SparkSession
from pyspark.sql import functions as F


def job(spark, rows, parts):
    @F.arrow_udf("string")
    def tidy(texts):
        import pyarrow.compute as pc

        texts = pc.utf8_trim(texts, " ")
        return pc.utf8_lower(texts)

    n = F.col("id") % 5000
    raw = F.concat(F.lit(" Port-"), n)
    ids = spark.range(0, rows, 1, parts)
    clean = tidy(raw)
    size = F.sum(F.length(clean))
    total = ids.agg(size).first()
    print("total:", total[0])


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=500_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=4
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
