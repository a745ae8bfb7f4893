"""Scala: class Outer { class Inner extends Serializable }."""

import argparse

from crossings import jvm
from crossings.jvm import AnyRef, Serializable
from pyspark.sql import SparkSession

jvm.package("shop")


def job(spark):
    class Outer(AnyRef):
        class Inner(Serializable):
            def twice(self, x):
                return x * 2

        def run(self, rdd):
            inner = self.Inner()
            return rdd.map(lambda x: inner.twice(x)).count()

    sc = jvm.Context(spark)
    rdd = sc.parallelize(range(8), 4)
    Outer().run(rdd)


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
