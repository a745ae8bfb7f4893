"""What Python needs to know of the machine."""

import os

_PAGE = os.sysconf("SC_PAGE_SIZE")


def resident_bytes() -> int:
    with open("/proc/self/statm", "rb", 0) as sizes:
        return int(sizes.read().split()[1]) * _PAGE
