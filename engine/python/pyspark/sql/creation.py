"""createDataFrame: Python's records become an RDD of pickled tuples, which the executors turn into rows."""

from collections.abc import Callable
from functools import reduce
from typing import Any

from crossings import layouts
from crossings.errors import UnsupportedError
from crossings.messages import Node
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.rdd import RDD
from pyspark.sql import ddl, inference, syntax
from pyspark.sql.dataframe import DataFrame
from pyspark.sql.link import Link
from pyspark.sql.types import ArrayType, DataType, MapType, StringType, StructField, StructType


def _guessed(data: Any, names: list[str], sampling: float | None) -> StructType:
    def merged(rows: list[Any]) -> StructType:
        if not rows:
            raise PySparkValueError("Can not infer schema from an empty dataset.", "CANNOT_INFER_EMPTY_SCHEMA")
        return reduce(inference.merge, (inference.schema_of(row, names) for row in rows))

    if not isinstance(data, RDD):
        schema = merged(data)
    elif sampling is not None:
        sample = data.sample(False, sampling) if sampling < 0.99 else data
        schema = sample.map(lambda row: inference.schema_of(row, names)).reduce(inference.merge)
    elif inference.is_undetermined(schema := merged(data.take(1))):
        for row in data.take(100):
            if not inference.is_undetermined(schema := inference.merge(schema, merged([row]))):
                break
    if inference.is_undetermined(schema):
        raise PySparkValueError("Some of types cannot be determined after inferring.", "CANNOT_DETERMINE_TYPE")
    if len(names) > len(schema):
        message = f"Length mismatch: Expected axis has {len(names)} element, new values have {len(schema)} elements."
        raise PySparkValueError(message, "AXIS_LENGTH_MISMATCH")
    return schema


def _records_of(table: Any) -> list[tuple[Any, ...]]:
    """A pandas table's rows, in Python's own types."""

    def values(series: Any) -> list[Any]:
        if series.dtype.kind == "m":
            return [None if span != span else span.to_pytimedelta() for span in series]
        if series.dtype.kind != "M":
            return list(series.tolist())
        return [None if moment != moment else moment.to_pydatetime() for moment in series]

    return list(zip(*(values(series) for _, series in table.items()), strict=True))


def _as_text(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    return str(value).lower() if isinstance(value, bool) else str(value)


def _texts_in(kind: DataType) -> Callable[[Any], Any] | None:
    """Anything may be given for a string, and Python says how it reads. None if the type holds no string."""
    if isinstance(kind, StringType):
        return _as_text
    if isinstance(kind, ArrayType) and (element := _texts_in(kind.elementType)):
        return lambda items: items and list(map(element, items))
    if isinstance(kind, MapType):
        key, item = _texts_in(kind.keyType) or _same, _texts_in(kind.valueType) or _same
        return lambda entries: entries and {key(one): item(other) for one, other in entries.items()}
    if isinstance(kind, StructType) and any(fields := [_texts_in(field.dataType) for field in kind]):
        return lambda row: row and tuple((text or _same)(value) for text, value in zip(fields, row, strict=False))
    return None


def _same(value: Any) -> Any:
    return value


def _converter(schema: StructType, verifies: bool, wraps: bool, writes_texts: bool) -> Callable[[Any], Any]:
    verify = inference.verifier(schema) if verifies else None

    texts = (_texts_in(schema) if writes_texts else None) or _same

    def convert(record: Any) -> Any:
        row = (record,) if wraps else record
        if verify:
            verify(row)
        return texts(schema.toInternal(row))

    return convert


def numbers(link: Link, *start_end_step_partitions: int) -> DataFrame:
    call = syntax.call("range", *map(syntax.literal, start_end_step_partitions))
    return DataFrame._of(link, Node("TableFunction", call=call))


def create(link: Link, data: Any, schema: Any, sampling: float | None = None, verifies: bool = True) -> DataFrame:
    if isinstance(data, DataFrame):
        raise PySparkTypeError("Argument `data` should not be a DataFrame.", "INVALID_TYPE")
    library = type(data).__module__.partition(".")[0]
    if library in ("numpy", "pyarrow") or (library == "pandas" and link.conf._is_on("execution.arrow.pyspark.enabled")):
        raise UnsupportedError("createDataFrame from NumPy or through Arrow")
    if library == "pandas":
        schema = list(map(str, data.columns)) if schema is None else schema
        data = _records_of(data)
    data = data if isinstance(data, RDD) else list(data)
    if schema is None or isinstance(schema, list | tuple):
        names = list(schema or ())
        guessed = _guessed(data, names, sampling)
        convert = _converter(guessed, verifies=False, wraps=False, writes_texts=True)
        names += guessed.names[len(names) :]
        struct = StructType([StructField(name, field.dataType) for name, field in zip(names, guessed, strict=True)])
    else:
        given = ddl.as_type(schema)
        struct = given if isinstance(given, StructType) else StructType().add("value", given)
        convert = _converter(struct, verifies, wraps=struct is not given, writes_texts=not isinstance(data, RDD))
    rows = data.map(convert) if isinstance(data, RDD) else link.context.parallelize(list(map(convert, data)))
    node = rows._laid_out(layouts.Pickled())._node.defined()
    return DataFrame._adopting(link, link.ask("ScanRdd", rdd=node.id, row=struct.json()), node)
