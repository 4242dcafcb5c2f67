"""The data of one label's charts and tables, as plain lists for the page's scripts."""

from __future__ import annotations

from typing import Any

from fastroc.views.report.cuts import tables_at
from fastroc.views.report.detail import Detail
from fastroc.views.report.findings import Curves, Findings
from fastroc.views.report.model import Settings, model_of
from fastroc.views.report.packing import packed


def content_of(
    found: Findings, curves: Curves, settings: Settings, classes: int = 1
) -> dict[str, Any]:
    """So many classes share the room of one file."""
    rocs, content, keys = curves.rocs.values(), found.listed(), {}
    rows, weighted = max(roc.rows for roc in rocs), any(roc.weighted for roc in rocs)
    detail = Detail.of(len(rocs), len(found.slices), rows, weighted, classes)
    models = dict(zip(curves.rocs, content["models"], strict=True))
    for name, roc in curves.rocs.items():
        charts, keys[name] = model_of(roc, curves.rows.get(name), settings, detail)
        models[name] |= charts if roc.exact else charts | {"bounds": roc.auc_bounds()}
    places = {name: place for place, name in enumerate(found.slices)}
    for slice_name, name, roc in curves.slice_rocs:
        tables = tables_at(roc._summary, keys[name])
        counts = [packed(cell, weighted) for cell in (tables.tp, tables.fp)]
        models[name]["slices"][places[slice_name]]["counts"] = counts
    return content | {"targets": detail.targets._asdict()}
