"""What Crossings runs in Python besides the script: its driver, its workers, and their measurements."""

import os
import sys
from typing import Any


class _Lender:
    """Gives a user's own interpreter one of the libraries that ship with ours."""

    def __init__(self, library: str) -> None:
        self._library = library

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != self._library:
            return None
        from importlib.machinery import PathFinder

        return PathFinder.find_spec(name, [os.environ["CROSSINGS_LIBRARIES"]])


sys.meta_path.append(_Lender("cloudpickle"))  # only if it has none
sys.meta_path.insert(0, _Lender("sqlglot"))  # always, since our dialect is written for this version
