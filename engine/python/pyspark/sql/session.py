import sys
from typing import Any, ClassVar, Self

from crossings import script, standins
from crossings.errors import UnsupportedError, no_attribute
from crossings.wire import Json
from pyspark.conf import SparkConf
from pyspark.context import SparkContext
from pyspark.errors import AnalysisException, IllegalArgumentException, SparkException
from pyspark.sql import creation
from pyspark.sql.catalog import Catalog
from pyspark.sql.dataframe import DataFrame
from pyspark.sql.readwriter import DataFrameReader
from pyspark.sql.udf import UDFRegistration

_FIXED_AT_START = """broadcast default driver dynamicAllocation eventLog executor io kryo kryoserializer memory network
    python rdd rpc scheduler serializer shuffle speculation storage task ui"""
_MISSING = object()


def _as_setting(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


class RuntimeConfig:
    def __init__(self, context: SparkContext) -> None:
        self._context = context
        self._settings = dict(context._conf.getAll())
        self._change({})

    def _change(self, settings: dict[str, str], unset: tuple[str, ...] = ()) -> None:
        """The engine checks them, and answers with those in force."""
        self._in_force = self._context._engine.ask("sql", call="configure", settings=settings, unset=unset)
        self._settings = {key: value for key, value in (self._settings | settings).items() if key not in unset}
        self._context._zone = self._in_force.get("spark.sql.session.timeZone", "")

    def _is_on(self, name: str) -> bool:
        return bool(self.get(f"spark.sql.{name}").strip().lower() == "true")

    def isModifiable(self, key: str) -> bool:
        return key.startswith("spark.sql.")

    def set(self, key: str, value: Any) -> None:
        if key.startswith("spark.") and key.split(".")[1] in _FIXED_AT_START.split():
            error = AnalysisException(
                f'Cannot modify the value of the Spark config: "{key}". SQLSTATE: 46110', "CANNOT_MODIFY_CONFIG"
            )
            error.add_note(
                "Real Spark 4.1 fails here too: this setting is read once, when the session starts. Write "
                f'SparkSession.builder.config("{key}", {value!r}).getOrCreate().'
            )
            raise error
        self._change({key: _as_setting(value)})

    def get(self, key: str, default: Any = _MISSING) -> Any:
        if default is _MISSING and key not in self._settings and key not in self._in_force:
            if key.startswith("spark.sql."):
                raise UnsupportedError(f"reading the default of {key}")
            raise SparkException(f'[SQL_CONF_NOT_FOUND] The SQL config "{key}" cannot be found.')
        return self._settings.get(
            key, self._in_force[key] if default is _MISSING and key in self._in_force else default
        )

    def unset(self, key: str) -> None:
        self._change({}, (key,))

    @property
    def getAll(self) -> dict[str, str]:
        return dict(self._settings)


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
        self._options |= {str(name): _as_setting(setting) for name, setting in pairs}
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
    _latest: "ClassVar[SparkSession | None]" = None

    def __init__(self, sparkContext: SparkContext) -> None:
        self.sparkContext = self._sc = sparkContext
        self.conf = RuntimeConfig(sparkContext)
        self.udf = UDFRegistration()
        self.catalog = Catalog()
        SparkSession._latest = self

    @classmethod
    def getActiveSession(cls) -> "SparkSession | None":
        alive = cls._latest and cls._latest.sparkContext is SparkContext._active_spark_context
        return cls._latest if alive else None

    def _ask(self, verb: str, /, **fields: Any) -> Json:
        call = script.current_call()
        request: Json = {"call": verb, "name": call.name, "line": call.line} | fields
        return self.sparkContext._engine.ask("sql", **request)

    def range(self, start: int, end: int | None = None, step: int = 1, numPartitions: int | None = None) -> DataFrame:
        partitions = self.sparkContext.defaultParallelism if numPartitions is None else int(numPartitions)
        if step == 0 or partitions < 1:
            raise IllegalArgumentException("Positive number of partitions required" if step else "step (0) cannot be 0")
        bounds = {"start": 0, "end": int(start)} if end is None else {"start": int(start), "end": int(end)}
        return DataFrame(self, self._ask("range", **bounds, step=int(step), partitions=partitions))

    def createDataFrame(
        self, data: Any, schema: Any = None, samplingRatio: float | None = None, verifySchema: bool = True
    ) -> DataFrame:
        return creation.create(self, data, schema, samplingRatio, verifySchema)

    @property
    def read(self) -> DataFrameReader:
        return DataFrameReader(self)

    def sql(self, sqlQuery: str, args: Any = None, **kwargs: Any) -> DataFrame:
        from pyspark.sql import query

        return query.run(self, sqlQuery, args, kwargs)

    def table(self, tableName: str) -> DataFrame:
        if view := self.catalog._views.get(tableName.lower()):
            return view[1].alias(tableName.rpartition(".")[2])
        if not standins.find(tableName):
            raise AnalysisException(standins.report_unreachable(tableName), "TABLE_OR_VIEW_NOT_FOUND")
        return self.read.schema(self.catalog._tables.get(tableName.lower())).parquet(tableName)

    def stop(self) -> None:
        self.sparkContext.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    _UNSUPPORTED = "_jvm newSession readStream streams tvf udtf"

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)
