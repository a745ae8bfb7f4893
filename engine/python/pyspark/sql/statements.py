"""spark.sql"""

import re
from typing import Any

from crossings.errors import UnsupportedError
from crossings.messages import Node
from pyspark.errors import AnalysisException
from pyspark.sql import creation
from pyspark.sql.catalog import Catalog
from pyspark.sql.column import Column, lit
from pyspark.sql.dataframe import DataFrame
from pyspark.sql.link import Link
from pyspark.sql.readwriter import DataFrameReader
from pyspark.sql.text import reading


def _with_variables(link: Link, text: str) -> str:
    """${name} is a setting's value, or nothing if it has none."""

    def value(reference: re.Match[str]) -> str:
        source, name = reference.groups()
        if source in ("env", "system"):
            raise UnsupportedError(f"the SQL variable {reference[0]}")
        if source in (None, "spark", "sparkconf", "hivevar", "hiveconf"):
            return str(link.conf.get(name, ""))
        return reference[0]

    if link.conf.get("spark.sql.variable.substitute", "true").lower() == "false":
        return text
    return re.sub(r"\$\{(?:(\w+?):)?(\S+?)\}", value, text)


def _as_sql(value: Any) -> str:
    if isinstance(value, Column) or lit(value)._node.kind != "Literal":
        raise UnsupportedError(f"a {type(value).__name__} as a keyword argument of sql")
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'" if isinstance(value, str) else str(value)


def _parameters(given: Any) -> list[Node] | dict[str, Node]:
    if isinstance(given, list):
        return [lit(value)._node for value in given]
    return {name: lit(value)._node for name, value in (given or {}).items()}


def _carry_out(link: Link, catalog: Catalog, statement: reading.Statement) -> DataFrame:
    match statement:
        case Node():
            return DataFrame._of(link, statement)
        case reading.ShowTables():
            tables = [("", table.name, True) for table in catalog.listTables()]
            return creation.create(link, tables, "namespace string, tableName string, isTemporary boolean")
        case reading.Describe(table):
            described = [(name, kind, None) for name, kind in DataFrameReader(link).table(table).dtypes]
            return creation.create(link, described, "col_name string, data_type string, comment string")
        case reading.CreateView(name, replaces, read):
            link.views.add(name, lambda: DataFrame._of(link, read())._relation, replaces)
        case reading.CreateViewOfFiles(name, replaces, format, options):
            rows = DataFrameReader(link).options(**options).load(None, format)
            link.views.add(name, lambda: rows._relation, replaces)
        case reading.DropView(name, if_exists):
            if not link.views.drop(name) and not if_exists:
                raise AnalysisException(
                    f"The table or view `{name}` cannot be found.", "TABLE_OR_VIEW_NOT_FOUND", "42P01"
                )
    return DataFrame._of(link, Node("Values", rows=[]))


def run(link: Link, catalog: Catalog, text: str, parameters: Any, formatted: dict[str, Any]) -> DataFrame:
    frames = {f"_{name.lower()}": one for name, one in formatted.items() if isinstance(one, DataFrame)}
    values = {name: f"_{name}" if isinstance(one, DataFrame) else _as_sql(one) for name, one in formatted.items()}

    def find_table(parts: list[str]) -> Node | None:
        given = frames.get(".".join(parts).lower())
        return given._relation if given else link.find_table(parts)

    text = _with_variables(link, text.format(**values) if formatted else text)
    return _carry_out(link, catalog, reading.statement(text, _parameters(parameters), link.functions, find_table))
