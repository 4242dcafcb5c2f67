"""An evaluation as a table for readers: in a terminal, a notebook, Markdown or LaTeX."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from fastroc.core import display
from fastroc.core.lazy import pa
from fastroc.core.result import SHOWN_ROWS, Printout
from fastroc.results.differences import names_of_tests
from fastroc.results.evaluation.ranking import BEST, NOT_WORSE
from fastroc.results.evaluation.tables import Plan, has_delong_test

_SHOWN_NOTES = 3

Record = Mapping[str, Any]


class Style(NamedTuple):
    table: Callable[..., str]
    text: Callable[[str], str]
    marks: Mapping[int, str]  # each with {} for the value
    paragraph: str


MARKDOWN = Style(
    display.markdown_table, display.markdown_text, {BEST: "**{}**", NOT_WORSE: "{}†"}, "\n\n{}"
)
LATEX = Style(
    display.latex_table,
    display.latex_text,
    {BEST: r"\textbf{{{}}}", NOT_WORSE: r"{}$^\dagger$"},
    "\n\n{{\\footnotesize {}}}",
)


def _with_interval(value: str, record: Record, decimals: int = 4, signed: bool = False) -> str:
    bounds = display.interval(record["low"], record["high"], decimals, signed=signed)
    return f"{value} ({bounds})" if bounds else value


def axes_of(plan: Plan) -> tuple[str, ...]:
    """Of a table's rows, the slowest first."""
    return "slice", *["target"] * bool(plan.targets), "model", "figure"


def _grid(
    records: Sequence[Record], cells: Sequence[str], plan: Plan, across: str, sizes: bool
) -> tuple[list[list[str]], int]:
    """Rows of cells with one axis of the table across, and how many columns name a row."""
    names = {
        axis: list(dict.fromkeys(record[axis] for record in records)) for axis in axes_of(plan)
    }
    down = [axis for axis, own in names.items() if len(own) > 1 and axis != across]
    down = down or ["figure" if across == "model" else "model"]
    sizes = sizes and "slice" in down
    lines: dict[tuple[str, ...], dict[str, str]] = {}
    for record, cell in zip(records, cells, strict=True):
        leading = *(record[axis] for axis in down), *[display.amount(record["rows"])] * sizes
        lines.setdefault(leading, {})[record[across]] = cell
    rows = [
        [*leading, *(own.get(name, "") for name in names[across])] for leading, own in lines.items()
    ]
    return [[*down, *["rows"] * sizes, *names[across]], *rows], len(down)


def typeset(
    style: Style,
    plan: Plan,
    table: pa.Table,
    across: str,
    intervals: bool,
    decimals: int,
) -> str:
    """The table's last column has each row's mark."""
    records, cells, marks = table.to_pylist(), [], table.columns[-1].to_numpy()
    for record, mark in zip(records, marks.tolist(), strict=True):
        value = style.marks.get(mark, "{}").format(display.figure(record["value"], decimals))
        cells.append(
            display.Markup(_with_interval(value, record, decimals) if intervals else value)
        )
    rows, left = _grid(records, cells, plan, across, sizes=False)
    legend = []
    if len(plan.names) == 1 and across != "figure":
        legend.append(style.text(f"Figure: {plan.names[0]}."))
    if intervals and plan.level is not None:
        legend.append(style.text(f"{100 * plan.level:g}% intervals in brackets."))
    if (marks == BEST).any():
        legend.append(style.marks[BEST].format("Bold") + ": the best model.")
    if (marks == NOT_WORSE).any() and plan.level is not None:
        test = f"{tests_named(plan)} at {1 - plan.level:g}, after Holm's adjustment"
        legend.append(style.marks[NOT_WORSE].format("") + f": not shown to be worse ({test}).")
    all_pairs = len(plan.models) * (len(plan.models) - 1) // 2
    if plan.level is not None and 0 < len(plan.pairs) < all_pairs:
        legend.append("Only pairs with the baseline were tested.")
    note = style.paragraph.format(" ".join(legend)) if legend else ""
    return style.table(rows, left=left) + note + "\n"


def slices_to_print(plan: Plan) -> int:
    return max(1, SHOWN_ROWS // len(plan.models))


def figures_printout(caption: str, plan: Plan, table: pa.Table, lines: int) -> Printout:
    """`table` holds at least the first of so many lines, which each have all the figures."""
    records = table[: max(SHOWN_ROWS, len(plan.models)) * len(plan.names)].to_pylist()
    cells = [_with_interval(display.figure(record["value"]), record) for record in records]
    rows, left = _grid(records, cells, plan, "figure", sizes=True)
    footer = []
    if lines > (shown := min(len(rows) - 1, SHOWN_ROWS)):
        footer.append(f"{shown} of {lines:,} lines are shown: `table` or to_pandas() gives all.")
    noted = [record for record in records if record["note"]]
    footer += [
        f"{', '.join(record[axis] for axis in axes_of(plan))}: {record['note']}"
        for record in noted[:_SHOWN_NOTES]
    ]
    if len(noted) > _SHOWN_NOTES:
        footer.append("More notes are in the column `note` of `table`.")
    return Printout(caption, rows[: SHOWN_ROWS + 1], "\n".join(footer), left)


def differences_printout(plan: Plan, table: pa.Table, slices: int) -> Printout:
    """`table` holds the differences on all rows."""
    is_tested = bool(plan.level and plan.has_rows)
    named = [*["target"] * bool(plan.targets), "model", "baseline", "figure"]
    rows = [[*named, "difference", *["adjusted p"] * is_tested]]
    for record in table[:SHOWN_ROWS].to_pylist():
        difference = display.figure(record["difference"], signed=True)
        rows.append(
            [
                *(record[name] for name in named),
                _with_interval(difference, record, signed=True),
                *[display.p_value(record["p_adjusted"])] * is_tested,
            ]
        )
    footer = "The slices' are in `differences`." * (slices > 1)
    if len(table) > SHOWN_ROWS:
        footer = f"{SHOWN_ROWS} of {len(table):,} are shown: `differences` gives all."
    footer += "" if plan.has_rows else " " * bool(footer) + "A paired test needs the rows."
    method = f", by the {tests_named(plan)}" if is_tested else ""
    return Printout(f"Differences on all rows{method}", rows, footer, len(named))


def tests_named(plan: Plan) -> str:
    published, otherwise = names_of_tests(plan.method, plan.design.clustered)
    if plan.method != "delong":
        return f"{otherwise} test"
    others = not all(map(has_delong_test, plan.figures))
    return f"{published} test" + f" for an AUC, and else the {otherwise} test" * others
