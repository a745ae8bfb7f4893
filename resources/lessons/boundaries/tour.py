"""Count words on the executors."""

import argparse

from pyspark import SparkFiles
from pyspark.sql import SparkSession


def job(sc, rows, parts):
    path = SparkFiles.get("text")
    ids = sc.range(0, rows, 1, parts)
    text = ids.map(sentence)
    text.saveAsTextFile(path)

    lines = sc.textFile(path).cache()
    stop = sc.broadcast({"the", "of"})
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
        "--partitions", dest="parts", type=int, default=4
    )
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark.sparkContext, **knobs)
