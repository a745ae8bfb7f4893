"""Turns a notebook's cell into plain Python with the same line numbers, and notes what is not Python in it."""

import ast
import io
import re
import textwrap
import tokenize

_CELL_MAGIC = re.compile(r"%%(\w+)|%(sql|md|sh|scala|r|fs|run|python)\b", re.I)
_LINE_MAGIC = re.compile(r"( *)(?:\w+ *= *)?([%!][a-zA-Z.]\S*)|( *)(\?\S+|[\w.]+\?\??) *$")
_PYTHON_INSIDE = ("time", "python", "pyspark", "capture")

type Skipped = list[tuple[int, str]]  # the line within the cell, and what stood there


def _is_python(text: str) -> bool:
    try:
        ast.parse(text)
    except (SyntaxError, ValueError):
        return False
    return True


def _is_whole(text: str) -> bool:
    try:
        list(tokenize.generate_tokens(io.StringIO(text).readline))
    except (tokenize.TokenError, SyntaxError):
        return False
    return True


def as_python(cell: str) -> tuple[str, Skipped]:
    lines = textwrap.dedent(cell).split("\n")
    if re.search(r"(?m)^# MAGIC *[%!]", cell):
        lines = [line[8:] if line.startswith("# MAGIC") else line for line in lines]
    first = next((at for at, line in enumerate(lines) if line.strip() and not line.startswith("#")), 0)
    if whole := _CELL_MAGIC.match(lines[first]):
        name, rest = (whole[1] or whole[2]).lower(), "\n".join([lines[first][whole.end() :], *lines[first + 1 :]])
        if name not in _PYTHON_INSIDE:
            call = f"_sql({rest!r})" if name == "sql" else ""
            return "\n" * first + call + "\n" * rest.count("\n"), [] if name in ("sql", "md") else [(first, whole[0])]
        lines[first] = ""
    skipped: Skipped = []
    continued = False
    for at, line in enumerate([] if _is_python("\n".join(lines)) else lines):
        # Inside a string or brackets, the lines above are not yet whole.
        found = _LINE_MAGIC.match(line)
        if continued:
            lines[at] = ""
        elif found and _is_whole("\n".join(lines[:at])):
            indent = found[1] or found[3] or ""
            timed = found[2] == "%time"
            lines[at] = line[: found.start(2)] + line[found.end() :].strip() if timed else indent + "pass"
            skipped += [] if timed else [(at, found[2] or found[4])]
        continued = line.endswith("\\") and line != lines[at]
    return "\n".join(lines), skipped


class WithoutDbutils(ast.NodeTransformer):
    """Drops each simple statement that calls dbutils. Widgets work, with their defaults."""

    def __init__(self) -> None:
        self.skipped: Skipped = []
        self.unset: set[str] = set()

    def visit_Expr(self, node: ast.stmt) -> ast.stmt:
        for part in ast.walk(node):
            if (
                isinstance(part, ast.Attribute)
                and part.attr != "widgets"
                and "dbutils.notebook.exit(" not in ast.unparse(node)
                and getattr(part.value, "id", "") == "dbutils"
            ):
                self.skipped.append((node.lineno, f"dbutils.{part.attr}"))
                names = (one for one in ast.walk(node) if isinstance(one, ast.Name))
                self.unset |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
                return ast.copy_location(ast.Pass(), node)
        return node

    visit_Assign = visit_AnnAssign = visit_AugAssign = visit_Return = visit_Expr
