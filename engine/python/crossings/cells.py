"""Runs a notebook's or a scratchpad's cells in one namespace. session/cell_runner.cpp is the other end."""

import __future__

import ast
import dis
import re
import signal
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from crossings import engine, magics, script
from crossings.errors import UnsupportedError
from crossings.wire import Json


def _is_lazy(value: Any) -> bool:
    kind = type(value)
    return kind.__name__ in ("DataFrame", "RDD") and kind.__module__.startswith(("pyspark", "crossings"))


def _display(*values: Any, **_: Any) -> None:
    for value in values:
        value.show() if _is_lazy(value) and type(value).__name__ == "DataFrame" else print(value)


def _sql(text: str) -> None:
    from pyspark.sql import SparkSession
    from pyspark.sql.text import dialect

    for statement in dialect.statements(text):
        if (result := SparkSession.builder.getOrCreate().sql(statement)).columns:
            vars(sys.modules["__main__"])["_sqldf"] = result
            result.show()


class _Dbutils:
    def __init__(self) -> None:
        self.widgets = self.notebook = self
        self._defaults: dict[str, str] = {}

    def text(self, name: str, defaultValue: str, *_: Any, **__: Any) -> None:
        self._defaults[name] = defaultValue

    def exit(self, value: str = "") -> None:
        sys.exit(0)

    dropdown = combobox = multiselect = text

    def get(self, name: str) -> str:
        if name not in self._defaults:
            raise LookupError(f"No input widget named {name} is defined.")
        return self._defaults[name]

    def __getattr__(self, name: str) -> Any:
        raise UnsupportedError(f"dbutils.{name}", "notebooks")


def _names_read(code: CodeType, outermost: bool = True) -> Iterator[tuple[str, bool]]:
    """The globals that it reads before setting them, and whether it does so at once."""
    stored = set()
    for step in dis.get_instructions(code):
        if step.opname == "STORE_NAME":
            stored.add(step.argval)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in stored:
            yield step.argval, outermost
    for inner in code.co_consts:
        yield from _names_read(inner, False) if isinstance(inner, CodeType) else ()


class _Prelude:
    """Each name is made when a cell first needs it, so a notebook may start its own session with its own settings."""

    def __init__(self, text: str) -> None:
        self._values: dict[str, Any] = {"display": _display, "_sql": _sql, "dbutils": _Dbutils()}
        self._makers: dict[str, CodeType] = {}
        self._withheld: set[str] = set()
        for statement in ast.parse(text).body:
            code = compile(ast.Module([statement], []), "<prelude>", "exec")
            self._makers |= {step.argval: code for step in dis.get_instructions(code) if step.opname == "STORE_NAME"}

    def _value(self, name: str) -> Any:
        if name not in self._values:
            for needed, _ in _names_read(self._makers[name]):
                if needed in self._makers:
                    self._value(needed)
            exec(self._makers[name], self._values)
        return self._values[name]

    def withhold(self, names: set[str]) -> None:
        """What a skipped statement would have set must not be made up."""
        self._withheld |= names

    def provide(self, code: CodeType, namespace: dict[str, Any]) -> None:
        for name, at_once in _names_read(code):
            known = (name in self._makers or name in self._values) and name not in self._withheld
            if known and name not in namespace and (at_once or f"\n{name} =" not in script.source):
                namespace[name] = self._value(name)


class _Runner:
    def __init__(self, link: engine.Engine, namespace: dict[str, Any]) -> None:
        self._link, self._namespace = link, namespace
        self._flags = 0
        self._prelude = _Prelude(link.options["prelude"])

    def _skip(self, line: int, what: str) -> None:
        if not self._link.options["skips"]:
            error = UnsupportedError(what, "notebooks")
            error._script_line = line  # type: ignore[attr-defined]
            raise error
        print(f"Note: line {line}: {what} was skipped.", file=sys.stderr)

    def run(self, first: int, text: str) -> str:
        """The name of the last plan that it made, if any."""
        script.extend(first, text)
        python, skipped = magics.as_python(text)
        dropping = magics.WithoutDbutils()
        try:
            body = dropping.visit(ast.parse("\n" * (first - 1) + python, script.path)).body
        except SyntaxError as error:
            error.msg = script.explain_syntax(error, text.encode())
            raise
        for line, what in sorted([(first + at, what) for at, what in skipped] + dropping.skipped):
            self._skip(line, what)
        self._prelude.withhold(dropping.unset | set(re.findall(r"(?m)^\s*(\w+) *= *[%!](?!time )", text)))
        lazy = ""
        for statement in body:
            shown = statement is body[-1] and isinstance(statement, ast.Expr) and not python.rstrip().endswith(";")
            if shown:
                statement = ast.copy_location(ast.Assign([ast.Name("_", ast.Store())], statement.value), statement)
            code = compile(ast.fix_missing_locations(ast.Module([statement], [])), script.path, "exec", self._flags)
            self._flags |= code.co_flags & __future__.annotations.compiler_flag
            self._prelude.provide(code, self._namespace)
            exec(code, self._namespace)
            stored = (step.argval for step in dis.get_instructions(code) if step.opname == "STORE_NAME")
            lazy = next((name for name in stored if _is_lazy(self._namespace.get(name))), lazy)
            if shown and self._namespace["_"] is not None:
                print(repr(self._namespace["_"]))
        return lazy


def run_all(link: engine.Engine, namespace: dict[str, Any]) -> None:
    runner = _Runner(link, namespace)
    ending: Json | None = None
    signal.signal(signal.SIGINT, link.on_interrupt)
    while "first" in (cell := link.ask("NextCell", read=lambda parts, _: b"".join(parts), ending=ending)):
        ending = {"error": "", "errorLine": 0, "lazy": ""}
        try:
            with link.interruptible():
                ending["lazy"] = runner.run(cell["first"], cell["result"].decode(errors="replace"))
        except BaseException as error:
            failure = script.describe(error)
            if isinstance(error, SystemExit) and not error.code and link.options["cells"]:
                raise  # a whole notebook ends here
            if isinstance(error, SystemExit) and not error.code:
                ending |= {"error": "The notebook exited here.", "errorLine": failure.line}
            if not isinstance(error, SystemExit) or error.code:
                sys.stdout.flush()
                sys.stderr.write(failure.traceback)
                ending |= {"error": failure.message, "errorLine": failure.line}
        sys.stdout.flush()
        link.forget_interrupt()
