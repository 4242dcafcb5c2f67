"""What `eval` and `merge` find, as the document that `--json` prints."""

from __future__ import annotations

import dataclasses
from typing import Any

import fastroc
from fastroc.cli.printing import slices
from fastroc.cli.slicing import is_same_figure

Score = dict[str, Any]

SHOWN_MEASURES = ("tpr", "fpr", "precision", "npv", "accuracy", "f1", "mcc")
FIRST_GROUPS = 10


def totals(name: str, roc: fastroc.Roc) -> dict[str, Any]:
    negative, positive = roc.classes
    return {
        "name": name,
        "rows": roc.rows,
        "dropped": roc.dropped,
        "filtered": roc.filtered,
        "positives": roc.positives,
        "negatives": roc.negatives,
        "positive_label": positive,
        "negative_label": negative,
        "weighted": roc.weighted,
        "approximate": not roc.exact,
    }


def figures(roc: fastroc.Roc, level: float, only_auc: bool, delong: bool = False) -> dict[str, Any]:
    if not roc.exact:
        return {"auc": roc.auc(), "auc_bounds": roc.auc_bounds()}
    if only_auc:
        return {"auc": roc.auc()}
    seen = roc.overview(level)
    estimate = roc.auc_interval(level, "delong") if delong and seen.interval else seen.interval
    interval = estimate and dataclasses.asdict(estimate)
    found: dict[str, Any] = {"auc": seen.auc, "interval": interval}
    if _is_top_class_score(roc):
        found["none_under_half"] = True
    if seen.no_interval:
        found["no_interval"] = seen.no_interval.with_flags()
    return {**found, "average_precision": seen.average_precision, "ks": seen.ks}


def _is_top_class_score(roc: fastroc.Roc) -> bool:
    """Whether these look like the predicted class's probabilities, which are never under 0.5."""
    least, most = roc.score_range
    return roc.rows >= 10 and isinstance(least, float) and 0.5 <= least < most <= 1


def figures_of_shard(
    roc: fastroc.Roc, level: float, only_auc: bool, delong: bool = False
) -> dict[str, Any]:
    """Rows that are saved for merging, or counted at a threshold, may lack a class."""
    return (
        figures(roc, level, only_auc, delong) if roc.positives and roc.negatives else {"auc": None}
    )


def table(confusion: fastroc.Confusion) -> dict[str, Any]:
    fields = ("threshold", "strict", "rule", "tp", "fp", "tn", "fn", *SHOWN_MEASURES)
    return {"slice": slices.ALL} | {field: getattr(confusion, field) for field in fields}


def groups(found: fastroc.GroupAucs) -> dict[str, Any]:
    scored = found.groups > found.skipped
    more = max(0, found.groups - FIRST_GROUPS)
    rest = {"note": f"{more:,} more groups are not in first: table holds all"} if more else {}
    return {
        "count": found.groups,
        "skipped": found.skipped,
        "mean": {by: found.mean(by) if scored else None for by in ("rows", "pairs", "equal")},
        "first": found.head(FIRST_GROUPS).to_pylist(),
        "more": more,
        **rest,
    }


def add_evaluated(
    scores: list[Score], result: fastroc.Evaluation, by: bool, clustered: bool
) -> None:
    """Add the means over the groups. With clusters, the plain interval would be too narrow."""
    overall = slices.on_all_rows(result.iter_tables())
    aucs = {row["model"]: row for row in overall if is_same_figure(row["figure"], "auc")}
    for score in scores:
        row = aucs.get(score["name"])
        if by and row:
            score["groups"] = groups(result.groups[score["name"]])
        if clustered and score.get("interval"):
            if row and row["low"] is not None:
                score["interval"] |= {name: row[name] for name in ("low", "high", "std_error")}
            else:
                score["interval"] = None


def document(scores: list[dict[str, Any]]) -> dict[str, Any]:
    return {key: scores[0][key] for key in ("rows", "dropped", "filtered")} | {"scores": scores}
