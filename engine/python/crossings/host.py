"""What Python needs to know of the machine."""

import os
import resource
from typing import Any

_PAGE = os.sysconf("SC_PAGE_SIZE")


def resident_bytes() -> int:
    with open("/proc/self/statm", "rb", 0) as sizes:
        return int(sizes.read().split()[1]) * _PAGE


def limit_address_space(most: int) -> None:
    """As Spark's worker does, so that going past it is a MemoryError."""
    current = resource.getrlimit(resource.RLIMIT_AS)[0]
    if current == resource.RLIM_INFINITY or most < current:
        resource.setrlimit(resource.RLIMIT_AS, (most, most))


def time_zone(name: str) -> Any:
    """The machine's own, if there is no name."""
    from dateutil import tz

    return tz.gettz(f"UTC{name}" if name.startswith(("+", "-")) else "UTC" if name == "Z" else name or None)
