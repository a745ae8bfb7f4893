"""Temporary views."""

from collections.abc import Callable

from crossings.messages import Node
from pyspark.errors import AnalysisException


class Views:
    """A view that SQL defined is read afresh once another has changed, as on Spark."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}  # as they were spelt, by name in lower case
        self._definitions: dict[str, Callable[[], Node]] = {}
        self._made: dict[str, Node] = {}
        self._making: list[str] = []

    def add(self, name: str, define: Callable[[], Node], replaces: bool) -> None:
        key = name.lower()
        if key in self.names and not replaces:
            message = f"Cannot create the temporary view `{name}` because it already exists."
            raise AnalysisException(message, "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS")
        if key in self.names:
            self._made.clear()
        made = self._make(key, define)
        self.names[key], self._definitions[key], self._made[key] = name, define, made

    def drop(self, name: str) -> bool:
        self._made.clear()
        self._definitions.pop(name.lower(), None)
        return self.names.pop(name.lower(), None) is not None

    def find(self, name: str) -> Node | None:
        key = name.lower()
        if key in self._definitions and key not in self._made:
            self._made[key] = self._make(key, self._definitions[key])
        return self._made.get(key)

    def _make(self, key: str, define: Callable[[], Node]) -> Node:
        if key in self._making:
            cycle = " -> ".join(f"`{name}`" for name in [*self._making, key])
            raise AnalysisException(f"Recursive view `{key}` detected (cycle: {cycle}).", "RECURSIVE_VIEW")
        self._making.append(key)
        try:
            return define()
        finally:
            self._making.pop()
