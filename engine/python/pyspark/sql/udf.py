"""Python functions as columns. crossings/udf_runner.py runs them in the worker."""

import functools
from collections.abc import Callable
from typing import Any, Self

from crossings import script
from crossings.errors import UnsupportedError, no_attribute
from crossings.messages import Node
from pyspark import files
from pyspark.core import shipper
from pyspark.errors import AnalysisException, PySparkTypeError
from pyspark.sql import ddl, types
from pyspark.sql.column import Column, nodes
from pyspark.sql.link import Link


class PandasUDFType:
    SCALAR, GROUPED_MAP, GROUPED_AGG, SCALAR_ITER = 200, 201, 202, 204


class _Shipped:
    """The engine keeps the function's pickle for as long as this lives."""

    def __init__(self, link: Link, function: "UserDefinedFunction") -> None:
        call = script.Call("udf", script.current_line(), ((function.__name__.strip("<>"), function.func),))
        command = shipper.ship_command(link.context, (function.func, function.returnType, function._kind), [call])
        reply = link.ask(
            "AddFunction", batches=[(command.data, 0)], broadcasts=command.numbers(), pyFiles=files.py_files
        )
        self.link = link
        self.number: int = reply["number"]
        self.broadcasts = command.broadcasts
        link.context._engine.release_with(self, "Function", self.number)


class UserDefinedFunction:
    def __init__(self, func: Callable[..., Any], returnType: Any = "string", kind: str = "Row", name: str = "") -> None:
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
        return Column(self._applied(*nodes(cols)))

    def _applied(self, *arguments: Node) -> Node:
        link = Link.active()
        if not self._shipped or self._shipped.link is not link:  # as on Spark, it is pickled when first applied
            self._shipped = _Shipped(link, self)
        return Node(
            "PythonCall",
            needs=self._shipped,
            name=self.__name__,
            arguments=arguments,
            number=self._shipped.number,
            kind=self._kind,
            returns=self.returnType.json(),
            deterministic=self.deterministic,
        )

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
        link = Link.if_active()
        default = link and link.conf._is_on("execution.pythonUDF.arrow.enabled")
        return "ArrowRow" if (default if useArrow is None else useArrow) else "Row"

    return _decorator(f, returnType, kind_of)


def pandas_udf(f: Any = None, returnType: Any = None, functionType: int | None = None) -> Any:
    style = returnType if isinstance(returnType, int) else functionType
    if style == PandasUDFType.GROUPED_MAP:
        raise UnsupportedError("PandasUDFType.GROUPED_MAP; use applyInPandas")
    suffixes = {PandasUDFType.SCALAR: "", PandasUDFType.GROUPED_AGG: "Aggregate", PandasUDFType.SCALAR_ITER: "Iterator"}
    return _decorator(
        f,
        returnType,
        lambda func: "Pandas" + suffixes[style] if style else _hinted_kind(func, "Pandas", ("Series", "DataFrame")),
    )


def arrow_udf(f: Any = None, returnType: Any = None) -> Any:
    return _decorator(f, returnType, lambda func: _hinted_kind(func, "Arrow", ("Array",)))


def call_udf(udfName: str, *cols: Any) -> Column:
    if not (known := Link.active().functions.get(udfName.lower())):
        raise AnalysisException(f"Cannot resolve routine `{udfName}`.", "UNRESOLVED_ROUTINE", "42883")
    return Column(known(*nodes(cols)))


class UDFRegistration:
    def __init__(self, link: Link) -> None:
        self._link = link

    def register(self, name: str, f: Any, returnType: Any = None) -> UserDefinedFunction:
        given = f if isinstance(f, UserDefinedFunction) else udf(f, returnType or "string")
        known = UserDefinedFunction(given.func, given.returnType, given._kind, name)
        known.deterministic = given.deterministic
        self._link.functions[name.lower()] = known._applied
        return known

    _UNSUPPORTED = "registerJavaFunction registerJavaUDAF"

    def __getattr__(self, name: str) -> Any:
        no_attribute(self, name)
