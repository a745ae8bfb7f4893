import sys
from typing import Any, Self

from crossings.errors import no_attribute
from pyspark.conf import SparkConf
from pyspark.context import SparkContext
from pyspark.rdd import RDD
from pyspark.sql import creation
from pyspark.sql.catalog import Catalog
from pyspark.sql.conf import as_setting
from pyspark.sql.dataframe import DataFrame
from pyspark.sql.link import Link
from pyspark.sql.readwriter import DataFrameReader
from pyspark.sql.udf import UDFRegistration


class Builder:
    def __init__(self) -> None:
        self._options: dict[str, str] = {}

    def __get__(self, *_: object) -> "Builder":
        """Each use of SparkSession.builder starts afresh."""
        return Builder()

    def config(
        self, key: str | None = None, value: Any = None, conf: SparkConf | None = None, *, map: Any = None
    ) -> Self:
        pairs = conf.getAll() if conf is not None else map.items() if map is not None else [(key, value)]
        self._options |= {str(name): as_setting(setting) for name, setting in pairs}
        return self

    def appName(self, name: str) -> Self:
        return self.config("spark.app.name", name)

    def master(self, master: str) -> Self:
        return self.config("spark.master", master)

    def enableHiveSupport(self) -> Self:
        return self.config("spark.sql.catalogImplementation", "hive")

    def getOrCreate(self) -> "SparkSession":
        context = SparkContext._active_spark_context
        if context and any(context._conf.get(key) != value for key, value in self._options.items()):
            print(
                "WARN SparkSession: Using an existing Spark session; only runtime SQL configurations will take effect.",
                file=sys.stderr,
            )
        session = SparkSession.getActiveSession() or SparkSession(
            SparkContext.getOrCreate(SparkConf().setAll(self._options.items()))
        )
        session.conf._change(
            {
                key: value
                for key, value in self._options.items()
                if key.startswith("spark.sql.") and session.conf.get(key, None) != value
            }
        )
        session.conf._settings |= self._options
        return session

    _UNSUPPORTED = "create remote"

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)


class SparkSession:
    Builder = Builder
    builder = Builder()
    version = SparkContext.version

    def __init__(self, sparkContext: SparkContext) -> None:
        self.sparkContext = self._sc = sparkContext
        self._link: Link = Link(self, sparkContext, lambda parts: self.catalog._find(parts))
        self.conf = self._link.conf
        self.udf = UDFRegistration(self._link)
        self.catalog: Catalog = Catalog(self._link)

    @classmethod
    def getActiveSession(cls) -> "SparkSession | None":
        link = Link.if_active()
        return link.session if link else None

    def range(self, start: int, end: int | None = None, step: int = 1, numPartitions: int | None = None) -> DataFrame:
        partitions = self.sparkContext.defaultParallelism if numPartitions is None else numPartitions
        bounds = (0, start) if end is None else (start, end)
        return creation.numbers(self._link, *map(int, (*bounds, step, partitions)))

    def createDataFrame(
        self, data: Any, schema: Any = None, samplingRatio: float | None = None, verifySchema: bool = True
    ) -> DataFrame:
        return creation.create(self._link, data, schema, samplingRatio, verifySchema)

    @property
    def read(self) -> DataFrameReader:
        return DataFrameReader(self._link)

    def sql(self, sqlQuery: str, args: Any = None, **kwargs: Any) -> DataFrame:
        from pyspark.sql import statements

        return statements.run(self._link, self.catalog, sqlQuery, args, kwargs)

    def table(self, tableName: str) -> DataFrame:
        return self.read.table(tableName)

    def stop(self) -> None:
        self.sparkContext.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    _UNSUPPORTED = "_jvm newSession readStream streams tvf udtf"

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)


RDD._session = lambda: SparkSession.builder.getOrCreate()
