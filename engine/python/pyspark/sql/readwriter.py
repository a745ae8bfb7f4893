"""Files in. The engine reads Parquet or lines of text, which expressions parse."""

import json
import os
from typing import Any, Self

from crossings import standins
from crossings.messages import Node
from pyspark.errors import AnalysisException
from pyspark.sql import creation, ddl, partitions, record_options, standin_rows, syntax
from pyspark.sql import types as t
from pyspark.sql.column import Column, call, named, quoted, typed
from pyspark.sql.dataframe import DataFrame
from pyspark.sql.file_options import WithOptions, refuse_repeats, repeats
from pyspark.sql.link import Link
from pyspark.sql.writer import DataFrameWriter

__all__ = ["DataFrameReader", "DataFrameWriter"]

_DROPPED = "_dropped_record"


def _settled(kind: t.DataType) -> Any:
    """An inferred type as Spark gives it: fields in order of name, strings for no value, and no empty struct."""
    if isinstance(kind, t.StructType):
        fields = [(field.name, _settled(field.dataType)) for field in sorted(kind, key=lambda field: field.name)]
        return t.StructType([t.StructField(*field) for field in fields if field[1] is not None]) or None
    if isinstance(kind, t.ArrayType):
        return None if (element := _settled(kind.elementType)) is None else t.ArrayType(element)
    return t.StringType() if isinstance(kind, t.NullType) else kind


def _inferred(lines: DataFrame, function: str, options: dict[str, str]) -> t.StructType:
    found = json.loads(lines.agg(call(function, named("value"), record_options.packed(options))).collect()[0][0])
    return t.StructType.fromJson(found) if isinstance(found, dict) else t.StructType()


def _header_names(given: list[str], null: str) -> list[str]:
    twice = repeats(given)
    return [
        f"_c{at}" if name in ("", null) else f"{name}{at}" if name.lower() in twice else name
        for at, name in enumerate(given)
    ]


class DataFrameReader(WithOptions):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self._link = link
        self._schema: Any = None

    def schema(self, schema: Any) -> Self:
        self._schema = self._schema if schema is None else ddl.as_type(schema)
        return self

    def table(self, tableName: str) -> DataFrame:
        parts = syntax.parts_of(tableName)
        return DataFrame._of(self._link, Node("Table", parts=parts, known=self._link.find_table(parts)))

    def parquet(self, *paths: str, **options: Any) -> DataFrame:
        return self.load(list(paths), "parquet", **options)

    def csv(self, path: Any, schema: Any = None, sep: str | None = None, **options: Any) -> DataFrame:
        return self.load(path, "csv", schema, sep=sep, **options)

    def json(self, path: Any, schema: Any = None, **options: Any) -> DataFrame:
        return self.load(path, "json", schema, **options)

    def text(self, paths: Any, wholetext: bool = False, **options: Any) -> DataFrame:
        return self.load(paths, "text", wholetext=wholetext or None, **options)

    def load(self, path: Any = None, format: str | None = None, schema: Any = None, **options: Any) -> DataFrame:
        self.format(format or self._format).schema(schema).options(**options)
        path = self._options.pop("path", None) if path is None else path
        if hasattr(path, "mapPartitions"):
            lines = creation.create(self._link, path.map(str), "string").where(call("trim", named("value")) != "")
            return self._from_lines(lines, record_options.checked(self._format, self._options))
        given = list(map(os.fspath, path if isinstance(path, list) else [path]))
        paths = list(map(standins.source, given))
        if (made := standin_rows.generated(self._link, paths[0])) is not None:
            return made
        if paths[0] != given[0] and self._format == "parquet" and (actual := standins.format_of(paths[0])) != "parquet":
            self.format(actual).options(**({"header": True, "inferSchema": True} if actual == "csv" else {}))
        return self._from_files(paths, record_options.checked(self._format, self._options))

    def _from_lines(self, lines: DataFrame, options: dict[str, str]) -> DataFrame:
        whole = lines
        if options.get("header") == "true" and (first := lines.first()):
            lines = lines.where(named("value") != first[0])
        return self._parsed(lines, self._schema or self._infer(whole, lines, options), options, "rdd")

    def _from_files(self, paths: list[str], options: dict[str, str]) -> DataFrame:
        listed = self._link.ask("ListFiles", paths=paths, parquet=self._format == "parquet", given=self._given())
        if not listed["files"] and self._schema is None and self._format != "text":
            message = f"Unable to infer schema for {self._format}: there are no files in {', '.join(paths)}."
            raise AnalysisException(message, "UNABLE_TO_INFER_SCHEMA")
        folders = partitions.discovered(listed["files"], paths, self._schema)
        own = self._schema and t.StructType([field for field in self._schema if field.name.lower() not in folders])

        def scan(fields: Any, table: t.StructType | None = None, **more: str) -> DataFrame:
            row = t.StructType([*fields, *([t.StructField(partitions.PATH, t.StringType())] if folders else [])])
            how = options | {"format": self._format} | more
            return DataFrame._adopting(
                self._link,
                self._link.ask("ScanFiles", paths=paths, row=row.json(), table=(table or row).json(), options=how),
            )

        if self._format == "parquet":
            stored = own or t.StructType.fromJson(json.loads(listed["schema"]))
            kept = [quoted(name) for name in stored.names if name.lower() not in folders]
            return scan(stored).select(*kept, *folders.values()) if folders else scan(stored)
        value = [t.StructField("value", t.StringType())]
        if self._format == "text":
            return scan(value).select(named("value").alias(own.names[0]) if own else "value", *folders.values())
        schema = own or self._infer(scan(value, header="false"), scan(value), options)
        return self._parsed(scan(value, schema), schema, options, "files", *folders.values())

    def _infer(self, whole: DataFrame, lines: DataFrame, options: dict[str, str]) -> t.StructType:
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
        self, lines: DataFrame, schema: t.StructType, options: dict[str, str], source: str, *more: Column
    ) -> DataFrame:
        refuse_repeats(schema.names)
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
