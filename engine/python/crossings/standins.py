"""Local data in the place of sources that cannot be reached, and scratch folders in the place of such targets."""

import os
import re
import sys
from typing import TYPE_CHECKING, Any

from crossings import engine, script

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame, SparkSession

SCHEMA = "schema:"
ROWS = 10_000
_FORMATS = {".csv": "csv", ".tsv": "csv", ".json": "json", ".jsonl": "json", ".ndjson": "json", ".txt": "text"}

given: dict[str, str] = {}
_written: dict[str, str] = {}


def is_remote(location: str) -> bool:
    mounted = location.startswith(("/mnt/", "/dbfs/", "/Volumes/", "/FileStore/", "/databricks-datasets/"))
    on_this_machine = mounted and os.path.isdir(os.path.dirname(re.split(r"[*?\[{]", location)[0].rstrip("/")))
    return bool(re.match(r"(?!file:)(\w+://|dbfs:|jdbc:)", location)) or (mounted and not on_this_machine)


def find(name: str) -> str | None:
    """By its own name, or else that of the nearest folder above it."""
    known = {key.rstrip("/"): value for key, value in given.items()} | _written
    above = [key for key in known if f"{name}/".startswith(f"{key}/") or name.lower() == key.lower()]
    return known[max(above, key=len)] if above else None


def offer(name: str) -> str:
    return f"{name} cannot be reached from here. Stand a file or a schema in its place, in the window or with --source."


def report_unreachable(name: str) -> str:
    """Tells the window, so that it can offer a stand-in even for a name that the script worked out as it ran."""
    if engine.connection:
        facts = {"kind": "unreachable-source", "message": f"{name} cannot be reached", "line": script.current_line()}
        engine.connection.reporter.post("warned", **facts, fix="Stand a file or a schema in its place.", subject=name)
    return offer(name)


def source(location: str) -> str:
    """The location itself, or what stands in for it."""
    if (found := find(location)) or not is_remote(location):
        return found or location
    from pyspark.errors import AnalysisException

    raise AnalysisException(report_unreachable(location), "PATH_NOT_FOUND")


def target(location: str) -> str:
    """A stand-in is never written to, and nor is the place that it stands for."""
    if not given or not (is_remote(location) or find(location)):
        return location
    print(f"Note: what the script writes to {location} goes to a scratch folder.", file=sys.stderr)
    return scratch_for(location)


def scratch_for(name: str) -> str:
    assert engine.connection
    return _written.setdefault(name.rstrip("/"), os.path.join(engine.connection.scratch, f"written-{len(_written)}"))


def format_of(path: str) -> str:
    if os.path.isdir(path):
        path = next((name for _, _, names in os.walk(path) for name in sorted(names) if name[0] not in "._"), "")
    return _FORMATS.get(os.path.splitext(path.removesuffix(".gz"))[1].lower(), "parquet")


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
    import json

    from pyspark.sql import ddl, types

    if text.lstrip().startswith("{"):
        return types.StructType.fromJson(json.loads(text))
    if tree := re.findall(r"(?m)^\s*((?:\|\s*)+)-- (.+): ([\w(,)]+)", text):
        fields = _from_tree([(bars.count("|"), name, kind) for bars, name, kind in tree])
        text = ", ".join(f"`{name}` {kind}" for name, kind in fields)
    schema = ddl.as_type(text)
    if not isinstance(schema, types.StructType):
        raise ValueError(f"A stand-in's schema should name its columns, as in 'id long, name string', but is {text!r}.")
    return schema


def _invented(name: str, kind: Any) -> "Column":
    """The same name gives the same values in every table, so that joins find matches."""
    from pyspark.sql import functions as F
    from pyspark.sql import types as t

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


def generated(session: "SparkSession", stand_in: str) -> "DataFrame | None":
    """Rows made from the schema, if that is what stands in."""
    if stand_in.endswith((".ddl", ".schema")) and os.path.isfile(stand_in):
        with open(stand_in, encoding="utf-8-sig") as file:
            stand_in = SCHEMA + file.read()
    if not stand_in.startswith(SCHEMA):
        return None
    schema = _parsed(stand_in.removeprefix(SCHEMA))
    return session.range(ROWS).select([_invented(field.name, field.dataType).alias(field.name) for field in schema])
