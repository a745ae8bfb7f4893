"""A Column only describes an expression. The engine's binder resolves it when a DataFrame uses it."""

import re
from collections.abc import Callable, Iterable
from functools import reduce
from itertools import count
from typing import Any, NoReturn

from crossings.errors import UnsupportedError
from crossings.messages import Node
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.sql import syntax
from pyspark.sql import types as t

_variables = count(1)


def nodes(columns: Iterable[Any]) -> list[Node]:
    """A string is a column's name."""
    return [named(column)._node for column in columns]


def call(name: str, *arguments: Any, distinct: bool = False) -> "Column":
    return Column(Node("Call", name=name, arguments=[lit(one)._node for one in arguments], distinct=distinct))


def named(given: Any) -> "Column":
    if isinstance(given, Column):
        return given
    if not isinstance(given, str):
        raise PySparkTypeError(
            f"Argument `col` should be a Column or str, got {type(given).__name__}.", "NOT_COLUMN_OR_STR"
        )
    return Column(syntax.name(given))


def quoted(name: str) -> "Column":
    """By its exact name, dots and all."""
    return Column(Node("Name", parts=[name]))


def lambda_of(function: Callable[..., "Column"], arity: int) -> "Column":
    names = [f"{letter}_{next(_variables)}" for letter in "xyz"[:arity]]
    return Column(Node("Lambda", variables=names, body=lit(function(*map(quoted, names)))._node))


def spread(given: tuple[Any, ...]) -> tuple[Any, ...]:
    """Columns may come one by one, or as one list."""
    return tuple(given[0]) if len(given) == 1 and isinstance(given[0], list | set | tuple) else given


def typed(kind: t.DataType, text: str | None = None) -> "Column":
    return Column(syntax.typed(kind, text))


def lit(col: Any) -> "Column":
    if isinstance(col, Column):
        return col
    return call("array", *col) if isinstance(col, list) else Column(syntax.literal(col))


def _operator(name: str, reflected: bool = False) -> Callable[..., "Column"]:
    def method(self: "Column", *others: Any) -> "Column":
        return call(name, *others, self) if reflected else call(name, self, *others)

    return method


def _order(descending: bool, nulls_last: bool) -> Callable[["Column"], "Column"]:
    return lambda self: Column(Node("Order", value=self._node, descending=descending, nullsLast=nulls_last))


def _text(node: Node) -> str:
    parts = [_text(child) for child in node.children]
    match node.kind:
        case "Name":
            return ".".join(node["parts"])
        case "Star":
            return ".".join([*node["owner"], "*"])
        case "FrameColumn":
            return str(node["name"])
        case "Literal" if node["type"] == '"string"':
            return repr(node["text"])
        case "Literal":
            return str(node["text"] or "NULL")
        case "Alias":
            return f"{parts[0]} AS {', '.join(node['names'])}"
        case "Cast":
            return f"CAST({parts[0]} AS {t._parse_datatype_json_string(node['type']).simpleString().upper()})"
        case "Order":
            return (
                f"{parts[0]} {'DESC' if node['descending'] else 'ASC'} NULLS {'LAST' if node['nullsLast'] else 'FIRST'}"
            )
    return f"{node.fields.get('name', node.kind.lower())}({', '.join(parts)})"


class Column:
    def __init__(self, node: Node) -> None:
        self._node = node

    __add__, __radd__ = _operator("+"), _operator("+")
    __mul__, __rmul__ = _operator("*"), _operator("*")
    __sub__, __rsub__ = _operator("-"), _operator("-", True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", True)
    __mod__, __rmod__ = _operator("%"), _operator("%", True)
    __pow__, __rpow__ = _operator("power"), _operator("pow", True)
    __and__, __rand__ = _operator("and"), _operator("and")
    __or__, __ror__ = _operator("or"), _operator("or")
    __neg__, __invert__ = _operator("negative"), _operator("not")
    __lt__, __le__, __gt__, __ge__ = _operator("<"), _operator("<="), _operator(">"), _operator(">=")
    __eq__, eqNullSafe = _operator("="), _operator("<=>")  # type: ignore[assignment]
    __hash__ = None  # type: ignore[assignment]
    isNull, isNotNull, isNaN = _operator("isnull"), _operator("isnotnull"), _operator("isnan")
    contains, startswith, endswith = _operator("contains"), _operator("startswith"), _operator("endswith")
    like, ilike, rlike, substr = _operator("like"), _operator("ilike"), _operator("rlike"), _operator("substr")
    bitwiseAND, bitwiseOR, bitwiseXOR = _operator("&"), _operator("|"), _operator("^")
    getItem = getField = _operator("extract_value")
    asc = asc_nulls_first = _order(descending=False, nulls_last=False)
    desc = desc_nulls_last = _order(descending=True, nulls_last=True)
    asc_nulls_last = _order(descending=False, nulls_last=True)
    desc_nulls_first = _order(descending=True, nulls_last=False)

    def __ne__(self, other: object) -> "Column":  # type: ignore[override]
        return call("not", call("=", self, other))

    def __getitem__(self, key: Any) -> "Column":
        return call("substr", self, key.start, key.stop) if isinstance(key, slice) else self.getItem(key)

    _UNSUPPORTED = ""

    def __getattr__(self, name: str) -> "Column":
        if name.startswith("_"):
            raise AttributeError(name)
        return self.getField(name)

    def __iter__(self) -> NoReturn:
        raise PySparkTypeError("Column is not iterable.", "NOT_ITERABLE")

    def __bool__(self) -> NoReturn:
        raise PySparkValueError(
            "Cannot convert column into bool: please use '&' for 'and', '|' for 'or', '~' for 'not' when building "
            "DataFrame boolean expressions.",
            "CANNOT_CONVERT_COLUMN_INTO_BOOL",
        )

    def __repr__(self) -> str:
        return f"Column<'{self._text()}'>"

    def _text(self) -> str:
        return _text(self._node)

    def over(self, window: Any) -> "Column":
        return window._applied(self)  # type: ignore[no-any-return]

    def outer(self) -> "Column":
        return Column(Node("Outer", value=self._node))

    def transform(self, f: Callable[["Column"], "Column"]) -> "Column":
        return f(self)

    def alias(self, *alias: str, metadata: Any = None) -> "Column":
        if metadata:
            raise UnsupportedError("a column's metadata")
        return Column(syntax.alias(self._node, *alias))

    name = alias

    def cast(self, dataType: t.DataType | str) -> "Column":
        return Column(syntax.cast(self._node, dataType))

    astype = cast

    def try_cast(self, dataType: t.DataType | str) -> "Column":
        return Column(syntax.cast(self._node, dataType, tolerant=True))

    def withField(self, fieldName: str, col: "Column") -> "Column":
        return self._updated(fieldName, col)

    def dropFields(self, *fieldNames: str) -> "Column":
        return reduce(Column._updated, fieldNames, self)

    def _updated(self, path: str, *value: "Column") -> "Column":
        first, rest = re.fullmatch(r"(`[^`]*`|[^.]*)\.?(.*)", path, re.S).groups()  # type: ignore[union-attr]
        name = first.strip("`")
        return call("update_fields", self, name, *([self[name]._updated(rest, *value)] if rest else value))

    def between(self, lowerBound: Any, upperBound: Any) -> "Column":
        return call("and", self >= lowerBound, self <= upperBound)

    def isin(self, *cols: Any) -> "Column":
        if len(cols) == 1 and isinstance(rows := getattr(cols[0], "_relation", None), Node):
            return Column(Node("Subquery", kind="In", query=rows, sought=[self._node]))
        return call("in", self, *spread(cols))

    def when(self, condition: "Column", value: Any) -> "Column":
        return call("when", *self._open_branches("when"), condition, value)

    def otherwise(self, value: Any) -> "Column":
        return call("when", *self._open_branches("otherwise"), value)

    def _open_branches(self, method: str) -> list["Column"]:
        if not self._node.is_call("when") or len(self._node.children) % 2:
            raise PySparkValueError(f"{method}() can only be applied on a Column previously generated by when()")
        return list(map(Column, self._node.children))
