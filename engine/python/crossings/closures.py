"""The closure inspector: what a shipped function captured, and the way to what cannot be pickled.

It works from the notes of the real pickling pass, after that pass was timed, and calls none of the user's code.
"""

import pickle
from collections import deque
from collections.abc import Iterator
from functools import partial
from types import CellType, FunctionType, MemberDescriptorType, MethodType
from typing import Any, NamedTuple

from crossings import script
from crossings.shipping import Shipment, replay
from crossings.wire import Json

_MAX_DEPTH = 8
_MAX_CHILDREN = 40  # a container with more is weighed whole
_MAX_ROWS = 400
_ATOMS = frozenset({type(None), bool, int, float, str, bytes})


def _type_name(value: Any) -> str:
    kind = type(value)
    name = kind.__name__ if kind.__module__ in ("builtins", "__main__") else f"{kind.__module__}.{kind.__name__}"
    return f"{name} of {len(value):,}" if kind in (list, tuple, dict, set, frozenset, str, bytes) else name


def _key_label(key: Any) -> str:
    return repr(key)[:40] if type(key) in _ATOMS else f"<{type(key).__name__}>"


def _names_in_code(kind: type) -> set[str]:
    names: set[str] = set()
    for members in map(vars, kind.__mro__):
        names.update(members, members.get("__annotations__", ()))
        names.update(*(member.__code__.co_names for member in members.values() if type(member) is FunctionType))
    return names


def _fields(path: str, kind: type, fields: dict[Any, Any]) -> Iterator[tuple[str, Any]]:
    """A name that no code spells came from data, and so goes in brackets, where trace/disclosure.cpp looks for it."""
    spelt = _names_in_code(kind)
    for name, item in fields.items():
        is_code = name in spelt or (len(fields) <= _MAX_ROWS and type(name) is str and name in script.source)
        yield f"{path}.{name}" if is_code else f"{path}.__dict__[{_key_label(name)}]", item


class _Graph:
    def __init__(self, shipment: Shipment) -> None:
        self._reductions = shipment.reductions

    def children(self, path: str, value: Any) -> Iterator[tuple[str, Any]]:
        kind = type(value)
        reduction = self._reductions.get(id(value), (None, None))[1]
        if kind in _ATOMS or reduction is NotImplemented:
            return
        if kind is dict:
            for key, item in value.items():
                if type(key) not in _ATOMS:
                    yield f"{path}.keys()[{_key_label(key)}]", key
                yield f"{path}[{_key_label(key)}]", item
        elif kind in (list, tuple, set, frozenset):
            yield from ((f"{path}[{index}]", item) for index, item in enumerate(value))
        elif kind is MethodType:
            yield path.rpartition(".")[0] or f"{path}.__self__", value.__self__
            yield f"{path}.__func__", value.__func__
        elif kind is partial:
            yield f"{path}.func", value.func
            yield from self.children(f"{path}.args", value.args)
            for name, item in value.keywords.items():
                yield name if name in script.source else f"{path}.keywords[{_key_label(name)}]", item
        elif kind is FunctionType:
            yield from self._captured_by(value, reduction)
        elif issubclass(kind, type):
            members = reduction[2][0] if reduction and len(reduction) > 2 else {}
            yield from ((f"{path}.{name}", member) for name, member in members.items() if type(member) not in _ATOMS)
        elif reduction is None:
            yield from self._attributes(path, value)
        elif isinstance(reduction, tuple):
            yield from self._parts(path, kind, reduction)

    def _captured_by(self, function: FunctionType, reduction: Any) -> Iterator[tuple[str, Any]]:
        code = function.__code__
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            if cell != CellType():
                yield name, cell.cell_contents
        if reduction:
            yield from reduction[2][1]["__globals__"].items()
        parameters = reversed(code.co_varnames[: code.co_argcount])
        yield from zip(parameters, reversed(function.__defaults__ or ()), strict=False)
        yield from (function.__kwdefaults__ or {}).items()
        yield from ((f"{function.__name__}.{name}", item) for name, item in function.__dict__.items())

    def _attributes(self, path: str, value: Any) -> Iterator[tuple[str, Any]]:
        kind = type(value)
        if kind.__dictoffset__:
            yield from _fields(path, kind, object.__getattribute__(value, "__dict__"))
        for base in kind.__mro__:
            for name, slot in vars(base).items() if "__slots__" in vars(base) else ():
                try:
                    if type(slot) is MemberDescriptorType:
                        yield f"{path}.{name}", slot.__get__(value)
                except AttributeError:
                    continue
        if self._reductions.get(id(kind), (None, NotImplemented))[1] is not NotImplemented:
            yield f"type({path})", kind

    def _parts(self, path: str, kind: type, reduction: tuple[Any, ...]) -> Iterator[tuple[str, Any]]:
        _, arguments, state, items, entries = (*reduction, None, None, None)[:5]
        if type(state) is dict:
            yield from _fields(path, kind, state)
        elif state is not None:
            yield f"{path}.<state>", state
        yield from ((f"{path}.<part {index}>", item) for index, item in enumerate(arguments))
        yield from self.children(path, items or [])
        yield from ((f"{path}[{_key_label(key)}]", item) for key, item in entries or ())

    def is_opaque(self, value: Any) -> bool:
        """Code, and the innards of a library's object, tell the user nothing."""
        if type(value) is FunctionType or type(value) is MethodType or type(value) is partial:
            return False
        reduction = self._reductions.get(id(value), (None, None))[1]
        has_fields = isinstance(reduction, tuple) and len(reduction) > 2 and type(reduction[2]) is dict
        library = type(value).__module__.partition(".")[0] in ("pandas", "pyspark", "numpy")
        return library or issubclass(type(value), type) or (isinstance(reduction, tuple) and not has_fields)


class _Node(NamedTuple):
    path: str
    value: Any
    size: int
    children: "list[_Node]"


class _Counter:
    size = 0

    def write(self, data: Any) -> None:
        self.size += memoryview(data).nbytes


class Scales(pickle.Pickler):
    """Pickles the parts of functions one by one into nothing. One memo serves all, so a shared object counts once."""

    def __init__(self, shipment: Shipment) -> None:
        self._counter = _Counter()
        super().__init__(self._counter, pickle.HIGHEST_PROTOCOL)
        self._reductions = shipment.reductions
        self._graph = _Graph(shipment)
        self._open: set[int] = set()
        self._seen: set[int] = set()

    def reducer_override(self, obj: Any) -> Any:
        if id(obj) in self._open:
            return int, ()  # a way back to its owner must not charge a part for all of it
        return replay(self._reductions.get(id(obj), (None, NotImplemented))[1])

    def weigh(self, name: str, function: Any) -> Json:
        tree = self._weigh(name, function, 0)
        return {"name": name, "bytes": tree.size, "captures": list(self._rows(tree, 0))}

    def _weigh(self, path: str, value: Any, depth: int) -> _Node:
        children = []
        if id(value) not in self._seen and depth < _MAX_DEPTH and not self._graph.is_opaque(value):
            self._seen.add(id(value))
            parts = self._few_children(path, value)
            self._open.add(id(value))
            children = [self._weigh(*part, depth + 1) for part in parts if id(part[1]) not in self._open]
            self._open.remove(id(value))
        before = self._counter.size
        self.dump(value)
        return _Node(path, value, self._counter.size - before + sum(child.size for child in children), children)

    def _few_children(self, path: str, value: Any) -> list[tuple[str, Any]]:
        is_container = type(value) in (dict, list, tuple, set, frozenset)
        if len(self._seen) > _MAX_ROWS or (is_container and len(value) > _MAX_CHILDREN):
            return []
        parts = list(self._graph.children(path, value))
        trivial = is_container and all(type(item) in _ATOMS and item.__sizeof__() < 1024 for _, item in parts)
        return [] if trivial else parts

    def _rows(self, node: _Node, depth: int) -> Iterator[Json]:
        for child in sorted(node.children, key=lambda child: -child.size):
            yield {"path": child.path, "type": _type_name(child.value), "depth": depth, "bytes": child.size}
            yield from self._rows(child, depth + 1)


def path_to_culprit(shipment: Shipment, name: str, root: Any) -> list[Json] | None:
    """The shortest chain from `root` to the object at which pickling failed."""
    graph = _Graph(shipment)
    seen = {id(root)}
    pending: deque[tuple[str, Any, Any]] = deque([(name, root, None)])
    while pending:
        link = path, value, _ = pending.popleft()
        if value is shipment.latest:
            chain = []
            while link:
                chain.append({"path": link[0], "type": _type_name(link[1])})
                link = link[2]
            return [step | {"depth": depth} for depth, step in enumerate(chain[-2::-1] or chain)]
        for child_path, child in graph.children(path, value):
            if type(child) not in _ATOMS and id(child) not in seen:
                seen.add(id(child))
                pending.append((child_path, child, link))
    return None


def usual_fix(culprit: Any) -> str:
    kind = type(culprit)
    if kind.__name__ in ("SparkContext", "SparkSession"):
        return "Only the driver has Spark. Read what you need from it into a local variable first, and capture that."
    if kind.__name__ in ("RDD", "DataFrame"):
        return "A task cannot use another data set. Join the two, or collect the small one and broadcast it."
    if kind.__module__ == "_thread":
        return "A lock cannot leave its process. Copy the fields that you need into locals, and capture only those."
    if kind.__name__ == "generator":
        return "A running generator cannot be copied. Turn it into a list, or create it inside the task."
    if kind is FunctionType or isinstance(culprit, type):
        return "A broadcast sends functions and classes by name. Capture it in the closure, or move it to a module."
    return "Open it inside the task instead, once for each partition, with mapPartitions or foreachPartition."
