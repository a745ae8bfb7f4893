"""Spark's types, and how their values are held on the way to and from the engine."""

import calendar
import datetime
import json
import time
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Self

from crossings.errors import refuse_all
from pyspark.sql.row import Row, _create_row

_EPOCH = datetime.date(1970, 1, 1).toordinal()
_SQL_NAMES = {"byte": "tinyint", "short": "smallint", "integer": "int", "long": "bigint"}


class DataType:
    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    def __hash__(self) -> int:
        return hash(repr(self))

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    @classmethod
    def typeName(cls) -> str:
        return "void" if cls is NullType else cls.__name__.removesuffix("Type").lower()

    def simpleString(self) -> str:
        return _SQL_NAMES.get(self.typeName(), self.typeName())

    def jsonValue(self) -> Any:
        return self.typeName()

    def json(self) -> str:
        return json.dumps(self.jsonValue(), separators=(",", ":"), sort_keys=True)

    def needConversion(self) -> bool:
        return type(self).toInternal is not DataType.toInternal

    def toInternal(self, obj: Any) -> Any:
        return obj

    def fromInternal(self, obj: Any) -> Any:
        return obj


# fmt: off
class NullType(DataType): ...
class AtomicType(DataType): ...
class NumericType(AtomicType): ...
class IntegralType(NumericType): ...
class FractionalType(NumericType): ...
class StringType(AtomicType): ...
class BinaryType(AtomicType): ...
class BooleanType(AtomicType): ...
class ByteType(IntegralType): ...
class ShortType(IntegralType): ...
class IntegerType(IntegralType): ...
class LongType(IntegralType): ...
class FloatType(FractionalType): ...
class DoubleType(FractionalType): ...
# fmt: on


class DateType(AtomicType):
    def toInternal(self, obj: Any) -> Any:
        return None if obj is None else obj.toordinal() - _EPOCH

    def fromInternal(self, obj: Any) -> Any:
        return None if obj is None else datetime.date.fromordinal(obj + _EPOCH)


class TimestampType(AtomicType):
    """As in PySpark, a naive datetime is in the machine's time zone, whatever the session's."""

    def toInternal(self, obj: Any) -> Any:
        if obj is None:
            return None
        seconds = calendar.timegm(obj.utctimetuple()) if obj.tzinfo else time.mktime(obj.timetuple())
        return int(seconds) * 1_000_000 + obj.microsecond

    def fromInternal(self, obj: Any) -> Any:
        if obj is None:
            return None
        return datetime.datetime.fromtimestamp(obj // 1_000_000).replace(microsecond=obj % 1_000_000)


class TimestampNTZType(AtomicType):
    @classmethod
    def typeName(cls) -> str:
        return "timestamp_ntz"

    def toInternal(self, obj: Any) -> Any:
        return None if obj is None else calendar.timegm(obj.timetuple()) * 1_000_000 + obj.microsecond

    def fromInternal(self, obj: Any) -> Any:
        return None if obj is None else datetime.datetime(1970, 1, 1) + datetime.timedelta(microseconds=obj)


class AnsiIntervalType(AtomicType):
    _UNITS: tuple[str, ...] = ()

    def __init__(self, startField: int | None = None, endField: int | None = None) -> None:
        if startField is None:
            startField, endField = 0, len(self._UNITS) - 1
        self.startField = startField
        self.endField = startField if endField is None else endField
        if not 0 <= self.startField <= self.endField < len(self._UNITS):
            raise ValueError(f"Interval {startField} to {endField} is invalid.")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.startField}, {self.endField})"

    def simpleString(self) -> str:
        units = dict.fromkeys(self._UNITS[field] for field in (self.startField, self.endField))
        return "interval " + " to ".join(units)

    def jsonValue(self) -> Any:
        return self.simpleString()


class DayTimeIntervalType(AnsiIntervalType):
    _UNITS = ("day", "hour", "minute", "second")
    DAY, HOUR, MINUTE, SECOND = range(4)

    def toInternal(self, obj: Any) -> Any:
        return None if obj is None else obj // datetime.timedelta(microseconds=1)

    def fromInternal(self, obj: Any) -> Any:
        return None if obj is None else datetime.timedelta(microseconds=obj)


class YearMonthIntervalType(AnsiIntervalType):
    """As in PySpark, no Python value stands for one."""

    _UNITS = ("year", "month")
    YEAR, MONTH = range(2)

    def toInternal(self, obj: Any) -> Any:
        raise NotImplementedError("[NOT_IMPLEMENTED] YearMonthIntervalType.toInternal is not implemented.")

    def fromInternal(self, obj: Any) -> Any:
        raise NotImplementedError("[NOT_IMPLEMENTED] YearMonthIntervalType.fromInternal is not implemented.")


def _interval(first: str, last: str) -> AnsiIntervalType | None:
    for kind in (DayTimeIntervalType, YearMonthIntervalType):
        if first in kind._UNITS and last in kind._UNITS[kind._UNITS.index(first) :]:
            return kind(kind._UNITS.index(first), kind._UNITS.index(last))
    return None


class DecimalType(FractionalType):
    def __init__(self, precision: int = 10, scale: int = 0) -> None:
        self.precision = precision
        self.scale = scale

    def __repr__(self) -> str:
        return f"DecimalType({self.precision},{self.scale})"

    def simpleString(self) -> str:
        return f"decimal({self.precision},{self.scale})"

    def jsonValue(self) -> Any:
        return self.simpleString()


class ArrayType(DataType):
    def __init__(self, elementType: DataType, containsNull: bool = True) -> None:
        assert isinstance(elementType, DataType), f"elementType {elementType} should be an instance of DataType"
        self.elementType = elementType
        self.containsNull = containsNull

    def __repr__(self) -> str:
        return f"ArrayType({self.elementType}, {self.containsNull})"

    def simpleString(self) -> str:
        return f"array<{self.elementType.simpleString()}>"

    def jsonValue(self) -> Any:
        return {"type": "array", "elementType": self.elementType.jsonValue(), "containsNull": self.containsNull}

    def needConversion(self) -> bool:
        return self.elementType.needConversion()

    def toInternal(self, obj: Any) -> Any:
        return obj and list(map(self.elementType.toInternal, obj))

    def fromInternal(self, obj: Any) -> Any:
        return obj and list(map(self.elementType.fromInternal, obj))


class MapType(DataType):
    def __init__(self, keyType: DataType, valueType: DataType, valueContainsNull: bool = True) -> None:
        self.keyType = keyType
        self.valueType = valueType
        self.valueContainsNull = valueContainsNull

    def __repr__(self) -> str:
        return f"MapType({self.keyType}, {self.valueType}, {self.valueContainsNull})"

    def simpleString(self) -> str:
        return f"map<{self.keyType.simpleString()},{self.valueType.simpleString()}>"

    def jsonValue(self) -> Any:
        parts = {"keyType": self.keyType.jsonValue(), "valueType": self.valueType.jsonValue()}
        return {"type": "map", **parts, "valueContainsNull": self.valueContainsNull}

    def needConversion(self) -> bool:
        return self.keyType.needConversion() or self.valueType.needConversion()

    def toInternal(self, obj: Any) -> Any:
        return obj and {self.keyType.toInternal(key): self.valueType.toInternal(item) for key, item in obj.items()}

    def fromInternal(self, obj: Any) -> Any:
        return obj and {self.keyType.fromInternal(key): self.valueType.fromInternal(item) for key, item in obj.items()}


class StructField(DataType):
    def __init__(self, name: str, dataType: DataType, nullable: bool = True, metadata: Any = None) -> None:
        assert isinstance(dataType, DataType), f"dataType {dataType} should be an instance of DataType"
        self.name = name
        self.dataType = dataType
        self.nullable = nullable
        self.metadata = metadata or {}

    def __repr__(self) -> str:
        return f"StructField('{self.name}', {self.dataType}, {self.nullable})"

    def simpleString(self) -> str:
        return f"{self.name}:{self.dataType.simpleString()}"

    def jsonValue(self) -> Any:
        return {
            "name": self.name,
            "type": self.dataType.jsonValue(),
            "nullable": self.nullable,
            "metadata": self.metadata,
        }


class StructType(DataType):
    def __init__(self, fields: list[StructField] | None = None) -> None:
        self.fields: list[StructField] = []
        self.names: list[str] = []
        self._converting: list[tuple[int, DataType]] = []
        for field in fields or ():
            self.add(field)

    def add(self, field: str | StructField, data_type: Any = None, nullable: bool = True, metadata: Any = None) -> Self:
        if not isinstance(field, StructField):
            field = StructField(
                field, _from_json(data_type) if isinstance(data_type, str) else data_type, nullable, metadata
            )
        if field.dataType.needConversion():
            self._converting.append((len(self.fields), field.dataType))
        self.fields.append(field)
        self.names.append(field.name)
        return self

    def __iter__(self) -> Iterator[StructField]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str) and key not in self.names:
            raise KeyError(f"Key `{key}` is not exists.")
        found = self.fields[self.names.index(key) if isinstance(key, str) else key]
        return StructType(found) if isinstance(found, list) else found

    def __repr__(self) -> str:
        return f"StructType({self.fields})"

    def fieldNames(self) -> list[str]:
        return list(self.names)

    def simpleString(self) -> str:
        return f"struct<{','.join(field.simpleString() for field in self)}>"

    def jsonValue(self) -> Any:
        return {"type": "struct", "fields": [field.jsonValue() for field in self]}

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> "StructType":
        return cls(
            [StructField(f["name"], _from_json(f["type"]), f["nullable"], f.get("metadata")) for f in json["fields"]]
        )

    def toInternal(self, obj: Any) -> Any:
        if obj is None:
            return None
        if isinstance(obj, tuple | list):
            values = list(obj)
        elif isinstance(obj, dict) or hasattr(obj, "__dict__"):
            values = list(map((obj if isinstance(obj, dict) else vars(obj)).get, self.names))
        else:
            raise ValueError(f"[UNEXPECTED_TUPLE_WITH_STRUCT] Unexpected tuple {obj} with StructType.")
        for index, kind in self._converting:
            values[index] = kind.toInternal(values[index])
        return tuple(values)

    def fromInternal(self, obj: Any) -> Any:
        if obj is None or type(obj) is Row:
            return obj
        if self._converting:
            obj = list(obj)
            for index, kind in self._converting:
                obj[index] = kind.fromInternal(obj[index])
        return _create_row(self.names, obj)

    def _row(self, *values: Any) -> Any:
        return self.fromInternal(values) if self._converting else _create_row(self.names, values)


_PLAIN = (
    NullType,
    StringType,
    BinaryType,
    BooleanType,
    DateType,
    TimestampType,
    TimestampNTZType,
    FloatType,
    DoubleType,
)
_BY_NAME = {kind.typeName(): kind for kind in (*_PLAIN, ByteType, ShortType, IntegerType, LongType)}


def _from_json(value: Any) -> Any:
    if isinstance(value, str) and value.startswith("interval "):
        return _interval(value.split()[1], value.split()[-1])
    if isinstance(value, str):
        return (
            _BY_NAME[value]() if value in _BY_NAME else DecimalType(*map(int, value[len("decimal(") : -1].split(",")))
        )
    if value["type"] == "array":
        return ArrayType(_from_json(value["elementType"]), value["containsNull"])
    if value["type"] == "map":
        return MapType(_from_json(value["keyType"]), _from_json(value["valueType"]), value["valueContainsNull"])
    return StructType.fromJson(value)


# The engine's pickles of rows call these two by name, as Spark's do.
@cache
def _parse_datatype_json_string(text: str) -> Any:
    return _from_json(json.loads(text))


def _create_row_inbound_converter(dataType: StructType) -> Callable[..., Any]:
    return dataType._row


__all__ = ["Row", "StructField", *(name for name in list(globals()) if name.endswith("Type"))]
__getattr__ = refuse_all(__name__)
