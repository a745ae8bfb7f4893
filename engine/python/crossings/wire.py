"""The pipes to the engine. bridge/python_process.cpp is the other end."""

import json
import os
import struct
from typing import Any, NamedTuple

CONTROL, BATCH, EVENTS, ACCUMULATORS, SPILLED, COMBINED, GROUPED, END = b"CBVASMGE"
_HEADER = struct.Struct("=iiqq")
_BUFFER = 1 << 16

type Json = dict[str, Any]


class Frame(NamedTuple):
    kind: int
    records: int
    data: bytes


class Channel:
    def __init__(self) -> None:
        for descriptor in (3, 4):
            os.set_inheritable(descriptor, False)
        self._input = os.fdopen(3, "rb", _BUFFER)
        self._output = os.fdopen(4, "wb", _BUFFER)

    def receive(self) -> Frame:
        header = self._input.read(_HEADER.size)
        if len(header) < _HEADER.size:
            os._exit(1)  # the engine has gone
        kind, _, records, size = _HEADER.unpack(header)
        return Frame(kind, records, self._input.read(size))

    def send(self, kind: int, data: bytes, records: int = 0, key: int = 0) -> None:
        self._output.write(_HEADER.pack(kind, key, records, len(data)))
        self._output.write(data)

    def send_json(self, kind: int, message: Json) -> None:
        self.send(kind, json.dumps(message, ensure_ascii=False).encode(errors="replace"))
        self._output.flush()
