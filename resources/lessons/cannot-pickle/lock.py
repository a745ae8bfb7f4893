"""The lock is two objects deep."""

import argparse
import threading

from pyspark.sql import SparkSession


def job(sc, rows, parts):
    meter = Meter()
    ids = sc.range(0, rows, 1, parts)
    moved = ids.map(meter.advance)
    print("total:", moved.sum())


class Meter:
    def __init__(self):
        self.step = 2
        self.log = Log()

    def advance(self, n):
        return n + self.step


class Log:
    def __init__(self):
        self.guard = threading.Lock()


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=1_000)
    cli.add_argument(
        "--partitions", dest="parts", type=int, default=4
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext, **knobs)
