"""Columns whose values are the names of folders, as in year=2024/part-0.parquet."""

import os
import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import reduce
from typing import Any, NamedTuple
from urllib.parse import unquote

from pyspark.errors import AnalysisException
from pyspark.sql.column import Column, call, named, quoted

PATH = "_file_path"  # as in exec/table_files.h
_NULL = "__HIVE_DEFAULT_PARTITION__"
_JAVA_DOUBLE = re.compile(r"[+-]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?[dDfF]?)", re.ASCII)
_MOMENTS = {"date": r"\d{4}-\d\d-\d\d", "timestamp": r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d)?"}
_MOST_DIGITS = 38


class _Kind(NamedTuple):
    name: str
    digits: int = 0  # that a whole number of this kind needs as a decimal

    def __str__(self) -> str:
        return f"decimal({self.digits},0)" if self.name == "decimal" else self.name


def _kind_of_number(value: str) -> _Kind:
    if re.fullmatch(r"[+-]?\d+", value):
        if -(2**31) <= int(value) < 2**31:
            return _Kind("int", 10)
        if -(2**63) <= int(value) < 2**63:
            return _Kind("long", 20)
    if value[-1].isdigit() or value.endswith("."):
        _, digits, exponent = Decimal(value).as_tuple()
        if int(exponent) >= 0 and len(digits) + int(exponent) <= _MOST_DIGITS:
            return _Kind("decimal", len(digits) + int(exponent))
    return _Kind("double")


def _kind_of(value: str) -> _Kind:
    if _JAVA_DOUBLE.fullmatch(value):
        return _kind_of_number(value)
    for name, pattern in _MOMENTS.items():
        if re.fullmatch(pattern, value):
            with suppress(ValueError):
                datetime.fromisoformat(value)
                return _Kind(name)
    return _Kind("string")


def _wider(one: _Kind, other: _Kind) -> _Kind:
    """Text, wherever a number could lose digits."""
    names = {one.name, other.name}
    if names <= {"int", "long", "decimal"}:
        return _Kind(max(names, key=("int", "long", "decimal").index), max(one.digits, other.digits))
    if len(names) == 1:
        return one
    if names == {"int", "double"}:
        return _Kind("double")
    return _Kind("timestamp" if names == {"date", "timestamp"} else "string")


def folder_name(key: str) -> Column:
    value = call("coalesce", call("nullif", quoted(key).cast("string"), ""), _NULL)
    return call("concat", call("escape_path", key), "=", call("escape_path", value))


def discovered(files: list[str], roots: list[str], schema: Any) -> dict[str, Column]:
    """By name in lower case. Only the folders below those that the script names count."""
    found: dict[str, set[str]] = defaultdict(set)
    layouts = set()
    for file in files:
        above = max(os.path.abspath(root.removeprefix("file:")).count("/") for root in roots)
        pairs = [folder.split("=", 1) for folder in file.split("/")[above + 1 : -1] if "=" in folder]
        layouts.add(tuple(name for name, _ in pairs))
        for name, value in pairs:
            found[name] |= {unquote(value)} - {_NULL}
    if len(layouts) > 1:
        raise AnalysisException(
            f"Conflicting partition columns: {sorted(layouts)}.", "CONFLICTING_PARTITION_COLUMN_NAMES"
        )
    declared = {field.name.lower(): field.dataType for field in schema or ()}
    columns = {}
    for name, values in found.items():
        kind = str(reduce(_wider, map(_kind_of, sorted(values)))) if values else "string"
        text = call("unescape_path", call("regexp_extract", named(PATH), rf".*/\Q{name}\E=([^/]*)/", 1))
        columns[name.lower()] = call("nullif", text, _NULL).cast(declared.get(name.lower(), kind)).alias(unquote(name))
    return columns
