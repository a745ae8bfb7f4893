"""Each class keeps its id, whatever the order."""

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


def kryo(registrator):
    return jvm.Serializer(
        {
            "spark.serializer": jvm.KRYO,
            "spark.kryo.registrator": registrator,
        }
    )


def job(spark):
    class Old(jvm.KryoRegistrator):
        def registerClasses(self, k):
            k.register(Address, 501)
            k.register(Warehouse, 502)

    class New(jvm.KryoRegistrator):
        def registerClasses(self, k):
            k.register(Warehouse, 502)
            k.register(Address, 501)

    old = kryo("shop.Old")
    new = kryo("shop.New")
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
