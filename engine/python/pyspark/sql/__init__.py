from typing import Any

from crossings.errors import Refusal
from pyspark.sql.column import Column
from pyspark.sql.dataframe import DataFrame
from pyspark.sql.group import GroupedData
from pyspark.sql.readwriter import DataFrameReader, DataFrameWriter
from pyspark.sql.row import Row
from pyspark.sql.session import SparkSession
from pyspark.sql.window import Window, WindowSpec

__all__ = [
    "Window",
    "WindowSpec",
    "Column",
    "DataFrame",
    "DataFrameReader",
    "DataFrameWriter",
    "GroupedData",
    "Row",
    "SparkSession",
]


def __getattr__(name: str) -> Any:
    if name[0].isupper():
        return Refusal(f"pyspark.sql.{name}")
    raise AttributeError(f"module 'pyspark.sql' has no attribute '{name}'")
