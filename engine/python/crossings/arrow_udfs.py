"""The UDFs that travel as Arrow: each kind's conversions and checks, around the user's function."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa

from crossings import task
from crossings.layouts import Encoded
from crossings.meter import Meter, start
from crossings.udf_runner import Call
from pyspark.errors import PySparkRuntimeError, PySparkTypeError
from pyspark.sql import arrow
from pyspark.sql.types import StructType


class ArrowMessages:
    """A layout whose records are whole batches. The engine sends a schema first, and expects none back."""

    format = "arrow"

    def read(self, messages: Iterator[bytes], meter: Meter) -> Iterator[Iterable[Any]]:
        schema = None
        for message in messages:
            began = start()
            batches: list[Any] = [] if schema is None else [pa.ipc.read_record_batch(message, schema)]
            schema = pa.ipc.read_schema(pa.py_buffer(message)) if schema is None else schema
            meter.add(began, len(batches[0]) if batches else 0, len(message))
            yield batches

    def write(self, batches: Iterator[Any], meter: Meter) -> Iterator[Encoded]:
        for batch in batches:
            began = start()
            data = batch.serialize().to_pybytes()
            meter.add(began, len(batch), len(data))
            yield Encoded(data, batch)


def _batch_of(arrays: list[Any]) -> Any:
    return pa.record_batch(arrays, [f"_{index}" for index in range(len(arrays))])


def _require(call: Call, result: Any, kinds: Any, expected: str) -> None:
    if not isinstance(result, kinds):
        message = f"The function {call.name} should return {expected}, but returned {type(result).__name__}."
        raise PySparkTypeError(message, "UDF_RETURN_TYPE")


def _require_length(call: Call, expected: int, found: int) -> None:
    if found != expected:
        message = f"Result vector from {call.name} was not the required length: expected {expected}, got {found}."
        raise PySparkRuntimeError(message, "SCHEMA_MISMATCH_FOR_PANDAS_UDF")


class OnBatches:
    def __init__(self, calls: list[Call], keys: list[int], zone: str) -> None:
        self._calls = calls
        self._keys = keys
        self._zone = zone

    def __call__(self, _: int, batches: Iterator[Any]) -> Iterator[Any]:
        first = self._calls[0]
        if first.kind.endswith("Iterator"):
            yield from self._iterated(first, batches)
        elif first.kind.startswith("MapIn"):
            inputs = (self._table(first, batch) for batch in batches) if first.kind == "MapInPandas" else batches
            results = first.function(inputs)
            _require(first, results, Iterable, "an iterator")
            yield from (self._rows(first, result) for result in results)
        else:
            for batch in batches:
                if first.kind == "GroupedMap":
                    yield self._group(first, batch)
                else:
                    yield _batch_of([self._column(call, batch) for call in self._calls])

    def _converted(self, phase: str, convert: Callable[..., Any], *arguments: Any) -> Any:
        with task.current().timed(phase):
            return convert(*arguments)

    def _vector(self, call: Call, array: Any) -> Any:
        if call.kind == "ArrowRow":
            return arrow.to_python(array)
        if call.kind.startswith("Arrow"):
            return array
        if pa.types.is_struct(array.type):
            return arrow.table_to_pandas(pa.Table.from_struct_array(array), self._zone)
        return arrow.to_series(array, self._zone)

    def _vectors(self, call: Call, batch: Any) -> list[Any]:
        return [self._converted("convertIn", self._vector, call, batch[position]) for position in call.arguments]

    def _table(self, call: Call, batch: Any) -> Any:
        return self._converted("convertIn", arrow.table_to_pandas, batch.select(call.arguments), self._zone)

    def _array(self, call: Call, result: Any) -> Any:
        if call.kind.startswith("Arrow"):
            _require(call, result, pa.Array | pa.ChunkedArray, "pyarrow.Array")
            return self._converted("convertOut", arrow.whole(result).cast, arrow.arrow_type(call.returns))
        import pandas as pd

        wanted = pd.DataFrame if isinstance(call.returns, StructType) else pd.Series
        _require(call, result, wanted, f"pandas.{wanted.__name__}")
        return self._converted("convertOut", arrow.from_pandas, result, call.returns, self._zone)

    def _column(self, call: Call, batch: Any) -> Any:
        function, vectors = call.function, self._vectors(call, batch)
        if call.kind == "ArrowRow":
            results = [function(*row) for row in (zip(*vectors, strict=True) if vectors else [()] * len(batch))]
            return self._converted("convertOut", arrow.from_python, results, call.returns)
        result = function(*vectors)
        if call.kind == "ArrowAggregate":
            return self._array(call, pa.array([result]))
        if call.kind == "PandasAggregate":
            import pandas as pd

            return self._array(call, pd.Series([result]))
        array = self._array(call, result)
        _require_length(call, len(batch), len(array))
        return array

    def _iterated(self, call: Call, batches: Iterator[Any]) -> Iterator[Any]:
        given = returned = 0

        def inputs() -> Iterator[Any]:
            nonlocal given
            for batch in batches:
                given += len(batch)
                vectors = self._vectors(call, batch)
                yield vectors[0] if len(vectors) == 1 else tuple(vectors)

        results = call.function(inputs())
        _require(call, results, Iterable, "an iterator")
        for result in results:
            returned += len(array := self._array(call, result))
            _require_length(call, min(given, returned), returned)
            yield _batch_of([array])
        _require_length(call, given + sum(map(len, batches)), returned)

    def _rows(self, call: Call, result: Any) -> Any:
        if call.kind != "MapInArrow":
            return pa.RecordBatch.from_struct_array(self._array(call, result))
        _require(call, result, pa.RecordBatch, "pyarrow.RecordBatch")
        wanted = arrow.arrow_type(call.returns)
        if len(result.schema) != len(wanted):
            raise PySparkTypeError(
                f"{call.name} returned the columns {result.schema.names}, and its schema is {wanted}."
            )
        return _batch_of([column.cast(field.type) for column, field in zip(result.columns, wanted, strict=True)])

    def _group(self, call: Call, batch: Any) -> Any:
        table = self._table(call, batch)
        if len(inspect.getfullargspec(call.function).args) < 2:
            return self._rows(call, call.function(table))
        key = tuple(arrow.to_series(batch[position][:1], self._zone)[0] for position in self._keys)
        return self._rows(call, call.function(key, table))
