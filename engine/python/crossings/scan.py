"""`crossings scan`: the crossings of scripts, notebooks and folders of them."""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from crossings import marks, script, wire

_LARGEST = 16 << 20


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, subfolders, names in path.walk():
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield from (folder / name for name in sorted(names) if name.endswith((".py", ".ipynb")))


def _source(path: Path) -> str | bytes:
    """A notebook's code cells count as one script, in which magics are comments."""
    if not path.is_file() or path.stat().st_size > _LARGEST:
        raise ValueError("it is not a file of at most 16 MiB")
    if path.suffix != ".ipynb":
        return path.read_bytes()
    cells = [
        "".join(cell["source"]).removesuffix("\n")
        for cell in json.loads(path.read_bytes())["cells"]
        if cell["cell_type"] == "code"
    ]
    return "\n".join(
        re.sub("(?m)^" if re.match("%%|%(sql|md|sh|scala)", cell) else r"(?m)^( *)(?=[%!][a-zA-Z])", _commented, cell)
        for cell in cells
    )


def _commented(start: re.Match[str]) -> str:
    return start[0] + "pass  # "


def main() -> None:
    channel = wire.Channel()
    given = []
    while (frame := channel.receive()).kind == wire.BATCH:
        given.append(frame.data)
    if style := json.loads(frame.data).get("print"):
        _print_marks([Path(os.fsdecode(name)) for name in given], style)
    channel.send_json(wire.CONTROL, {"marks": [mark._asdict() for mark in _for_editor(given[0])]})


def _for_editor(source: bytes) -> list[marks.Mark]:
    try:
        return marks.find(source)
    except SyntaxError as error:
        return [marks.Mark(error.lineno or 1, "syntax", None, script.explain_syntax(error, source))]
    except (ValueError, RecursionError, MemoryError) as error:
        return [marks.Mark(1, "syntax", None, str(error))]


def _print_marks(paths: list[Path], style: str) -> NoReturn:
    found: list[wire.Json] = []
    failed = False
    for file in (file for path in paths for file in _files(path)):
        try:
            found += ({"path": str(file), **mark._asdict()} for mark in marks.find(_source(file)))
        except (OSError, SyntaxError, ValueError, LookupError, TypeError, RecursionError, MemoryError) as error:
            print(f"crossings: {file} cannot be scanned: {type(error).__name__}: {error}", file=sys.stderr)
            failed = True
    if style == "json":
        print(json.dumps(found, indent=2))
    else:
        print("\n".join("{path}:{line}: {kind}: {message}".format(**mark) for mark in found) or "No crossings found.")
    sys.exit(failed)
