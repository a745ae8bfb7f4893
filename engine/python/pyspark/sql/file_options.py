"""What DataFrameReader and DataFrameWriter share."""

from collections import Counter
from typing import Any, Self

from crossings.errors import UnsupportedError, no_attribute
from pyspark.errors import AnalysisException
from pyspark.sql import record_options


class WithOptions:
    def __init__(self) -> None:
        self._format = "parquet"
        self._options: dict[str, Any] = {}

    def format(self, source: str) -> Self:
        self._format = source.lower().rpartition(".")[2]
        if self._format not in record_options.KNOWN:
            raise UnsupportedError(f"the format {source}")
        return self

    def options(self, **options: Any) -> Self:
        self._options |= {key.lower(): value for key, value in options.items() if value is not None}
        return self

    def option(self, key: str, value: Any) -> Self:
        return self.options(**{key: value})

    def _given(self) -> dict[str, str]:
        """Every option, so that the engine learns of any secret among them."""
        return {key: str(value) for key, value in self._options.items()}

    _UNSUPPORTED = "bucketBy clusterBy insertInto jdbc orc sortBy xml"

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)


def repeats(names: list[str]) -> list[str]:
    return [name for name, count in Counter(map(str.lower, names)).items() if count > 1]


def refuse_repeats(names: list[str]) -> None:
    if twice := repeats(names):
        raise AnalysisException(f"The column `{twice[0]}` already exists.", "COLUMN_ALREADY_EXISTS")
