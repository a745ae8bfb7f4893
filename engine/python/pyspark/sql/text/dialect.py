"""sqlglot's Spark dialect, made to keep what was written, and to follow Spark's grammar where it is looser."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from sqlglot import errors, exp
from sqlglot.dialects.spark import Spark
from sqlglot.tokens import Token, TokenType

from crossings.errors import UnsupportedError
from pyspark.errors import ParseException

_SUFFIXED_NUMBER = re.compile(r"(\d+\.?\d*)([eE][-+]?\d+)?(?i:bd|[lsydf])")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "0": "\0", "Z": "\x1a", "%": "\\%", "_": "\\_"}
_UNITS = re.compile(r"(?i)(year|month|week|day|hour|minute|second|millisecond|microsecond)s?")
_WITH_OWN_GRAMMAR = ("CAST", "TRY_CAST", "EXTRACT", "TRIM", "SUBSTRING", "SUBSTR", "POSITION", "OVERLAY")
_TYPED_LITERALS = ("date", "timestamp", "timestamp_ntz", "timestamp_ltz")
_CLAUSES = (TokenType.JOIN, TokenType.WHERE, TokenType.GROUP_BY, TokenType.HAVING, TokenType.ORDER_BY, TokenType.LIMIT)
_NAMES_WHEN_BEFORE = {TokenType.WINDOW: (TokenType.L_PAREN,), TokenType.VALUES: (TokenType.FROM, TokenType.COMMA)}
_LACKING = {TokenType.PIPE_GT: "the pipe syntax of SQL", TokenType.COLLATE: "COLLATE in SQL"}
_DEEPEST_CALLS = 30_000  # sqlglot takes some 25 for each bracket


def _escape(found: re.Match[str]) -> str:
    if not (code := found[1]):
        return found[0][0]
    if len(code) == 1:
        return _ESCAPES.get(code, code)
    return chr(int(code, 8) if code.isdigit() else int(code[1:], 16))


def _unescaped(quoted: str) -> str:
    escapes = r"\\(u[\da-fA-F]{4}|U[\da-fA-F]{8}|[01][0-7]{2}|.)|" + quoted[0] * 2
    return re.sub(escapes, _escape, quoted[1:-1], flags=re.S)


class _Dialect(Spark):
    class Tokenizer(Spark.Tokenizer):
        NUMERIC_LITERALS = {}  # or 1L would be a cast
        STRING_ESCAPES = ["\\", "'", '"']

    class Parser(Spark.Parser):
        # So that each call keeps its name and the order of its arguments.
        FUNCTIONS = {}
        FUNCTION_PARSERS = {name: Spark.Parser.FUNCTION_PARSERS[name] for name in _WITH_OWN_GRAMMAR}
        NO_PAREN_FUNCTION_PARSERS = {"CASE": Spark.Parser.NO_PAREN_FUNCTION_PARSERS["CASE"]}
        NO_PAREN_FUNCTIONS = {}
        ARRAY_CONSTRUCTORS = {}
        STRICT_CAST = True
        JOINS_HAVE_EQUAL_PRECEDENCE = False  # or a comma would be a CROSS JOIN

        TERM = {TokenType.PLUS: exp.Add, TokenType.DASH: exp.Sub, TokenType.DPIPE: exp.DPipe}
        FACTOR = {TokenType.STAR: exp.Mul, TokenType.SLASH: exp.Div, TokenType.MOD: exp.Mod, TokenType.DIV: exp.IntDiv}
        UNARY_PARSERS = Spark.Parser.UNARY_PARSERS | {
            TokenType.PLUS: lambda self: self.expression(
                exp.Anonymous, this="plus_sign", expressions=[self._parse_unary()]
            )
        }
        PROPERTY_PARSERS = Spark.Parser.PROPERTY_PARSERS | {
            "OPTIONS": lambda self: self._parse_wrapped_csv(self._parse_option)
        }

        def _warn_unsupported(self) -> None:
            """Such a statement is refused by name."""

        def _parse_equality(self) -> exp.Expression | None:
            """All comparisons bind alike, and more tightly than IS, IN, LIKE and BETWEEN."""
            compared = self._parse_tokens(self._parse_bitwise, self.EQUALITY | self.COMPARISON)
            return compared and self._parse_range(compared)

        def _parse_bitwise(self) -> exp.Expression | None:
            return self._parse_tokens(self._parse_exclusive_or, {TokenType.PIPE: exp.BitwiseOr})

        def _parse_exclusive_or(self) -> exp.Expression | None:
            return self._parse_tokens(self._parse_bitwise_and, {TokenType.CARET: exp.BitwiseXor})

        def _parse_bitwise_and(self) -> exp.Expression | None:
            return self._parse_tokens(self._parse_shift, {TokenType.AMP: exp.BitwiseAnd})

        def _parse_shift(self) -> exp.Expression | None:
            this = self._parse_term()
            while self._match_pair(TokenType.LT, TokenType.LT) or self._match_pair(TokenType.GT, TokenType.GT):
                name = "shiftleft" if self._prev.token_type == TokenType.LT else "shiftright"
                if name == "shiftright" and self._match(TokenType.GT):
                    name = "shiftrightunsigned"
                this = self.expression(exp.Anonymous, this=name, expressions=[this, self._parse_term()])
            return this

        def _parse_types(self, *given: Any, **named: Any) -> exp.Expression | None:
            first = self._curr
            kind = super()._parse_types(*given, **named)
            if kind:
                kind.meta["written"] = self.sql[first.start : self._prev.end + 1]
            return kind

        def _parse_type(self, *given: Any, **named: Any) -> exp.Expression | None:
            """DATE '2024-01-31' is a literal and array(x)[0] a call, where sqlglot sees a cast and a type."""
            if self._next and self._next.token_type == TokenType.STRING and self._curr.text.lower() in _TYPED_LITERALS:
                self._advance(2)
                kind, value = self._tokens[self._index - 2].text, self._prev.text
                return exp.Introducer(this=kind, expression=exp.Literal.string(value))
            if self._next and self._next.token_type == TokenType.L_PAREN and not named:
                return self._parse_column()
            return super()._parse_type(*given, **named)

        def _parse_select_or_expression(self, alias: bool = False) -> exp.Expression | None:
            """The fields of struct(...) need no AS."""
            return self._parse_expression() if alias else super()._parse_select_or_expression()

        def _parse_id_var(self, *given: Any, **named: Any) -> exp.Expression | None:
            """A string is never a name."""
            is_string = self._curr and self._curr.token_type == TokenType.STRING
            return None if is_string else super()._parse_id_var(*given, **named)

        def _parse_substring(self) -> exp.Expression:  # type: ignore[override]
            name = self._tokens[self._index - 2].text
            parts = super()._parse_substring().args
            given = [parts[part] for part in ("this", "start", "length") if parts.get(part)]
            return exp.Anonymous(this=name, expressions=given)

        def _parse_position(self, haystack_first: bool = False) -> exp.Expression:  # type: ignore[override]
            given = self._parse_csv(self._parse_bitwise)
            if self._match(TokenType.IN):
                return exp.Anonymous(this="locate", expressions=[*given, self._parse_bitwise()])
            return exp.Anonymous(this="position", expressions=given)

        def _parse_grouping_sets(self) -> exp.GroupingSets | None:
            """With no comma before them, the keys only list what the sets may use."""
            follows_keys = self._prev.token_type not in (TokenType.COMMA, TokenType.GROUP_BY)
            sets = super()._parse_grouping_sets()
            if sets:
                sets.meta["follows_keys"] = follows_keys
            return sets

        def _parse_placeholder(self) -> exp.Expression | None:
            start = self._index
            placeholder = super()._parse_placeholder()
            if placeholder and self._tokens[start].token_type == TokenType.PLACEHOLDER:
                placeholder.meta["position"] = sum(
                    one.token_type == TokenType.PLACEHOLDER for one in self._tokens[:start]
                )
            return placeholder

        def _parse_projections(self) -> Any:
            projections = super()._parse_projections()
            if self._prev.token_type == TokenType.COMMA:
                raise ParseException("Trailing comma detected in SELECT clause.", "TRAILING_COMMA_IN_SELECT")
            return projections

        def _parse_value(self, values: bool = True) -> exp.Tuple | None:
            row = self._parse_disjunction()
            return row if isinstance(row, exp.Tuple | None) else self.expression(exp.Tuple, expressions=[row])

        def _parse_option(self) -> exp.Expression:
            words = [self._curr.text]
            self._advance()
            while self._match(TokenType.DOT) and self._advance_any():
                words.append(self._prev.text)
            self._match(TokenType.EQ)
            self._advance()
            return exp.Property(this=exp.Literal.string(".".join(words)), value=exp.Literal.string(self._prev.text))

        def _parse_interval(self, *_: Any, **__: Any) -> exp.Interval | None:
            """Its text is all of it, or else the part before its units, which are a type."""
            start = self._index
            if not self._match(TokenType.INTERVAL):
                return None
            words: list[str] = []
            while (amount := self._parse_interval_amount()) is not None:
                words += [amount, *self._parse_interval_unit()]
                if len(words) == 2 and self._match_text_seq("TO"):
                    unit = " ".join(["interval", words[1], "to", *self._parse_interval_unit()])
                    return exp.Interval(this=exp.Literal.string(words[0]), unit=exp.var(unit))
            if not words:
                self._retreat(start)
                return None
            return exp.Interval(this=exp.Literal.string(" ".join(words)))

        def _parse_interval_amount(self) -> str | None:
            start = self._index
            is_negated = self._match_set((TokenType.DASH, TokenType.PLUS)) and self._prev.token_type == TokenType.DASH
            is_first = self._tokens[start - 1].token_type == TokenType.INTERVAL
            has_unit = self._next and _UNITS.fullmatch(self._next.text)
            stands_alone = is_first and self._match(TokenType.STRING, advance=False)
            if not ((has_unit or stands_alone) and self._match_set((TokenType.NUMBER, TokenType.STRING))):
                self._retreat(start)
                return None
            amount = self._prev.text
            if not is_negated:
                return amount
            return amount[1:] if amount.startswith("-") else "-" + amount.removeprefix("+")

        def _parse_interval_unit(self) -> list[str]:
            if not (self._curr and _UNITS.fullmatch(self._curr.text)):
                return []
            self._advance()
            return [self._prev.text.lower().removesuffix("s")]


def reject(text: str, near: str, place: str = "") -> NoReturn:
    where = f"'{near}'{place}" if near else "end of input"
    raise ParseException(f"Syntax error at or near {where} in {text[:200]!r}.", "PARSE_SYNTAX_ERROR", "42601")


def tokens(text: str) -> list[Token]:
    try:
        found = _Dialect().tokenize(text)
    except errors.TokenError:
        reject(text, text[-20:], ", where a quote or a comment is never closed,")
    kinds = [token.token_type for token in found]
    for token, following in zip(found, [*kinds[1:], None], strict=False):
        if token.token_type == TokenType.STRING and text[token.start] in "'\"" and text[token.end] == text[token.start]:
            token.text = _unescaped(text[token.start : token.end + 1])
        elif token.token_type == TokenType.VAR and _SUFFIXED_NUMBER.fullmatch(token.text):
            token.token_type = TokenType.NUMBER
        elif following in _NAMES_WHEN_BEFORE.get(token.token_type, ()):
            token.token_type = TokenType.VAR
        elif token.token_type in _LACKING:
            raise UnsupportedError(_LACKING[token.token_type])
    return found


def _require_clauses_in_order(text: str, found: list[Token]) -> None:
    """sqlglot takes them in any."""
    reached = [0]  # within each open bracket
    for before, token, after in zip(found, found[1:], found[2:], strict=False):
        kind = token.token_type
        if before.token_type == TokenType.L_PAREN:
            reached.append(0)
        if kind == TokenType.R_PAREN and len(reached) > 1:
            reached.pop()
        elif kind == TokenType.SELECT:
            reached[-1] = 0
        elif kind in _CLAUSES and before.token_type not in (TokenType.ALIAS, TokenType.DOT):
            if kind == TokenType.LIMIT and after.token_type != TokenType.NUMBER:
                continue  # it may be a column's name
            if _CLAUSES.index(kind) < reached[-1]:
                reject(text, token.text, f" (line {token.line})")
            reached[-1] = _CLAUSES.index(kind)


@contextmanager
def deep_recursion() -> Iterator[None]:
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(before + _DEEPEST_CALLS)
    try:
        yield
    except RecursionError:
        raise ParseException("The SQL text is nested more than 1,000 deep.", "FAILED_TO_PARSE_TOO_COMPLEX") from None
    finally:
        sys.setrecursionlimit(before)


def _parsed(text: str, read: Callable[[Any], exp.Expression | None]) -> exp.Expression:
    words = tokens(text)
    _require_clauses_in_order(text, words)
    try:
        found = _Dialect().parser()._parse(read, words, text)
    except errors.ParseError as error:
        fault = error.errors[0] if error.errors else {}
        lacks_more = fault.get("description", "").startswith("Required keyword") and not fault["end_context"].strip()
        place = f" (line {fault['line']})" if "\n" in text and fault else ""
        reject(text, "" if lacks_more else fault.get("highlight", ""), place)
    trees = [tree for tree in found if tree and not isinstance(tree, exp.Semicolon)]
    if len(trees) != 1:
        reject(text, ";" if trees else "")
    return trees[0]


def parse(text: str) -> exp.Expression:
    return _parsed(text, _Dialect.Parser._parse_statement)


def parse_expression(text: str) -> exp.Expression:
    """With any alias."""
    return _parsed(text, _Dialect.Parser._parse_expression)


def statements(text: str) -> list[str]:
    ends = [token.start for token in tokens(text) if token.token_type == TokenType.SEMICOLON]
    pieces = [text[start + 1 : end] for start, end in zip([-1, *ends], [*ends, len(text)], strict=True)]
    return [piece for piece in pieces if tokens(piece)]
