"""Fails if a layer includes a header of one that it does not link to, directly or through another."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def links() -> dict[str, set[str]]:
    """By each layer's folder, the names in its line of the build."""
    declared = re.findall(r"^layer\((\w+)(.*)\)$", (ROOT / "engine/CMakeLists.txt").read_text(), re.MULTILINE)
    (window,) = re.findall(r"target_link_libraries\(ui([^)]*)\)", (ROOT / "ui/CMakeLists.txt").read_text())
    return {name: set(words.split()) for name, words in [*declared, ("ui", window)]}


def reachable(layer: str, linked: dict[str, set[str]]) -> set[str]:
    return {layer}.union(*(reachable(other, linked) for other in linked[layer] & linked.keys()))


def main() -> int:
    linked = links()
    faults = []
    for layer in linked:
        forbidden = linked.keys() - reachable(layer, linked)
        folder = ROOT / "ui" if layer == "ui" else ROOT / "engine" / layer
        for file in sorted([*folder.rglob("*.h"), *folder.rglob("*.cpp")]):
            for used in re.findall(r'^#include "(\w+)/', file.read_text(), re.MULTILINE):
                if used in forbidden:
                    faults.append(f"{file.relative_to(ROOT)}: {layer} may not use {used}")
    sys.stderr.writelines(fault + "\n" for fault in faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
