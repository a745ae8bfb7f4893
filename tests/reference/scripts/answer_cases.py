"""Prints a file of cases with this engine's answers in the place of those that it had. README.md has the format."""

import ast
import contextlib
import io
import re
import sys
import tempfile
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession, Window, functions, types

spark = SparkSession.builder.master("local[2]").config("spark.sql.session.timeZone", "UTC").getOrCreate()
spark.conf.set("spark.sql.shuffle.partitions", 2)
spark.conf.set("spark.sql.adaptive.enabled", False)


def evaluated(code, names):
    """The value of its last line, if that is an expression."""
    *statements, last = ast.parse(code).body
    exec(compile(ast.Module(statements, []), "case", "exec"), names)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), "case", "eval"), names)
    return exec(compile(ast.Module([last], []), "case", "exec"), names)


def printed_by(action):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        action()
    return printed.getvalue().strip().splitlines()


def operators(frame):
    """The plan's tree, with only each operator's name, and a join's type and built side."""
    lines = []
    for line in printed_by(frame.explain)[1:]:
        if "ColumnarToRow" not in line:
            name = re.search(r"[A-Za-z]+", line)[0].replace("FileScan", "Scan")
            join = re.findall(r"\b(Inner|Cross|Left[A-Z]\w+|RightOuter|FullOuter|ExistenceJoin|Build[LR]\w+)", line)
            lines.append(" ".join([name, *join]))
    return lines


def answer(kind, flags, body, names):
    value = spark.sql(body) if kind == "sql" else evaluated(body, names)
    if not isinstance(value, DataFrame):
        return [repr(value)]
    if "plan" in flags:
        return operators(value)
    if "shown" in flags:
        return [value.schema.simpleString(), *printed_by(lambda: value.show(100, False))]
    rows = [repr(tuple(row)) for row in value.collect()]
    return [value.schema.simpleString(), *(sorted(rows) if "sorted" in flags else rows)]


def failure(error):
    condition = re.search(r"\[([A-Z_]{6,})[.\]]", str(error))
    if "Crossings does not support" in str(error):
        return f"refused: {str(error).splitlines()[0]}"
    return f"fails: {condition[1]}" if condition else "fails"


with tempfile.TemporaryDirectory() as folder:
    names = {"spark": spark, "F": functions, "T": types, "Window": Window, "folder": Path(folder)}
    for case in re.split(r"(?m)^=== ", Path(sys.argv[1]).read_text())[1:]:
        question = case.partition("\n---\n")[0].rstrip()
        header, _, body = question.partition("\n")
        kind, *flags = header.split()
        print("===", question)
        if kind == "setup":
            evaluated(body, names)
        else:
            try:
                lines = answer(kind, flags, body, names)
            except Exception as error:
                lines = [failure(error)]
                print(body, str(error)[:400], sep="\n", file=sys.stderr)
            print("---", *lines, sep="\n")
        print(flush=True)
