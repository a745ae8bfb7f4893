"""Scala: private val logger = new Logger, used inside map."""

import argparse

from crossings import jvm
from crossings.jvm import AnyRef, Serializable
from pyspark.sql import SparkSession

jvm.package("shop")


def job(spark):
    class Logger(AnyRef):
        def debug(self, message):
            pass

    class Pipeline(Serializable):
        logger: Logger = Logger()

        def step(self, x):
            self.logger.debug("row")
            return x

    sc = jvm.Context(spark)
    rdd = sc.parallelize(range(8), 4)
    rdd.map(Pipeline().step).count()


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
