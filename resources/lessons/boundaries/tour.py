"""Count words on the executors."""

import argparse

from pyspark import SparkFiles
from pyspark.sql import SparkSession


def job(sc, rows, partitions):
    home = SparkFiles.getRootDirectory()
    ids = sc.range(rows, numSlices=partitions)
    ids.map(sentence).saveAsTextFile(home + "/in")

    lines = sc.textFile(home + "/in").cache()
    stop = sc.broadcast({"the", "a", "of"})
    counts = (
        lines.flatMap(str.split)
        .filter(lambda w: w not in stop.value)
        .map(lambda w: (w, 1))
        .reduceByKey(lambda a, b: a + b)
    )
    print("words:", counts.count())


def sentence(n):
    words = (f"w{n * i % 997}" for i in range(1, 9))
    return "the " + " ".join(words)


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=20_000)
    cli.add_argument(
        "--partitions", type=int, default=4
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext, **knobs)
