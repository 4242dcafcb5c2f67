"""A sheet's XML on its way to openpyxl, less what would fill memory or pass for a value."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from fastroc.core.errors import InputError

UNCOMPUTED = "#UNCOMPUTED!"  # the value of a formula with no saved result
_BLOCK_BYTES = 1 << 16
_ROW_END = re.compile(rb"(?s).*(?:</(?:\w+:)?row>|<(?:\w+:)?row\b[^<>]*/>)")
_ROWS_END = re.compile(rb"</(\w+:|)sheetData>")
_ROW_START = re.compile(rb"""(<(?:\w+:)?row)(?=\s)(?:[^<>]*?(\sr=["']\d+["']))?[^<>]*?(/?>)""")
_HAS_FORMULA = re.compile(rb"<(?:\w+:)?f\b")
_FORMULA = re.compile(
    rb"<(?P<prefix>\w+:|)c\b(?P<attributes>[^<>]*)>\s*<(?P=prefix)f\b[^<>]*(?:/>|>[^<]*</[^<>]*>)"
    rb"\s*(?:<(?P=prefix)v\s*/>|<(?P=prefix)v>(?P<value>0?)</[^<>]*>)?\s*</(?P=prefix)c>"
)
_PLACE = re.compile(rb"""\sr=["']\w+["']""")


class Package(zipfile.ZipFile):
    """A workbook whose sheets are cleaned as they are read."""

    def __init__(self, source: Any, name: str, longest_row: int) -> None:
        super().__init__(source)
        self._name, self._longest_row = name, longest_row
        # XlsxWriter saves 0 for every formula, and asks whoever opens the file to work them out.
        settings = self.read("xl/workbook.xml") if "xl/workbook.xml" in self.namelist() else b""
        self._zeros_are_stand_ins = bool(re.search(rb"fullCalcOnLoad=.(1|true)", settings))

    def open(self, name: Any, *arguments: Any, **keywords: Any) -> IO[bytes]:
        member = super().open(name, *arguments, **keywords)
        is_sheet = re.search(r"worksheets/[^/]+\.xml$", str(name))
        return io.BufferedReader(_Blocks(self._cleaned(member))) if is_sheet else member

    def _cleaned(self, member: IO[bytes]) -> Iterator[bytes]:
        pending = b""
        with member:
            while block := member.read(max(_BLOCK_BYTES, len(pending))):
                pending += block
                if end := _ROWS_END.search(pending):  # what follows the rows is only their looks
                    yield self._rows(pending[: end.end()]) + b"</%sworksheet>" % end[1]
                    return
                if whole := _ROW_END.match(pending):
                    yield self._rows(whole[0])
                    pending = pending[whole.end() :]
                if len(pending) > self._longest_row:
                    raise InputError(
                        f"{self._name} has a row past the limit of {self._longest_row:,} bytes: "
                        "check that it is a table, with one value in each cell"
                    )
        yield pending

    def _rows(self, xml: bytes) -> bytes:
        """openpyxl would keep the height and the style of every row that states them."""
        xml = _ROW_START.sub(rb"\1\2\3", xml)
        return _FORMULA.sub(self._formula, xml) if _HAS_FORMULA.search(xml) else xml

    def _formula(self, cell: re.Match[bytes]) -> bytes:
        if cell["value"]:  # it is 0
            has_result = not self._zeros_are_stand_ins
        else:  # empty text is a result too
            has_result = b'"str"' in cell["attributes"]
        if has_result:
            return cell[0]
        tag, place = cell["prefix"], b"".join(_PLACE.findall(cell["attributes"]))
        value = b"<%sv>%s</%sv>" % (tag, UNCOMPUTED.encode(), tag)
        return b'<%sc%s t="e">%s</%sc>' % (tag, place, value, tag)


class _Blocks(io.RawIOBase):
    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._unread = filter(None, blocks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        unread = self._unread or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(unread))
        buffer[:size], self._unread = unread[:size], unread[size:]
        return size
