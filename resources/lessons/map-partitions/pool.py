"""Imported once by each Python worker."""

import sqlite3

_kept = []


def connection(opened):
    if not _kept:
        _kept.append(sqlite3.connect(":memory:"))
        opened.add(1)
    return _kept[0]
