"""sqlglot's queries as our relations. What the names in them mean is for the engine's binder to say."""

from collections.abc import Callable, Mapping
from itertools import product
from math import prod

from sqlglot import exp

from crossings.errors import UnsupportedError
from crossings.messages import Node
from pyspark.errors import ParseException
from pyspark.sql import syntax
from pyspark.sql.text import dialect
from pyspark.sql.text.expressions import Expressions, refuse, require_only

type Functions = Mapping[str, Callable[..., Node]]
type FindTable = Callable[[list[str]], Node | None]

_AFTER_ANY_QUERY = ("with_", "order", "sort", "distribute", "cluster", "limit", "offset")
_SET_OPERATORS = {exp.Union: "Union", exp.Intersect: "Intersect", exp.Except: "Except"}
_UNNAMED = "__auto_generated_subquery_name"


def _is_all(node: exp.Expression) -> bool:
    return isinstance(node, exp.Var | exp.Column) and node.sql().lower() == "all"


def _renamed(rows: Node, alias: exp.TableAlias | None, otherwise: str = "") -> Node:
    if alias and alias.columns:
        rows = Node("Rename", input=rows, names=[column.name for column in alias.columns])
    name = (alias.name if alias else "") or otherwise
    return Node("TableAlias", input=rows, name=name) if name else rows


def _set_operation(node: exp.SetOperation, left: Node, right: Node) -> Node:
    operation = _SET_OPERATORS[type(node)]
    return Node("SetOperation", operation=operation, left=left, right=right, keepsRepeats=not node.args["distinct"])


class Queries(Expressions):
    def __init__(
        self,
        text: str,
        parameters: list[Node] | dict[str, Node],
        functions: Functions,
        find_table: FindTable,
    ) -> None:
        super().__init__(text, parameters, functions)
        self._find_table = find_table
        self._common_tables: frozenset[str] = frozenset()
        self._join_hints: dict[str, str] = {}

    def query(self, node: exp.Expression) -> Node:
        around = self._common_tables, self._windows, self._join_hints
        try:
            tables = [self._common_table(table) for table in getattr(node.args.get("with_"), "expressions", ())]
            rows = self._ordered_and_cut(self._body(node), node)
            return Node("With", tables=tables, query=rows) if tables else rows
        finally:
            self._common_tables, self._windows, self._join_hints = around

    def _common_table(self, table: exp.CTE) -> dict[str, object]:
        require_only(table, "this", "alias")
        assert table.parent
        if table.parent.args.get("recursive"):
            raise UnsupportedError("WITH RECURSIVE in SQL")
        if [other.alias.lower() for other in table.parent.expressions].count(table.alias.lower()) > 1:
            message = f"CTE definition can't have duplicate names: `{table.alias}`."
            raise ParseException(message, "DUPLICATED_CTE_NAMES", "42602")
        rows = _renamed(self.query(table.this), table.args["alias"])
        self._common_tables |= {table.alias.lower()}
        return {"name": table.alias, "query": rows}

    def _body(self, node: exp.Expression) -> Node:
        if isinstance(node, exp.Select):
            return self._select(node)
        if isinstance(node, exp.SetOperation):
            return self._combined(node)
        if isinstance(node, exp.Values):
            require_only(node, "expressions", "alias", *_AFTER_ANY_QUERY)
            return _renamed(self._inline_table(node), node.args.get("alias"))
        if not isinstance(node, exp.Subquery | exp.Paren):
            refuse(node)
        require_only(node, "this", *_AFTER_ANY_QUERY)
        return self.query(node.this)

    def _combined(self, node: exp.SetOperation) -> Node:
        """sqlglot reads a chain from left to right, where INTERSECT binds more tightly than the others."""
        chain = [node]
        while isinstance(chain[0].this, exp.SetOperation):
            chain.insert(0, chain[0].this)
        terms, loose = [self.query(chain[0].this)], []
        for link in chain:
            require_only(link, "this", "expression", "distinct", *(_AFTER_ANY_QUERY if link is node else ()))
            if isinstance(link, exp.Intersect):
                terms[-1] = _set_operation(link, terms[-1], self.query(link.expression))
            else:
                terms.append(self.query(link.expression))
                loose.append(link)
        rows = terms[0]
        for link, term in zip(loose, terms[1:], strict=True):
            rows = _set_operation(link, rows, term)
        return rows

    def _key(self, node: exp.Expression) -> Node:
        is_position = isinstance(node, exp.Literal) and not node.is_string and node.name.isdigit()
        return Node("Ordinal", position=int(node.name)) if is_position else self.value(node)

    def _order(self, clause: exp.Expression) -> list[Node]:
        keys = clause.expressions
        if len(keys) == 1 and _is_all(keys[0].this):
            return [self.order(keys[0], syntax.name("*"))]
        return [self.order(key, self._key(key.this)) for key in keys]

    def _ordered_and_cut(self, rows: Node, node: exp.Expression) -> Node:
        if spread := node.args.get("distribute") or node.args.get("cluster"):
            rows = Node("Repartition", input=rows, keys=[self.value(key.this) for key in spread.expressions])
        if within := node.args.get("sort") or node.args.get("cluster"):
            rows = Node("Sort", input=rows, keys=self._order(within), everywhere=False)
        if order := node.args.get("order"):
            rows = Node("Sort", input=rows, keys=self._order(order))
        for clause in (node.args.get("offset"), node.args.get("limit")):
            if clause:
                require_only(clause, "expression")
            if clause and not _is_all(clause.expression):
                rows = Node(type(clause).__name__, input=rows, count=self.value(clause.expression))
        return rows

    def _select(self, node: exp.Select) -> Node:
        clauses = (
            "expressions",
            "hint",
            "distinct",
            "from_",
            "joins",
            "laterals",
            "where",
            "group",
            "having",
            "windows",
        )
        if node.args.get("qualify"):  # which Spark does not have
            dialect.reject(self._text, "QUALIFY")
        require_only(node, *clauses, *_AFTER_ANY_QUERY)
        if not node.expressions:
            dialect.reject(self._text, "FROM" if node.args.get("from_") else "")
        self._windows = {window.this.name.lower(): window for window in node.args.get("windows") or ()}
        hints = [hint for hint in getattr(node.args.get("hint"), "expressions", ()) if isinstance(hint, exp.Anonymous)]
        self._join_hints = self._join_hints | {
            table.name.lower(): syntax.JOIN_HINTS[hint.name.lower()]
            for hint in hints
            if hint.name.lower() in syntax.JOIN_HINTS
            for table in hint.expressions
        }
        rows = self._joined(self._table(source.this), node) if (source := node.args.get("from_")) else Node("OneRow")
        if where := node.args.get("where"):
            rows = Node("Filter", input=rows, condition=self.value(where.this))
        rows = self._selected(rows, node)
        if distinct := node.args.get("distinct"):
            require_only(distinct)
            rows = Node("Distinct", input=rows)
        for hint in reversed(hints):
            rows = self._spread_by_hint(rows, hint)
        return rows

    def _spread_by_hint(self, rows: Node, hint: exp.Anonymous) -> Node:
        """Spark too passes over a hint that it does not know."""
        name = hint.name.lower()
        counts = [int(one.name) for one in hint.expressions if isinstance(one, exp.Literal) and one.name.isdigit()]
        count = max(counts[0], 1) if counts else None
        if name == "coalesce" and count:
            return Node("Coalesce", input=rows, partitions=count)
        if name not in ("repartition", "repartition_by_range"):
            return rows
        keys = self.values(hint.expressions[len(counts) :])
        return Node("Repartition", input=rows, keys=keys, byRange=name != "repartition", partitions=count)

    def _selected(self, rows: Node, node: exp.Select) -> Node:
        columns = self.values(node.expressions)
        group, having = node.args.get("group"), node.args.get("having")
        if not group and not having:
            return Node("Select", input=rows, columns=columns)
        group = group or exp.Group()
        require_only(group, "expressions", "all", "rollup", "cube", "grouping_sets")
        return Node(
            "Aggregate",
            input=rows,
            keys=[self._key(key) for key in group.expressions],
            byAll=bool(group.args.get("all")),
            sets=self._grouping_sets(group),
            results=columns,
            having=having and self.value(having.this),
        )

    def _group(self, node: exp.Expression) -> list[Node]:
        return (
            [self._key(key) for key in node.expressions] if isinstance(node, exp.Tuple) else [self._key(node.unnest())]
        )

    def _sets_of(self, node: exp.Expression, plain: list[exp.Expression]) -> list[list[Node]]:
        """WITH ROLLUP and WITH CUBE have no keys of their own, and take the `plain` ones."""
        if isinstance(node, exp.GroupingSets):
            return [keys for part in node.expressions for keys in self._sets_of(part, [])]
        if isinstance(node, exp.Rollup | exp.Cube):
            groups = [self._group(group) for group in node.expressions or plain]
            return syntax.rollup(groups) if isinstance(node, exp.Rollup) else syntax.cube(groups)
        return [self._group(node)]

    def _grouping_sets(self, group: exp.Group) -> list[list[Node]] | None:
        parts = [part for kind in ("rollup", "cube", "grouping_sets") for part in group.args.get(kind) or ()]
        if not parts:
            return None
        choices = [self._sets_of(part, group.expressions) for part in parts]
        if not any(part.meta.get("follows_keys") or not part.expressions for part in parts):
            choices.insert(0, [[self._key(key) for key in group.expressions]])
        syntax.limit_grouping_sets(prod(map(len, choices)))
        return [[key for keys in combination for key in keys] for combination in product(*choices)]

    def _joined(self, rows: Node, node: exp.Expression) -> Node:
        for join in node.args.get("joins") or ():
            rows = self._join(rows, join)
        for view in node.args.get("laterals") or ():
            rows = self._lateral_view(rows, view)
        return rows

    def _join(self, left: Node, join: exp.Join) -> Node:
        require_only(join, "this", "on", "using", "side", "kind", "method", "pivots")
        if join.method not in ("", "NATURAL"):
            refuse(join)
        on, using = join.args.get("on"), join.args.get("using")
        is_lateral = isinstance(join.this, exp.Lateral)
        rows = Node(
            "Join",
            type=syntax.join_type(join.side + join.kind or "inner"),
            left=left,
            right=self._table(join.this),
            condition=self.value(on) if on and on != exp.true() else None,
            names=[name.name for name in using] if using else None,
            natural=join.method == "NATURAL",
            lateral=is_lateral,
        )
        return self._pivoted(rows, join)

    def _lateral_view(self, rows: Node, view: exp.Lateral) -> Node:
        require_only(view, "this", "view", "outer", "alias")
        function = view.this
        if view.args.get("outer"):
            function = exp.Anonymous(this=f"{function.name}_outer", expressions=function.expressions)
        generator = self.value(function)
        if names := view.alias_column_names:
            generator = syntax.alias(generator, *names)
        return Node("LateralView", input=rows, generator=generator, name=view.alias)

    def _inline_table(self, node: exp.Values) -> Node:
        return Node("Values", rows=[self.values(row.expressions) for row in node.expressions])

    def _table(self, node: exp.Expression) -> Node:
        require_only(node, "this", "db", "catalog", "expressions", "alias", "pivots", "joins", "laterals")
        rows = self._unnamed_table(node)
        is_subquery = isinstance(node, exp.Subquery | exp.Lateral) and not isinstance(node.this, exp.Table)
        rows = _renamed(rows, node.args.get("alias"), _UNNAMED if is_subquery else "")
        names = [node.alias, node.name if isinstance(node, exp.Table) else ""]
        if hint := next(filter(None, (self._join_hints.get(name.lower()) for name in names)), None):
            rows = Node("Hint", input=rows, hint=hint)
        return self._joined(self._pivoted(rows, node), node)

    def _unnamed_table(self, node: exp.Expression) -> Node:
        if isinstance(node, exp.Values):
            return self._inline_table(node)
        if isinstance(node.this, exp.Anonymous):
            return Node("TableFunction", call=self.value(node.this))
        if isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier):
            parts = [part.name for part in node.parts]
            is_common = len(parts) == 1 and parts[0].lower() in self._common_tables
            return Node("Table", parts=parts, known=None if is_common else self._find_table(parts))
        if not isinstance(node, exp.Subquery | exp.Lateral):
            refuse(node)
        is_table = isinstance(node.this, exp.Table) or (
            isinstance(node.this, exp.Subquery) and node.this.args.get("alias")
        )
        return self._table(node.this) if is_table else self.query(node.this)

    def _pivoted(self, rows: Node, node: exp.Expression) -> Node:
        for pivot in node.args.get("pivots") or ():
            require_only(pivot, "expressions", "fields", "unpivot", "include_nulls", "alias", "columns")
            if len(pivot.fields) != 1 or any(
                isinstance(one, exp.Tuple) for one in [pivot.fields[0].this, *pivot.expressions]
            ):
                refuse(pivot)
            (field,) = pivot.fields
            values = self.values(field.expressions)
            if pivot.unpivot:
                names = {"nameColumn": field.this.name, "valueColumn": pivot.expressions[0].name}
                rows = Node(
                    "Unpivot", input=rows, values=values, keepsNulls=bool(pivot.args.get("include_nulls")), **names
                )
            else:
                rows = Node(
                    "Pivot",
                    input=rows,
                    column=self.value(field.this),
                    values=values,
                    results=self.values(pivot.expressions),
                )
            rows = _renamed(rows, pivot.args.get("alias"))
        return rows
