"""Three fixes: val r = rate; @transient val db; and a connection made in the task."""

import argparse

from crossings import jvm
from crossings.jvm import AnyRef, Serializable, Transient
from pyspark.sql import SparkSession

jvm.package("shop")


def job(spark):
    class Connection(AnyRef):
        pass

    class Pricing(Serializable):
        rate: int
        db: Transient[Connection]

        def with_copy(self, rdd):
            rate = self.rate
            return rdd.map(lambda x: x * rate)

        def with_this(self, rdd):
            return rdd.map(lambda x: x * self.rate)

        def with_own(self, rdd):
            return rdd.map(lambda x: (x, Connection())).keys()

    sc = jvm.Context(spark)
    rdd = sc.parallelize(range(8), 4)
    p = Pricing(2, Connection())
    total = p.with_copy(rdd).count()
    total += p.with_this(rdd).count()
    total += p.with_own(rdd).count()
    print("counted:", total)


if __name__ == "__main__":
    cli = argparse.ArgumentParser()
    knobs = vars(cli.parse_args())
    with SparkSession.builder.getOrCreate() as spark:
        job(spark, **knobs)
