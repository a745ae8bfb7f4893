"""A release registers the same classes in another order."""

import argparse

from crossings import jvm
from crossings.jvm import CaseClass
from pyspark.sql import SparkSession

jvm.package("shop")


class Address(CaseClass):
    city: str
    zip: int


class Warehouse(CaseClass):
    name: str
    shelves: int


def kryo(*names):
    classes = ",".join(f"shop.{name}" for name in names)
    return jvm.Serializer(
        {
            "spark.serializer": jvm.KRYO,
            "spark.kryo.classesToRegister": classes,
        }
    )


def job(spark):
    # The classes that each release
    # registers, in order.
    old = kryo("Address", "Warehouse")
    new = kryo("Warehouse", "Address")

    oslo = Address("Oslo", 150)
    saved = old.serialize(oslo)
    back = new.deserialize(saved)
    print("bytes:", saved.hex(" "))
    print("read back:", back)
    print("intact:", int(back == oslo))


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
