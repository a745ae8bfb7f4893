"""SQL expressions, read into the Columns that the same calls in Python would make. query.py reads whole queries."""

import re
from collections.abc import Callable
from decimal import Decimal
from itertools import batched
from typing import Any

from crossings.errors import UnsupportedError
from pyspark.sql import ddl, functions, udf
from pyspark.sql.column import Column, call, lambda_of, lit, named, typed
from pyspark.sql.window import Window, WindowSpec

_LEVELS = (("|",), ("^",), ("&",), ("+", "-", "||"), ("*", "/", "%", "div"))
_COMPARISONS = ("=", "==", "<=>", "<", "<=", ">", ">=", "<>", "!=")
_CASTS = "string int bigint double float boolean date timestamp smallint tinyint binary"
_SUFFIXES = {"l": "long", "s": "short", "y": "byte", "d": "double", "f": "float"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "0": "\0", "Z": "\x1a", "%": "\\%", "_": "\\_"}
_ENDS_EXPRESSION = """and anti as asc between by cluster cross desc distribute else end except from full group having in
inner intersect is join lateral left like limit minus natural not nulls offset on or order pivot qualify right select
semi sort tablesample then union unpivot using when where window"""


def _unescaped(token: str) -> str:
    if token[0] in "rR":
        return token[2:-1]
    return re.sub(r"\\(u[\da-fA-F]{4}|U[\da-fA-F]{8}|[01][0-7]{2}|.)|" + token[0] * 2, _escape, token[1:-1], flags=re.S)


def _escape(found: re.Match[str]) -> str:
    if not (code := found[1]):
        return found[0][0]
    return _ESCAPES.get(code, code) if len(code) == 1 else chr(int(code, 8) if code.isdigit() else int(code[1:], 16))


def _number(token: str) -> Column:
    if token.lower().endswith("bd"):
        return lit(Decimal(token[:-2]))
    if kind := _SUFFIXES.get(token[-1].lower()):
        return typed(ddl.as_type(kind), token[:-1])
    return lit(float(token) if "e" in token.lower() else Decimal(token) if "." in token else int(token))


def stacked(values: list[Column], rows: int) -> Column:
    width = -(-len(values) // rows)
    values = values + [lit(None)] * (rows * width - len(values))
    records = [call("struct", *(one.alias(f"col{at}") for at, one in enumerate(row))) for row in batched(values, width)]
    return call("inline", call("array", *records))


class Expressions(ddl.Parser):
    def __init__(self, text: str, parameters: Any = None) -> None:
        super().__init__(text)
        self._parameters: Any = list(parameters) if isinstance(parameters, list) else parameters or {}
        self._variables: dict[str, Column] = {}
        self._windows: dict[str, WindowSpec] = {}

    def _list[T](self, read: Callable[[], T]) -> list[T]:
        items = [read()]
        while self._skip(","):
            items.append(read())
        return items

    def _bracketed[T](self, read: Callable[[], T]) -> list[T]:
        self._expect("(")
        return self._closed([] if self._peek() == ")" else self._list(read))

    def _closed[T](self, value: T, bracket: str = ")") -> T:
        self._expect(bracket)
        return value

    def _alias(self) -> str | None:
        bare = re.match(r"[^\W\d]|`", self._peek()) and self._peek() not in _ENDS_EXPRESSION.split()
        return self._name() if self._skip("as") or bare else None

    def item(self) -> Column:
        column = self.expression()
        if self._skip("as", "("):
            return column.alias(*self._closed(self._list(self._name)))
        return column.alias(name) if (name := self._alias()) else column

    def order(self) -> Column:
        key = self.expression()
        down = not self._skip("asc") and self._skip("desc")
        last = self._skip("nulls", "last") or (not self._skip("nulls", "first") and down)
        return call(f"{'desc' if down else 'asc'}_nulls_{'last' if last else 'first'}", key)

    def expression(self) -> Column:
        left = self._conjunction()
        while self._skip("or"):
            left = left | self._conjunction()
        return left

    def _conjunction(self) -> Column:
        left = self._predicate()
        while self._skip("and"):
            left = left & self._predicate()
        return left

    def _predicate(self) -> Column:
        if self._skip("not") or self._skip("!"):
            return ~self._predicate()
        left = self._arithmetic()
        while (operator := self._peek()) in _COMPARISONS and self._skip(operator):
            right = self._arithmetic()
            left = left != right if operator in ("<>", "!=") else call(operator.replace("==", "="), left, right)
        if self._skip("is"):
            negated = self._skip("not")
            if self._skip("null"):
                return left.isNotNull() if negated else left.isNull()
            differs = self._skip("distinct", "from")
            same = left.eqNullSafe(self._arithmetic())
            return same if negated == differs else ~same
        negated = self._skip("not")
        if self._skip("between"):
            left = left.between(self._closed(self._arithmetic(), "and"), self._arithmetic())
        elif self._skip("in"):
            left = left.isin(self._bracketed(self.expression))
        elif (operator := self._peek()) in ("like", "ilike", "rlike", "regexp") and self._skip(operator):
            left = call(operator.replace("regexp", "rlike"), left, self._arithmetic())
        elif negated:
            self._unexpected()
        return ~left if negated else left

    def _arithmetic(self, level: int = 0) -> Column:
        if level == len(_LEVELS):
            return self._unary()
        left = self._arithmetic(level + 1)
        while (operator := self._peek()) in _LEVELS[level] and self._skip(operator):
            right = self._arithmetic(level + 1)
            left = (
                left + right
                if operator == "+"
                else left - right
                if operator == "-"
                else call(operator.replace("||", "concat"), left, right)
            )
        return left

    def _interval(self) -> Column:
        words = self._take(r"['\"\d]").strip("'\"").split()
        amount, unit = words if len(words) == 2 else (words[0], self._name())
        return call("interval", int(amount), unit.lower().removesuffix("s"))

    def _subquery(self) -> Column:
        raise UnsupportedError("a subquery in an expression string")

    def _unary(self) -> Column:
        if self._skip("-"):
            return _number("-" + self._tokens.popleft()) if re.match(r"\.?\d", self._peek()) else -self._unary()
        self._skip("+")
        value = self._primary()
        while True:
            if self._skip("["):
                value = value[self._closed(self.expression(), "]")]
            elif self._skip("."):
                field = self._name()
                value = value[field]
            elif self._skip("::"):
                value = value.cast(self._type(0))
            else:
                return value

    def _primary(self) -> Column:
        word = self._peek()
        if self._skip("interval"):
            return self._interval()
        if word == "(" and self._peek(1) == "select":
            return self._subquery()
        if word in ("select", "with") or self._skip("exists", "(", "select"):
            raise UnsupportedError("a subquery after IN or EXISTS")
        if re.match(r"r?['\"].", word, re.S):
            text = ""
            while re.match(r"r?['\"].", self._peek(), re.S):
                text += _unescaped(self._tokens.popleft())
            return lit(text)
        if re.match(r"\.?\d", word):
            return _number(self._tokens.popleft())
        if word == "(":
            items = self._bracketed(self.item)
            return items[0] if len(items) == 1 else call("struct", *items)
        if self._skip("?") or self._skip(":"):
            return lit(self._parameters.pop(0) if word == "?" else self._parameters[self._name()])
        if word in ("null", "true", "false", "*") and self._skip(word):
            return named("*") if word == "*" else lit({"null": None, "true": True, "false": False}[word])
        if self._skip("case"):
            return self._case()
        if word in ("date", "timestamp") and self._peek(1)[:1] in ("'", '"') and self._skip(word):
            return typed(ddl.as_type(word), _unescaped(self._tokens.popleft()))
        if self._peek(1) == "(":
            function = self._call(self._name().lower())
            return function.over(self.window()) if self._skip("over") else function
        if word in ("current_date", "current_timestamp") and self._skip(word):
            return call(word)
        if word in self._variables:
            return self._variables[self._name().lower()]
        parts = [self._quoted_name() if word not in ("from", "where", "as") else self._unexpected()]
        while self._skip("."):
            parts.append("*" if self._skip("*") else self._quoted_name())
        return named(".".join(part.strip("`") if parts[-1] == "*" else part for part in parts))

    def _quoted_name(self) -> str:
        return self._take(r"[\w`]")

    def _case(self) -> Column:
        subject = None if self._peek() == "when" else self.expression()
        branches = []
        while self._skip("when"):
            test = self._closed(self.expression(), "then")
            branches += [test if subject is None else subject == test, self.expression()]
        return self._closed(call("when", *branches, *([self.expression()] if self._skip("else") else [])), "end")

    def _lambda(self, roles: list[tuple[Column, str]]) -> Column:
        self._expect(",")
        names = self._closed(self._bracketed(self._name) if self._peek() == "(" else [self._name()], "->")

        def body(*variables: Column) -> Column:
            around = self._variables
            self._variables = around | dict(zip(map(str.lower, names), variables, strict=True))
            result, self._variables = self.expression(), around
            return result

        return lambda_of(body, roles[: len(names)])

    def _special(self, name: str) -> Column | None:
        """The calls that have a grammar of their own, after their opening bracket."""
        if name in ("cast", "try_cast"):
            return call(name, self._closed(self.expression(), "as"), typed(self._type(0)))
        if name == "extract":
            if self._peek() not in ("year", "quarter", "month", "day", "hour", "minute", "dayofweek"):
                raise UnsupportedError(f"extract({self._peek()})")
            return call(self._closed(self._name().lower(), "from"), self.expression())
        if name in ("transform", "filter", "exists", "forall"):
            return call(name, array := self.expression(), self._lambda([(array, "element"), (array, "position")]))
        if name in ("aggregate", "reduce"):
            array, total = self._closed(self.expression(), ","), (self.expression(), "sum")
            merge = self._lambda([total, (array, "element")])
            return call(name, array, total[0], merge, *([self._lambda([total])] if self._peek() == "," else []))
        if name == "trim" and (side := self._peek()) in ("both", "leading", "trailing") and self._skip(side):
            unwanted = [] if self._skip("from") else [self._closed(self.expression(), "from")]
            return call({"leading": "ltrim", "trailing": "rtrim"}.get(side, name), *unwanted, self.expression())
        return None

    def _call(self, name: str) -> Column:
        self._expect("(")
        if (special := self._special(name)) is not None:
            return self._closed(special)
        distinct = self._skip("distinct")
        given = self._closed([] if self._peek() == ")" else self._list(self.item))
        if self._skip("filter", "(", "where"):
            raise UnsupportedError("FILTER on an aggregate")
        if self._skip("ignore", "nulls"):
            given.append(lit(True) if name in ("first", "last") else self._unexpected())
        if distinct and name not in ("count", "sum", "avg", "mean", "min", "max", "collect_list"):
            raise UnsupportedError(f"DISTINCT in {name}")
        if name in udf._session().udf._registered:
            return udf.call_udf(name, *given)
        if name in _CASTS.split() and len(given) == 1:
            return given[0].cast(name)
        if name == "stack" and given[0]._kind == "literal":
            return stacked(given[1:], int(given[0]._details[1]))
        if name == "named_struct":
            return call(
                "struct", *(value.alias(key._details[1]) for key, value in zip(given[::2], given[1::2], strict=True))
            )
        if name in ("from_json", "from_csv", "to_json", "to_csv", "json_tuple") or (
            name == "count" and len(given) == 1 and not distinct
        ):
            return getattr(functions, name)(*given)  # type: ignore[no-any-return]
        if name in ("rand", "random") and not given:
            return functions.rand()
        return call({"first_value": "first", "last_value": "last"}.get(name, name), *given, distinct=distinct)

    def window(self) -> WindowSpec:
        if not self._skip("("):
            return self._windows[self._name().lower()] if self._peek() in self._windows else self._unexpected()
        spec = WindowSpec().partitionBy(self._list(self.expression) if self._skip("partition", "by") else [])
        spec = spec.orderBy(self._list(self.order) if self._skip("order", "by") else [])
        if (of_rows := self._skip("rows")) or self._skip("range"):
            bounds = (
                (self._closed(self._bound(), "and"), self._bound()) if self._skip("between") else (self._bound(), 0)
            )
            spec = spec.rowsBetween(*bounds) if of_rows else spec.rangeBetween(*bounds)
        return self._closed(spec)

    def _bound(self) -> int:
        if self._skip("current", "row"):
            return 0
        distance = Window.unboundedFollowing if self._skip("unbounded") else int(self._take(r"\d+$"))
        return -distance if self._skip("preceding") else self._closed(distance, "following")


def expression(text: str) -> Column:
    reader = Expressions(text)
    return reader.ended(reader.item())


def statements(text: str) -> list[str]:
    pieces = [""]
    for token in ddl.TOKEN.findall(text):
        pieces[-1:] = [pieces[-1], ""] if token == ";" else [f"{pieces[-1]} {token}"]
    return [piece for piece in pieces if piece.replace(" ", "")]
