"""All that can be seen to stand in a script's way, before it runs."""

import ast
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from crossings import magics, marks, standins
from crossings.errors import Refusal, UnsupportedError
from crossings.marks import Mark

# What each of the scanner's kinds of value may be.
_CLASSES = {
    "rdd": ["pyspark.rdd.RDD"],
    "context": ["pyspark.context.SparkContext"],
    "session": ["pyspark.sql.session.SparkSession"],
    "column": ["pyspark.sql.column.Column"],
    "writer": ["pyspark.sql.writer.DataFrameWriter"],
    "frame": [
        "pyspark.sql.dataframe.DataFrame",
        "pyspark.sql.group.GroupedData",
        "pyspark.sql.readwriter.DataFrameReader",
    ],
}


def _resolve(dotted: str) -> Any:
    found = import_module((parts := dotted.split("."))[0])
    for at, part in enumerate(parts[1:], 2):
        if hasattr(found, "__path__") and not hasattr(found, part):
            import_module(".".join(parts[:at]))
        if isinstance(found := getattr(found, part), Refusal):
            raise UnsupportedError(".".join(parts[:at]))
    return found


def _refusal(kind: str, name: str) -> str:
    try:
        if kind == "import":
            _resolve(name)
        classes = list(map(_resolve, _CLASSES.get(kind, ())))
        for cls in () if any(hasattr(cls, name) for cls in classes) else classes:
            if name in cls._UNSUPPORTED.split():
                raise UnsupportedError(f"{cls.__name__}.{name}")
    except UnsupportedError as error:
        return error.what
    except (AttributeError, ImportError):
        pass  # a typo, or something that only a run can judge
    return ""


def _imports(node: ast.AST) -> Iterator[tuple[int, str]]:
    """Those that the script does not guard with try."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            yield from ((child.lineno, alias.name) for alias in child.names)
        elif isinstance(child, ast.ImportFrom) and not child.level:
            yield from ((child.lineno, f"{child.module}.{alias.name}".removesuffix(".*")) for alias in child.names)
        elif not isinstance(child, ast.expr | ast.Try):
            yield from _imports(child)


def _text_of(node: ast.expr) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def _sql_refusals(tree: ast.Module, scanner: marks.Scanner) -> Iterator[tuple[int, str]]:
    """In SQL that the script spells out."""
    calls = [
        (node, node.func)
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
    ]
    registered = {_text_of(call.args[0]) or "" for call, method in calls if method.attr == "register" and call.args}
    readers = {("session", "sql"), ("frame", "selectExpr"), ("import", "pyspark.sql.functions.expr")}
    places = {(line, name.rpartition(".")[2]) for line, kind, name in scanner.uses if (kind, name) in readers}
    for call, method in calls:
        if call.keywords or not {(method.lineno, method.attr), (method.end_lineno, method.attr)} & places:
            continue
        from pyspark.sql.text import reading

        for text in filter(None, map(_text_of, call.args)):
            if "${" not in text and (what := reading.refusal(text, method.attr == "sql", registered)):
                yield call.lineno, what


def parse_cells(cells: list[str]) -> tuple[ast.Module, list[Mark]]:
    """A cell that is not Python is marked, and the others are still read."""
    body, found, first = [], [], 1
    for cell in cells:
        python, skipped = magics.as_python(cell)
        dropping = magics.WithoutDbutils()
        try:
            body += dropping.visit(ast.increment_lineno(ast.parse(python), first - 1)).body
        except SyntaxError as error:
            found.append(Mark(first + (error.lineno or 1) - 1, "syntax", None, error.msg))
        found += (Mark(first + at, "magic", None, f"{what} is not Python, and can be skipped.") for at, what in skipped)
        found += (
            Mark(at, "magic", None, f"{what} needs Databricks, and can be skipped.") for at, what in dropping.skipped
        )
        first += cell.count("\n") + 1
    return ast.Module(body, []), found


def faults(tree: ast.Module, scanner: marks.Scanner) -> list[Mark]:
    found = set()
    imports = list(_imports(tree))
    finds_its_own = any(
        isinstance(node, ast.Attribute) and node.attr in ("addPyFile", "path_hooks") for node in ast.walk(tree)
    )
    finds_its_own |= any(name.startswith("sys.path") for _, _, name in scanner.uses)
    for line, name in () if finds_its_own else imports:
        if (top := name.partition(".")[0]) != "__main__" and not find_spec(top):
            advice = "Choose an interpreter that has it, with --python or in the window."
            found.add(Mark(line, "missing-import", None, f"There is no module named {top}. {advice}"))
    for line, kind, name in scanner.uses | {(line, "import", name) for line, name in imports}:
        if (kind != "import" or name.startswith("pyspark.")) and (what := _refusal(kind, name)):
            found.add(Mark(line, "unsupported", None, f"Crossings does not support {what}."))
    for line, what in _sql_refusals(tree, scanner):
        found.add(Mark(line, "unsupported", None, f"Crossings does not support {what}."))
    for line, is_table, name in scanner.sources:
        if (is_table or standins.is_remote(name)) and name not in scanner.made and not standins.find(name):
            found.add(Mark(line, "source", None, standins.offer(name), name))
    return sorted(found)
