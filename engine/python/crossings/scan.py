"""Marks one script after another, without running them. session/scan.cpp is the other end."""

import ast
import json
import sys

from crossings import marks, preflight, script, standins, wire
from crossings.marks import Mark


def _marks(parts: list[bytes], options: wire.Json) -> list[Mark]:
    try:
        if options["cells"]:
            tree, found = preflight.parse_cells([part.decode(errors="replace") for part in parts])
        else:
            tree, found = ast.parse(parts[0]), []
        scanner = marks.Scanner(tree)
    except SyntaxError as error:
        return [Mark(error.lineno or 1, "syntax", None, script.explain_syntax(error, parts[0]))]
    except (ValueError, RecursionError, MemoryError) as error:
        return [Mark(1, "syntax", None, f"{type(error).__name__}: {error}")]
    if "folder" not in options:  # only the crossings are wanted
        return [mark for mark in found if mark.kind == "syntax"] + scanner.crossings()
    import pyspark.sql.functions  # noqa: F401 - before the script's folder can shadow anything that it needs

    sys.path.append(options["folder"])
    standins.given = options["sources"]
    return sorted(found + scanner.crossings() + preflight.faults(tree, scanner), key=lambda mark: mark.line)


def main() -> None:
    channel = wire.Channel()
    while True:
        parts = []
        while (frame := channel.receive()).kind == wire.BATCH:
            parts.append(frame.data)
        found = _marks(parts, json.loads(frame.data))
        channel.send_json(wire.CONTROL, {"marks": [mark._asdict() for mark in found]})
