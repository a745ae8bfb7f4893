"""Values on their way to the driver's heap and back. heap/image.cpp describes the form."""

import struct
from array import array
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from crossings.jvm import types
from crossings.jvm.classes import AnyRef, fields_of
from crossings.jvm.link import Link
from crossings.jvm.types import ANY, BOXES, PAIR, STRING, Array, Type

_HEAD = struct.Struct("<ii")
_ELEMENTS = {"Z": "b", "B": "b", "I": "i", "J": "q", "D": "d", "L": "i", "[": "i"}
_BITS = {"B": 8, "I": 32, "J": 64}
_UNBOXED = {box: kind for kind, box in BOXES.items()}


class Collected(Sequence[Any]):
    """An array in the driver's heap. It becomes Python objects only if the script looks inside."""

    def __init__(self, link: Link, held: int, length: int, jvm_type: Type) -> None:
        self._link, self.held, self._length, self.jvm_type = link, held, length, jvm_type
        link.context._engine.release_with(self, "Held", held)

    @cached_property
    def _items(self) -> list[Any]:
        items = read(self._link, self._link.ask("FetchObject", [write(self._link, self)])["result"])
        return list(array("b", items) if isinstance(items, bytes) else items)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        return index._indexing(self) if hasattr(index, "_indexing") else self._items[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Collected) and self._items == list(other)

    def __repr__(self) -> str:
        return repr(self._items)


def _primitive(value: Any, kind: Type, where: str) -> bytes:
    if isinstance(value, bool) == (kind == types.BOOLEAN):
        if kind == types.DOUBLE and isinstance(value, int | float):
            return struct.pack("<d", value)
        if isinstance(value, int) and -(1 << (bits := _BITS.get(kind.kind, 2) - 1)) <= value < 1 << bits:
            return struct.pack("<q", value)
    raise TypeError(f"{where} should be of type {kind}, but is {value!r:.40}.")


class _Writer:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._numbers: dict[tuple[int, str], int] = {}
        self._pending: deque[tuple[Any, Type, str]] = deque()

    def image(self, value: Any, kind: Type) -> bytes:
        parts = [struct.pack("<i", self._refer(value, kind, "The value"))]
        while self._pending:
            parts.append(self._object(*self._pending.popleft()))
        return b"".join(parts)

    def _refer(self, value: Any, kind: Type, where: str) -> int:
        """A primitive is boxed. What Python holds as one object is one object."""
        if value is None and not kind.is_primitive:
            return 0
        fits = isinstance(value, list) and kind.kind == "[" or isinstance(value, tuple) and kind.descriptor == PAIR
        if kind == ANY or not (fits or kind.is_primitive):
            found = types.type_of(value)
            if kind != ANY and found.descriptor != kind.descriptor:
                raise TypeError(f"{where} should be of type {kind}, but is of type {found}.")
            kind = found
        if isinstance(value, Collected):
            if value._link is not self._link:
                raise ValueError("This array was collected by a SparkContext that has stopped.")
            return -value.held
        kind = types.INT if kind == types.BYTE else kind
        if (key := (id(value), kind.descriptor)) not in self._numbers:
            self._numbers[key] = len(self._numbers) + 1
            self._pending.append((value, kind, where))
        return self._numbers[key]

    def _slot(self, value: Any, kind: Type, where: str) -> bytes:
        return (
            _primitive(value, kind, where) if kind.is_primitive else struct.pack("<q", self._refer(value, kind, where))
        )

    def _object(self, value: Any, kind: Type, where: str) -> bytes:
        length = 0
        if kind.is_primitive:
            body = _primitive(value, kind, where)
        elif kind == STRING:
            body = value.encode("utf-16-le", "surrogatepass")
            length = len(body) // 2
        elif kind.kind == "[":
            length, body = (
                len(value),
                self._elements(value, kind.parts[0], f"An element of {where[0].lower()}{where[1:]}"),
            )
        elif kind.descriptor == PAIR:
            body = struct.pack(
                "<qq", *(self._refer(side, part, where) for side, part in zip(value, kind.parts, strict=True))
            )
        else:
            owner, held = type(value), vars(value)
            body = b"".join(
                self._slot(held[name], part, f"{owner.__name__}.{name}") for name, part, _ in fields_of(owner)
            )
        key = type(value) if isinstance(value, AnyRef) else BOXES.get(kind.descriptor, kind.descriptor)
        return _HEAD.pack(self._link.id_of(key), length) + body

    def _elements(self, items: Any, element: Type, where: str) -> bytes:
        if isinstance(items, bytes):
            return items
        if not element.is_primitive:
            return array("i", [self._refer(item, element, where) for item in items]).tobytes()
        try:
            return array(_ELEMENTS[element.kind], items).tobytes()
        except (TypeError, OverflowError) as error:
            raise TypeError(f"{where} should be of type {element}: {error}.") from None


def write(link: Link, value: Any, kind: Type = ANY) -> bytes:
    return _Writer(link).image(value, kind)


def _as_python(bits: int, kind: str) -> Any:
    if kind == "D":
        return struct.unpack("<d", struct.pack("<q", bits))[0]
    return bool(bits) if kind == "Z" else types.Long(bits) if kind == "J" else bits


def _type_named(descriptor: str) -> Type:
    if descriptor.startswith("["):
        return types.array_of(_type_named(descriptor[1:]))
    return types.pair_of(ANY, ANY) if descriptor == PAIR else Type(descriptor)


def read(link: Link, image: bytes) -> Any:
    made: list[Any] = [None]
    links: dict[int, Sequence[int]] = {}  # by object: what it holds, once all are made
    at = 4
    while at < len(image):
        number, length = _HEAD.unpack_from(image, at)
        descriptor, cls, start = link.descriptors[number], link.declared.get(number), at + _HEAD.size
        if descriptor == STRING.descriptor:
            made.append(image[start : (at := start + 2 * length)].decode("utf-16-le", "surrogatepass"))
        elif descriptor.startswith("["):
            items = array(_ELEMENTS[descriptor[1]])
            items.frombytes(image[start : (at := start + items.itemsize * length)])
            if descriptor[1] in "L[":
                links[len(made)] = items
            values = map(bool, items) if descriptor == "[Z" else items
            made.append(items.tobytes() if descriptor == "[B" else Array(_type_named(descriptor[1:]), values))
        elif cls or descriptor == PAIR or descriptor in _UNBOXED:
            slots = array("q")
            slots.frombytes(
                image[start : (at := start + 8 * (len(fields_of(cls)) if cls else 1 + (descriptor == PAIR)))]
            )
            if descriptor not in _UNBOXED:
                links[len(made)] = slots
            made.append(
                object.__new__(cls) if cls else () if descriptor == PAIR else _as_python(slots[0], _UNBOXED[descriptor])
            )
        else:
            raise TypeError(f"The bytes were read as a {descriptor[1:-1].replace('/', '.')}, which Python cannot hold.")

    def whole(number: int) -> Any:
        if type(made[number]) is tuple and not made[number]:  # a pair cannot be filled in later
            made[number] = tuple(map(whole, links[number]))
        return made[number]

    for number, held in links.items():
        if isinstance(owner := made[number], Array):
            owner[:] = map(whole, held)
        elif isinstance(owner, AnyRef):
            for (name, kind, _), slot in zip(fields_of(type(owner)), held, strict=True):
                vars(owner)[name] = _as_python(slot, kind.kind) if kind.is_primitive else whole(slot)
    return whole(struct.unpack_from("<i", image)[0])
