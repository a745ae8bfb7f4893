"""Random queries over three small tables with nulls: joins, subqueries, groups, windows and set operations.

Each has one right answer, whatever the order of its rows, and none can overflow or divide by zero.
"""

import random
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

SETUP = """=== setup
from datetime import date
from decimal import Decimal as D
t = [(1, 1, "a", D("1.5"), date(2024, 1, 31)), (1, 2, "b", None, date(2024, 2, 29)), (2, None, "a", D("-2.0"), None),
     (3, 2, None, D("0.0"), date(2023, 12, 31)), (None, 0, "", D("1.5"), date(2024, 1, 31)),
     (None, None, None, None, None), (2, 2, "ab", D("3.0"), date(2024, 3, 1)), (1, 1, "a", D("1.5"), date(2024, 1, 31))]
u = [(1, 0, "a", D("1.5"), date(2024, 1, 31)), (2, 2, "b", D("2.0"), None), (2, 3, None, None, date(2024, 3, 1)),
     (4, None, "c", D("-2.0"), date(2024, 2, 29)), (None, 1, "a", D("0.5"), date(2024, 2, 1))]
w = [(0, 1, "a", D("1.0"), date(2024, 1, 31)), (1, 1, "b", D("3.0"), date(2024, 3, 1)),
     (3, 2, "b", D("1.5"), date(2025, 1, 1))]
for name, rows in (("t", t), ("u", u), ("w", w)):
    spark.createDataFrame(rows, "a int, b int, s string, m decimal(4,1), d date").cache().createOrReplaceTempView(name)
"""
_TABLE = {"a": "int", "b": "int", "s": "text", "m": "decimal", "d": "date"}
_KINDS = ("int", "int", "int", "text", "decimal", "date")
_CONSTANTS = {
    "int": ("0", "1", "2", "3", "-1", "CAST(NULL AS INT)"),
    "text": ("'a'", "'b'", "''"),
    "decimal": ("1.5", "0.0", "-2.0"),
    "date": ("DATE '2024-01-31'", "DATE '2024-03-01'"),
}
_FORMS = {
    "int": ("({int} + {int})", "({int} - {int})", "({int} % 2)", "abs({int})", "length({text})", "month({date})"),
    "text": ("upper({text})", "({text} || {text})", "substring({text}, 1, 1)", "CAST({int} AS STRING)"),
    "decimal": ("({decimal} + {int})", "({decimal} * 2)", "(- {decimal})"),
    "date": ("({date} + INTERVAL 1 MONTH)", "({date} - INTERVAL '2' DAY)", "date_add({date}, 1)", "last_day({date})"),
}
_JOINS = ("JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN", "LEFT SEMI JOIN", "LEFT ANTI JOIN")


class Value(NamedTuple):
    text: str
    kind: str


class Source(NamedTuple):
    text: str
    columns: list[Value]


class Generator:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._aliases = count()

    def statement(self) -> str:
        """A short one, since a difference in a long one says little about its cause."""
        longest = self._random.choice((200, 300, 400, 600))
        while True:
            self._aliases = count()
            query = self._query(self._kinds(), 2, [])
            if longest // 2 < len(query) <= longest:
                return query

    def _chance(self, share: float) -> bool:
        return self._random.random() < share

    def _kinds(self) -> list[str]:
        return self._random.choices(_KINDS, k=self._random.randint(1, 3))

    def _column(self, kind: str, columns: list[Value]) -> str:
        fitting = [column.text for column in columns if column.kind == kind]
        return self._random.choice(fitting or _CONSTANTS[kind])

    def _value(self, kind: str, columns: list[Value], depth: int = 0) -> str:
        """`depth` is how many subqueries may still nest."""
        if depth > 0 and self._chance(0.2):
            return self._scalar_subquery(kind, columns, depth - 1)
        if not columns or self._chance(0.7):
            return self._column(kind, columns)
        if self._chance(0.6):
            parts = {one: self._column(one, columns) for one in _FORMS}
            return self._random.choice(_FORMS[kind]).format(**parts)
        one, other = self._column(kind, columns), self._random.choice(_CONSTANTS[kind])
        if self._chance(0.5):
            return f"{self._random.choice(('coalesce', 'nullif', 'greatest'))}({one}, {other})"
        return f"CASE WHEN {self._test(columns, depth)} THEN {one} ELSE {other} END"

    def _comparison(self, left: list[Value], right: list[Value], equality: float) -> str:
        kind = self._random.choice(left).kind
        operator = "=" if self._chance(equality) else self._random.choice(("<", "<=", ">", ">=", "<>", "<=>"))
        return f"{self._value(kind, left)} {operator} {self._value(kind, right)}"

    def _test(self, columns: list[Value], depth: int) -> str:
        column = self._random.choice(columns)
        constants = ", ".join(self._random.choices(_CONSTANTS[column.kind], k=2))
        negation = self._random.choice(("", "NOT "))
        forms: list[Callable[[], str]] = [
            lambda: self._comparison(columns, columns, 0.2),
            lambda: self._comparison(columns, [], 0.3),
            lambda: f"{column.text} IS {negation}NULL",
            lambda: f"{column.text} {negation}IN ({constants})",
            lambda: f"{negation}({self._test(columns, depth)} OR {self._test(columns, 0)})",
            lambda: f"({self._test(columns, 0)} AND {self._test(columns, depth)})",
        ]
        if depth > 0:
            forms += 2 * [
                lambda: f"{negation}EXISTS ({self._query(['int'], depth - 1, columns)})",
                lambda: f"{column.text} {negation}IN ({self._query([column.kind], depth - 1, columns)})",
                lambda: f"{column.text} >= {self._scalar_subquery(column.kind, columns, depth - 1)}",
            ]
            forms.append(lambda: self._row_in_subquery(columns, negation, depth - 1))
        return self._random.choice(forms)()

    def _row_in_subquery(self, columns: list[Value], negation: str, depth: int) -> str:
        one, other = self._random.choices(columns, k=2)
        return f"({one.text}, {other.text}) {negation}IN ({self._query([one.kind, other.kind], depth, columns)})"

    def _aggregate(self, kind: str, columns: list[Value]) -> str:
        names = ["min({})", "max({})"]
        if kind == "int":
            names += ["count({})", "count(*)", "count(DISTINCT {})", "sum({})", "sum(DISTINCT {})"]
        if kind == "decimal":
            names += ["sum({})", "avg({})"]
        call = self._random.choice(names).format(self._value(kind, columns))
        return f"{call} FILTER (WHERE {self._test(columns, 0)})" if self._chance(0.1) else call

    def _where(self, columns: list[Value], depth: int, outer: list[Value]) -> str:
        tests = [self._test(columns, depth)] if self._chance(0.3 if outer else 0.6) else []
        while outer and len(tests) < 2 and self._chance(0.65):
            tests.append(self._comparison(columns, outer, 0.7))
        return " WHERE " + (" OR " if self._chance(0.1) else " AND ").join(tests) if tests else ""

    def _scalar_subquery(self, kind: str, outer: list[Value], depth: int) -> str:
        source = self._source(depth)
        if self._chance(0.15):
            # Spark can rank the wrong rows where a limit's subquery computes something from an outer column.
            keyed = f" WHERE {self._column('int', source.columns)} = {self._column('int', outer)}" if outer else ""
            return f"(SELECT {self._column(kind, source.columns)} FROM {source.text}{keyed} ORDER BY 1 LIMIT 1)"
        where = self._where(source.columns, depth, outer)
        result = self._aggregate(kind, source.columns)
        if self._chance(0.15):
            result = f"coalesce({result}, {self._random.choice(_CONSTANTS[kind])})"
        having = f" HAVING count(*) {self._random.choice('<>=')} {self._random.randint(0, 2)}" * self._chance(0.12)
        return f"(SELECT {result} FROM {source.text}{where}{having})"

    def _table(self, depth: int, outer: list[Value]) -> Source:
        alias = f"x{next(self._aliases)}"
        if not outer and (depth == 0 or self._chance(0.75)):
            columns = [Value(f"{alias}.{name}", kind) for name, kind in _TABLE.items()]
            return Source(f"{self._random.choice('tuw')} {alias}", columns)
        kinds = ["int", *self._kinds()]
        columns = [Value(f"{alias}.c{at}", kind) for at, kind in enumerate(kinds)]
        return Source(f"({self._query(kinds, depth - 1, outer)}) {alias}", columns)

    def _source(self, depth: int) -> Source:
        source = self._table(depth, [])
        for _ in range(2):
            if self._chance(0.2 + 0.15 * depth):
                source = self._joined(source, depth)
        return source

    def _joined(self, left: Source, depth: int) -> Source:
        if depth > 0 and self._chance(0.15):
            right = self._table(depth, left.columns)
            join = self._random.choice(("JOIN", "LEFT JOIN"))
            return Source(f"{left.text} {join} LATERAL {right.text}", left.columns + right.columns)
        right = self._table(depth, [])
        both = left.columns + right.columns
        if self._chance(0.1):
            return Source(f"{left.text} CROSS JOIN {right.text}", both)
        condition = self._comparison(left.columns, right.columns, 0.8)
        if self._chance(0.35):
            condition += f" {self._random.choice(('AND', 'AND', 'OR'))} {self._test(both, 0)}"
        join = self._random.choice(_JOINS)
        kept = left.columns if "SEMI" in join or "ANTI" in join else both
        return Source(f"{left.text} {join} {right.text} ON {condition}", kept)

    def _window(self, columns: list[Value]) -> str:
        keys = f"PARTITION BY {self._random.choice(columns).text} " * self._chance(0.7)
        order = self._random.choice(columns).text + self._random.choice(("", " DESC", " NULLS LAST"))
        function = self._random.choice(("rank()", "dense_rank()", "count(*)", f"max({self._value('int', columns)})"))
        return f"{function} OVER ({keys}ORDER BY {order})"

    def _grouped(self, kinds: list[str], source: Source, where: str, depth: int, is_correlated: bool) -> str:
        chosen = self._random.choices(source.columns, k=self._random.randint(0, 2))
        keys = list(dict.fromkeys(chosen))
        items = [self._aggregate(kind, source.columns) for kind in kinds]
        for at, kind in enumerate(kinds):
            if any(key.kind == kind for key in keys) and self._chance(0.6):
                items[at] = self._value(kind, keys)
        listed = ", ".join(key.text for key in keys)
        tested_keys = keys
        if keys and not is_correlated and self._chance(0.3):
            tested_keys = []  # Spark loses track of some keys of grouping sets in HAVING
            listed = self._random.choice(("ROLLUP({})", "CUBE({})", "GROUPING SETS (({}), ())")).format(listed)
        grouping = f" GROUP BY {listed}" if keys else ""
        if self._chance(0.3):
            result = Value(self._aggregate("int", source.columns), "int")
            tested = f"{result.text} >= {self._value('int', [], depth)}"
            grouping += f" HAVING {self._test(keys, 0) if tested_keys and self._chance(0.4) else tested}"
        return f"SELECT {_named(items)} FROM {source.text}{where}{grouping}"

    def _select(self, kinds: list[str], depth: int, outer: list[Value]) -> str:
        source = self._source(depth)
        where = self._where(source.columns, depth, outer)
        if self._chance(0.3):
            return self._grouped(kinds, source, where, depth, bool(outer))
        items = [self._value(kind, source.columns, depth) for kind in kinds]
        if kinds[0] == "int" and self._chance(0.15):
            items[0] = self._window(source.columns)
        return f"SELECT {'DISTINCT ' * self._chance(0.15)}{_named(items)} FROM {source.text}{where}"

    def _query(self, kinds: list[str], depth: int, outer: list[Value]) -> str:
        query = self._select(kinds, depth, outer)
        if self._chance(0.12):
            operation = self._random.choice(("UNION", "INTERSECT", "EXCEPT")) + " ALL" * self._chance(0.5)
            query += f" {operation} {self._select(kinds, 0, outer)}"
        if not outer and self._chance(0.12):
            order = ", ".join(f"{at + 1}{' DESC' * self._chance(0.5)}" for at in range(len(kinds)))
            query += f" ORDER BY {order} LIMIT {self._random.randint(1, 4)}"
        return query


def _named(items: list[str]) -> str:
    return ", ".join(f"{item} AS c{at}" for at, item in enumerate(items))


def cases(seed: int, how_many: int) -> str:
    generator = Generator(seed)
    return "\n".join([SETUP, *(f"=== sql sorted\n{generator.statement()}\n" for _ in range(how_many))])
