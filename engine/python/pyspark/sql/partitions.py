"""Columns whose values are the names of folders, as in year=2024/part-0.parquet."""

import os
import re
from collections import defaultdict
from typing import Any
from urllib.parse import unquote

from pyspark.errors import AnalysisException
from pyspark.sql.column import Column, call, named, quoted

PATH = "_file_path"  # as in exec/table_files.h
_NULL = "__HIVE_DEFAULT_PARTITION__"
_TYPES = {
    "int": r"-?\d{1,9}",
    "long": r"-?\d{1,18}",
    "double": r"-?(\d+\.?\d*|\.\d+)([eE]-?\d+)?",
    "date": r"\d{4}-\d\d-\d\d",
    "timestamp": r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d)?)?",
    "string": r"(?s).*",
}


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
        kind = next(kind for kind, pattern in _TYPES.items() if all(re.fullmatch(pattern, one) for one in values))
        text = call("unescape_path", call("regexp_extract", named(PATH), rf".*/\Q{name}\E=([^/]*)/", 1))
        columns[name.lower()] = call("nullif", text, _NULL).cast(declared.get(name.lower(), kind)).alias(unquote(name))
    return columns
