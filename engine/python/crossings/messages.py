"""What is sent to the engine, by the names of the structs and fields in session/requests.h and binder/syntax.h."""

from collections.abc import Iterator
from typing import Any

from crossings import script
from crossings.wire import Json


def tagged(kind: str, /, **fields: Any) -> Json:
    return {"is": kind, **fields}


class Node:
    """An expression or a relation, with no name in it resolved. Its fields may hold other nodes."""

    def __init__(self, kind: str, /, needs: Any = None, **fields: Any) -> None:
        self.kind = kind
        self.fields = fields
        self.needs = needs  # what the engine must not forget meanwhile
        self.line = script.current_line()
        self.children = list(_nodes_in(fields))
        closes_over = kind == "Subquery" or fields.get("lateral", False)
        self.names_outer_query: bool = kind == "Outer" or (
            not closes_over and any(child.names_outer_query for child in self.children)
        )

    def __getitem__(self, field: str) -> Any:
        return self.fields[field]

    def is_call(self, name: str) -> bool:
        return self.kind == "Call" and self["name"] == name


def _nodes_in(value: Any) -> Iterator[Node]:
    if isinstance(value, Node):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _nodes_in(item)


def _by_position(value: Any, positions: dict[Node, int]) -> Any:
    if isinstance(value, Node):
        return positions[value]
    if isinstance(value, dict):
        return {key: _by_position(item, positions) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_by_position(item, positions) for item in value]
    return value


def flattened(fields: Json) -> tuple[Json, list[Any]]:
    """The fields with a position for each node, and the nodes, each after its children.

    Without recursion over nodes, so that the engine is the one to judge their depth.
    """
    positions: dict[Node, int] = {}
    nodes: list[Any] = []
    pending = [value for value in fields.values() if isinstance(value, Node)]
    while pending:
        node = pending[-1]
        if missing := [child for child in node.children if child not in positions]:
            pending += reversed(missing)
        elif pending.pop() not in positions:
            positions[node] = len(nodes)
            nodes.append([node.line, tagged(node.kind, **_by_position(node.fields, positions))])
    return {name: positions[value] if isinstance(value, Node) else value for name, value in fields.items()}, nodes
