"""Runs the user's script as __main__."""

import ast
import os
import sys
from importlib.util import decode_source
from types import ModuleType

from crossings import engine, marks, preflight, script, standins


def _list_faults(tree: ast.Module) -> None:
    """They do not stop the run, since it may never reach them."""
    try:
        faults = preflight.faults(tree, marks.Scanner(tree))
    except RecursionError:
        return
    for fault in faults:
        print(f"Note: line {fault.line}: {fault.message}", file=sys.stderr)


def _run(link: engine.Engine) -> None:
    path = os.fsdecode(link.path)
    script.path = path
    in_cells = "prelude" in link.options
    try:
        tree = preflight.parse_cells(link.options["cells"])[0] if in_cells else ast.parse(link.source, path)
    except SyntaxError as error:
        error.msg = script.explain_syntax(error, link.source)
        raise
    script.adopt(path, decode_source(link.source))
    sys.argv = [path, *map(os.fsdecode, link.arguments)]
    standins.given = link.options["sources"]
    for name in filter(None, link.settings.get("spark.submit.pyFiles", "").split(",")):
        from pyspark.files import add_py_file

        add_py_file(link, name)
    _list_faults(tree)
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = path
    if in_cells:
        from crossings import cells

        cells.run_all(link, module.__dict__)
    else:
        exec(compile(link.source, path, "exec"), module.__dict__)


def main() -> None:
    link = engine.connection = engine.Engine()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    process = os.getpid()
    try:
        _run(link)
    except BaseException as error:
        if os.getpid() != process or (isinstance(error, SystemExit) and not error.code):
            raise
        failure = script.describe(error)
        message = failure.message
        if not isinstance(error, SystemExit):
            sys.stdout.flush()
            sys.stderr.write(failure.traceback)
        elif isinstance(error.code, int):
            message = f"The script exited with status {error.code}."
        link.ask("Fail", message=message, line=failure.line)
        if isinstance(error, SystemExit):
            raise
        sys.exit(1)
    link.reporter.flush()
