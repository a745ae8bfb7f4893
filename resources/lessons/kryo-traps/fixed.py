"""Each class keeps its id, whatever the order."""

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

    class Old(jvm.KryoRegistrator):
        def registerClasses(self, kryo):
            kryo.register(Address, 501)
            kryo.register(Warehouse, 502)

    class New(jvm.KryoRegistrator):
        def registerClasses(self, kryo):
            kryo.register(Warehouse, 502)
            kryo.register(Address, 501)

    def kryo(registrator):
        return jvm.Serializer({
            "spark.serializer": jvm.KRYO,
            "spark.kryo.registrator": registrator,
        })

    oslo = Address("Oslo", 150)
    saved = kryo("shop.Old").serialize(oslo)
    back = kryo("shop.New").deserialize(saved)
    print(saved.hex(" "), "is", back)
    print("right:", int(back == oslo))


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
