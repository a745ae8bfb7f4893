"""A lambda runs once here, on stand-ins for its arguments, and leaves code for heap/function.cpp to run."""

import struct
from collections.abc import Callable, Iterator
from functools import reduce
from types import FunctionType
from typing import Any, NoReturn

from crossings.jvm import classes, types
from crossings.jvm.classes import AnyRef, fields_of
from crossings.jvm.link import Link
from crossings.jvm.types import ANY, BOOLEAN, BOXES, DOUBLE, INT, NULL, NUMBERS, PAIR, STRING, Type

_DEEPEST = 1000
_LONGEST = 100_000


class TraceError(TypeError):
    __module__ = "crossings.jvm"


class Trace:
    def __init__(self, link: Link) -> None:
        self.link = link
        self.code: list[tuple[str, str, list[int], int, int, str]] = []
        self.captures: dict[int, tuple[str, Any]] = {}  # by id, in order: its name, and the value
        self.touched: set[tuple[int, str]] = set()  # fields of captured objects
        self.broadcasts: list[Any] = []
        self.effects: list[Traced] = []
        self.lazy_values: dict[tuple[int, classes.transient_lazy], Traced] = {}

    def add(self, op: str, kind: Type, *args: "Traced", number: int = 0, of: Any = None, literal: str = "") -> "Traced":
        depth = 1 + max((arg._depth for arg in args), default=0)
        for arg in args:
            self.lift(arg)
        if depth > _DEEPEST or len(self.code) > _LONGEST:
            raise TraceError(f"This lambda is over {_DEEPEST:,} operations deep, or {_LONGEST:,} long.")
        self.code.append((op, kind.kind, [arg._at for arg in args], number, self.link.id_of(of) if of else 0, literal))
        return Traced(self, kind, len(self.code) - 1, depth)

    def slot(self, op: str, kind: Type, *args: "Traced", **details: Any) -> "Traced":
        """From a generic place, where a primitive is boxed."""
        kind = INT if kind == types.BYTE else kind
        held = self.add(op, ANY if kind.is_primitive else kind, *args, **details)
        return self.add("unbox", kind, held, of=BOXES[kind.kind]) if kind.is_primitive else held

    def capture(self, value: Any, name: str = "") -> "Traced":
        self.captures.setdefault(id(value), (name or type(value).__name__.lower(), value))
        traced = self.slot("captured", types.type_of(value), number=list(self.captures).index(id(value)))
        traced._captured = value
        return traced

    def make(self, cls: type[AnyRef], given: dict[str, Any]) -> "Traced":
        values = [self.lift(given[name], kind, f"{cls.__name__}.{name}") for name, kind, _ in fields_of(cls)]
        return self.add("make", cls.jvm_type, *values, of=cls)

    def boxed(self, value: Any, wanted: Type | None = None) -> "Traced":
        return self.lift(self.lift(value, wanted), ANY)

    def lift(self, value: Any, wanted: Type | None = None, where: str = "A value") -> "Traced":
        """Any value as code, converted where Scala would do so unasked."""
        if type(value) is list or type(value) is tuple:
            return self._gathered(value, wanted if wanted and wanted.parts else types.type_of(value), wanted, where)
        if not isinstance(value, Traced):
            value = self._constant(value)
        if value._trace is not self:
            raise TraceError("A traced value has left its lambda, and means nothing outside it.")
        traced: Traced = self._coerced(value, wanted, where)
        return traced

    def _coerced(self, value: "Traced", wanted: Type | None, where: str) -> "Traced":
        found = value.jvm_type
        if wanted is None or found == wanted or (not found.is_primitive and wanted == ANY):
            return value
        if wanted == ANY:
            return self.add("box", ANY, value._converted(INT) if found == types.BYTE else value)
        if found == NULL and not wanted.is_primitive:
            return self.add("constant", wanted)
        if found in NUMBERS and wanted in NUMBERS and types.common(found, wanted) == wanted:
            return value._converted(wanted)
        if found.descriptor == wanted.descriptor == PAIR:
            return self.lift(tuple(value), wanted, where)
        raise TraceError(f"{where} should be of type {wanted}, but is of type {found}.")

    def _gathered(self, items: Any, kind: Type, wanted: Type | None, where: str) -> "Traced":
        if (kind.descriptor == PAIR) != (type(items) is tuple and len(items) == 2):
            raise TraceError(f"{where} should be of type {kind}, but is a {type(items).__name__} of {len(items)}.")
        if kind.descriptor == PAIR:
            made = self.add("make", kind, *map(self.boxed, items, kind.parts), of=PAIR)
        else:
            made = self.add(
                "array", kind, *(self.lift(item, kind.parts[0], where) for item in items), of=kind.descriptor
            )
        return self.lift(made, wanted, where)

    def _constant(self, value: Any) -> "Traced":
        kind = types.type_of(value)
        if kind == STRING:
            return self.add("literal", kind, literal=value)
        if kind == DOUBLE:
            value = struct.unpack("<q", struct.pack("<d", value))[0]
        if kind.is_primitive and not -(2**63) <= value < 2**63:
            raise TraceError(f"{value} does not fit a Long.")
        return (
            self.add("constant", kind, number=int(value or 0))
            if kind.is_primitive or kind == NULL
            else self.capture(value)
        )


def _arithmetic(op: str, flipped: bool = False) -> Callable[["Traced", Any], "Traced"]:
    def apply(self: "Traced", other: Any) -> "Traced":
        trace = self._trace
        left, right = (trace.lift(other), self) if flipped else (self, trace.lift(other))
        kinds = left.jvm_type, right.jvm_type
        if op == "add" and STRING in kinds and all(kind == STRING or kind.is_primitive for kind in kinds):
            return trace.add("concat", STRING, left, right)
        if any(kind not in NUMBERS for kind in kinds):
            raise TraceError(f"Only numbers can do this, and these are of types {kinds[0]} and {kinds[1]}.")
        kind = reduce(types.common, kinds, DOUBLE if op == "divide" else INT)
        if op == "floorDivide" and kind == DOUBLE:
            raise TraceError("// needs whole numbers here. Convert with Long(x) first.")
        sides = trace.lift(left, kind), trace.lift(right, kind)
        return trace.add(op.replace("floorD", "d"), BOOLEAN if op == "less" else kind, *sides)

    return apply


def _refusal(what: str, instead: str) -> Callable[..., NoReturn]:
    def refuse(*_: Any) -> NoReturn:
        raise TraceError(f"{what} needs a value that is known only for each record. {instead}")

    return refuse


class Traced:
    """Stands for a value that is known only when a task runs."""

    def __init__(self, trace: Trace, kind: Type, at: int, depth: int) -> None:
        self._trace, self.jvm_type, self._at, self._depth = trace, kind, at, depth
        self._captured: Any = None

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in ("_trace", "jvm_type", "_at", "_depth", "_captured"):
            raise TraceError(f"A lambda cannot assign to the field {name}. Make a new object instead.")
        vars(self)[name] = value

    def _lacking(self, *_: Any) -> NoReturn:
        raise TraceError("A lambda has + - * / // % and comparisons, but no **, abs, ^, << or >>.")

    __pow__ = __rpow__ = __abs__ = __xor__ = __rxor__ = __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = _lacking

    __add__, __radd__ = _arithmetic("add"), _arithmetic("add", True)
    __sub__, __rsub__ = _arithmetic("subtract"), _arithmetic("subtract", True)
    __mul__, __rmul__ = _arithmetic("multiply"), _arithmetic("multiply", True)
    __truediv__, __rtruediv__ = _arithmetic("divide"), _arithmetic("divide", True)
    __floordiv__, __rfloordiv__ = _arithmetic("floorDivide"), _arithmetic("floorDivide", True)
    __mod__, __rmod__ = _arithmetic("modulo"), _arithmetic("modulo", True)
    __lt__, __gt__ = _arithmetic("less"), _arithmetic("less", True)
    __bool__ = _refusal("if, and, or, not, min or max", "Write jvm.when(test, a, b), or combine tests with &, | and ~.")
    __index__ = _refusal("A list's index, a range or int()", "Index a jvm.Array, or convert with jvm.Long(x).")
    __float__ = _refusal("float() or a math function", "To get a Double, write x * 1.0.")
    __len__ = _refusal("len()", "Write x.length.")
    __hash__ = _refusal("A dict or a set", "Index a jvm.Array.")
    __str__ = __repr__ = __format__ = _refusal("Printing or formatting", 'Join text with +, as in "item-" + i.')
    __contains__ = _refusal("in", "Compare with == and |.")

    def __eq__(self, other: Any) -> "Traced":  # type: ignore[override]
        right = self._trace.lift(other)
        kind = types.common(self.jvm_type, right.jvm_type)
        return self._trace.add("equal", BOOLEAN, self._trace.lift(self, kind), self._trace.lift(right, kind))

    def __ne__(self, other: Any) -> Any:
        return ~(self == other)

    def __le__(self, other: Any) -> Any:
        return (self < other) | (self == other)

    def __ge__(self, other: Any) -> Any:
        return (self > other) | (self == other)

    def __neg__(self) -> Any:
        return self * -1

    def __invert__(self) -> Any:
        return when(self, False, True)

    def __and__(self, other: Any) -> Any:
        return when(self, self._trace.lift(other, BOOLEAN), False)

    def __or__(self, other: Any) -> Any:
        return when(self, True, self._trace.lift(other, BOOLEAN))

    __rand__, __ror__ = __and__, __or__

    def _converted(self, kind: Type) -> "Traced":
        if self.jvm_type not in NUMBERS:
            raise TraceError(f"A value of type {self.jvm_type} cannot be converted to {kind}.")
        return self if kind == self.jvm_type else self._trace.add("convert", kind, self)

    def _indexing(self, items: Any) -> "Traced":
        return self._trace.capture(items)[self]

    def __getitem__(self, index: Any) -> "Traced":
        kind, trace = self.jvm_type, self._trace
        if kind.descriptor == PAIR and type(index) is int and index in (0, 1):
            return trace.slot("field", kind.parts[index], self, number=index, of=PAIR)
        if kind.kind != "[":
            raise TraceError(f"A value of type {kind} has no such item.")
        fetch = trace.add if kind.descriptor[1:] == kind.parts[0].descriptor else trace.slot
        return fetch("element", kind.parts[0], self, trace.lift(index, types.LONG, "An index"), of=kind.descriptor)

    def __iter__(self) -> Iterator["Traced"]:
        if self.jvm_type.descriptor != PAIR:
            _refusal("A loop", "An array has length, sum() and an index.")()
        return iter((self[0], self[1]))

    def __getattr__(self, name: str) -> Any:
        kind, trace = self.jvm_type, self._trace
        if name in ("_1", "_2") and kind.descriptor == PAIR:
            return self[int(name[1]) - 1]
        if name == "length" and (kind == STRING or kind.kind == "["):
            return trace.add("length", INT, self, of=kind.descriptor)
        if name == "sum" and kind.kind == "[" and (element := kind.parts[0]) in NUMBERS:
            box = trace.link.id_of(BOXES.get(element.kind, BOXES["I"]))
            return lambda: trace.add("sum", element, self, number=box, of=kind.descriptor)
        cls = type(self._captured) if isinstance(self._captured, AnyRef) else trace.link.class_of(kind)
        for position, field in enumerate(fields_of(cls) if cls else ()):
            if field.name == name:
                trace.touched.add((id(self._captured), name))
                return trace.add("field", field.type, self, number=position, of=cls)
        member = getattr(cls, name, None)
        if isinstance(member, classes.transient_lazy):
            return self._lazy(member)
        if isinstance(member, property):
            return member.__get__(self)
        if isinstance(member, FunctionType):
            return lambda *args, **named: self._called(cls, member(self, *args, **named))
        if isinstance(member, type) and hasattr(member, "__get__"):
            return type(member).__get__(member, self, cls)
        raise AttributeError(f"{name} is not a member of {kind}")

    def _lazy(self, member: classes.transient_lazy) -> "Traced":
        """A task has one copy of a captured object, and so makes its lazy value once. A record makes its own."""
        trace = self._trace
        key = (self._at if self._captured is None else -id(self._captured), member)
        if key not in trace.lazy_values:
            value = trace.lift(member.make(self))
            if self._captured is not None:
                value = trace.slot("once", value.jvm_type, trace.lift(value, ANY))
            trace.lazy_values[key] = value
        return trace.lazy_values[key]

    def _called(self, cls: Any, result: Any) -> Any:
        """A method is inlined, and a call on null must still fail."""
        check = self._trace.add("nonNull", self.jvm_type, self, of=cls)
        if result is None:
            self._trace.effects.append(check)
            return None
        value = self._trace.lift(result)
        return self._trace.add("then", value.jvm_type, check, value)


def when(test: Any, then: Any, otherwise: Any) -> Any:
    """if-else for traced values. Only the branch that is taken runs."""
    if not isinstance(test, Traced):
        return then if test else otherwise
    trace = test._trace
    kind = types.common(types.type_of(then), types.type_of(otherwise))
    branches = trace.lift(then, kind), trace.lift(otherwise, kind)
    return trace.add("when", kind, trace.lift(test, BOOLEAN, "A test"), *branches)


def tabulate(length: Any, element: Callable[[Any], Any]) -> Any:
    """Array.tabulate(length)(element)"""
    trace = classes.tracer
    if not trace:
        items = [element(index) for index in range(length)]
        return types.Array(types.type_of(items).parts[0], items)
    count = trace.lift(length, types.LONG, "A length")
    index = trace.add("index", INT)
    made = trace.lift(element(index))
    kind = types.array_of(made.jvm_type)
    return trace.add("tabulate", kind, count, index, made, of=kind.descriptor)


def zeros(length: Any) -> Any:
    """new Array[Byte](length)"""
    if not classes.tracer:
        return bytes(length)
    kind = types.array_of(types.BYTE)
    return classes.tracer.add("zeros", kind, classes.tracer.lift(length, types.LONG, "A length"), of=kind.descriptor)
