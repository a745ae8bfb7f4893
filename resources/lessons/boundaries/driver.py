"""Bring every line home, and count there."""

import argparse
from collections import Counter

from pyspark import SparkFiles
from pyspark.sql import SparkSession


def job(sc, rows, parts):
    path = SparkFiles.get("text")
    ids = sc.range(0, rows, 1, parts)
    text = ids.map(sentence)
    text.saveAsTextFile(path)

    lines = sc.textFile(path).collect()
    counts = Counter(" ".join(lines).split())
    del counts["the"]
    print("words:", len(counts))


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
