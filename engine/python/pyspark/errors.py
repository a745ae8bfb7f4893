"""PySpark's exceptions, with its error classes and wording."""


class PySparkException(Exception):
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


class AnalysisException(PySparkException):
    pass


class SparkException(PySparkException):
    """A failure in the engine, which real PySpark would wrap in a Py4JJavaError."""

    def __init__(self, message: str, script_line: int = 0) -> None:
        super().__init__(message)
        self._script_line = script_line
