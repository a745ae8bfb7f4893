"""PySpark's exceptions, with its error classes and wording."""

import re


class PySparkException(Exception):
    _script_line = 0

    def __init__(self, message: str, condition: str | None = None) -> None:
        super().__init__(f"[{condition}] {message}" if condition else message)
        self._condition = condition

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


_IN_PYTHON = "org.apache.spark.api.python.PythonException: "
_RAISED_IN_TASKS: dict[str, type[PySparkException]] = {
    r"CAST_INVALID_INPUT.* to \"(DATE|TIMESTAMP)": DateTimeException,
    r"CAST_INVALID_INPUT.* to \"BOOLEAN|DUPLICATED_MAP_KEY|NULL_MAP_KEY": SparkRuntimeException,
    r"CAST_INVALID_INPUT": NumberFormatException,
    r"INVALID_ARRAY_INDEX": ArrayIndexOutOfBoundsException,
    r"(?!KRYO)\w*(OVERFLOW|BY_ZERO|OUT_OF_RANGE)": ArithmeticException,
}


def _kind_and_text(message: str, of_query: bool) -> tuple[type[PySparkException], str]:
    if of_query and _IN_PYTHON in message:
        trace = message.partition(_IN_PYTHON)[2]
        return (
            PythonException,
            f"An exception was thrown from the Python worker. Please see the stack trace below.\n{trace}",
        )
    cause = message[message.find("[") :] if _IN_PYTHON not in message else ""
    for pattern, kind in _RAISED_IN_TASKS.items():
        if re.match(rf"\[({pattern})", cause):
            return kind, cause
    is_analysis = of_query and message.startswith(("[", "Column ")) and not message.startswith("[FAILED_READ_FILE")
    return AnalysisException if is_analysis else SparkException, message


def from_engine(message: str, line: int, of_query: bool) -> PySparkException:
    """The engine sends only words, which begin with Spark's error condition."""
    kind, text = _kind_and_text(message.removeprefix("org.apache.spark.SparkException: "), of_query)
    error = kind(text)
    error._condition = found[1] if (found := re.match(r"\[([A-Z_.]+)\]", text)) else None
    error._script_line = line
    return error
