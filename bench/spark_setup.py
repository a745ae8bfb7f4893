"""Finds real Spark in a conda environment."""

import os
from pathlib import Path


def use_spark(spark: Path) -> None:
    os.environ |= {"JAVA_HOME": str(spark / "lib" / "jvm"), "PYSPARK_PYTHON": str(spark / "bin" / "python")}
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PATH": f"{spark / 'bin'}:{os.environ['PATH']}"}
    # A local cluster's workers need both, to launch their executors.
    os.environ |= {
        "SPARK_HOME": str(next(spark.glob("lib/python3*/site-packages/pyspark"))),
        "SPARK_SCALA_VERSION": "2.13",
    }
