"""What a traced lambda captures, what Spark's ClosureCleaner takes out of that, and how the JVM would name it."""

import dis
import re
import sys
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import count
from types import CellType, FrameType, FunctionType, MethodType
from typing import Any, NamedTuple

from crossings import script
from crossings.jvm import classes, images, types
from crossings.jvm.link import Link
from crossings.jvm.tracing import Trace, TraceError
from crossings.jvm.types import ANY, Type
from crossings.wire import Json

_numbers = count(1)


class Closure(NamedTuple):
    function: Json
    image: bytes
    result: Type
    broadcasts: list[Any]


def _variables(function: Any) -> Iterator[tuple[str, Any]]:
    """Its free variables. The script's own globals count too, as the locals of a Scala main would."""
    if isinstance(function, MethodType):
        yield "this", function.__self__
    elif isinstance(function, FunctionType):
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            if cell != CellType():
                yield "this" if name == "self" else name, cell.cell_contents
        for step in dis.get_instructions(function):
            if step.opname == "LOAD_GLOBAL" and step.argval in function.__globals__:
                yield step.argval, function.__globals__[step.argval]


def _is_jvm_value(value: Any) -> bool:
    try:
        return types.type_of(value) != types.NULL
    except TypeError:
        return False


def _cleaned(trace: Trace, name: str, value: Any, removed: list[tuple[str, str]]) -> Any:
    """The cleaner can only copy the shell's object for the lambda's own line, leaving out what is not used."""
    if value is not classes.latest_line:
        return value
    copy = object.__new__(type(value))
    for field, kind, _ in classes.fields_of(type(value)):
        used = (id(value), field) in trace.touched
        vars(copy)[field] = vars(value)[field] if used else type(vars(value)[field])(0) if kind.is_primitive else None
        removed += [] if used else [(f"{name}.{field}", str(kind))]
    return copy


def _lambda_frames(function: Any, captured: list[Any], arguments: tuple[Type, ...], result: Type) -> str:
    """The end of Spark's "Serialization stack". A Scala lambda travels as a SerializedLambda."""
    *owners, method = ["Main$", "main", *re.findall(r"(\w+)\.", getattr(function, "__qualname__", ""))]
    owner = classes.qualified(owners[-1] if owners[-1] in types.declared else "Main$")
    given, gives = "".join(kind.descriptor for kind in arguments), result.descriptor
    interface = f"scala/Function{len(arguments)}.apply:({ANY.descriptor * len(arguments)}){ANY.descriptor}"
    if result.is_primitive and set(given) <= set("IJD"):
        suffix = f"$mc{gives}{given}$sp"
        interface = f"scala/runtime/java8/JFunction{len(arguments)}{suffix}.apply{suffix}:({given}){gives}"
    held = "".join(types.type_of(value).descriptor for value in captured)
    name = f"{owner.replace('.', '/')}.$anonfun${method}${(number := next(_numbers))}"
    made, carrier = f"{owner}$$Lambda/0x{number:016x}", "java.lang.invoke.SerializedLambda"
    return (
        f"\n\t- field (class: {carrier}, name: capturedArgs, type: class [Ljava.lang.Object;)"
        f"\n\t- object (class {carrier}, SerializedLambda[capturingClass=class {owner}, "
        f"functionalInterfaceMethod={interface}, implementation=invokeStatic {name}:({held}{given}){gives}, "
        f"instantiatedMethodType=({given}){gives}, numCaptured={len(captured)}])"
        f"\n\t- writeReplace data (class: {carrier})\n\t- object (class {made}, {made}@{number:x})"
    )


def _refuse_identity_tests(frame: FrameType, event: str, _: Any) -> None:
    """`is` and `isinstance` would ask the stand-in and not the record, and no method can intercept them."""
    if event == "call" and frame.f_globals.get("__name__") == "__main__":
        for step in dis.get_instructions(frame.f_code):
            if step.opname.endswith(("IS_OP", "_NONE")) or (step.opname, step.argval) == ("LOAD_GLOBAL", "isinstance"):
                raise TraceError("`is` and isinstance need a value that is known only for each record. Write == None.")


def close(
    link: Link, function: Any, *arguments: Type, wanted: Type | None = None, body: Callable[..., Any] | None = None
) -> Closure:
    """`body`, if given, is what is traced: a wrapper of ours around the user's `function`."""
    link.define_classes()
    trace = Trace(link)
    for name, value in _variables(function):
        if _is_jvm_value(value):
            trace.captures.setdefault(id(value), (name, value))
    classes.tracer, around, profiler = trace, classes.tracer, sys.getprofile()
    sys.setprofile(_refuse_identity_tests)
    try:
        given = [trace.slot("argument", kind, number=position) for position, kind in enumerate(arguments)]
        result = trace.lift((body or function)(*given), wanted, "The lambda's result")
        last = reduce(lambda rest, effect: trace.add("then", ANY, effect, rest), trace.effects, trace.lift(result, ANY))
    finally:
        sys.setprofile(profiler)
        classes.tracer = around
    removed: list[tuple[str, str]] = []
    captured = [_cleaned(trace, name, value, removed) for name, value in trace.captures.values()]
    described = {
        "name": str(getattr(function, "__name__", "function")).strip("<>"),
        "line": script.current_line(),
        "code": trace.code[: last._at + 1],
        "captures": [name for name, _ in trace.captures.values()],
        "removed": removed,
        "frames": _lambda_frames(function, captured, arguments, result.jvm_type),
    }
    return Closure(described, images.write(link, captured, types.array_of(ANY)), result.jvm_type, trace.broadcasts)
