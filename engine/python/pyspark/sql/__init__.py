from typing import Any

from crossings.errors import Refusal
from pyspark.sql.row import Row
from pyspark.sql.session import SparkSession

__all__ = ["Row", "SparkSession"]


def __getattr__(name: str) -> Any:
    if name[0].isupper():
        return Refusal(f"pyspark.sql.{name}")
    raise AttributeError(f"module 'pyspark.sql' has no attribute '{name}'")
