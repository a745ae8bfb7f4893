"""Types written as text, such as "id long, tags array<string>"."""

import re
from collections import deque
from typing import NoReturn

from crossings.errors import UnsupportedError
from pyspark.errors import ParseException, PySparkTypeError
from pyspark.sql import types as t

_TOKEN = re.compile(r"""(?:\s|--.*|/\*[\s\S]*?\*/)*(`(?:[^`]|``)*`|'(?:[^'\\]|\\.|'')*'|\w+|\S|$)""")
_MAX_DEPTH = 50
_ATOMS = t._BY_NAME | {kind().simpleString(): kind for kind in t._BY_NAME.values()}
_ATOMS |= {"real": t.FloatType, "timestamp_ltz": t.TimestampType}
_UNSUPPORTED = ("char", "varchar", "time", "variant")


class Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: deque[str] = deque(filter(None, _TOKEN.findall(text)))

    def whole(self) -> t.DataType:
        """One type, or the fields of a table."""
        is_interval = self._peek() == "interval" and t._interval(self._peek(1), self._peek(1))
        is_table = len(self._tokens) > 1 and self._tokens[1] not in "<(" and not is_interval
        return self.ended(self._fields(0) if is_table else self._type(0))

    def ended[T](self, value: T) -> T:
        return self._unexpected() if self._tokens else value

    def _unexpected(self) -> NoReturn:
        near = f"'{self._tokens[0]}'" if self._tokens else "end of input"
        raise ParseException(f"Syntax error at or near {near} in {self._text[:200]!r}.", "PARSE_SYNTAX_ERROR", "42601")

    def _peek(self, ahead: int = 0) -> str:
        return self._tokens[ahead].lower() if ahead < len(self._tokens) else ""

    def _skip(self, *words: str) -> bool:
        return all(self._peek(at) == word for at, word in enumerate(words)) and all(
            self._tokens.popleft() for _ in words
        )

    def _expect(self, word: str) -> None:
        if not self._skip(word):
            self._unexpected()

    def _name(self) -> str:
        name = self._take(r"[\w`]")
        return name[1:-1].replace("``", "`") if name[0] == "`" else name

    def _take(self, pattern: str) -> str:
        return (
            self._tokens.popleft() if self._tokens and re.match(pattern, self._tokens[0], re.I) else self._unexpected()
        )

    def _fields(self, depth: int) -> t.StructType:
        struct = t.StructType()
        while not struct or self._skip(","):
            name = self._name()
            self._skip(":")
            kind = self._type(depth)
            required = self._skip("not") and self._take("null")
            if self._skip("comment"):
                self._take("'")
            struct.add(name, kind, not required)
        return struct

    def _type(self, depth: int) -> t.DataType:
        if depth > _MAX_DEPTH:
            raise ParseException(f"A type is nested more than {_MAX_DEPTH} deep.")
        name = self._take(r"\w").lower()
        if name in ("decimal", "dec", "numeric"):
            sizes: list[int] = []
            while len(sizes) < 2 and self._skip("," if sizes else "("):
                sizes.append(int(self._take(r"\d+$")))
            if sizes:
                self._take(r"\)")
            return t.DecimalType(*sizes)
        if name in ("array", "map", "struct"):
            self._take("<")
            nested = self._fields(depth + 1) if name == "struct" else self._type(depth + 1)
            if name == "map":
                self._take(",")
                nested = t.MapType(nested, self._type(depth + 1))
            self._take(">")
            return t.ArrayType(nested) if name == "array" else nested
        if name == "interval":
            first = self._take(r"\w").lower()
            return t._interval(first, self._take(r"\w").lower() if self._skip("to") else first) or self._unexpected()
        if name in _UNSUPPORTED:
            raise UnsupportedError(f"the type {name}")
        if name not in _ATOMS:
            raise ParseException(f'Unsupported data type "{name.upper()}". SQLSTATE: 0A000', "UNSUPPORTED_DATATYPE")
        return _ATOMS[name]()


def as_type(given: object) -> t.DataType:
    if isinstance(given, t.DataType):
        return given
    if not isinstance(given, str):
        raise PySparkTypeError(
            f"A type should be a DataType or str, got {type(given).__name__}.", "NOT_DATATYPE_OR_STR"
        )
    return Parser(given).whole()
