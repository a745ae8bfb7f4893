import os
from typing import TYPE_CHECKING, Any, Self

from crossings import standins
from crossings.errors import UnsupportedError, no_attribute
from pyspark.errors import AnalysisException
from pyspark.sql import ddl

if TYPE_CHECKING:
    from pyspark.sql.dataframe import DataFrame
    from pyspark.sql.session import SparkSession

_MODES = ("overwrite", "append", "ignore", "error", "errorifexists", "default")


class _ParquetOnly:
    def format(self, source: str) -> Self:
        if source.lower() != "parquet":
            raise UnsupportedError(f"the format {source}")
        return self

    def options(self, **options: Any) -> Self:
        if given := [
            key for key, value in options.items() if value is not None and (key, value) != ("compression", "snappy")
        ]:
            raise UnsupportedError(f"the Parquet option {given[0]}")
        return self

    def option(self, key: str, value: Any) -> Self:
        return self.options(**{key: value})

    _UNSUPPORTED = "bucketBy clusterBy csv insertInto jdbc json orc partitionBy saveAsTable sortBy table text xml"

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)


class DataFrameReader(_ParquetOnly):
    def __init__(self, session: "SparkSession") -> None:
        self._session = session
        self._schema: dict[str, str] = {}

    def schema(self, schema: Any) -> Self:
        self._schema = {"schema": ddl.as_type(schema).json()}
        return self

    def parquet(self, *paths: str, **options: Any) -> "DataFrame":
        from pyspark.sql.dataframe import DataFrame

        self.options(**options)
        paths = tuple(standins.source(os.fspath(path)) for path in paths)
        if (made := standins.generated(self._session, paths[0])) is not None:
            return made
        return DataFrame(
            self._session, self._session._ask("parquet", paths=list(map(os.fspath, paths)), **self._schema)
        )

    def load(self, path: Any, format: str = "parquet", schema: Any = None, **options: Any) -> "DataFrame":
        reader = self.schema(schema) if schema else self
        return reader.format(format).parquet(*(path if isinstance(path, list) else [path]), **options)


class DataFrameWriter(_ParquetOnly):
    def __init__(self, frame: "DataFrame") -> None:
        self._frame = frame
        self._mode = "error"

    def mode(self, saveMode: str | None) -> Self:
        if (mode := (saveMode or self._mode).lower()) not in _MODES:
            raise AnalysisException(
                f'The specified save mode "{saveMode}" is invalid. Valid: {", ".join(_MODES)}.', "INVALID_SAVE_MODE"
            )
        self._mode = mode
        return self

    def parquet(self, path: str, mode: str | None = None, **options: Any) -> None:
        self._frame._ask("write", path=standins.target(os.fspath(path)), mode=self.options(**options).mode(mode)._mode)

    def save(self, path: str, format: str = "parquet", mode: str | None = None, **options: Any) -> None:
        self.format(format).parquet(path, mode, **options)
