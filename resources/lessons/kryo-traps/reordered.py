"""A release registers the same classes in another order."""

import argparse

from crossings import jvm
from crossings.jvm import CaseClass
from pyspark.sql import SparkSession

jvm.package("shop")


def job(spark):
    class Address(CaseClass):
        city: str
        zip: int

    class Warehouse(CaseClass):
        name: str
        shelves: int

    def kryo(classes):
        return jvm.Serializer({
            "spark.serializer": jvm.KRYO,
            "spark.kryo.classesToRegister": classes,
        })

    old = kryo("shop.Address,shop.Warehouse")
    new = kryo("shop.Warehouse,shop.Address")
    oslo = Address("Oslo", 150)
    saved = old.serialize(oslo)
    back = new.deserialize(saved)
    print(saved.hex(" "), "is", back)
    print("right:", int(back == oslo))


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
