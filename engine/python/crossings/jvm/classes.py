"""Scala's kinds of class, declared by inheriting and annotating."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from reprlib import recursive_repr
from typing import Any, ClassVar, NamedTuple, get_args, get_origin

from crossings.jvm import types
from crossings.jvm.types import Type

OUTER = "$outer"
_package = ""
declarations: list["type[AnyRef]"] = []
tracer: Any = None  # the tracing.Trace, while a lambda is being traced


def package(name: str) -> None:
    """For the classes that follow. A class's full name is part of its bytes."""
    global _package
    _package = name + "." if name else ""


def qualified(name: str) -> str:
    return _package + name


class Transient[T]:
    """As an annotation: the field is not serialized, and comes back as null or 0."""


class transient_lazy:
    """@transient lazy val: a method that is read as a field. Its value is made on first use, and never serialized."""

    def __init__(self, make: Callable[[Any], Any]) -> None:
        self.make = make

    def __get__(self, owner: Any, _: type | None = None) -> Any:
        if owner is None:
            return self
        return vars(owner).setdefault(self.make.__name__, self.make(owner))

    def __set_name__(self, _: type, name: str) -> None:
        self.make.__name__ = name


class Field(NamedTuple):
    name: str
    type: Type
    transient: bool


class _Declaration(type):
    def __get__(cls, outer: Any, _: type) -> Any:
        """An inner class is reached through an instance of its outer class, which it then holds."""
        return cls if outer is None or not getattr(cls, "_outer", None) else partial(cls, **{OUTER: outer})


class AnyRef(metaclass=_Declaration):
    """A class that is not Serializable. As an annotation, any object."""

    jvm_type: ClassVar[Type] = types.ANY
    _name: ClassVar[str]
    _uid: ClassVar[int | None]
    _outer: ClassVar[Type | None] = None
    _annotations: ClassVar[dict[str, Any]] = {}
    _resolved: ClassVar[list[Field] | None] = None

    def __init_subclass__(cls, uid: int | None = None, name: str = "") -> None:
        if cls.__module__ == __name__ and not name:
            return
        if any(base.__module__ != __name__ for base in cls.__bases__) or "__init__" in vars(cls):
            raise TypeError(
                f"{cls.__name__} should extend only AnyRef, Serializable or CaseClass, and have no __init__."
            )
        nesting = cls.__qualname__.rpartition("<locals>.")[2].split(".")
        cls._name, cls._uid, cls._resolved = name or qualified("$".join(nesting)), uid, None
        if cls._name.startswith(("java.", "scala.")):
            raise TypeError(f"Prohibited package name for {cls._name}.")
        for field, hint in cls.__annotations__.items():
            with suppress(NameError):  # it may name a class that is declared later
                _field(cls, field, hint)
        cls.jvm_type = types.declared[cls.__name__] = Type(f"L{cls._name.replace('.', '/')};")
        cls._annotations = dict(cls.__annotations__)
        if len(nesting) > 1:
            cls._outer = cls._annotations[OUTER] = Type(cls.jvm_type.descriptor.rpartition("$")[0] + ";")
        declarations.append(cls)

    def __new__(cls, *values: Any, **named: Any) -> Any:
        if cls.__module__ == __name__ and not hasattr(cls, "_name"):
            raise TypeError(f"Declare a class that extends {cls.__name__}, and make that.")
        names = list(cls._annotations)
        given = dict(zip(names, values, strict=False)) | named
        given = {name: vars(cls)[name] for name in names if name in vars(cls)} | given
        if given.keys() != set(names) or len(values) > len(names):
            hint = " Make it through its outer instance." if OUTER in names and OUTER not in given else ""
            raise TypeError(f"{cls.__name__} takes ({', '.join(names)}).{hint}")
        if tracer:
            return tracer.make(cls, given)
        made = object.__new__(cls)
        vars(made).update(given)
        return made

    def __getattribute__(self, name: str) -> Any:
        if tracer and (name in type(self)._annotations or isinstance(vars(type(self)).get(name), transient_lazy)):
            return getattr(tracer.capture(self), name)
        return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if tracer:
            setattr(tracer.capture(self), name, value)
        object.__setattr__(self, name, value)

    @property
    def outer(self) -> Any:
        return getattr(self, OUTER)

    def __reduce__(self) -> Any:
        raise TypeError("a JVM object cannot go to a Python worker; use it with jvm.Context")


class Serializable(AnyRef):
    pass


class CaseClass(Serializable):
    """Equal, hashed and printed by its fields."""

    def _values(self) -> list[Any]:
        return [vars(self)[name] for name in self._annotations]

    def __eq__(self, other: object) -> Any:
        if tracer:
            return tracer.capture(self) == other
        return isinstance(other, type(self)) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(tuple(self._values()))

    @recursive_repr()
    def __repr__(self) -> str:
        return f"{type(self).__name__}({','.join(map(_as_scala_prints, self._values()))})"


def _as_scala_prints(value: Any) -> str:
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _field(cls: type[AnyRef], name: str, hint: Any) -> Field:
    transient = get_origin(hint) is Transient
    try:
        return Field(name, types.annotated(get_args(hint)[0] if transient else hint), transient)
    except (TypeError, NameError) as error:
        raise type(error)(f"{cls.__name__}.{name}: {error}") from None


def fields_of(cls: type[AnyRef]) -> list[Field]:
    """Resolved on first use, since a field may name a class that is declared later."""
    if cls._resolved is None:
        cls._resolved = [_field(cls, name, hint) for name, hint in cls._annotations.items()]
    return cls._resolved


def refuse_if_replaced(known: int) -> None:
    """Bytes name a class, so what was made when `known` classes were declared would be misread by a newer one."""
    before = {cls._name: cls for cls in declarations[:known]}
    for cls in declarations[known:]:
        if cls._name in before:
            raise TypeError(f"The class {cls._name} was declared again after this RDD was made. Make the RDD again.")


def declare(name: str, base: type[AnyRef], values: dict[str, Any], full_name: str = "") -> Callable[..., Any]:
    """A class whose fields have the types of these values."""
    kinds = {field: types.ANY if value is None else types.type_of(value) for field, value in values.items()}
    return _Declaration(name, (base,), {"__annotations__": kinds, "__module__": "__main__"}, name=full_name)


_lines = count(1)
latest_line: Any = None


def Line(**values: Any) -> Any:
    """One line typed at spark-shell, with the values that it defines. Lambdas belong to the latest."""
    global latest_line
    latest_line = declare("Line", Serializable, values, f"$line{next(_lines)}.$read$$iw")(**values)
    return latest_line
