"""PySpark's exceptions, with its error classes and wording."""

from typing import Any

from crossings.errors import UnsupportedQueryError


class PySparkException(Exception):
    _script_line = 0

    def __init__(self, message: str, condition: str | None = None, sql_state: str | None = None) -> None:
        super().__init__(f"[{condition}] {message}" if condition else message)
        self._condition = condition
        self._sql_state = sql_state
        self._parameters: dict[str, str] = {}

    def getSqlState(self) -> str | None:
        return self._sql_state

    def getMessageParameters(self) -> dict[str, str]:
        return dict(self._parameters)

    def getCondition(self) -> str | None:
        return self._condition

    getErrorClass = getCondition


class PySparkRuntimeError(PySparkException, RuntimeError):
    pass


class PySparkValueError(PySparkException, ValueError):
    pass


class PySparkTypeError(PySparkException, TypeError):
    pass


class PySparkAttributeError(PySparkException, AttributeError):
    pass


class AnalysisException(PySparkException):
    pass


class ParseException(AnalysisException):
    pass


class SparkException(PySparkException):
    """A failure in the engine, which real PySpark would wrap in a Py4JJavaError."""


# fmt: off
class ArithmeticException(PySparkException): ...
class ArrayIndexOutOfBoundsException(PySparkException): ...
class DateTimeException(PySparkException): ...
class IllegalArgumentException(PySparkException): ...
class NumberFormatException(IllegalArgumentException): ...
class PythonException(PySparkException): ...
class SparkRuntimeException(PySparkException): ...
# fmt: on


def from_engine(described: dict[str, Any], of_query: bool) -> Exception:
    """session/session.cpp describes it."""
    kind, cause = described["exception"], described["cause"]
    error: Any
    if kind == "UnsupportedQueryError":
        error = UnsupportedQueryError(described["parameters"]["what"])
    elif kind == "PythonException" and of_query:
        error = PythonException(
            f"An exception was thrown from the Python worker. Please see the stack trace below.\n{cause}"
        )
    elif kind in ("SparkException", "PythonException"):
        error = SparkException(described["message"].removeprefix("org.apache.spark.SparkException: "))
    else:
        error = globals()[kind](cause)
    error._condition, error._sql_state = described["condition"] or None, described["sqlState"] or None
    error._parameters, error._script_line = described["parameters"], described["line"]
    return error  # type: ignore[no-any-return]
