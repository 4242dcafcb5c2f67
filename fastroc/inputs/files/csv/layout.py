"""Find a CSV file's delimiter, header and first row from its first lines.

The names asked for are the best evidence: the header is the line that holds them.
Without names, the shape of the rows decides.
"""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fastroc.core.errors import InputError, Option
from fastroc.inputs import nested
from fastroc.inputs.files.cells import NO_NUMBER, is_number
from fastroc.inputs.files.csv.comments import SPACED_HASH, SPREADSHEET_ERROR
from fastroc.inputs.files.csv.options import CsvOptions
from fastroc.inputs.files.csv.syntax import Row, Syntax
from fastroc.inputs.files.file import File
from fastroc.inputs.files.names import folded, named, position
from fastroc.inputs.files.selection import given_columns
from fastroc.inputs.parts import Name, Wanted

# Commas and spaces come last: they also occur inside the cells of the other kinds.
_DELIMITERS = "\t;|, "
_SAMPLE_ROWS = 200
_SAMPLE_CELLS = 20_000
_COMMA_NUMBER = re.compile(rb"[+-]?[0-9]+(,[0-9]+)?([eE][+-]?[0-9]+)?")
_FRACTION = re.compile(r"[+-]?[0-9]+[.,][0-9]")
_RULE = re.compile(r"[-+|:= ]*--[-+|:= ]*")  # under the header, from psql or in Markdown


class Layout(NamedTuple):
    syntax: Syntax
    names: list[str]  # one for each cell of a row
    skip_lines: int  # the lines above the first row
    sample: list[Row]  # the first rows


def find_layout(file: File, head: bytes, wanted: Wanted, options: CsvOptions) -> Layout:
    skipped = options.skip_rows or 0
    written = head.split(b"\n")[:-1]
    may_have_comments = options.comment or b"#" in head
    lines = _without_comments(written, options.comment) if may_have_comments else written
    if not b"".join(written[skipped:]).strip():
        raise InputError(f"{file.name} has no header or rows within its first {len(lines):,} lines")
    delimiters = options.delimiter or _DELIMITERS
    if file.positive is not None and not options.delimiter:
        delimiters = ";" if _is_one_column(file, lines[skipped:], options.decimal) else delimiters
    syntaxes = []
    for delimiter in delimiters:
        if delimiter == " ":
            syntaxes.append(Syntax(" ", aligned=True))
        padded = delimiter != " " and f'{delimiter} "'.encode() in head
        syntaxes.append(Syntax(delimiter, padded=padded))
    given = list(given_columns(file))
    asked = [a for a in wanted.numbers + wanted.categories if not named(a, given)]
    names = [a for a in asked if isinstance(a, str) and position(a) is None]
    if names and options.header is not False:
        last = len(lines) if options.skip_rows is None else _first_filled(lines, skipped) + 1
        headers = _by_names(written, lines, range(skipped, last), syntaxes, names, options.comment)
        found = list(itertools.islice(headers, 20))
        if found:
            # A title may mention the names too, but the rows below do not fit it.
            # Of comments that fit, the one nearest the rows is the header.
            found.sort(key=lambda pair: (0, 0) if lines[pair[0]] else (1, -pair[0]))
            header, layout = max(found, key=lambda pair: _fit(pair[1]))
            if options.skip_rows is None:
                _refuse_rows_above(file, lines[:header], layout, names)
            return layout
    samples = [(syntax, _sample(syntax, lines, skipped)) for syntax in syntaxes]
    syntax, rows = max(samples, key=lambda pair: (_evenness(pair[1]), _tidiness(pair[1])))
    if not rows:
        raise InputError(f"{file.name} has no header or rows: is a quote left open?")
    return _by_shape(file, syntax, rows, [] if names else asked, options)


def _columns_for(asked: str, names: list[str]) -> list[int]:
    """The columns with this name or, for an item such as "probability[1]", with its list's."""
    path = nested.parse(asked, lambda name: named(name, names))
    return named(path.column if path else asked, names)


def _is_one_column(file: File, lines: list[bytes], decimal: str | None) -> bool:
    """Whether a file of one class has a single column, with decimal commas."""
    first, *others = [line.strip() for line in lines if line.strip()] or [b""]
    if not any(b"," in line for line in others) or not all(map(_COMMA_NUMBER.fullmatch, others)):
        return False
    if decimal is None and _COMMA_NUMBER.fullmatch(first):
        raise InputError(
            f"{file.name}: {first.decode()!r} could be one number or two: set the CSV option ",
            Option("decimal", ","),
            " or ",
            Option("delimiter", ","),
        )
    return decimal != "." and (b"," not in first or _COMMA_NUMBER.fullmatch(first) is not None)


def _without_comments(lines: list[bytes], mark: str | None) -> list[bytes]:
    """Blank the lines that are no guide to the layout. `Comments` decides which are rows."""
    if mark is not None:
        return [b"" if mark and line.lstrip().startswith(mark.encode()) else line for line in lines]
    blanked = [b"" if SPACED_HASH.match(line) else line for line in lines]
    return blanked if b"".join(blanked).strip() else lines


def _first_filled(lines: list[bytes], start: int) -> int:
    return next((i for i in range(start, len(lines)) if lines[i].strip()), start)


def _sample(syntax: Syntax, lines: list[bytes], start: int, most: int = _SAMPLE_ROWS) -> list[Row]:
    rows, cells = [], 0
    for row in syntax.rows(b"\n".join([*lines[start:], b""]), start):
        rows.append(row)
        cells += len(row.cells)
        if len(rows) == most or (cells > _SAMPLE_CELLS and len(rows) > 2):
            break
    return rows


def _usual_width(rows: list[Row]) -> int:
    # Ties go to the later rows, since titles come first.
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def _evenness(rows: list[Row]) -> float:
    """The share of the rows that have the usual width."""
    width = _usual_width(rows) if rows else 0
    usual = [row for row in rows if len(row.cells) == width]
    # Rows with numbers decide, or a comma in a title would make decimal commas delimiters.
    count = sum(any(map(is_number, row.cells)) for row in usual) or len(usual) / _SAMPLE_ROWS
    return count / len(rows) if width > 1 else 0


def _tidiness(rows: list[Row]) -> bool:
    """Settles "1 0,5": split at the comma, it has a cell of two numbers."""
    words = (cell.split() for row in rows for cell in row.cells)
    return not any(len(pair) > 1 and all(map(is_number, pair)) for pair in words)


def _fit(layout: Layout) -> float:
    """The share of the rows that are as wide as the header."""
    fitting = [len(row.cells) == len(layout.names) for row in layout.sample]
    return sum(fitting) / len(fitting) if fitting else 0.5


def _by_names(
    written: list[bytes],
    lines: list[bytes],
    among: range,
    syntaxes: list[Syntax],
    names: list[str],
    comment: str | None,
) -> Iterator[tuple[int, Layout]]:
    """Each line that gives all the names, with its layout, up to the first data."""
    mark = (comment or "#").encode()
    for start in among:
        line = written[start]
        text = folded(line.decode(errors="replace").replace('""', '"'))
        if not all(folded(name).partition("[")[0] in text for name in names):
            continue
        # numpy's savetxt writes its header as a comment.
        spellings = [line, line.lstrip(mark + b" ")] if line.lstrip().startswith(mark) else [line]
        settled = False
        versions = [[*lines[:start], header, *lines[start + 1 :]] for header in spellings]
        for tried, syntax in itertools.product(versions, syntaxes):
            # Without quotes, a header is one line, and the rest need not be looked at yet.
            rows = _sample(syntax, tried if b'"' in line else tried[: start + 1], start, 1)
            if rows and all(_columns_for(name, rows[0].cells) for name in names):
                rows = _sample(syntax, tried, start)
                layout = _under(syntax, rows[0], rows[1:])
                repeats = rows[1:] and all(_columns_for(name, rows[1].cells) for name in names)
                if not repeats:
                    yield start, layout
                    below = [r for r in layout.sample[:1] if len(r.cells) == len(layout.names)]
                    settled |= any(is_number(cell) for row in below for cell in row.cells)
        # Looking further could pass over rows, to a header repeated below them.
        if settled and lines[start]:
            return


def _refuse_rows_above(file: File, above: list[bytes], layout: Layout, names: list[str]) -> None:
    """Sorting or shuffling a file moves its header down, and rows must not pass for titles."""
    width, columns = len(layout.names), [_columns_for(name, layout.names)[0] for name in names]
    rows = [row for row in _sample(layout.syntax, above, 0) if len(row.cells) == width]
    below = [row for row in layout.sample if len(row.cells) == width]
    counts = Counter((i, row.cells[i]) for row in rows + below for i in columns)
    for row in rows:
        # In "seed,42" the word stands alone, where a label would come again.
        words = [(i, row.cells[i]) for i in columns if not is_number(row.cells[i])]
        if len(words) < len(columns) and all(counts[w] > 1 and w[1].strip() for w in words):
            raise InputError(
                f"{file.name}, line {row.line + 1}: this looks like a row of data, but the header "
                f"is on line {len(above) + 1}: move the header to the top, or leave out the lines "
                "above it with the CSV option ",
                Option("skip_rows", len(above)),
            )


def _under(syntax: Syntax, header: Row, rows: list[Row]) -> Layout:
    """The layout with this header, which may be a cell narrower or wider than its rows."""
    names, start = header.cells, header.next_line
    if rows and syntax.delimiter in "| " and _RULE.fullmatch("".join(rows[0].cells)):
        start, rows = rows[0].next_line, rows[1:]
    width = _usual_width(rows) if rows else len(names)
    usual = [row for row in rows if len(row.cells) == width]
    if width < len(names) and not "".join(names[width:]).strip():
        names = names[:width]
    elif width > len(names) and not any("".join(r.cells[len(names) :]).strip() for r in usual):
        names = names + [""] * (width - len(names))
    elif width == len(names) + 1 and _have_row_names(syntax, usual):
        names = ["", *names]
    return Layout(syntax, names, start, rows)


def _have_row_names(syntax: Syntax, rows: list[Row]) -> bool:
    """R's write.table gives its column of row names no header."""
    if len({row.cells[0] for row in rows}) < len(rows):
        return False
    # Bare decimal commas add a cell too, and must not shift the columns unnoticed.
    return syntax.delimiter != "," or all(row.quoted for row in rows)


def _by_shape(
    file: File, syntax: Syntax, rows: list[Row], asked: list[Name], options: CsvOptions
) -> Layout:
    width = _usual_width(rows)
    columns = [i for i in map(position, asked) if i is not None and 0 <= i < width]
    counts = {
        i: Counter(row.cells[i].strip() for row in rows if len(row.cells) == width)
        for i in columns or range(width)
    }

    # A file of one class has no labels to show that a row without a good score is a row.
    scores = [i for i in counts if file.positive is not None and any(map(is_number, counts[i]))]

    def is_data(row: Row) -> bool:
        cells = {i: row.cells[i].strip() for i in counts if i < len(row.cells)}
        fits = (_is_faulty_score(cell) if i in scores else cell for i, cell in cells.items())
        if scores and len(row.cells) == width and any(map(str.strip, row.cells)) and all(fits):
            return True
        if cells and all(map(_stands_for_a_number, cells.values())):
            return True
        return any(
            is_number(cell) or (cell not in NO_NUMBER and counts[i][cell] > 1)
            for i, cell in cells.items()
        )

    def is_full(row: Row) -> bool:
        filled = sum(bool(cell.strip()) for cell in row.cells)
        return len(row.cells) >= width - 1 and filled >= min(2, width)

    first = 0
    if options.skip_rows is None:
        first = next((i for i, r in enumerate(rows) if len(r.cells) == width and is_data(r)), 0)
        # Rows with faulty cells, between the header and the first good row, are no titles.
        top = first
        while (
            top and len(rows[top - 1].cells) == width and any(map(is_number, rows[top - 1].cells))
        ):
            top -= 1
        if (
            top
            and len(rows[top - 1].cells) == width
            and all(map(str.strip, rows[top - 1].cells[1:]))
        ):
            first = top
    if first and is_full(rows[first - 1]) and options.header is not False:
        above = rows[first - 1]
        if len(above.cells) == width or not is_data(above):
            return _under(syntax, above, rows[first:])
    if options.header or (options.header is None and not is_data(rows[first])):
        return _under(syntax, rows[first], rows[first + 1 :])
    if options.header is None and _may_be_numbered_header(rows[first:]):
        raise InputError(
            f"{file.name}, line {rows[first].line + 1}: this could be a header or a row of data: "
            "say which with the CSV option ",
            Option("header", True),
            " or its opposite",
        )
    # A ragged row of data is no title: reading starts there, so that it is reported.
    first = next((i for i, row in enumerate(rows[:first]) if is_data(row)), first)
    return Layout(syntax, list(map(str, range(width))), rows[first].line, rows[first:])


def _stands_for_a_number(cell: str) -> bool:
    return bool(cell) and (cell in NO_NUMBER or bool(SPREADSHEET_ERROR.match(cell.encode())))


def _is_faulty_score(cell: str) -> bool:
    return not cell or _stands_for_a_number(cell) or bool(_FRACTION.match(cell))


def _may_be_numbered_header(rows: list[Row]) -> bool:
    """pandas writes 0,1,2 above columns that have no names, and 0 above a single one."""
    first = rows[0].cells
    if first in (["0"], ["", "0"]):
        return len(rows) > 1 and not any(row.cells[-1].strip().isdecimal() for row in rows[1:])
    numbers = [cell for cell in first if is_number(cell)]
    return len(numbers) > 1 and numbers == list(map(str, range(len(numbers))))
