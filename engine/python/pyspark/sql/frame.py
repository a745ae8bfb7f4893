"""A DataFrame as the engine knows it, and the few transformations that all the others are made of."""

import json
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

from crossings import standins
from crossings.messages import Node
from crossings.wire import Json
from pyspark.errors import AnalysisException, PySparkTypeError
from pyspark.sql import functions, syntax
from pyspark.sql.column import Column, named, nodes, spread
from pyspark.sql.link import Link
from pyspark.sql.types import StructType
from pyspark.storagelevel import StorageLevel


def require_column(value: Any, argument: str) -> Column:
    if not isinstance(value, Column):
        raise PySparkTypeError(f"Argument `{argument}` should be a Column, got {type(value).__name__}.", "NOT_COLUMN")
    return value


class Frame:
    def __init__(self, link: Link, relation: Node) -> None:
        """`relation` is one that the engine has bound, unless it names a column of an outer query."""
        self._link = link
        self._relation = relation
        self.sparkSession = link.session
        self.is_cached = False
        self.storageLevel = StorageLevel.NONE

    @classmethod
    def _of(cls, link: Link, relation: Node) -> Self:
        """Bound at once, so that a mistake fails at its line."""
        if relation.kind == "Frame" or relation.names_outer_query:
            return cls(link, relation)
        try:
            return cls._adopting(link, link.ask("Analyze", query=relation), relation)
        except AnalysisException as error:
            if error.getCondition() != "TABLE_OR_VIEW_NOT_FOUND":
                raise
            name = ".".join(syntax.parts_of(error.getMessageParameters()["relationName"]))
            error.args = (f"[TABLE_OR_VIEW_NOT_FOUND] {standins.report_unreachable(name)}",)
            raise

    @classmethod
    def _adopting(cls, link: Link, described: Json, needs: Any = None) -> Self:
        relation = Node("Frame", needs=(described, needs), number=described["frame"])
        link.context._engine.release_with(relation, "Frame", described["frame"])
        return cls(link, relation)

    @property
    def _described(self) -> Json:
        if self._relation.kind != "Frame":  # which the engine will refuse, by the name that it cannot find
            self._relation = self._adopting(
                self._link, self._link.ask("Analyze", query=self._relation), self._relation
            )._relation
        described: Json = self._relation.needs[0]
        return described

    def _ask(self, kind: str, /, **fields: Any) -> Json:
        return self._link.ask(kind, frame=self._described["frame"], **fields)

    def _derive(self, kind: str, /, **fields: Any) -> Self:
        return self._of(self._link, Node(kind, input=self._relation, **fields))

    def _reference(self, id: int, name: str) -> Column:
        return Column(Node("FrameColumn", needs=self._relation, frame=self._described["frame"], id=id, name=name))

    def _references(self) -> list[Column]:
        """Its columns, even those that share a name."""
        return list(map(self._reference, self._described["ids"], self._described["names"]))

    @property
    def columns(self) -> list[str]:
        return list(self._described["names"])

    @cached_property
    def schema(self) -> StructType:
        return StructType.fromJson(json.loads(self._ask("Schema")["schema"]))

    @property
    def dtypes(self) -> list[tuple[str, str]]:
        return [(field.name, field.dataType.simpleString()) for field in self.schema]

    def __repr__(self) -> str:
        return f"DataFrame[{', '.join(map(': '.join, self.dtypes))}]"

    def __getitem__(self, item: Any) -> Any:
        if isinstance(item, Column):
            return self.filter(item)
        if isinstance(item, list | tuple):
            return self.select(*item)
        if isinstance(item, int):
            return self._references()[item]
        if item == "*":
            return Column(Node("FrameStar", needs=self._relation, frame=self._described["frame"]))
        found = {} if item.endswith(".*") else self._ask("FindColumn", parts=syntax.parts_of(item))
        return self._reference(found["id"], found["name"]) if found else named(item)

    def select(self, *cols: Any) -> Self:
        return self._derive("Select", columns=nodes(spread(cols)))

    def filter(self, condition: Column | str) -> Self:
        condition = functions.expr(condition) if isinstance(condition, str) else condition
        return self._derive("Filter", condition=require_column(condition, "condition")._node)

    where = filter

    def limit(self, num: int) -> Self:
        return self._derive("Limit", count=syntax.literal(num))

    def _aggregate(
        self, results: Iterable[Column], keys: Iterable[Column] = (), sets: list[list[Node]] | None = None
    ) -> Self:
        return self._derive("Aggregate", keys=nodes(keys), sets=sets, showsKeys=True, results=nodes(results))
