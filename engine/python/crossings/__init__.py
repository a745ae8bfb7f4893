"""What Crossings runs in Python besides the script: its driver, its workers, and their measurements."""

import os
import sys
from typing import Any


class _LendCloudpickle:
    """Asked last, so a user's own interpreter borrows ours only if it has none."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> Any:
        from importlib.machinery import PathFinder

        return PathFinder.find_spec(name, [os.environ["CROSSINGS_LIBRARIES"]]) if name == "cloudpickle" else None


sys.meta_path.append(_LendCloudpickle)
