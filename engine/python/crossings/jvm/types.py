"""The JVM's types, and which of them an annotation or a Python value stands for."""

from collections.abc import Iterable
from typing import Any, ForwardRef, NamedTuple, Self, get_args, get_origin


class Type(NamedTuple):
    descriptor: str
    parts: tuple["Type", ...] = ()  # an array's element, or a pair's two sides

    @property
    def kind(self) -> str:
        return self.descriptor[0]

    @property
    def is_primitive(self) -> bool:
        return self.kind not in "L["

    def __str__(self) -> str:
        if self.parts:
            return f"Array[{self.parts[0]}]" if self.kind == "[" else "({}, {})".format(*self.parts)
        return _SCALA_NAMES.get(self.descriptor) or self.descriptor[1:-1].rpartition("/")[2]


BOOLEAN, BYTE, INT, LONG, DOUBLE = map(Type, "ZBIJD")
NUMBERS = (BYTE, INT, LONG, DOUBLE)  # each widens to the next
STRING, ANY, NULL = Type("Ljava/lang/String;"), Type("Ljava/lang/Object;"), Type("Lscala/runtime/Null$;")
PAIR = "Lscala/Tuple2;"
BOXES = {"Z": "Ljava/lang/Boolean;", "I": "Ljava/lang/Integer;", "J": "Ljava/lang/Long;", "D": "Ljava/lang/Double;"}
_SCALA_NAMES = {"Z": "Boolean", "B": "Byte", "I": "Int", "J": "Long", "D": "Double", ANY.descriptor: "AnyRef"}

declared: dict[str, Type] = {}  # the script's classes, by their short names
arrays: dict[str, None] = {}  # the element of each array type that the script has used


def array_of(element: Type) -> Type:
    element = ANY if element == NULL else element
    arrays[element.descriptor] = None
    return Type("[" + element.descriptor, (element,))


def pair_of(first: Type, second: Type) -> Type:
    return Type(PAIR, (first, second))


class _Number(int):
    jvm_type: Type

    def __new__(cls, value: Any) -> Self:
        if hasattr(value, "_converted"):
            return value._converted(cls.jvm_type)  # type: ignore[no-any-return]
        return super().__new__(cls, (int(value) + 128) % 256 - 128 if cls.jvm_type == BYTE else value)


class Long(_Number):
    """A plain int is an Int if it fits."""

    jvm_type = LONG


class Byte(_Number):
    jvm_type = BYTE


class Array(list[Any]):
    """A list whose type is given and not inferred. A lambda can index one with a traced value."""

    def __init__(self, element: Any, items: Iterable[Any] = ()) -> None:
        super().__init__(items)
        self.jvm_type = array_of(annotated(element))

    def __getitem__(self, index: Any) -> Any:
        return index._indexing(self) if hasattr(index, "_indexing") else super().__getitem__(index)

    @property
    def length(self) -> int:
        return len(self)

    def sum(self) -> Any:
        return sum(self)


def annotated(annotation: Any) -> Type:
    if isinstance(annotation, str | ForwardRef):
        name = annotation if isinstance(annotation, str) else annotation.__forward_arg__
        if name not in declared:
            raise NameError(f"There is no JVM class named {name}.")
        return declared[name]
    if isinstance(annotation, Type):
        return annotation
    origin, parts = get_origin(annotation), [annotated(part) for part in get_args(annotation)]
    if origin is list or annotation is bytes:
        return array_of(parts[0] if parts else BYTE)
    if origin is tuple and len(parts) == 2:
        return pair_of(*parts)
    if known := {bool: BOOLEAN, int: INT, float: DOUBLE, str: STRING}.get(annotation):
        return known
    if isinstance(known := getattr(annotation, "jvm_type", None), Type):
        return known
    raise TypeError(
        f"{annotation!r} is no JVM type. Use bool, Byte, int, Long, float, str, bytes, list[T], tuple[A, B], AnyRef "
        "or a class of your own."
    )


def common(one: Type, other: Type) -> Type:
    if one == other or NULL in (one, other):
        known = other if one == NULL else one
        return ANY if known.is_primitive and one != other else known
    if one in NUMBERS and other in NUMBERS:
        return max(one, other, key=NUMBERS.index)
    if one.descriptor == other.descriptor == PAIR:
        return pair_of(*map(common, one.parts, other.parts))
    if one.kind == other.kind == "[" and one.parts[0] in NUMBERS and other.parts[0] in NUMBERS:
        return array_of(common(one.parts[0], other.parts[0]))
    return ANY


def type_of(value: Any) -> Type:
    kind = type(value)
    if kind is int:
        return INT if -(2**31) <= value < 2**31 else LONG
    if kind in (bool, float, str, bytes) or value is None:
        return NULL if value is None else annotated(kind)
    if kind is tuple and len(value) == 2:
        return pair_of(*map(type_of, value))
    if kind is list:
        element, *others = set(map(type_of, value)) or {ANY}
        for other in others:
            element = common(element, other)
        return array_of(element)
    if not isinstance(value, type) and isinstance(known := getattr(value, "jvm_type", None), Type):
        return known
    raise TypeError(f"A {kind.__name__} is no JVM value. Use a number, str, bytes, list, pair or JVM class.")
