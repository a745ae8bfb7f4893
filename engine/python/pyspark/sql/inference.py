"""The types of Python's values: guessed where createDataFrame is given no schema, and checked where it is."""

import datetime
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import reduce
from typing import Any

from crossings.errors import UnsupportedError
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.sql import types as t

_GUESSES: dict[type, t.DataType] = {
    type(None): t.NullType(),
    bool: t.BooleanType(),
    int: t.LongType(),
    float: t.DoubleType(),
    str: t.StringType(),
    bytes: t.BinaryType(),
    bytearray: t.BinaryType(),
    Decimal: t.DecimalType(38, 18),
    datetime.date: t.DateType(),
    datetime.datetime: t.TimestampType(),
    datetime.timedelta: t.DayTimeIntervalType(),
}
_BITS: dict[type, int] = {t.ByteType: 8, t.ShortType: 16, t.IntegerType: 32, t.LongType: 64}
_ACCEPTED: dict[type, tuple[type, ...]] = dict.fromkeys(_BITS, (int,)) | {
    t.BooleanType: (bool,),
    t.FloatType: (float,),
    t.DoubleType: (float,),
    t.DecimalType: (Decimal,),
    t.BinaryType: (bytes, bytearray),
    t.DateType: (datetime.date, datetime.datetime),
    t.TimestampType: (datetime.datetime,),
    t.TimestampNTZType: (datetime.datetime,),
    t.DayTimeIntervalType: (datetime.timedelta,),
    t.ArrayType: (list, tuple),
    t.MapType: (dict,),
}


def type_of(value: Any) -> t.DataType:
    if type(value) in _GUESSES:
        return _GUESSES[type(value)]
    if isinstance(value, datetime.time):
        raise UnsupportedError(f"values of type {type(value).__name__}")
    if isinstance(value, dict):
        pairs = [pair for pair in value.items() if pair[0] is not None and pair[1] is not None]
        return t.MapType(_common_type(pair[0] for pair in pairs), _common_type(pair[1] for pair in pairs))
    if isinstance(value, list):
        return t.ArrayType(_common_type(value))
    return schema_of(value, [])


def _common_type(values: Iterable[Any]) -> t.DataType:
    return reduce(merge, map(type_of, values), _GUESSES[type(None)])


def schema_of(row: Any, names: list[str]) -> t.StructType:
    if isinstance(row, tuple | list):
        names = getattr(row, "__fields__", None) or getattr(row, "_fields", None) or names
        items = list(zip([*names, *(f"_{index + 1}" for index in range(len(names), len(row)))], row, strict=False))
    elif isinstance(row, dict) or hasattr(row, "__dict__"):
        items = sorted((row if isinstance(row, dict) else vars(row)).items())
    else:
        raise PySparkTypeError(
            f"Can not infer schema for type: `{type(row).__name__}`.", "CANNOT_INFER_SCHEMA_FOR_TYPE"
        )
    return t.StructType([t.StructField(name, type_of(value)) for name, value in items])


def merge(one: Any, other: Any) -> Any:
    if isinstance(one, t.NullType) or isinstance(other, t.NullType):
        return other if isinstance(one, t.NullType) else one
    if type(one) is not type(other):
        if isinstance(one, t.AtomicType) and isinstance(other, t.AtomicType) and t.StringType() in (one, other):
            return t.StringType()
        raise PySparkTypeError(
            f"Can not merge type `{type(one).__name__}` and `{type(other).__name__}`.", "CANNOT_MERGE_TYPE"
        )
    if isinstance(one, t.StructType) and one != other:
        theirs = {field.name: field.dataType for field in other}
        merged = [
            t.StructField(field.name, merge(field.dataType, theirs.get(field.name, t.NullType()))) for field in one
        ]
        return t.StructType(merged + [field for field in other if field.name not in one.names])
    if isinstance(one, t.ArrayType):
        return t.ArrayType(merge(one.elementType, other.elementType))
    if isinstance(one, t.MapType):
        return t.MapType(merge(one.keyType, other.keyType), merge(one.valueType, other.valueType))
    return one


def is_undetermined(kind: t.DataType) -> bool:
    parts = kind.fields if isinstance(kind, t.StructType) else vars(kind).values()
    return isinstance(kind, t.NullType) or any(is_undetermined(part) for part in parts if isinstance(part, t.DataType))


def verifier(kind: t.DataType, nullable: bool = True, name: str = "") -> Callable[[Any], None]:
    accepted = _ACCEPTED.get(type(kind), (object,))
    inside = _inner_verifier(kind, name)

    def verify(value: Any) -> None:
        if value is None:
            if not nullable:
                raise PySparkValueError(
                    f"{name}: This field is not nullable, but got None.", "FIELD_NOT_NULLABLE_WITH_NAME"
                )
        elif not isinstance(value, accepted):
            message = f"{name}: {kind} can not accept object {value!r} in type {type(value)}."
            raise PySparkTypeError(message, "FIELD_DATA_TYPE_UNACCEPTABLE_WITH_NAME")
        elif inside:
            inside(value)

    return verify


def _inner_verifier(kind: t.DataType, name: str) -> Callable[[Any], object] | None:
    if isinstance(kind, t.ArrayType):
        element = verifier(kind.elementType, kind.containsNull, f"element in array {name}")
        return lambda items: list(map(element, items))
    if isinstance(kind, t.MapType):
        key = verifier(kind.keyType, False, f"key of map {name}")
        item = verifier(kind.valueType, kind.valueContainsNull, f"value of map {name}")
        return lambda entries: [*map(key, entries), *map(item, entries.values())]
    if isinstance(kind, t.StructType):
        return _struct_verifier(kind, name)
    limit = 1 << _BITS.get(type(kind), 1) - 1

    def verify_range(number: int) -> None:
        if not -limit <= number < limit:
            message = f"Value for `obj` must be between {-limit} and {limit - 1} (inclusive), got {number}"
            raise PySparkValueError(message, "VALUE_OUT_OF_BOUNDS")

    return verify_range if type(kind) in _BITS else None


def _struct_verifier(struct: t.StructType, name: str) -> Callable[[Any], None]:
    fields = [
        verifier(f.dataType, f.nullable, f"field {f.name} in {name}" if name else f"field {f.name}") for f in struct
    ]

    def verify(row: Any) -> None:
        if isinstance(row, dict) or (not isinstance(row, tuple | list) and hasattr(row, "__dict__")):
            row = list(map((row if isinstance(row, dict) else vars(row)).get, struct.names))
        if not isinstance(row, tuple | list):
            raise PySparkTypeError(
                f"StructType can not accept object {row!r} in type {type(row)}.", "FIELD_DATA_TYPE_UNACCEPTABLE"
            )
        if len(row) != len(fields):
            message = f"Length of object ({len(row)}) does not match with length of fields ({len(fields)})."
            raise PySparkValueError(message, "FIELD_STRUCT_LENGTH_MISMATCH")
        for field, value in zip(fields, row, strict=True):
            field(value)

    return verify
