"""spark.sql: a query is read straight into the DataFrame calls that mean the same."""

import re
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from crossings.errors import UnsupportedError
from pyspark.errors import AnalysisException
from pyspark.sql.column import Column, call, lit, quoted
from pyspark.sql.dataframe import DataFrame
from pyspark.sql.parser import Expressions, stacked

if TYPE_CHECKING:
    from pyspark.sql.session import SparkSession

_JOIN_WORDS = ("inner", "cross", "left", "right", "full", "outer", "semi", "anti")
_REFUSED = "cluster distribute sort offset pivot unpivot qualify tablesample natural rollup cube grouping using"


def _unaliased(column: Column) -> Column:
    return column._arguments[0] if column._kind == "alias" else column


def _position(column: Column) -> int | None:
    return int(column._details[1]) - 1 if column._kind == "literal" and column._details[0] == '"integer"' else None


def _has(column: Column, test: Callable[[Column], bool]) -> bool:
    return test(column) or any(_has(argument, test) for argument in column._arguments)


def _aggregates(column: Column) -> bool:
    if column._is_call("over"):
        return any(map(_aggregates, (*column._arguments[0]._arguments, *column._arguments[1:])))
    return column._is_aggregate() or any(map(_aggregates, column._arguments))


class _Select:
    """One SELECT, whose ORDER BY may name what it leaves out."""

    def __init__(self, source: DataFrame, items: list[Column], distinct: bool) -> None:
        self.source, self.distinct = source, distinct
        self.keys: list[Column] | None = None
        self.having: Column | None = None
        self.aliases: dict[str, Column] = {}
        self.items = []
        for item in items:  # each may use the aliases before it
            self.items.append(item := self.expanded(item))
            self.aliases |= {item._details[0][0].lower(): _unaliased(item)} if item._kind == "alias" else {}

    def expanded(self, column: Column, hides_source: bool = False) -> Column:
        taken = () if hides_source else [name.lower() for name in self.source.columns]

        def meaning(part: Column) -> Column | None:
            if hides_source and part._is_aggregate():
                return part
            name = part._details[0].strip("`").lower() if part._kind == "name" else ""
            meant = self.aliases.get(name) if name not in taken else None
            if meant is not None and _has(meant, lambda one: one._is_call("rand")):
                raise UnsupportedError(f"reusing the random column {name} in its own SELECT")
            return meant

        return column._rewritten(meaning)

    def group_by(self, keys: list[Column]) -> None:
        self.keys = [
            self.expanded(key) if (at := _position(key)) is None else _unaliased(self.items[at]) for key in keys
        ]

    def frame(self, orders: list[Column]) -> DataFrame:
        if orders:
            try:
                return _sorted(self.frame([]), orders)
            except AnalysisException:
                if self.distinct:
                    raise
        keys = [order._arguments[0] for order in orders]
        hidden = [self.expanded(key, True) if (at := _position(key)) is None else self.items[at] for key in keys]
        hidden += [] if self.having is None else [self.expanded(self.having)]
        columns = [*self.items, *(_unaliased(one).alias(f"_hidden{at}") for at, one in enumerate(hidden))]
        grouped = self.source.groupBy(self.keys)._aggregate(columns) if self.keys is not None else None
        rows = self.source.select(columns) if grouped is None else grouped
        shown = rows._references()[len(self.keys or ()) : len(rows.columns) - len(hidden)]
        if self.having is not None:
            if any(_has(item, lambda part: part._is_call("over")) for item in columns):
                raise UnsupportedError("HAVING beside a window function; put one of them in a subquery")
            rows = rows.where(quoted(f"_hidden{len(orders)}"))
        if orders:
            rows = rows.orderBy([call(order._details[0], quoted(f"_hidden{at}")) for at, order in enumerate(orders)])
        rows = rows.select(shown) if hidden or self.keys else rows
        return rows.distinct() if self.distinct else rows


def _sorted(rows: DataFrame, orders: list[Column]) -> DataFrame:
    if any(map(_aggregates, orders)):
        raise AnalysisException("An ORDER BY here cannot hold an aggregate.", "UNSUPPORTED_EXPR_FOR_OPERATOR")
    places = [_position(order._arguments[0]) for order in orders]
    if any(at is not None and not 0 <= at < len(rows.columns) for at in places):
        raise AnalysisException("An ORDER BY position is not in the select list.", "ORDER_BY_POS_OUT_OF_RANGE")
    keys = [one if at is None else call(one._details[0], rows[at]) for one, at in zip(orders, places, strict=True)]
    return rows.orderBy(keys)


class Query(Expressions):
    def __init__(self, session: "SparkSession", text: str, parameters: Any, views: dict[str, DataFrame]) -> None:
        super().__init__(text, parameters)
        self._session, self._views = session, views
        self._began = lit(datetime.now(UTC))
        self._hints = {
            name.lower()
            for names in re.findall(r"(?i)/\*\+[^*]*broadcast\w*\s*\((.*?)\)", text)
            for name in re.findall(r"\w+", names)
        }
        while self._tokens and self._tokens[-1] == ";":
            self._tokens.pop()

    def statement(self) -> DataFrame:
        if self._peek() in ("select", "with", "values", "("):
            return self.ended(self._query())
        if self._skip("show", "tables"):
            rows = [("", table.name, True) for table in self.ended(self._session.catalog.listTables())]
            return self._session.createDataFrame(rows, "namespace string, tableName string, isTemporary boolean")
        if self._skip("describe") or self._skip("desc"):
            self._skip("table")
            described = [(name, kind, None) for name, kind in self.ended(self._table()).dtypes]
            return self._session.createDataFrame(described, "col_name string, data_type string, comment string")
        replaces = self._skip("create", "or", "replace")
        if (replaces or self._skip("create")) and (self._skip("temp", "view") or self._skip("temporary", "view")):
            name = self._name()
            view = self._files() if self._skip("using") else self._closed(self._query, "as")()
            self._session.catalog._add(name, self.ended(view), replaces)
        elif self._skip("drop", "view", "if", "exists") or self._skip("drop", "view"):
            self._session.catalog.dropTempView(self.ended(self._name()))
        else:
            raise UnsupportedError(f"the SQL statement {self._peek().upper()}")
        return self._session.range(0).select()

    def _files(self) -> DataFrame:
        def option() -> tuple[str, str]:
            name = self._take(r"[\w'\"]").strip("'\"")
            self._skip("=")
            return name, self._primary()._details[1]

        reader = self._session.read.format(self._name())
        return reader.options(**dict(self._bracketed(option) if self._skip("options") else [])).load()

    def _unexpected(self) -> Any:
        if self._peek() in _REFUSED.split():
            raise UnsupportedError(f"{self._peek().upper()} in SQL")
        super()._unexpected()

    def _query(self) -> DataFrame:
        around = self._views
        if self._skip("with"):
            self._list(self._common_table)
        body = self._combined()
        orders = self._list(self.order) if self._skip("order", "by") else []
        rows = body.frame(orders) if isinstance(body, _Select) else _sorted(body, orders) if orders else body
        self._views = around
        return rows.limit(int(self._take(r"\d+$"))) if self._skip("limit") else rows

    def _subquery(self) -> Column:
        """One that names no outer column. It runs now, in a job of its own."""
        rows = self._bracketed(self._query)[0]
        found = rows.select(call("as_of", rows[0], self._began)).take(2)
        if len(found) > 1 or len(rows.columns) > 1:
            raise AnalysisException("A subquery used as a value gave more than one.", "SCALAR_SUBQUERY_TOO_MANY_ROWS")
        value = lit(found[0][0] if found else None).cast(rows.schema[0].dataType)
        return call("as_of", value, self._began).alias("scalarsubquery()")

    def _common_table(self) -> None:
        name = self._name().lower()
        columns = self._closed(self._bracketed(self._name) if self._peek() == "(" else [], "as")
        rows = self._bracketed(self._query)[0]
        self._views = self._views | {name: rows.toDF(*columns) if columns else rows}

    def _combined(self, words: tuple[str, ...] = ("union", "except", "minus")) -> "DataFrame | _Select":
        def operand() -> Any:
            return self._term() if words == ("intersect",) else self._combined(("intersect",))

        left = operand()
        while (word := self._peek()) in words and self._skip(word):
            keeps = not self._skip("distinct") and self._skip("all")
            one, other = (side.frame([]) if isinstance(side, _Select) else side for side in (left, operand()))
            if word == "union":
                left = one.union(other) if keeps else one.union(other).distinct()
            else:
                left = one._matched(other, "semi" if word == "intersect" else "anti", keeps)
        return left  # type: ignore[no-any-return]

    def _term(self) -> "DataFrame | _Select":
        if self._peek() == "(":
            return self._bracketed(self._query)[0]
        if self._peek() == "values":
            return self._table()
        self._expect("select")
        distinct = not self._skip("all") and self._skip("distinct")
        self._read_named_windows()
        items = self._list(self.item)
        source = self._joined() if self._skip("from") else self._one_row()
        select = _Select(source.where(self.expression()) if self._skip("where") else source, items, distinct)
        if self._skip("group", "by", "all"):
            select.group_by([_unaliased(item) for item in select.items if not _aggregates(item)])
        elif self._skip("group", "by"):
            select.group_by(self._list(self.expression))
        select.having = self.expression() if self._skip("having") else None
        if self._skip("window"):
            self._list(self._named_window)
        return select

    def _named_window(self) -> None:
        name = self._closed(self._name().lower(), "as")
        self._windows[name] = self.window()

    def _read_named_windows(self) -> None:
        """They are defined after their use."""
        tokens, depth = list(self._tokens), 0
        for at, word in enumerate(map(str.lower, tokens)):
            depth += (word == "(") - (word == ")")
            if depth < 0 or (depth == 0 and word == "select"):
                break
            if depth == 0 and word == "window" and "".join(tokens[at + 2 : at + 3]).lower() == "as":
                self._tokens = deque(tokens[at + 1 :])
                self._list(self._named_window)
                self._tokens = deque(tokens)

    def _one_row(self) -> DataFrame:
        return self._session.range(1, numPartitions=1).select()

    def _joined(self) -> DataFrame:
        rows = self._table()
        while self._peek() in (*_JOIN_WORDS, "join", "lateral", ","):
            if self._skip(","):  # which binds no less tightly than JOIN
                rows = rows.crossJoin(self._table())
                continue
            if self._skip("lateral", "view"):
                suffix = "_outer" if self._skip("outer") else ""
                generator = self._call(self._name().lower() + suffix)
                self._alias()
                rows = rows.select("*", generator.alias(*self._list(self._name)) if self._skip("as") else generator)
                continue
            how = ""
            while self._peek() in _JOIN_WORDS:
                how += self._name()
            self._expect("join")
            other = self._table()
            on = self.expression() if self._skip("on") else self._bracketed(self._name) if self._skip("using") else None
            rows = rows.join(other, on, how or "inner")
        return rows

    def _table(self) -> DataFrame:
        name = ""
        if self._peek() == "(":
            rows = self._bracketed(self._query)[0]
        elif self._skip("values"):
            given = [row._arguments if row._is_call("struct") else (row,) for row in self._list(self.expression)]
            rows = self._one_row().select(stacked([one for row in given for one in row], len(given)))
            if len(set(map(len, given))) > 1:
                raise AnalysisException("The rows of VALUES differ in length.", "INVALID_INLINE_TABLE")
            rows = rows.toDF(*(f"col{at + 1}" for at in range(len(given[0]))))
        elif self._peek(1) == "(" and self._skip("range"):
            rows = self._session.range(*(int(bound._details[1]) for bound in self._bracketed(self.expression)))
        else:
            parts = [self._name()]
            while self._skip("."):
                parts.append(self._name())
            if (name := parts[-1]).lower() in self._views and len(parts) == 1:
                rows = self._views[name.lower()]
            elif len(parts) == 2 and parts[0].lower() in ("csv", "json", "parquet", "text"):
                rows = self._session.read.load(name, parts[0])
            else:
                rows = self._session.table(".".join(parts))
        alias = self._alias() or name
        rows = rows.toDF(*self._bracketed(self._name)) if alias != name and self._peek() == "(" else rows
        rows = rows.alias(alias) if alias else rows
        return rows.hint("broadcast") if {alias.lower(), name.lower()} & self._hints else rows


def run(session: "SparkSession", text: str, parameters: Any, formatted: dict[str, Any]) -> DataFrame:
    views = {f"_{name.lower()}": one for name, one in formatted.items() if isinstance(one, DataFrame)}
    values = {name: f"_{name}" if isinstance(one, DataFrame) else _as_sql(one) for name, one in formatted.items()}
    text = text.format(**values) if formatted else text
    return Query(session, _with_variables(session, text), parameters, views).statement()


def _with_variables(session: "SparkSession", text: str) -> str:
    """${name} is a setting's value, or nothing if it has none."""

    def value(reference: re.Match[str]) -> str:
        source, name = reference.groups()
        if source in ("env", "system"):
            raise UnsupportedError(f"the SQL variable {reference[0]}")
        if source in (None, "spark", "sparkconf", "hivevar", "hiveconf"):
            return str(session.conf.get(name, ""))
        return reference[0]

    if session.conf.get("spark.sql.variable.substitute", "true").lower() == "false":
        return text
    return re.sub(r"\$\{(?:(\w+?):)?(\S+?)\}", value, text)


def _as_sql(value: Any) -> str:
    if isinstance(value, Column) or lit(value)._kind != "literal":
        raise UnsupportedError(f"a {type(value).__name__} as a keyword argument of sql")
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'" if isinstance(value, str) else str(value)
