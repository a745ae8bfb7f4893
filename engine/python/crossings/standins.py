"""Local data in the place of sources that cannot be reached, and scratch folders in the place of such targets."""

import os
import re
import sys

from crossings import engine, script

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
