"""One record in every format. workbench/comparison.cpp does all but pickle."""

import ast
import pickle
import sys
from collections.abc import Callable
from statistics import median_low
from time import perf_counter_ns
from types import ModuleType
from typing import Any

from crossings.jvm import classes, images, types
from crossings.jvm.link import Link
from crossings.jvm.serializers import size_of
from crossings.layouts import collection_paused

_COPIES = 100_000
_ROOM = 128 << 20


def _plain(value: Any, module: ModuleType, done: dict[int, Any]) -> Any:
    """As a Python programmer would hold it: an instance of an ordinary class of the same name."""
    if id(value) in done:
        return done[id(value)]
    if isinstance(value, classes.AnyRef):
        name = type(value).__name__
        made = done[id(value)] = vars(module).setdefault(name, type(name, (), {"__module__": module.__name__}))()
        vars(made).update({field: _plain(item, module, done) for field, item in vars(value).items()})
        return made
    if isinstance(value, list | tuple | images.Collected):
        return (tuple if isinstance(value, tuple) else list)(_plain(item, module, done) for item in value)
    return int(value) if isinstance(value, types.Long | types.Byte) else value


def _size_as_tree(value: Any, done: dict[int, int]) -> int:
    """Roughly, in a format that has no references and repeats what is shared. Those refuse a cycle."""
    if id(value) not in done:
        done[id(value)] = 0
        if isinstance(value, classes.AnyRef | list | tuple | images.Collected):
            parts = vars(value).values() if isinstance(value, classes.AnyRef) else value
            done[id(value)] = 8 + sum(_size_as_tree(part, done) for part in parts)
        else:
            done[id(value)] = len(value) if isinstance(value, str | bytes) else 4
    return done[id(value)]


def _median_time(rounds: int, work: Callable[[], Any]) -> int:
    times = []
    for _ in range(rounds):
        with collection_paused():
            began = perf_counter_ns()
            result = work()
            times.append(perf_counter_ns() - began)
        del result
    return median_low(times)


def _trial(value: Any, records: int) -> list[int]:
    data, rounds = pickle.dumps(value, 5), 101 if records == 1 else 3
    encode = _median_time(rounds, lambda: pickle.dumps(value, 5))
    return [records, len(data), encode, _median_time(rounds, lambda: pickle.loads(data))]


def compare_formats(record: Any) -> None:
    """Shows in the view "formats". A large record gets fewer copies."""
    if record is None:
        raise ValueError("The workbench needs a record, and None is no record.")
    if (size := max(size_of(record), _size_as_tree(record, {}))) > _ROOM // 100:
        raise ValueError("The workbench takes one record of up to 1.3 MB, with what it shares written out each time.")
    link, copies = Link.to(), min(_COPIES, _ROOM // size)
    module = ModuleType(classes.qualified("").rstrip(".").rpartition(".")[2] or "records")
    data, trials, failure = b"", [], ""
    hidden = sys.modules.get(module.__name__)
    sys.modules[module.__name__] = module  # pickle finds a class by its module's name
    try:
        data = pickle.dumps(plain := _plain(record, module, {}), 5)
        with collection_paused():
            many = [pickle.loads(data) for _ in range(copies)]
        trials = [_trial(plain, 1), _trial(many, copies)]
    except RecursionError as error:
        failure = f"RecursionError: {error}"
    finally:
        sys.modules[module.__name__] = hidden or module
    link.ask(
        "CompareFormats", [images.write(link, record), data], copies=copies, pickleTrials=trials, pickleFailure=failure
    )


def parse_record(text: str) -> Any:
    """Reads Order(id=Long(7), item="tea") and the like, declaring each class from its values. It runs nothing."""
    made: dict[str, Callable[..., Any]] = {}
    named: dict[str, Any] = {}

    def instance(name: str, values: dict[str, Any]) -> Any:
        if name not in made:
            made[name] = classes.declare(name, classes.CaseClass, values)
        return made[name](**values)

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Call(func=ast.Name(id="Long"), args=[number], keywords=[]):
                return types.Long(ast.literal_eval(number))
            case ast.Call(func=ast.Name(id=name), args=[], keywords=fields) if all(field.arg for field in fields):
                return instance(name, {str(field.arg): value(field.value) for field in fields})
            case ast.Dict(keys=keys, values=items) if all(isinstance(key, ast.Constant) for key in keys):
                fields_of = {str(value(key)): value(item) for key, item in zip(keys, items, strict=True) if key}
                return instance(f"Record{len(made) + 1 if made else ''}", fields_of)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return (list if isinstance(node, ast.List) else tuple)(map(value, items))
            case ast.NamedExpr(target=ast.Name(id=name), value=item):
                return named.setdefault(name, value(item))
            case ast.Name(id=name) if name in named:
                return named[name]
            case ast.Constant() | ast.UnaryOp(operand=ast.Constant()):
                return ast.literal_eval(node)
        raise ValueError(f'{ast.unparse(node)[:40]} cannot be read. Write a record as Order(id=7, item="tea").')

    return value(ast.parse(text.strip(), "the record", "eval").body)
