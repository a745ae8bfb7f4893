"""The table is made again wherever it is first used."""

import argparse

from crossings import jvm
from crossings.jvm import Serializable
from pyspark.sql import SparkSession

jvm.package("shop")


class Rates(Serializable, uid=1):
    size: int

    @jvm.transient_lazy
    def table(self):
        return jvm.tabulate(self.size, lambda i: i * 0.25)


def job(spark, rows):
    sc = jvm.Context(spark)
    rates = Rates(50_000)
    ids = sc.parallelize(range(rows), 6)
    due = ids.map(lambda i: rates.table[i % rates.size])
    print("total:", due.sum())


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=200_000)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
