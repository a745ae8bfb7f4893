"""Python functions as columns. crossings/udf_runner.py runs them in the worker."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from crossings import script
from crossings.errors import UnsupportedError, no_attribute
from pyspark import files
from pyspark.core import shipper
from pyspark.errors import AnalysisException, PySparkRuntimeError, PySparkTypeError
from pyspark.sql import ddl, types
from pyspark.sql.column import Column, named

if TYPE_CHECKING:
    from pyspark.sql.session import SparkSession


class PandasUDFType:
    SCALAR, GROUPED_MAP, GROUPED_AGG, SCALAR_ITER = 200, 201, 202, 204


def _session() -> "SparkSession":
    from pyspark.sql.session import SparkSession

    if not (session := SparkSession.getActiveSession()):
        raise PySparkRuntimeError(
            "SparkContext or SparkSession should be created first.", "SESSION_OR_CONTEXT_NOT_EXISTS"
        )
    return session


class _Shipped:
    """The engine keeps the function's pickle for as long as this lives."""

    def __init__(self, session: "SparkSession", function: "UserDefinedFunction") -> None:
        call = script.Call("udf", script.current_line(), ((function.__name__.strip("<>"), function.func),))
        command = shipper.ship_command(
            session.sparkContext, (function.func, function.returnType, function._kind), [call]
        )
        reply = session._ask(
            "function", batches=[(command.data, 0)], broadcasts=command.numbers(), pyFiles=files.py_files
        )
        self.session = session
        self.number: int = reply["number"]
        self.broadcasts = command.broadcasts
        session.sparkContext._engine.release_with(self, "function", self.number)


class UserDefinedFunction:
    def __init__(self, func: Callable[..., Any], returnType: Any = "string", kind: str = "row", name: str = "") -> None:
        if not callable(func):
            raise PySparkTypeError(f"Argument `func` should be a callable, got {type(func).__name__}.", "NOT_CALLABLE")
        functools.update_wrapper(self, func, ("__doc__", "__module__"), ())
        self.__name__: str = name or getattr(func, "__name__", type(func).__name__)
        self.func = func
        self.returnType = ddl.as_type(returnType)
        self.deterministic = True
        self._kind = kind
        self._shipped: _Shipped | None = None

    def asNondeterministic(self) -> Self:
        self.deterministic = False
        return self

    def __call__(self, *cols: Any, **keywords: Any) -> Column:
        if keywords:
            raise UnsupportedError("keyword arguments to a UDF")
        session = _session()
        if not self._shipped or self._shipped.session is not session:  # as on Spark, it is pickled when first applied
            self._shipped = _Shipped(session, self)
        aggregates = self._kind.endswith("Aggregate")
        details = self.returnType.json(), self._shipped.number, aggregates, self.deterministic
        kind = "groupedAggregate" if aggregates else self._kind
        return Column("python", tuple(map(named, cols)), self.__name__, *details, kind, needs=self._shipped)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_shipped": None}


def _decorator(f: Any, returnType: Any, kind_of: Callable[[Any], str]) -> Any:
    if f is None or isinstance(f, str | types.DataType):
        return lambda func: UserDefinedFunction(func, f or returnType, kind_of(func))
    return UserDefinedFunction(f, returnType, kind_of(f))


def _hinted_kind(func: Any, library: str, vectors: tuple[str, ...]) -> str:
    """Type hints tell a function of vectors from one of iterators and from an aggregate."""
    hint = getattr(func, "__annotations__", {}).get("return", vectors[0])
    text = hint.__name__ if isinstance(hint, type) else str(hint)
    if "Iterator" in text or "Generator" in text:
        return library + "Iterator"
    return library if any(vector in text for vector in vectors) else library + "Aggregate"


def udf(f: Any = None, returnType: Any = "string", *, useArrow: bool | None = None) -> Any:
    def kind_of(_: Any) -> str:
        from pyspark.sql.session import SparkSession

        session = SparkSession.getActiveSession()
        default = session and session.conf._is_on("execution.pythonUDF.arrow.enabled")
        return "arrowRow" if (default if useArrow is None else useArrow) else "row"

    return _decorator(f, returnType, kind_of)


def pandas_udf(f: Any = None, returnType: Any = None, functionType: int | None = None) -> Any:
    style = returnType if isinstance(returnType, int) else functionType
    if style == PandasUDFType.GROUPED_MAP:
        raise UnsupportedError("PandasUDFType.GROUPED_MAP; use applyInPandas")
    suffixes = {PandasUDFType.SCALAR: "", PandasUDFType.GROUPED_AGG: "Aggregate", PandasUDFType.SCALAR_ITER: "Iterator"}
    return _decorator(
        f,
        returnType,
        lambda func: "pandas" + suffixes[style] if style else _hinted_kind(func, "pandas", ("Series", "DataFrame")),
    )


def arrow_udf(f: Any = None, returnType: Any = None) -> Any:
    return _decorator(f, returnType, lambda func: _hinted_kind(func, "arrow", ("Array",)))


def call_udf(udfName: str, *cols: Any) -> Column:
    if not (known := _session().udf._registered.get(udfName.lower())):
        raise AnalysisException(f"Cannot resolve routine `{udfName}`. SQLSTATE: 42883", "UNRESOLVED_ROUTINE")
    return known(*cols)


class UDFRegistration:
    def __init__(self) -> None:
        self._registered: dict[str, UserDefinedFunction] = {}

    def register(self, name: str, f: Any, returnType: Any = None) -> UserDefinedFunction:
        given = f if isinstance(f, UserDefinedFunction) else udf(f, returnType or "string")
        known = self._registered[name.lower()] = UserDefinedFunction(given.func, given.returnType, given._kind, name)
        known.deterministic = given.deterministic
        return known

    _UNSUPPORTED = "registerJavaFunction registerJavaUDAF"

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)
