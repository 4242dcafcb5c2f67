"""What `eval` and `merge` find, as the document that `--json` prints."""

from __future__ import annotations

import dataclasses
from typing import Any

import fastroc

SHOWN_MEASURES = ("tpr", "fpr", "precision", "npv", "accuracy", "f1", "mcc")
FIRST_GROUPS = 10


def totals(name: str, roc: fastroc.Roc) -> dict[str, Any]:
    negative, positive = roc.classes
    return {
        "name": name,
        "rows": roc.rows,
        "dropped": roc.dropped,
        "filtered": 0,
        "positives": roc.positives,
        "negatives": roc.negatives,
        "positive_label": positive,
        "negative_label": negative,
        "weighted": roc.weighted,
        "approximate": not roc.exact,
    }


def figures(roc: fastroc.Roc, level: float, only_auc: bool) -> dict[str, Any]:
    if not roc.exact:
        return {"auc": roc.auc(), "auc_bounds": roc.auc_bounds()}
    if only_auc:
        return {"auc": roc.auc()}
    seen = roc.overview(level)
    interval = seen.interval and dataclasses.asdict(seen.interval)
    found: dict[str, Any] = {"auc": seen.auc, "interval": interval}
    if seen.no_interval:
        found["no_interval"] = seen.no_interval.with_flags()
    return {**found, "average_precision": seen.average_precision, "ks": seen.ks}


def figures_of_shard(roc: fastroc.Roc, level: float, only_auc: bool) -> dict[str, Any]:
    """Rows that are saved for merging, or counted at a threshold, may lack a class."""
    return figures(roc, level, only_auc) if roc.positives and roc.negatives else {"auc": None}


def table(confusion: fastroc.Confusion) -> dict[str, Any]:
    fields = ("threshold", "strict", "rule", "tp", "fp", "tn", "fn", *SHOWN_MEASURES)
    return {field: getattr(confusion, field) for field in fields}


def groups(found: fastroc.GroupAucs) -> dict[str, Any]:
    scored = found.groups > found.skipped
    more = max(0, found.groups - FIRST_GROUPS)
    rest = {"note": f"{more:,} more groups are not in first: --output writes all"} if more else {}
    return {
        "count": found.groups,
        "skipped": found.skipped,
        "mean": {by: found.mean(by) if scored else None for by in ("rows", "pairs", "equal")},
        "first": found.head(FIRST_GROUPS).to_pylist(),
        "more": more,
        **rest,
    }


def document(scores: list[dict[str, Any]]) -> dict[str, Any]:
    return {key: scores[0][key] for key in ("rows", "dropped", "filtered")} | {"scores": scores}
