"""Address is registered. But a task returns an array of them."""

import argparse

from crossings import jvm
from crossings.jvm import CaseClass
from pyspark.sql import SparkSession

jvm.package("shop")


def job(spark):
    class Address(CaseClass):
        city: str
        zip: int

    sc = jvm.Context(spark)
    zips = sc.parallelize(range(100), 2)
    found = zips.map(lambda z: Address("Oslo", z))
    print("counted:", found.count())
    found.collect()


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
