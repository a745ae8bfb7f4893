"""Errors that more than one part raises."""

import pickle
from collections.abc import Callable
from typing import Any, NoReturn


def _refusal(what: str, page: str) -> str:
    if what.startswith(("pyspark.sql.functions.", "Column.", "DataFrame", "the function ")):
        page = "functions"
    return f"Crossings does not support {what}. docs/{page}.md lists what it does."


class UnsupportedError(NotImplementedError, AttributeError):
    """Real PySpark has it, and Crossings does not."""

    __module__ = "crossings"

    def __init__(self, what: str, page: str = "pyspark") -> None:
        # With a name of its own, Python adds no "Did you mean".
        AttributeError.__init__(self, _refusal(what, page), name="")
        self.what = what


class UnsupportedQueryError(NotImplementedError):
    """The same, from the engine. It is no AttributeError, which a property such as df.rdd would swallow."""

    __module__ = "crossings"

    def __init__(self, what: str) -> None:
        super().__init__(_refusal(what, "pyspark"))
        self.what = what


def no_attribute(owner: Any, name: str) -> NoReturn:
    """For __getattr__: refuses the names in its class's _UNSUPPORTED, and leaves any other to look like a typo."""
    kind = type(owner).__name__
    if name in type(owner)._UNSUPPORTED.split():
        raise UnsupportedError(f"{kind}.{name}")
    raise AttributeError(f"'{kind}' object has no attribute '{name}'", name=name, obj=owner)


def could_not_serialize(error: Exception, what: str = "object") -> pickle.PickleError:
    if isinstance(error, pickle.PickleError):
        return error
    return pickle.PicklingError(f"Could not serialize {what}: {type(error).__name__}: {error}")


class Refusal:
    """Stands in for a name that a script may import but not use."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *_: Any, **__: Any) -> NoReturn:
        raise UnsupportedError(self._name)

    def __getattr__(self, name: str) -> NoReturn:
        raise UnsupportedError(f"{vars(self).get('_name')}.{name}")


def refuse_all(module: str) -> Callable[[str], Refusal]:
    """A module's __getattr__."""

    def refusal(name: str) -> Refusal:
        if name.startswith("__"):
            raise AttributeError(name)
        return Refusal(f"{module}.{name}")

    return refusal
