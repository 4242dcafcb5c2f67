"""The findings of `eval` and `merge`, printed."""

from __future__ import annotations

import math
from typing import Any

from fastroc.cli.findings import SHOWN_MEASURES, document
from fastroc.cli.terminal import amount, figure, note, print_json, print_table, say

Score = dict[str, Any]


def show(scores: list[Score], as_json: bool) -> None:
    if as_json:
        print_json(document(scores))
    else:
        _print_findings(scores)
    _print_advice(scores)


def _print_findings(scores: list[Score]) -> None:
    totals = {score["name"]: _totals(score) for score in scores}
    alike = len(set(totals.values())) == 1
    say(*({*totals.values()} if alike else map(": ".join, totals.items())), "")
    cells = list(map(_figures, scores))
    header = list(dict.fromkeys(title for row in cells for title in row))
    print_table(header, [[row.get(title, "-") for title in header] for row in cells])
    for score in scores:
        if "confusion" in score:
            _print_confusion(score, score["confusion"], "")
        if "at_fpr" in score:
            limit = f" (the most recall at an FPR of at most {score['at_fpr']['max_fpr']:g})"
            _print_confusion(score, score["at_fpr"], limit)
        if "groups" in score:
            _print_groups(score["name"], score["groups"])


def _print_advice(scores: list[Score]) -> None:
    for reason in dict.fromkeys(score["no_interval"] for score in scores if "no_interval" in score):
        note(f"No interval: {reason}")
    for score in scores:
        if score["auc"] is None:
            note(f"{score['name']} has no AUC, which needs both classes.")
        elif score["auc"] < 0.5:
            note(
                f"The AUC of {score['name']} is below 0.5. Check that {score['positive_label']!r} "
                "is the positive class (--pos-label), and which scores mean positive (--direction)."
            )


def _class(score: Score, role: str) -> str:
    label = score[f"{role}_label"]
    return role if label is None else f"{role} ({label})"


def _totals(score: Score) -> str:
    dropped = f" ({score['dropped']:,} more dropped as missing)" if score["dropped"] else ""
    classes = (f"{amount(score[f'{r}s'])} {_class(score, r)}" for r in ("positive", "negative"))
    by = ", by weight" if score["weighted"] else ""
    return f"{score['rows']:,} rows{dropped}{by}: {', '.join(classes)}"


def _figures(score: Score) -> dict[str, str]:
    cells = {"score": score["name"]}
    cells["approximate AUC" if score["approximate"] else "AUC"] = figure(score["auc"])
    if "auc_bounds" in score:
        low, high = score["auc_bounds"]
        # Rounded outward, so that the bounds as printed still hold.
        ends = math.floor(low * 1e8) / 1e8, math.ceil(high * 1e8) / 1e8
        cells["sure to lie in"] = "{:.8f} to {:.8f}".format(*ends)
    if interval := score.get("interval"):
        title = f"{interval['level'] * 100:g}% interval"
        cells[title] = f"{figure(interval['low'])} to {figure(interval['high'])}"
    if "ks" in score:
        cells |= {
            "average precision": figure(score["average_precision"]),
            "KS": figure(score["ks"]),
        }
    return cells


def _print_confusion(score: Score, table: dict[str, Any], why: str) -> None:
    say("", f"{score['name']}: predicted positive if {table['rule']}{why}")
    tp, fp, tn, fn = (f"{cell.upper()} {amount(table[cell])}" for cell in ("tp", "fp", "tn", "fn"))
    print_table(
        ["actual", "predicted positive", "predicted negative"],
        [[_class(score, "positive"), tp, fn], [_class(score, "negative"), fp, tn]],
    )
    say("  ".join(f"{name} {table[name]:.4g}" for name in SHOWN_MEASURES))


def _print_groups(name: str, groups: dict[str, Any]) -> None:
    means = ", ".join(
        f"{figure(mean)} {'with groups equal' if by == 'equal' else f'by {by}'}"
        for by, mean in groups["mean"].items()
    )
    counts = f"{groups['count']:,} groups, {groups['skipped']:,} skipped for having one class"
    say("", f"{name}: {counts}", f"mean AUC: {means}")
    if first := groups["first"]:
        rows = [list(group.values()) for group in first]
        cells = [[*map(str, row[:-3]), *map(amount, row[-3:-1]), figure(row[-1])] for row in rows]
        print_table([*list(first[0])[:-1], "AUC"], cells, names=len(rows[0]) - 3)
    if more := groups["count"] - len(first):
        say(f"and {more:,} more; --output writes them all")
