from typing import Any, Self

from pyspark.errors import PySparkValueError


class Row(tuple[Any, ...]):
    """A tuple whose values have names. One made of names alone is called to make such rows."""

    __fields__: list[str]

    def __new__(cls, *values: Any, **named: Any) -> Self:
        if values and named:
            raise PySparkValueError("args and kwargs should not be set together.", "CANNOT_SET_TOGETHER")
        row = super().__new__(cls, named.values() if named else values)
        if named:
            vars(row)["__fields__"] = list(named)
        return row

    def __call__(self, *values: Any) -> "Row":
        if len(values) > len(self):
            raise PySparkValueError(f"Expected {len(self)} values for `fields`, got {len(values)}.", "TOO_MANY_VALUES")
        return _create_row(list(self), values)

    def asDict(self, recursive: bool = False) -> dict[str, Any]:
        if "__fields__" not in vars(self):
            raise TypeError("Cannot convert Row into dict.")
        return dict(zip(self.__fields__, map(_plain, self) if recursive else self, strict=False))

    def __contains__(self, item: object) -> bool:
        return item in vars(self).get("__fields__", tuple(self))

    def __getitem__(self, item: Any) -> Any:
        if isinstance(item, int | slice):
            return super().__getitem__(item)
        if item not in self.__fields__:
            raise PySparkValueError(str(item))
        return super().__getitem__(self.__fields__.index(item))

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("__fields__", ()):
            raise AttributeError(f"[ATTRIBUTE_NOT_SUPPORTED] Attribute `{name}` is not supported.")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        raise RuntimeError("[READ_ONLY] Row is read-only.")

    def __reduce__(self) -> tuple[Any, ...]:
        return (_create_row, (self.__fields__, tuple(self))) if "__fields__" in vars(self) else (Row, tuple(self))

    def __repr__(self) -> str:
        if "__fields__" not in vars(self):
            return f"<Row({', '.join(map(repr, self))})>"
        return f"Row({', '.join(f'{name}={value!r}' for name, value in zip(self.__fields__, self, strict=False))})"


def _create_row(fields: list[str], values: tuple[Any, ...]) -> Row:
    row = tuple.__new__(Row, values)
    row.__dict__["__fields__"] = fields
    return row


def _plain(value: Any) -> Any:
    if isinstance(value, Row):
        return value.asDict(True)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value
