"""Between Spark's types and those of Arrow and pandas. Importing either library is slow, so this loads late."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import pyarrow as pa

from crossings import host
from crossings.meter import Meter, start
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.sql import types as t

_NUMBERS = {
    "byte": "int8",
    "short": "int16",
    "integer": "int32",
    "long": "int64",
    "float": "float32",
    "double": "float64",
}
_ALIASES = _NUMBERS | {"boolean": "bool", "void": "null", "date": "date32", "string": "string", "binary": "binary"}
_ALIASES |= {"timestamp_ntz": "timestamp[us]", "daytimeinterval": "duration[us]"}
_IN_PANDAS = _NUMBERS | dict.fromkeys(("timestamp", "timestamp_ntz"), "datetime64[ns]")
_IN_PANDAS |= {"boolean": "bool", "daytimeinterval": "timedelta64[ns]"}


def arrow_type(kind: t.DataType) -> Any:
    if isinstance(kind, t.StructType):
        return pa.struct([(field.name, arrow_type(field.dataType)) for field in kind])
    if isinstance(kind, t.ArrayType):
        return pa.list_(arrow_type(kind.elementType))
    if isinstance(kind, t.MapType):
        return pa.map_(arrow_type(kind.keyType), arrow_type(kind.valueType))
    if isinstance(kind, t.DecimalType):
        return pa.decimal128(kind.precision, kind.scale)
    return (
        pa.timestamp("us", "UTC") if isinstance(kind, t.TimestampType) else pa.type_for_alias(_ALIASES[kind.typeName()])
    )


def read_table(messages: Iterator[bytes], meter: Meter) -> Any:
    began = start()
    stream = b"".join(messages)
    table = pa.ipc.open_stream(stream).read_all() if stream else None
    meter.add(began, len(table or ()), len(stream))
    return table


def to_series(array: Any, zone: str) -> Any:
    series = array.to_pandas(date_as_object=True, coerce_temporal_nanoseconds=True, maps_as_pydicts="strict")
    is_moment = pa.types.is_timestamp(array.type) and array.type.tz
    return series.dt.tz_convert(host.time_zone(zone)).dt.tz_localize(None) if is_moment else series


def table_to_pandas(table: Any, zone: str) -> Any:
    return _side_by_side([to_series(column, zone) for column in table.columns], table.column_names, len(table))


def _side_by_side(columns: list[Any], names: list[str], rows: int) -> Any:
    import pandas as pd

    frame = pd.concat(columns, axis="columns") if columns else pd.DataFrame(index=range(rows))
    frame.columns = names
    return frame


def rows_to_pandas(rows: list[t.Row], schema: t.StructType, zone: str) -> Any:
    import pandas as pd

    def column(values: tuple[Any, ...], kind: str) -> Any:
        dtype = _IN_PANDAS.get(kind, "object")
        if dtype.startswith(("int", "bool")) and None in values:
            dtype = "object" if dtype == "bool" else "float64"
        if kind == "timestamp":  # rows come in the machine's zone, and pandas shows the session's
            moments = [moment and moment.astimezone(host.time_zone(zone)).replace(tzinfo=None) for moment in values]
            return pd.Series(moments, dtype=dtype)
        return pd.Series(values, dtype=dtype)

    values = zip(*rows, strict=True) if rows else [()] * len(schema)
    columns = [column(one, field.dataType.typeName()) for one, field in zip(values, schema, strict=True)]
    return _side_by_side(columns, schema.names, len(rows))


def from_pandas(values: Any, kind: t.DataType, zone: str) -> Any:
    """A Series as an array, or a DataFrame as an array of structs."""
    import pandas as pd

    wanted = arrow_type(kind)
    if isinstance(kind, t.StructType) and isinstance(values, pd.DataFrame):
        by_name = any(isinstance(name, str) for name in values.columns)
        if values.empty and not len(values.columns):
            return pa.array([], wanted)
        if len(values.columns) != len(kind) or (by_name and set(values.columns) != set(kind.names)):
            message = (
                f"The returned pandas.DataFrame has the columns {list(values.columns)}, and the schema {kind.names}."
            )
            raise PySparkValueError(message, "RESULT_COLUMNS_MISMATCH_FOR_PANDAS_UDF")
        parts = (values[field.name] if by_name else values.iloc[:, index] for index, field in enumerate(kind))
        arrays = [from_pandas(part, field.dataType, zone) for part, field in zip(parts, kind, strict=True)]
        return pa.StructArray.from_arrays(arrays, fields=list(wanted))
    if values.dtype.kind == "M" and isinstance(kind, t.TimestampType) and values.dt.tz is None:
        values = values.dt.tz_localize(host.time_zone(zone), ambiguous=False)
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(values.dtype.categories.dtype)
    try:
        return whole(pa.Array.from_pandas(values, type=wanted, safe=True))
    except (TypeError, ValueError) as cause:
        error = PySparkTypeError if isinstance(cause, TypeError) else PySparkValueError
        series = f"pandas.Series ({values.dtype}) with name '{values.name}'"
        raise error(f"Exception thrown when converting {series} to Arrow Array ({wanted}).") from cause


def whole(array: Any) -> Any:
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def to_python(array: Any) -> list[Any]:
    """The values as a row UDF would get them."""
    convert = _inbound(array.type)
    return list(map(convert, array.to_pylist())) if convert else array.to_pylist()


def _inbound(kind: Any) -> Callable[[Any], Any] | None:
    def inner(part: Any) -> Callable[[Any], Any]:
        return _inbound(part) or (lambda value: value)

    if pa.types.is_timestamp(kind) and kind.tz:
        return lambda moment: moment and moment.astimezone().replace(tzinfo=None)
    if pa.types.is_struct(kind):
        fields = {field.name: inner(field.type) for field in kind}
        return lambda row: row and t.Row(**{name: convert(row[name]) for name, convert in fields.items()})
    if pa.types.is_map(kind):
        key, item = inner(kind.key_type), inner(kind.item_type)
        return lambda pairs: None if pairs is None else {key(one): item(other) for one, other in pairs}
    if pa.types.is_list(kind) and (element := _inbound(kind.value_type)):
        return lambda items: items and list(map(element, items))
    return None


def from_python(values: list[Any], kind: t.DataType) -> Any:
    """As Spark coerces the results of an Arrow-optimised udf."""
    if isinstance(kind, t.StringType):
        values = [v if v is None or type(v) is str else str(v).lower() if type(v) is bool else str(v) for v in values]
    elif isinstance(kind, t.DecimalType):
        values = [round(v, kind.scale) if isinstance(v, Decimal) else v for v in values]
    elif kind.needConversion():
        values = list(map(kind.toInternal, values))
    try:
        return whole(pa.array(values, arrow_type(kind)))
    except pa.ArrowInvalid:
        return pa.array(values).cast(arrow_type(kind))
