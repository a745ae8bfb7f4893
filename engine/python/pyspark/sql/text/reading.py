"""What the rest of the package asks of SQL text."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from sqlglot import exp

from crossings.errors import UnsupportedError
from crossings.messages import Node
from pyspark.sql.link import Link
from pyspark.sql.syntax import literal
from pyspark.sql.text import dialect
from pyspark.sql.text.expressions import refuse, require_only
from pyspark.sql.text.queries import FindTable, Functions, Queries

_STATEMENTS = """add alter analyze begin cache call clear comment create declare delete desc describe drop execute
explain export from import insert list load map merge msck reduce refresh repair replace reset set show table truncate
uncache update use"""


class CreateView(NamedTuple):
    name: str
    replaces: bool
    read: Callable[[], Node]  # anew each time, with the tables as they then are


class CreateViewOfFiles(NamedTuple):
    name: str
    replaces: bool
    format: str
    options: dict[str, str]


class DropView(NamedTuple):
    name: str
    if_exists: bool


class Describe(NamedTuple):
    table: str


class ShowTables(NamedTuple):
    pass


type Statement = Node | CreateView | CreateViewOfFiles | DropView | Describe | ShowTables


def expression(text: str) -> Node:
    link = Link.if_active()
    reader = Queries(text, {}, link.functions if link else {}, link.find_table if link else lambda _: None)
    with dialect.deep_recursion():
        return reader.value(dialect.parse_expression(text))


def _name_of(table: exp.Expression) -> str:
    assert isinstance(table, exp.Table)
    return ".".join(part.name for part in table.parts)


def _creation(tree: exp.Create, read: Callable[[exp.Expression], Node]) -> CreateView | CreateViewOfFiles:
    require_only(tree, "this", "kind", "replace", "expression", "properties")
    given: list[Any] = getattr(tree.args.get("properties"), "expressions", [])
    kinds = {type(one) for one in given}
    if tree.kind != "VIEW" or exp.TemporaryProperty not in kinds:
        raise UnsupportedError(f"the SQL statement CREATE {tree.kind}, but for a temporary view")
    columns = tree.this.expressions if isinstance(tree.this, exp.Schema) else []
    name = "global_temp." * (exp.GlobalProperty in kinds) + _name_of(tree.this.this if columns else tree.this)
    replaces = bool(tree.args.get("replace"))
    if any(not isinstance(column, exp.Identifier) for column in columns) or (columns and not tree.expression):
        refuse(tree.this)
    if tree.expression and columns:
        names = [column.name for column in columns]
        return CreateView(name, replaces, lambda: Node("Rename", input=read(tree.expression), names=names))
    if tree.expression:
        return CreateView(name, replaces, lambda: read(tree.expression))
    format = next((one.name for one in given if isinstance(one, exp.FileFormatProperty)), "parquet")
    return CreateViewOfFiles(
        name, replaces, format, {one.name: one.args["value"].name for one in given if type(one) is exp.Property}
    )


def statement(
    text: str, parameters: list[Node] | dict[str, Node], functions: Functions, find_table: FindTable
) -> Statement:
    def read(query: exp.Expression) -> Node:
        with dialect.deep_recursion():
            return Queries(text, parameters, functions, find_table).query(query)

    words = [token.text.lower() for token in dialect.tokens(text) if token.text != ";"]
    if words == ["show", "tables"]:
        return ShowTables()
    first = words[0] if words else ""
    if first in _STATEMENTS.split() and first not in ("create", "drop", "desc", "describe"):
        raise UnsupportedError(f"the SQL statement {first.upper()}")
    if first not in ("select", "with", "values", "(", *_STATEMENTS.split()):
        dialect.reject(text, first)
    with dialect.deep_recursion():
        tree = dialect.parse(text)
    if isinstance(tree, exp.Create):
        return _creation(tree, read)
    if isinstance(tree, exp.Drop) and tree.kind == "VIEW":
        return DropView(_name_of(tree.this), bool(tree.args.get("exists")))
    if isinstance(tree, exp.Describe) and isinstance(tree.this, exp.Table):
        require_only(tree, "this", "kind")
        return Describe(_name_of(tree.this))
    if first in _STATEMENTS.split():
        raise UnsupportedError(f"the SQL statement {' '.join(re.findall(r'[A-Za-z]+', text)[:2]).upper()}")
    return read(tree)


def refusal(text: str, is_statement: bool, registered: set[str]) -> str:
    """What it uses that we lack, as far as the text alone shows."""
    functions = {name.lower(): lambda *_: literal(None) for name in registered}
    try:
        with dialect.deep_recursion():
            if not is_statement:
                Queries(text, {}, functions, lambda _: None).value(dialect.parse_expression(text))
            elif isinstance(view := statement(text, {}, functions, lambda _: None), CreateView):
                view.read()
    except UnsupportedError as error:
        return error.what
    except Exception:  # the run reports it at its line, if it gets that far
        return ""
    return ""
