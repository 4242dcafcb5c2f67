"""Put each record of a JSON array, or of indented JSON, on a line of its own.

Only the brackets are followed here. The parser of JSON Lines checks all the rest.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

import numpy as np

from fastroc.inputs.files.file import File

STARTS_AS_JSON = re.compile(rb'\s*(\[\s*)?\{\s*["}]|\s*\[\s*\]\s*$')
NEEDS_LINES = re.compile(rb"\s*(\[|\{\s*\n)")

_NEWLINE, _SPACE, _QUOTE, _COMMA = b'\n ",'
_MARKS = bytes(byte in b'"[]{},\n' for byte in range(256))
_DEEPER = np.zeros(256, np.int32)
_DEEPER[list(b"[{")], _DEEPER[list(b"]}")] = 1, -1


def as_lines(file: File, blocks: Iterable[bytes], in_array: bool) -> Iterator[bytes]:
    """The same bytes, with a newline after each record and spaces for the array's own marks."""
    depth, in_string, escaped = 0, False, False
    for block in blocks:
        plain = b"_" + block[1:] if escaped and block else block
        if b"\\" in plain:
            plain = plain.replace(b"\\\\", b"__").replace(b'\\"', b"__")
        escaped = plain.endswith(b"\\")
        places = np.flatnonzero(np.frombuffer(plain.translate(_MARKS), bool))
        marks = np.frombuffer(plain, np.uint8)[places]
        if len(marks):
            quoted = np.logical_xor.accumulate(marks == _QUOTE) ^ in_string
            in_string, outside = bool(quoted[-1]), ~quoted & (marks != _QUOTE)
            places, marks = places[outside], marks[outside]
        if not len(marks):
            yield block
            continue
        steps = _DEEPER[marks]
        after = depth + np.cumsum(steps, dtype=np.int32)
        depth = int(after[-1])
        if after.min() < 0:
            raise file.damaged("a bracket closes that was never opened")
        lines = np.frombuffer(block, np.uint8).copy()
        if in_array:
            lines[places[(marks == _NEWLINE) | ((after == 1) & (marks == ord("[")))]] = _SPACE
            ends = ((after == 1) & (marks == _COMMA)) | ((after == 0) & (marks == ord("]")))
            lines[places[ends]] = _NEWLINE
        else:
            lines[places[(marks == _NEWLINE) & (after > 0)]] = _SPACE
        yield lines.tobytes()
    if depth or in_string:
        raise file.damaged("its JSON ends before all brackets are closed")
