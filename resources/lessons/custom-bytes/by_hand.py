"""The class writes its own fields, in fewer bytes."""

import argparse

from crossings import jvm
from crossings.jvm import Serializable, StorageLevel, Transient
from pyspark.sql import SparkSession

jvm.package("shop")


class Sale(Serializable, uid=1):
    id: Transient[int]
    item: Transient[str]
    cups: Transient[int]

    def writeObject(self, out):
        out.defaultWriteObject()
        out.writeInt(self.id)
        out.writeUTF(self.item)
        out.writeByte(self.cups)

    def readObject(self, source):
        source.defaultReadObject()
        self.id = source.readInt()
        self.item = source.readUTF()
        self.cups = source.readByte()


def job(spark, rows):
    sc = jvm.Context(spark)
    ids = sc.parallelize(range(rows), 2)
    sales = ids.map(lambda i: Sale(i, "tea-" + i % 50, i % 9 + 1))
    sales.persist(StorageLevel.MEMORY_ONLY_SER).count()
    print("cups:", round(sales.map(lambda s: s.cups).sum()))


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    cli.add_argument("--rows", type=int, default=200_000)
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
