"""sqlglot's expressions as ours. Whatever a node holds that is not read here is refused, never passed over."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import reduce, singledispatchmethod
from typing import Any, NoReturn

from sqlglot import exp

from crossings.errors import UnsupportedError
from crossings.messages import Node
from pyspark.errors import AnalysisException
from pyspark.sql import ddl, record_options, signatures, syntax
from pyspark.sql.syntax import call, literal
from pyspark.sql.text import dialect

_OPERATORS: dict[type, str] = {
    exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%", exp.IntDiv: "div", exp.DPipe: "concat",
    exp.BitwiseAnd: "&", exp.BitwiseOr: "|", exp.BitwiseXor: "^", exp.And: "and", exp.Or: "or",
    exp.EQ: "=", exp.NullSafeEQ: "<=>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">=",
    exp.Like: "like", exp.ILike: "ilike", exp.RegexpLike: "rlike",
}  # fmt: skip
_NEGATED: dict[type, str] = {exp.NEQ: "=", exp.NullSafeNEQ: "<=>"}
_SUFFIXES = {"l": "long", "s": "short", "y": "byte", "d": "double", "f": "float"}
_SHOWN_AS = {"dateadd": "date_add", "array_agg": "collect_list"}
_CASTS = "string int bigint double float boolean date timestamp smallint tinyint binary decimal"


def refuse(node: exp.Expression) -> NoReturn:
    written = node.sql("spark", unsupported_level="IGNORE")
    raise UnsupportedError(f"{written[:80] or node.key.upper()} in SQL")


def require_only(node: exp.Expression, *read: str) -> None:
    for name, value in node.args.items():
        if value and name not in read:
            first = value[0] if isinstance(value, list) else value
            refuse(first if isinstance(first, exp.Expression) else node)


def _number(written: str) -> Node:
    if written.lower().endswith("bd"):
        return literal(Decimal(written[:-2]))
    if kind := _SUFFIXES.get(written[-1].lower()):
        return syntax.typed(kind, written[:-1])
    if "e" in written.lower():
        return literal(float(written))
    return literal(Decimal(written) if "." in written else int(written))


def _path(node: exp.Expression) -> list[str] | None:
    """The names in a.b.c, if it is only names."""
    if isinstance(node, exp.Identifier):
        return [node.name]
    if isinstance(node, exp.Column) and all(isinstance(part, exp.Identifier) for part in node.parts):
        return [part.name for part in node.parts]
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier) and (owner := _path(node.this)):
        return [*owner, node.expression.name]
    return None


def _options(format: str, given: list[Node]) -> Node:
    """From map('name', 'value', ...), if that is there."""
    words = [syntax.text_of(one) for one in given[0]["arguments"]] if given and given[0].is_call("map") else []
    if (given and not given[0].is_call("map")) or None in words:
        raise UnsupportedError(f"{format} options that are computed")
    options = dict(zip(map(str, words[::2]), words[1::2], strict=False))
    return literal(record_options.packed(record_options.checked(format, options)))


def _with_records(name: str, given: list[Node]) -> Node:
    direction, _, format = name.partition("_")
    if direction == "to":
        return call(name, *given[:1], _options(format, given[1:]))
    if len(given) < 2 or (schema := syntax.text_of(given[1])) is None:
        raise UnsupportedError(f"{name} with a schema that is computed")
    return call(name, given[0], syntax.typed(schema), _options(format, given[2:]))


class Expressions(ABC):
    def __init__(
        self, text: str, parameters: list[Node] | dict[str, Node], functions: Mapping[str, Callable[..., Node]]
    ) -> None:
        self._text = text
        self._parameters = parameters
        self._functions = functions
        self._windows: dict[str, exp.Window] = {}

    @abstractmethod
    def query(self, node: exp.Expression) -> Node: ...

    def values(self, nodes: list[exp.Expression] | None) -> list[Node]:
        return [self.value(node) for node in nodes or ()]

    def _given(self, node: exp.Expression, *names: str) -> list[Node]:
        require_only(node, *names)
        return self.values([node.args[name] for name in names if node.args.get(name)])

    @singledispatchmethod
    def value(self, node: exp.Expression) -> Node:
        if name := _OPERATORS.get(type(node)):
            return call(name, self.value(node.this), self.value(node.expression))
        if name := _NEGATED.get(type(node)):
            return call("not", call(name, *self._given(node, "this", "expression")))
        if _path(node) == ["grouping__id"]:
            return syntax.alias(call("grouping_id"), "grouping__id")
        if path := _path(node):
            return Node("Name", parts=path)
        if node.is_star and isinstance(node, exp.Column):
            return self._star(node.this, [part.name for part in node.parts[:-1]])
        if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
            return call("extract_value", self.value(node.this), literal(node.expression.name))
        refuse(node)

    def _star(self, star: exp.Star, owner: list[str]) -> Node:
        require_only(star, "except_")
        return Node("Star", owner=owner, **{"except": self.values(star.args.get("except_"))})

    @value.register
    def _all(self, node: exp.Star) -> Node:
        return self._star(node, [])

    @value.register
    def _literal(self, node: exp.Literal) -> Node:
        return literal(node.this) if node.is_string else _number(node.this)

    @value.register
    def _raw_string(self, node: exp.RawString) -> Node:
        return literal(node.this)

    @value.register
    def _adjacent_strings(self, node: exp.Concat) -> Node:
        return literal("".join(part.name for part in node.expressions))

    @value.register
    def _binary(self, node: exp.HexString) -> Node:
        return literal(bytes.fromhex(node.this.zfill(len(node.this) + len(node.this) % 2)))

    @value.register
    def _truth(self, node: exp.Boolean | exp.Null) -> Node:
        return literal(node.this)

    @value.register
    def _interval(self, node: exp.Interval) -> Node:
        return Node("Interval", text=node.name, type=node.unit and ddl.as_type(node.unit.name).json())

    @value.register
    def _parameter(self, node: exp.Placeholder) -> Node:
        key = node.meta.get("position", node.name)
        if isinstance(self._parameters, dict) and key in self._parameters:
            return self._parameters[key]
        if isinstance(self._parameters, list) and isinstance(key, int) and key < len(self._parameters):
            return self._parameters[key]
        raise AnalysisException(f"Found the unbound parameter: {key}.", "UNBOUND_SQL_PARAMETER", "42P02")

    @value.register
    def _bracketed(self, node: exp.Paren) -> Node:
        return self.value(node.this)

    @value.register
    def _row(self, node: exp.Tuple) -> Node:
        fields = []
        for position, field in enumerate(node.expressions, 1):
            name = field.output_name if isinstance(field, exp.Column | exp.Alias | exp.Dot) else f"col{position}"
            fields += [literal(name), self.value(field)]
        return call("named_struct", *fields)

    @value.register
    def _alias(self, node: exp.Alias) -> Node:
        if isinstance(node.args["alias"], exp.Placeholder):  # as sqlglot reads payload:field
            raise UnsupportedError("the : operator of variants")
        return syntax.alias(self.value(node.this), node.alias)

    @value.register
    def _aliases(self, node: exp.Aliases) -> Node:
        return syntax.alias(self.value(node.this), *(name.name for name in node.expressions))

    @value.register
    def _minus(self, node: exp.Neg) -> Node:
        if isinstance(node.this, exp.Literal) and not node.this.is_string:
            return _number("-" + node.this.this)
        return call("minus_sign", self.value(node.this))

    @value.register
    def _complement(self, node: exp.BitwiseNot) -> Node:
        return call("~", self.value(node.this))

    @value.register
    def _not(self, node: exp.Not) -> Node:
        test = self.value(node.this)
        if isinstance(node.this, exp.Is) and test.is_call("isnull"):
            return call("isnotnull", *test["arguments"])
        return call("not", test)

    @value.register
    def _is(self, node: exp.Is) -> Node:
        if isinstance(node.expression, exp.Boolean):
            return call("<=>", self.value(node.this), literal(node.expression.this))
        if not isinstance(node.expression, exp.Null) and node.expression.name.lower() != "unknown":
            dialect.reject(self._text, node.expression.sql())
        return call("isnull", self.value(node.this))

    @value.register
    def _like(self, node: exp.Like | exp.ILike) -> Node:
        name, patterns = _OPERATORS[type(node)], node.expression
        if isinstance(patterns, exp.Anonymous) and patterns.name.lower() in ("any", "some", "all"):
            return self._like_several(name, node.this, patterns.name, patterns.expressions)
        if isinstance(patterns, exp.Any | exp.All):
            listed = patterns.this.expressions or [patterns.this.unnest()]
            return self._like_several(name, node.this, patterns.key, listed)
        return call(name, self.value(node.this), self.value(patterns))

    def _like_several(self, name: str, words: exp.Expression, how: str, patterns: list[exp.Expression]) -> Node:
        if isinstance(words.parent and words.parent.parent, exp.Not):  # sqlglot reads NOT LIKE ANY as NOT (LIKE ANY)
            raise UnsupportedError(f"NOT with LIKE {how.upper()} in SQL")
        connective = "and" if how.lower() == "all" else "or"
        tests = [call(name, self.value(words), pattern) for pattern in self.values(patterns)]
        return reduce(lambda one, other: call(connective, one, other), tests)

    @value.register
    def _escaped_like(self, node: exp.Escape) -> Node:
        test, escape = node.this, node.expression.name
        if not isinstance(test, exp.Like | exp.ILike) or not test.expression.is_string or len(escape) != 1:
            refuse(node)

        def with_backslashes(found: re.Match[str]) -> str:
            return "\\" + found[0][-1]

        pattern = re.sub(re.escape(escape) + r".|\\", with_backslashes, test.expression.name, flags=re.S)
        return call(_OPERATORS[type(test)], self.value(test.this), literal(pattern))

    @value.register
    def _quantified(self, node: exp.Any | exp.All) -> Node:
        """Spark has no comparison with ANY or ALL of a subquery."""
        dialect.reject(self._text, node.key.upper())

    @value.register
    def _between(self, node: exp.Between) -> Node:
        return call("between", *self._given(node, "this", "low", "high"))

    @value.register
    def _in(self, node: exp.In) -> Node:
        require_only(node, "this", "expressions", "query")
        if query := node.args.get("query"):
            sought = node.this.expressions if isinstance(node.this, exp.Tuple) else [node.this]
            return Node("Subquery", kind="In", query=self.query(query), sought=self.values(sought))
        if not node.expressions:
            dialect.reject(self._text, ")")
        return call("in", self.value(node.this), *self.values(node.expressions))

    @value.register
    def _scalar_subquery(self, node: exp.Query) -> Node:
        return Node("Subquery", kind="Scalar", query=self.query(node))

    @value.register
    def _exists(self, node: exp.Exists) -> Node:
        return Node("Subquery", kind="Exists", query=self.query(node.this))

    @value.register
    def _case(self, node: exp.Case) -> Node:
        branches = []
        for branch in node.args["ifs"]:
            test = self.value(branch.this)
            branches += [call("=", self.value(node.this), test) if node.this else test, self.value(branch.args["true"])]
        otherwise = node.args.get("default")
        return call("when", *branches, *self.values([otherwise] if otherwise else []))

    @value.register
    def _cast(self, node: exp.Cast) -> Node:
        require_only(node, "this", "to", "safe")
        written = re.sub(r"(?i)\b(var)?char\s*\(\s*\d+\s*\)", "string", node.to.meta["written"])
        written = re.sub(r"(?i)\btimestamp\s+without\s+time\s+zone", "timestamp_ntz", written)
        if written.lower() == "interval":
            raise UnsupportedError("a cast to INTERVAL with no units")
        return syntax.cast(self.value(node.this), written, isinstance(node, exp.TryCast))

    @value.register
    def _typed_literal(self, node: exp.Introducer) -> Node:
        return syntax.typed(node.this, node.expression.name)

    @value.register
    def _item(self, node: exp.Bracket) -> Node:
        return call("extract_value", self.value(node.this), *self.values(node.expressions))

    @value.register
    def _extract(self, node: exp.Extract) -> Node:
        return call("extract", literal(node.this.name.lower()), self.value(node.expression))

    @value.register
    def _trim(self, node: exp.Trim) -> Node:
        name = {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(node.args.get("position") or "", "trim")
        return call(name, *self.values([one for one in (node.expression, node.this) if one]))

    @value.register
    def _overlay(self, node: exp.Overlay) -> Node:
        return call("overlay", *self._given(node, "this", "expression", "from_", "for_"))

    @value.register
    def _lambda(self, node: exp.Lambda) -> Node:
        return Node("Lambda", variables=[variable.name for variable in node.expressions], body=self.value(node.this))

    @value.register
    def _function(self, node: exp.Anonymous) -> Node:
        name, arguments = node.name.lower(), node.expressions
        distinct = bool(arguments) and isinstance(arguments[0], exp.Distinct)
        if name in ("dateadd", "date_add", "datediff", "date_diff") and len(arguments) == 3:
            raise UnsupportedError(f"{name} with a unit")
        given = self.values(arguments[0].expressions if distinct else arguments)
        if name in self._functions and not distinct:
            return self._functions[name](*given)
        if name in _CASTS.split() and len(given) == 1:
            return Node("Cast", value=given[0], type=ddl.as_type(name).json(), isShown=False)
        if name in ("from_json", "from_csv", "to_json", "to_csv"):
            return _with_records(name, given)
        if name not in ("json_tuple", "plus_sign", "range"):
            signatures.require_in_sql(name)
        return Node("Call", name=_SHOWN_AS.get(name, name), arguments=given, distinct=distinct)

    def _modified(self, node: exp.Expression, **changes: Any) -> Node:
        function = self.value(node.this)
        if function.kind != "Call":
            refuse(node)
        return Node("Call", **function.fields | changes)

    @value.register
    def _nulls(self, node: exp.IgnoreNulls | exp.RespectNulls) -> Node:
        return self._modified(node, ignoresNulls=isinstance(node, exp.IgnoreNulls))

    @value.register
    def _filtered(self, node: exp.Filter) -> Node:
        return self._modified(node, filter=self.value(node.expression.this))

    def order(self, node: exp.Ordered, key: Node) -> Node:
        require_only(node, "this", "desc", "nulls_first")
        return Node("Order", value=key, descending=bool(node.args.get("desc")), nullsLast=not node.args["nulls_first"])

    def _frame_end(self, spec: exp.WindowSpec, which: str) -> Node | None:
        end = spec.args.get(which) or "CURRENT ROW"
        if isinstance(end, str):
            return None if end.upper() == "UNBOUNDED" else literal(0)
        precedes = (spec.args.get(f"{which}_side") or "").lower() == "preceding"
        return call("minus_sign", self.value(end)) if precedes else self.value(end)

    @value.register
    def _over(self, node: exp.Window) -> Node:
        window = node
        for _ in range(len(self._windows) + 1):  # one name may stand for another
            if not (name := window.args.get("alias")):
                break
            if any(window.args.get(part) for part in ("partition_by", "order", "spec")):
                dialect.reject(self._text, "(")
            if name.name.lower() not in self._windows:
                message = f"Window specification {name.name} is not defined in the WINDOW clause."
                raise AnalysisException(message, "MISSING_WINDOW_SPECIFICATION", "42P20")
            window = self._windows[name.name.lower()]
        require_only(window, "this", "partition_by", "order", "spec", "over")
        order = [self.order(key, self.value(key.this)) for key in getattr(window.args.get("order"), "expressions", ())]
        frame = None
        if spec := window.args.get("spec"):
            require_only(spec, "kind", "start", "start_side", "end", "end_side")
            ends = {which: self._frame_end(spec, which) for which in ("start", "end")}
            frame = {"ofRows": spec.args["kind"].lower() == "rows", **ends}
        keys = self.values(window.args.get("partition_by"))
        return Node("Over", function=self.value(node.this), partitionBy=keys, orderBy=order, frame=frame)
