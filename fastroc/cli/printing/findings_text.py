"""The findings of `eval` and `merge`, printed."""

from __future__ import annotations

from typing import Any

from fastroc.cli.printing.findings import SHOWN_MEASURES, Score
from fastroc.cli.printing.terminal import note
from fastroc.core import display
from fastroc.core.display import amount
from fastroc.core.pages import Extent, Page, counted, figure, interval, interval_title


def print_findings(page: Page, scores: list[Score]) -> None:
    print_totals(page, scores)
    print_figures(page, scores)
    print_details(page, scores)


def print_totals(page: Page, scores: list[Score]) -> None:
    totals = {score["name"]: _totals(page, score) for score in scores}
    alike = len(set(totals.values())) == 1
    page.paragraph(*({*totals.values()} if alike else map(": ".join, totals.items())))


def print_figures(page: Page, scores: list[Score]) -> None:
    cells = list(map(_figures, scores))
    header = list(dict.fromkeys(title for row in cells for title in row))
    page.table(header, [[row.get(title, "-") for title in header] for row in cells])


def print_details(page: Page, scores: list[Score], sliced: bool = False) -> None:
    for score in scores:
        rows = ", on all rows" if sliced else ""
        if "confusion" in score:
            _print_confusion(page, score, score["confusion"], rows)
        if "at_fpr" in score:
            limit = f" (the most recall at an FPR of at most {score['at_fpr']['max_fpr']:g})"
            _print_confusion(page, score, score["at_fpr"], limit + rows)
        if "groups" in score:
            _print_means(page, score["name"], score["groups"])


def advise(scores: list[Score]) -> None:
    for reason in dict.fromkeys(score["no_interval"] for score in scores if "no_interval" in score):
        note(f"No interval: {reason}")
    for score in scores:
        if score["auc"] is None:
            note(f"{score['name']} has no AUC, which needs both classes.")
        elif "none_under_half" in score:
            note(
                f"No value of {score['name']} is under 0.5, so it may be the score of the "
                "predicted class. The AUC needs the score of the positive class in every row."
            )
        if score["auc"] is not None and score["auc"] < 0.5:
            note(
                f"The AUC of {score['name']} is below 0.5. Check that {score['positive_label']!r} "
                "is the positive class (--pos-label), and which scores mean positive (--direction)."
            )


def _class(score: Score, role: str) -> str:
    label = score[f"{role}_label"]
    return role if label is None else f"{role} ({label})"


def _totals(page: Page, score: Score) -> str:
    rows = Extent(score["rows"], score["dropped"], score["filtered"]).told(page)
    classes = (f"{amount(score[f'{r}s'])} {_class(score, r)}" for r in ("positive", "negative"))
    by = ", by weight" if score["weighted"] else ""
    return f"{rows}{by}: {', '.join(classes)}"


def _figures(score: Score) -> dict[str, str]:
    cells = {"score": score["name"]}
    cells["approximate AUC" if score["approximate"] else "AUC"] = figure(score["auc"])
    if "auc_bounds" in score:
        low, high = score["auc_bounds"]
        cells["sure to lie in"] = display.interval(low, high, decimals=8)
    if found := score.get("interval"):
        method = " (DeLong)" * (found["method"] == "delong")
        cells[interval_title(found["level"]) + method] = interval(found["low"], found["high"])
    if "ks" in score:
        cells |= {
            "average precision": figure(score["average_precision"]),
            "KS": figure(score["ks"]),
        }
    return cells


def _print_confusion(page: Page, score: Score, table: dict[str, Any], why: str) -> None:
    tp, fp, tn, fn = (f"{cell.upper()} {amount(table[cell])}" for cell in ("tp", "fp", "tn", "fn"))
    page.table(
        ["actual", "predicted positive", "predicted negative"],
        [[_class(score, "positive"), tp, fn], [_class(score, "negative"), fp, tn]],
        title=f"{score['name']}: predicted positive if {table['rule']}{why}",
    )
    page.below("  ".join(f"{name} {display.figure(table[name])}" for name in SHOWN_MEASURES))


def _print_means(page: Page, name: str, groups: dict[str, Any]) -> None:
    means = ", ".join(
        f"{figure(mean)} {'with groups equal' if by == 'equal' else f'by {by}'}"
        for by, mean in groups["mean"].items()
    )
    counts = f"{counted(groups['count'], 'group')}, {groups['skipped']:,} skipped"
    page.paragraph(f"{name}: {counts} for having one class", f"mean AUC: {means}")
