"""Files out. The engine writes Parquet or lines of text, which expressions print."""

import os
from functools import reduce
from typing import Any, Self

from crossings import standins
from crossings.errors import UnsupportedError
from pyspark.errors import AnalysisException
from pyspark.sql import partitions, record_options
from pyspark.sql import types as t
from pyspark.sql.column import Column, call, nodes, quoted, spread
from pyspark.sql.file_options import WithOptions, refuse_repeats
from pyspark.sql.results import Results

_MODES = {"overwrite": "Overwrite", "append": "Append", "ignore": "Ignore"}
_MODES |= dict.fromkeys(("error", "errorifexists", "default"), "Error")


class DataFrameWriter(WithOptions):
    def __init__(self, frame: Results) -> None:
        super().__init__()
        self._frame = frame
        self._mode = "error"
        self._keys: tuple[str, ...] = ()

    def mode(self, saveMode: str | None) -> Self:
        if (mode := (saveMode or self._mode).lower()) not in _MODES:
            raise AnalysisException(
                f'The specified save mode "{saveMode}" is invalid. Valid: {", ".join(_MODES)}.', "INVALID_SAVE_MODE"
            )
        self._mode = mode
        return self

    def partitionBy(self, *cols: Any) -> Self:
        self._keys = spread(cols)
        return self

    def parquet(self, path: str, mode: str | None = None, partitionBy: Any = None, **options: Any) -> None:
        self.save(path, "parquet", mode, partitionBy, **options)

    def csv(self, path: str, mode: str | None = None, **options: Any) -> None:
        self.save(path, "csv", mode, **options)

    def json(self, path: str, mode: str | None = None, **options: Any) -> None:
        self.save(path, "json", mode, **options)

    def text(self, path: str, **options: Any) -> None:
        self.save(path, "text", **options)

    def saveAsTable(self, name: str, format: Any = None, mode: Any = None, partitionBy: Any = None) -> None:
        """For as long as the run lasts."""
        frame, schemas = self._frame, self._frame._link.saved_schemas
        known = schemas.get(name.lower()) if self.mode(mode)._mode == "append" else None
        if known and sorted(frame.dtypes) != sorted((field.name, field.dataType.simpleString()) for field in known):
            raise AnalysisException(f"The columns of {frame} are not those of the table {name}.")
        self.save(standins.scratch_for(name), "parquet", mode, partitionBy)
        if self._mode == "overwrite" or name.lower() not in schemas:
            schemas[name.lower()] = frame.schema

    def save(
        self, path: Any = None, format: str | None = None, mode: Any = None, partitionBy: Any = None, **options: Any
    ) -> None:
        self.format(format or self._format).mode(mode).options(**options)
        target = standins.target(os.fspath(self._options.pop("path") if path is None else path))
        keys = (self if partitionBy is None else self.partitionBy(partitionBy))._keys
        how = record_options.checked(self._format, self._options) | {"format": self._format}
        if how.get("encoding", "utf8") not in record_options.UTF8:
            raise UnsupportedError(f"writing in the encoding {how['encoding']}")
        frame = self._frame
        refuse_repeats(frame.columns)
        stored = frame._derive("Drop", names=keys).schema
        if keys and not stored:
            raise AnalysisException(
                "Cannot use all columns for partition columns.", "ALL_PARTITION_COLUMNS_NOT_ALLOWED"
            )
        columns = self._encoded(stored, how)
        if keys:
            folder = reduce(lambda one, more: call("concat", one, "/", more), map(partitions.folder_name, keys))
            frame = frame.select(*columns, folder.alias(partitions.PATH))
            frame = frame._derive("Sort", keys=nodes([partitions.PATH]), everywhere=False)
        elif self._format != "parquet":
            frame = frame.select(columns)
        how["partitioned"] = str(bool(keys)).lower()
        frame._act("Write", path=target, mode=_MODES[self._mode], options=how, given=self._given())

    def _encoded(self, stored: t.StructType, how: dict[str, str]) -> list[Column]:
        """Also makes the option `header` the text that each file starts with."""
        columns, packed = list(map(quoted, stored.names)), record_options.packed(how)
        header = how.pop("header", "") == "true"
        for field in stored if self._format in ("parquet", "text") else ():
            kind = field.dataType.simpleString()
            if "void" in kind or (self._format == "text" and (kind != "string" or len(stored) > 1)):
                message = f"The {self._format} datasource doesn't support the column `{field.name}` of the type {kind}."
                raise AnalysisException(message, "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE")
        if header and self._format == "csv":
            names = call("to_csv", call("struct", *stored.names), packed)
            how["header"] = self._frame._link.ask("Constant", value=names._node)["value"] + "\n"
        return (
            columns
            if self._format in ("parquet", "text")
            else [call(f"to_{self._format}", call("struct", *columns), packed)]
        )
