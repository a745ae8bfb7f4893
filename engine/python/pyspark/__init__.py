"""The part of PySpark's API that Crossings runs on its own engine. docs/pyspark.md lists it."""

import sys
from typing import Any

from crossings.errors import UnsupportedError
from pyspark.accumulators import Accumulator, AccumulatorParam
from pyspark.broadcast import Broadcast
from pyspark.conf import SparkConf
from pyspark.context import SparkContext
from pyspark.files import SparkFiles
from pyspark.rdd import RDD
from pyspark.storagelevel import StorageLevel
from pyspark.taskcontext import TaskContext

__version__ = SparkContext.version
__all__ = [
    "RDD",
    "Accumulator",
    "AccumulatorParam",
    "Broadcast",
    "SparkConf",
    "SparkContext",
    "SparkFiles",
    "StorageLevel",
    "TaskContext",
]


def __getattr__(name: str) -> Any:
    if name in ("Row", "SQLContext", "HiveContext"):
        from pyspark import sql

        return getattr(sql, name)
    raise AttributeError(f"module 'pyspark' has no attribute '{name}'")


class _RefuseTheRest:
    """Asked last, and so only for the modules that this package lacks."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> None:
        if name.startswith("pyspark."):
            raise UnsupportedError(name)


sys.meta_path.append(_RefuseTheRest)
