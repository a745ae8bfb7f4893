"""In spark-shell, on one line: val rate = 2; val db = new Connection; rdd.map(_ * rate)."""

import argparse

from crossings import jvm
from crossings.jvm import AnyRef
from pyspark.sql import SparkSession

jvm.package("shop")


def job(spark):
    class Connection(AnyRef):
        pass

    sc = jvm.Context(spark)
    rdd = sc.parallelize(range(8), 4)
    line = jvm.Line(rate=2, db=Connection())
    more = rdd.map(lambda x: x * line.rate)
    print("counted:", more.count())


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
