"""Rows that are made up from a schema, in the place of a source that cannot be reached."""

import json
import os
import re
from typing import Any

from pyspark.sql import creation, ddl
from pyspark.sql import functions as F
from pyspark.sql import types as t
from pyspark.sql.column import Column
from pyspark.sql.dataframe import DataFrame
from pyspark.sql.link import Link

SCHEMA = "schema:"
ROWS = 10_000


def _from_tree(lines: list[tuple[int, str, str]]) -> list[tuple[str, str]]:
    """printSchema's lines, as depth, name and type, into names and DDL types."""
    starts = [at for at, line in enumerate(lines) if line[0] == lines[0][0]]
    fields = []
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        _, name, kind = lines[start]
        parts = _from_tree(lines[start + 1 : end])
        inside = ", ".join(f"`{part}`: {held}" if kind == "struct" else held for part, held in parts)
        fields.append((name, f"{kind}<{inside}>" if parts else kind))
    return fields


def _parsed(text: str) -> Any:
    if text.lstrip().startswith("{"):
        return t.StructType.fromJson(json.loads(text))
    if tree := re.findall(r"(?m)^\s*((?:\|\s*)+)-- (.+): ([\w(,)]+)", text):
        fields = _from_tree([(bars.count("|"), name, kind) for bars, name, kind in tree])
        text = ", ".join(f"`{name}` {kind}" for name, kind in fields)
    schema = ddl.as_type(text)
    if not isinstance(schema, t.StructType):
        raise ValueError(f"A stand-in's schema should name its columns, as in 'id long, name string', but is {text!r}.")
    return schema


def _invented(name: str, kind: Any) -> Column:
    """The same name gives the same values in every table, so that joins find matches."""
    n = F.pmod(F.hash(F.col("id"), F.lit(name.lower())), F.lit(1000))
    if isinstance(kind, t.StructType):
        return F.struct(*(_invented(field.name, field.dataType).alias(field.name) for field in kind))  # type: ignore[no-any-return]
    if isinstance(kind, t.ArrayType):
        return F.array(*(_invented(f"{name}{place}", kind.elementType) for place in ("", 2)))  # type: ignore[no-any-return]
    if isinstance(kind, t.MapType):
        return F.create_map(_invented("key", kind.keyType), _invented(name, kind.valueType))
    moment = (n * 31_000 + 1_704_067_200).cast("timestamp")  # in 2024
    by_kind = {"string": F.concat(F.lit(f"{name}-"), n), "date": moment, "timestamp": moment, "boolean": n % 2 == 0}
    by_kind |= {"binary": by_kind["string"], "byte": n % 100, "double": n / 4, "float": n / 4}
    if isinstance(kind, t.DecimalType):
        n = n % 10 ** min(kind.precision - kind.scale, 3)
    return by_kind.get(kind.typeName(), n).cast(kind)  # type: ignore[no-any-return]


def generated(link: Link, stand_in: str) -> DataFrame | None:
    """Rows made from the schema, if that is what stands in."""
    if stand_in.endswith((".ddl", ".schema")) and os.path.isfile(stand_in):
        with open(stand_in, encoding="utf-8-sig") as file:
            stand_in = SCHEMA + file.read()
    if not stand_in.startswith(SCHEMA):
        return None
    schema = _parsed(stand_in.removeprefix(SCHEMA))
    return creation.numbers(link, 0, ROWS, 1, link.context.defaultParallelism).select(
        [_invented(field.name, field.dataType).alias(field.name) for field in schema]
    )
