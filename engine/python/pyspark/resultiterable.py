from collections.abc import Iterable, Iterator
from typing import Any


class ResultIterable(Iterable[Any]):
    """The values of one key."""

    def __init__(self, data: list[Any]) -> None:
        self.data = data
        self.index = 0
        self.maxindex = len(data)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.data)

    def __len__(self) -> int:
        return len(self.data)
