"""unionByName: columns, and the fields of structs at any depth, are matched by name and not by place."""

from typing import Any

from pyspark.errors import AnalysisException
from pyspark.sql import functions
from pyspark.sql import types as t
from pyspark.sql.column import Column, call, lit, quoted


def _field(struct: t.StructType, name: str) -> t.StructField | None:
    return next((field for field in struct if field.name.lower() == name.lower()), None)


def merged(one: Any, other: Any) -> Any:
    """The first type, with the fields that only the second has after its own."""
    if isinstance(one, t.ArrayType) and isinstance(other, t.ArrayType):
        return t.ArrayType(merged(one.elementType, other.elementType))
    if not (isinstance(one, t.StructType) and isinstance(other, t.StructType)):
        return one
    fields = []
    for field in one:
        twin = _field(other, field.name)
        fields.append(t.StructField(field.name, merged(field.dataType, twin.dataType) if twin else field.dataType))
    return t.StructType(fields + [field for field in other if _field(one, field.name) is None])


def require_same_fields(one: Any, other: Any, is_nested: bool = False) -> None:
    if isinstance(one, t.ArrayType) and isinstance(other, t.ArrayType):
        require_same_fields(one.elementType, other.elementType, True)
    if not (isinstance(one, t.StructType) and isinstance(other, t.StructType)):
        return
    for field in one:
        if (twin := _field(other, field.name)) is None:
            message = f'Cannot resolve column name "{field.name}" among ({", ".join(other.names)}).'
            raise AnalysisException(message, "FIELD_NOT_FOUND" if is_nested else "UNRESOLVED_COLUMN_AMONG_FIELD_NAMES")
        require_same_fields(field.dataType, twin.dataType, True)
    if len(one) != len(other):
        message = (
            "UNION can only be performed on inputs with the same number of columns, but the first input has "
            f"{len(one)} columns and the second input has {len(other)} columns."
        )
        raise AnalysisException(message, "NUM_COLUMNS_MISMATCH")


def _arranged(value: Column, kind: t.DataType, wanted: t.DataType) -> Column:
    if kind.simpleString() == wanted.simpleString():
        return value
    if isinstance(kind, t.ArrayType) and isinstance(wanted, t.ArrayType):
        elements: Column = functions.transform(value, lambda one: _arranged(one, kind.elementType, wanted.elementType))
        return elements
    if isinstance(kind, t.StructType) and isinstance(wanted, t.StructType):
        return call("when", value.isNotNull(), call("struct", *_parts(value.getField, kind, wanted)))
    return value


def _parts(part_named: Any, kind: t.StructType, wanted: t.StructType) -> list[Column]:
    parts = []
    for field in wanted:
        own = _field(kind, field.name)
        if own is None:
            parts.append(lit(None).cast(field.dataType).alias(field.name))
        else:
            parts.append(_arranged(part_named(own.name), own.dataType, field.dataType).alias(field.name))
    return parts


def columns(frame: Any, wanted: t.StructType) -> list[Column]:
    """The frame's, in the order of `wanted`, with null for what it lacks."""
    return _parts(quoted, frame.schema, wanted)
