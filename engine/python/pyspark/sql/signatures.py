"""The functions that signatures.txt declares."""

import ast
import os
from functools import cache
from typing import Any, NamedTuple

from crossings.errors import UnsupportedError
from pyspark.errors import AnalysisException

REQUIRED: Any = object()
OPTIONAL: Any = object()


class Parameter(NamedTuple):
    name: str
    takes_text: bool  # a string is its value, and not the name of a column
    repeats: bool
    default: Any


def _parameter(written: str) -> Parameter:
    name, sign, default = written.partition("=")
    absent = OPTIONAL if name.endswith("?") else REQUIRED
    return Parameter(
        name.strip("*'?"), name.startswith("'"), name.startswith("*"), ast.literal_eval(default) if sign else absent
    )


@cache
def _sections() -> dict[str, dict[str, str]]:
    """In each, what follows each name."""
    sections: dict[str, dict[str, str]] = {}
    with open(os.path.join(os.path.dirname(__file__), "signatures.txt"), encoding="utf-8") as file:
        for line in (line.strip() for line in file if not line.startswith("#")):
            if line.startswith("["):
                section = sections[line.strip("[]")] = {}
            elif "(" in line:
                name, _, rest = line.partition("(")
                section[name] = "(" + rest
            elif " = " in line:
                name, _, original = line.partition(" = ")
                section[name] = original
            elif line:
                section |= dict.fromkeys(line.split(), "")
    return sections


def of_python() -> list[str]:
    return list(_sections()["Python and SQL"])


@cache
def parameters(name: str) -> list[Parameter]:
    declared = _sections()["Python and SQL"][name]
    if not declared.startswith("("):
        return parameters(declared)
    return [_parameter(written) for written in declared[1:-1].split(", ") if written]


def is_in_sql(name: str) -> bool:
    return name in _sections()["Python and SQL"] or name in _sections()["SQL"]


def is_refused(name: str) -> bool:
    return name in _sections()["Refused"]


def require_in_sql(name: str) -> None:
    if is_refused(name):
        raise UnsupportedError(f"the function {name}", "functions")
    if not is_in_sql(name) and name not in ("div", "not", "between"):
        raise AnalysisException(f"Cannot resolve routine `{name}`.", "UNRESOLVED_ROUTINE", "42883")
