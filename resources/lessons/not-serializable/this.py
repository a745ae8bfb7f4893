"""Scala: def run(rdd) = rdd.map(x => x * rate), in a class that is not Serializable."""

import argparse

from crossings import jvm
from crossings.jvm import AnyRef
from pyspark.sql import SparkSession

jvm.package("shop")


def job(spark):
    class Connection(AnyRef):
        pass

    class Pricing(AnyRef):
        rate: int
        db: Connection

        def run(self, rdd):
            return rdd.map(lambda x: x * self.rate).count()

    sc = jvm.Context(spark)
    rdd = sc.parallelize(range(8), 4)
    Pricing(2, Connection()).run(rdd)


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
