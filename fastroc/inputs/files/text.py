"""A text file as UTF-8, in chunks that end where a row ends."""

from __future__ import annotations

import codecs
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import charset_normalizer
import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.inputs.files import budget
from fastroc.inputs.files.file import File
from fastroc.inputs.files.json import records
from fastroc.inputs.files.opening.stream import Stream

_HEAD_BYTES = 64 * budget.KIB
_HEAD_LINES = 8
_HOLE = bytes(32)  # a crash or an unfinished download leaves zeros in place of rows
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class Chunk(NamedTuple):
    data: bytes  # whole rows, ending in a newline
    first_line: int  # counted from 1
    progress: int


class Text:
    def __init__(self, file: File, stream: Stream, memory: int, encoding: str | None) -> None:
        self.file, self._stream = file, stream
        self.chunk_bytes = budget.chunk_bytes(memory)
        self._longest = budget.longest_line(memory)
        self.unit = "line"  # what a line stands for in messages
        self._blocks = self._utf8(encoding or self._encoding())
        self._start, self._ended = self._read_start()
        starts_as_json = records.STARTS_AS_JSON.match(self._start) is not None
        self.is_json = starts_as_json or file.path.endswith((".json", ".jsonl", ".ndjson"))
        if starts_as_json and (opening := records.NEEDS_LINES.match(self._start)):
            blocks = itertools.chain(self._start_again(), self._blocks)
            self._blocks = records.as_lines(file, blocks, in_array=opening[1] == b"[")
            self.unit = "record"
            self._start, self._ended = self._read_start()
        elif b"\r" in self._start and b"\n" not in self._start:  # Excel's "CSV (Macintosh)"
            self._start = self._start.replace(b"\r", b"\n")
            self._blocks = (block.replace(b"\r", b"\n") for block in self._blocks)
        self.head = self._head()  # the first lines, from which the layout is worked out
        if b"\0" in self.head.partition(b"\n")[0]:
            raise self._not_text()
        self.empty = self._ended and not self._start.strip()

    def _head(self) -> bytes:
        start = self._start + b"\n" if self._ended else self._start
        end = start.rfind(b"\n", 0, _HEAD_BYTES) + 1
        if start.count(b"\n", 0, end) < _HEAD_LINES:
            lines = start.split(b"\n", _HEAD_LINES)
            for number, line in enumerate(lines[:_HEAD_LINES], 1):
                self._check_length(len(line), number)
            end = len(start) - len(lines[-1])
        return start[:end]

    def _encoding(self) -> str:
        head = self._stream.peek(_HEAD_BYTES)
        if len(head) == _HEAD_BYTES:
            # An even length at a line end is inside no character, in UTF-8 or UTF-16.
            end = max(head.rfind(b"\n"), head.rfind(b"\r")) + 1
            head = head[: (end or head.rfind(b",") + 1) & ~1]  # JSON may be all on one line
        # Tables do not read like prose, so the order of this list decides, not the library's score.
        fitting = charset_normalizer.from_bytes(
            head, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
        )
        found = min(fitting, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
        if found is None:
            raise self._not_text()
        return found.encoding

    def _not_text(self) -> InputError:
        return InputError(
            f"{self.file.name} is not Parquet, Arrow, or text in UTF-8, UTF-16 or "
            "Windows-1252: if it is text, set the CSV option ",
            Option("encoding"),
        )

    def _utf8(self, encoding: str) -> Iterator[bytes]:
        blocks = iter(functools.partial(self._stream.read, self.chunk_bytes), b"")
        if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
            yield from blocks
            return
        try:
            yield from (text.encode() for text in codecs.iterdecode(blocks, encoding))
        except UnicodeError as error:
            raise InputError(
                f"{self.file.name} is truncated, or is not {encoding} throughout: "
                "if it is whole, set the CSV option ",
                Option("encoding"),
            ) from error

    def _read_start(self) -> tuple[bytes, bool]:
        """Enough for the head, or for a line that is too long; and whether that is all."""
        blocks, size, lines, last_line, ended = [], 0, 0, 0, False
        while size <= 2 * _HEAD_BYTES or (lines < _HEAD_LINES and last_line <= self._longest):
            block = next(self._blocks, b"")
            if ended := not block:
                break
            blocks.append(block)
            size += len(block)
            ends = block.count(b"\n") or (self.unit == "line" and block.count(b"\r"))
            lines, last_line = lines + ends, 0 if ends else last_line + len(block)
            if size > 3 * self._longest:
                break
        return b"".join(blocks).removeprefix(codecs.BOM_UTF8), ended

    def _start_again(self) -> Iterator[bytes]:
        start, self._start, size = self._start, b"", self.chunk_bytes
        return _drained([start[i : i + size] for i in range(0, len(start), size)])

    def chunks(self, skip_lines: int, rows_end: Callable[[bytes], int]) -> Iterator[Chunk]:
        """`rows_end` tells where the last whole row ends in bytes that start with a row."""
        first, self.head = self._start_again(), b""
        line, rest = 1, b""
        # The added newline ends a last line that has none.
        for block in itertools.chain(first, self._blocks, [b"\n"]):
            # Most chunks end at the last newline, and are then copied only once.
            cut = block.rfind(b"\n") + 1 or len(block)
            data, begin = b"".join((rest, memoryview(block)[:cut])), 0
            while line <= skip_lines and (after := data.find(b"\n", begin) + 1):
                line, begin = line + 1, after
            data = data[begin:]
            if b"\0" in data and (hole := data.find(_HOLE)) >= 0:
                line += data.count(b"\n", 0, hole)
                raise self.file.damaged(f"line {line} holds a run of zero bytes")
            end = rows_end(data)
            data, rest = data[:end], data[end:] + block[cut:]
            if len(data) > self._longest:
                self._check_length(data.find(b"\n"), line)
            if len(data) > 1:
                yield Chunk(data, line, self._stream.progress())
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
            self._check_length(len(rest), line, quoted=b"\n" in rest)
        if rest:
            raise InputError(
                f"{self.file.name}, line {line}: a quote is never closed at the end of a cell: "
                "the file is truncated, or the quote is stray"
            )

    def _check_length(self, length: int, line: int, quoted: bool = False) -> None:
        if length <= self._longest:
            return
        what = "a quote is not closed within" if quoted else f"the {self.unit} is longer than"
        problem = (
            f"{self.file.name}, {self.unit} {line}: {what} the limit of {self._longest:,} bytes: "
            "check that this is a table with one row per line"
        )
        if self._longest == budget.LONGEST_LINE:
            raise InputError(problem)
        enough = budget.memory_for(16 * budget.LONGEST_LINE)
        raise InputError(problem, ", or allow lines of up to 16 MiB with ", enough)


def _drained(blocks: list[bytes]) -> Iterator[bytes]:
    while blocks:
        yield blocks.pop(0)
