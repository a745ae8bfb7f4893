"""A class's own writeObject and readObject. They run once, on stand-ins, to say which fields go in what form."""

from collections.abc import Callable
from typing import Any, NamedTuple

from crossings.jvm.classes import AnyRef, Field, fields_of
from crossings.jvm.types import STRING

# The stream's name for each form: its letter for codec/java_blocks.cpp, and the types of field that it takes.
_FORMS = {
    "Boolean": ("Z", ["Z"]),
    "Byte": ("B", ["B", "I"]),
    "Short": ("S", ["B", "I"]),
    "Int": ("I", ["B", "I"]),
    "Long": ("J", ["B", "I", "J"]),
    "Double": ("D", ["D"]),
    "UTF": ("U", [STRING.descriptor]),
}


class _Read(NamedTuple):
    place: int


class _Instance:
    """Stands for `self`."""

    def __init__(self, fields: list[Field], assigned: dict[_Read, str]) -> None:
        vars(self).update({field.name: field for field in fields}, _assigned=assigned)

    def __setattr__(self, name: str, value: Any) -> None:
        if not isinstance(value, _Read):
            raise TypeError(f"{name} can be given only a value that was just read")
        vars(self)["_assigned"][value] = name


class _Stream:
    def __init__(self) -> None:
        self.began = False
        self.forms: list[str] = []
        self.fields: list[Field] = []

    def defaultWriteObject(self) -> None:
        self.began = not self.forms

    defaultReadObject = defaultWriteObject

    def __getattr__(self, name: str) -> Callable[..., _Read]:
        form = name.removeprefix("write").removeprefix("read")
        if form not in _FORMS:
            raise TypeError(f"a stream has no {name} here. It writes and reads: {', '.join(_FORMS)}")

        def use(*given: Any) -> _Read:
            for field in given:
                if not isinstance(field, Field) or field.type.descriptor not in _FORMS[form][1]:
                    raise TypeError(f"{name} takes a field of self as it is, of a type that fits")
                self.fields.append(field)
            self.forms.append(form)
            return _Read(len(self.forms) - 1)

        return use


def written_by_hand(cls: type[AnyRef]) -> list[tuple[int, str]] | None:
    """Each field's position and form, in the order written. None if the class has no writeObject."""
    methods = vars(cls)
    if "writeObject" not in methods and "readObject" not in methods:
        return None
    fields = fields_of(cls)
    out, source = _Stream(), _Stream()
    assigned: dict[_Read, str] = {}
    try:
        if "writeObject" not in methods or "readObject" not in methods:
            raise TypeError("it needs both")
        methods["writeObject"](_Instance(fields, {}), out)
        methods["readObject"](_Instance(fields, assigned), source)
        if not (out.began and source.began):
            raise TypeError("they should begin with defaultWriteObject() and defaultReadObject()")
        read_into = [assigned.get(_Read(place)) for place in range(len(source.forms))]
        if out.forms != source.forms or [field.name for field in out.fields] != read_into:
            raise TypeError("each field should be read back in the order and the form in which it was written")
    except (TypeError, AttributeError) as error:
        raise TypeError(f"{cls.__name__}'s writeObject and readObject: {error}.") from None
    return [(fields.index(field), _FORMS[form][0]) for field, form in zip(out.fields, out.forms, strict=True)]
