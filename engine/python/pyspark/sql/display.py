"""The text of show and printSchema, to the character."""

import re
from collections.abc import Iterator, Sequence

from pyspark.sql import types as t

_WIDE = re.compile(
    "[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6]"
)
_ESCAPES = str.maketrans({"\n": r"\n", "\r": r"\r", "\t": r"\t", "\f": r"\f", "\b": r"\b", "\v": r"\v", "\a": r"\a"})
_NARROWEST = 3


def _width(text: str) -> int:
    """Spark counts UTF-16 units, and two for each full-width character."""
    return len(text.encode("utf-16-le")) // 2 + len(_WIDE.findall(text))


def _cut(text: str, most: int) -> str:
    units = text.encode("utf-16-le")
    if most <= 0 or len(units) <= 2 * most:
        return text
    dots = "..." if most > _NARROWEST else ""
    return units[: 2 * (most - len(dots))].decode("utf-16-le", "surrogatepass").encode(errors="replace").decode() + dots


def _pad(text: str, width: int, right: bool = False) -> str:
    return " " * (width - _width(text)) + text if right else text + " " * (width - _width(text))


def table(names: list[str], rows: Sequence[Sequence[str]], shown: int, truncate: int, vertical: bool) -> str:
    header = [name.translate(_ESCAPES) for name in names]
    cells = [[_cut(cell.translate(_ESCAPES), truncate) for cell in row] for row in rows[:shown]]
    if vertical:
        left = max([_NARROWEST, *map(_width, header)])
        right = max([_NARROWEST, *(_width(cell) for row in cells for cell in row)])
        lines = []
        for number, row in enumerate(cells):
            lines.append(f"-RECORD {number}".ljust(left + right + 5, "-"))
            lines += [f" {_pad(name, left)} | {_pad(cell, right)} " for name, cell in zip(header, row, strict=True)]
        if not cells:
            return "(0 rows)"
    else:
        widths = [max(_NARROWEST, *map(_width, column)) for column in zip(header, *cells, strict=True)]
        rule = f"+{'+'.join('-' * width for width in widths)}+"
        body = [
            f"|{'|'.join(_pad(*cell, truncate > 0) for cell in zip(row, widths, strict=True))}|"
            for row in (header, *cells)
        ]
        lines = [rule, body[0], rule, *body[1:], rule]
    return "\n".join([*lines, f"only showing top {shown} row{'s' * (shown != 1)}" if len(rows) > shown else ""])


def tree(kind: t.DataType, levels: int, prefix: str = " |") -> Iterator[str]:
    parts: list[tuple[str, t.DataType, str, bool | None]] = []
    if isinstance(kind, t.StructType):
        parts = [(field.name.translate(_ESCAPES), field.dataType, "nullable", field.nullable) for field in kind]
    elif isinstance(kind, t.ArrayType):
        parts = [("element", kind.elementType, "containsNull", kind.containsNull)]
    elif isinstance(kind, t.MapType):
        parts = [
            ("key", kind.keyType, "", None),
            ("value", kind.valueType, "valueContainsNull", kind.valueContainsNull),
        ]
    for name, part, flag, value in parts if levels else ():
        label = part.simpleString() if isinstance(part, t.DecimalType) else part.typeName()
        yield f"{prefix}-- {name}: {label}" + (f" ({flag} = {str(value).lower()})" if flag else "") + "\n"
        yield from tree(part, levels - 1, prefix + "    |")
