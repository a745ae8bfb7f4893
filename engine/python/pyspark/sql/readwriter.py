"""Files in and out. The engine reads and writes Parquet or lines of text, which expressions parse and print."""

import json
import os
from collections import Counter
from functools import reduce
from typing import TYPE_CHECKING, Any, Self

from crossings import standins
from crossings.errors import UnsupportedError, no_attribute
from pyspark.errors import AnalysisException
from pyspark.sql import ddl, partitions, record_options
from pyspark.sql import types as t
from pyspark.sql.column import Column, call, named, quoted, spread, typed

if TYPE_CHECKING:
    from pyspark.sql.dataframe import DataFrame
    from pyspark.sql.session import SparkSession

_MODES = ("overwrite", "append", "ignore", "error", "errorifexists", "default")
_DROPPED = "_dropped_record"


class _WithOptions:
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


def _settled(kind: t.DataType) -> Any:
    """An inferred type as Spark gives it: fields in order of name, strings for no value, and no empty struct."""
    if isinstance(kind, t.StructType):
        fields = [(field.name, _settled(field.dataType)) for field in sorted(kind, key=lambda field: field.name)]
        return t.StructType([t.StructField(*field) for field in fields if field[1] is not None]) or None
    if isinstance(kind, t.ArrayType):
        return None if (element := _settled(kind.elementType)) is None else t.ArrayType(element)
    return t.StringType() if isinstance(kind, t.NullType) else kind


def _inferred(lines: "DataFrame", function: str, options: dict[str, str]) -> t.StructType:
    found = json.loads(lines.agg(call(function, named("value"), record_options.packed(options))).collect()[0][0])
    return t.StructType.fromJson(found) if isinstance(found, dict) else t.StructType()


def _repeats(names: list[str]) -> list[str]:
    return [name for name, count in Counter(map(str.lower, names)).items() if count > 1]


def _refuse_repeats(names: list[str]) -> None:
    if twice := _repeats(names):
        raise AnalysisException(f"The column `{twice[0]}` already exists.", "COLUMN_ALREADY_EXISTS")


def _header_names(given: list[str], null: str) -> list[str]:
    twice = _repeats(given)
    return [
        f"_c{at}" if name in ("", null) else f"{name}{at}" if name.lower() in twice else name
        for at, name in enumerate(given)
    ]


class DataFrameReader(_WithOptions):
    def __init__(self, session: "SparkSession") -> None:
        super().__init__()
        self._session = session
        self._schema: Any = None

    def schema(self, schema: Any) -> Self:
        self._schema = self._schema if schema is None else ddl.as_type(schema)
        return self

    def table(self, tableName: str) -> "DataFrame":
        return self._session.table(tableName)

    def parquet(self, *paths: str, **options: Any) -> "DataFrame":
        return self.load(list(paths), "parquet", **options)

    def csv(self, path: Any, schema: Any = None, sep: str | None = None, **options: Any) -> "DataFrame":
        return self.load(path, "csv", schema, sep=sep, **options)

    def json(self, path: Any, schema: Any = None, **options: Any) -> "DataFrame":
        return self.load(path, "json", schema, **options)

    def text(self, paths: Any, wholetext: bool = False, **options: Any) -> "DataFrame":
        return self.load(paths, "text", wholetext=wholetext or None, **options)

    def load(self, path: Any = None, format: str | None = None, schema: Any = None, **options: Any) -> "DataFrame":
        self.format(format or self._format).schema(schema).options(**options)
        path = self._options.pop("path", None) if path is None else path
        if hasattr(path, "mapPartitions"):
            lines = self._session.createDataFrame(path.map(str), "string").where(call("trim", named("value")) != "")
            return self._from_lines(lines, record_options.checked(self._format, self._options))
        given = list(map(os.fspath, path if isinstance(path, list) else [path]))
        paths = list(map(standins.source, given))
        if (made := standins.generated(self._session, paths[0])) is not None:
            return made
        if paths[0] != given[0] and self._format == "parquet" and (actual := standins.format_of(paths[0])) != "parquet":
            self.format(actual).options(**({"header": True, "inferSchema": True} if actual == "csv" else {}))
        return self._from_files(paths, record_options.checked(self._format, self._options))

    def _from_lines(self, lines: "DataFrame", options: dict[str, str]) -> "DataFrame":
        whole = lines
        if options.get("header") == "true" and (first := lines.first()):
            lines = lines.where(named("value") != first[0])
        return self._parsed(lines, self._schema or self._infer(whole, lines, options), options, "rdd")

    def _from_files(self, paths: list[str], options: dict[str, str]) -> "DataFrame":
        from pyspark.sql.dataframe import DataFrame

        listed = self._session._ask("list", paths=paths, parquet=self._format == "parquet", given=self._given())
        if not listed["files"] and self._schema is None and self._format != "text":
            message = f"Unable to infer schema for {self._format}: there are no files in {', '.join(paths)}."
            raise AnalysisException(message, "UNABLE_TO_INFER_SCHEMA")
        folders = partitions.discovered(listed["files"], paths, self._schema)
        own = self._schema and t.StructType([field for field in self._schema if field.name.lower() not in folders])

        def scan(fields: Any, **more: str) -> DataFrame:
            row = t.StructType([*fields, *([t.StructField(partitions.PATH, t.StringType())] if folders else [])])
            how = options | {"format": self._format} | more
            return DataFrame(self._session, self._session._ask("files", paths=paths, schema=row.json(), options=how))

        if self._format == "parquet":
            stored = own or t.StructType.fromJson(json.loads(listed["schema"]))
            kept = [quoted(name) for name in stored.names if name.lower() not in folders]
            return scan(stored).select(*kept, *folders.values()) if folders else scan(stored)
        value = [t.StructField("value", t.StringType())]
        if self._format == "text":
            return scan(value).select(named("value").alias(own.names[0]) if own else "value", *folders.values())
        schema = own or self._infer(scan(value, header="false"), scan(value), options)
        return self._parsed(scan(value), schema, options, "files", *folders.values())

    def _infer(self, whole: "DataFrame", lines: "DataFrame", options: dict[str, str]) -> t.StructType:
        """With the jobs that Spark runs: one for a CSV file's first line, and a whole pass for the types."""
        if self._format == "json":
            return _settled(_inferred(lines, "type_of_json", options)) or t.StructType()
        fields = call("csv_fields", named("value"), record_options.packed(options))
        line, given = whole.limit(1).select("value", fields).first() or ("", [])
        lines = lines.where(named("value") != line) if options.get("header") == "true" else lines
        names = _header_names(given if options.get("header") == "true" else [""] * len(given), "")
        kinds = list(_inferred(lines, "type_of_csv", options)) if options.get("inferschema") == "true" else []
        types = [_settled(field.dataType) for field in kinds] + [t.StringType()] * len(names)
        return t.StructType(list(map(t.StructField, names, types)))

    def _parsed(
        self, lines: "DataFrame", schema: t.StructType, options: dict[str, str], source: str, *more: Column
    ) -> "DataFrame":
        _refuse_repeats(schema.names)
        corrupt = options.get("columnnameofcorruptrecord", "_corrupt_record")
        if corrupt in schema.names and schema[corrupt].dataType != t.StringType():
            message = f"The column `{corrupt}` for corrupt records must have the nullable STRING type."
            raise AnalysisException(message, "INVALID_CORRUPT_RECORD_TYPE")
        mode = options.get("mode", "").lower()
        # Spark cannot count multi-line records without parsing them, and so without failing on one.
        checks = mode == "dropmalformed" or (mode == "failfast" and options.get("multiline") == "true")
        kind = t.StructType(list(schema))
        if checks and corrupt not in kind.names:
            kind.add(corrupt := _DROPPED, t.StringType())
        how = record_options.packed(options | {"columnnameofcorruptrecord": corrupt, "source": source})
        if self._format == "csv":
            parsed = call("from_csv", named("value"), typed(kind), how)
        else:
            parsed = call("explode", call("from_json", named("value"), typed(t.ArrayType(kind)), how))
        rows, row = lines.select(parsed.alias("row"), *lines.columns[1:]), named("row")
        rows = rows.where(row[corrupt].isNull()) if checks else rows
        fields = (call("record_field", row, name, at).alias(name) for at, name in enumerate(schema.names))
        return rows.select(*fields, *more)


class DataFrameWriter(_WithOptions):
    def __init__(self, frame: "DataFrame") -> None:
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
        frame, schemas = self._frame, self._frame.sparkSession.catalog._tables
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
        _refuse_repeats(frame.columns)
        stored = frame.drop(*keys).schema
        if keys and not stored:
            raise AnalysisException(
                "Cannot use all columns for partition columns.", "ALL_PARTITION_COLUMNS_NOT_ALLOWED"
            )
        columns = self._encoded(stored, how)
        if keys:
            folder = reduce(lambda one, more: call("concat", one, "/", more), map(partitions.folder_name, keys))
            frame = frame.select(*columns, folder.alias(partitions.PATH)).sortWithinPartitions(partitions.PATH)
        elif self._format != "parquet":
            frame = frame.select(columns)
        how["partitioned"] = str(bool(keys)).lower()
        frame._ask("write", path=target, mode=self._mode, options=how, given=self._given())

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
            how["header"] = self._frame._ask("constant", **names._encoded())["value"] + "\n"
        return (
            columns
            if self._format in ("parquet", "text")
            else [call(f"to_{self._format}", call("struct", *columns), packed)]
        )
