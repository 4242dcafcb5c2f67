"""All the data of a page, as plain lists for its scripts."""

from __future__ import annotations

from typing import Any

from fastroc.views.report.cuts import tables_at
from fastroc.views.report.detail import Detail
from fastroc.views.report.findings import Findings
from fastroc.views.report.model import Settings, model_of
from fastroc.views.report.packing import packed


def content_of(found: Findings, settings: Settings) -> dict[str, Any]:
    rocs = found.rocs.values()
    rows, weighted = max(roc.rows for roc in rocs), any(roc.weighted for roc in rocs)
    detail = Detail.of(len(rocs), len(found.slices), rows, weighted)
    models, keys = {}, {}
    for name, roc in found.rocs.items():
        models[name], keys[name] = model_of(name, roc, found.rows.get(name), settings, detail)
    counts = {}
    for slice_name, name, roc in found.slice_rocs:
        tables = tables_at(roc._summary, keys[name])
        counts[slice_name, name] = [packed(cell, weighted) for cell in (tables.tp, tables.fp)]
    for name, model in models.items():
        model |= found.overall.figures[name]
        model["slices"] = [
            each.figures[name] | {"counts": counts[slice_name, name]}
            for slice_name, each in found.slices.items()
        ]
    return {
        "models": list(models.values()),
        "slices": [{"name": name, "tests": each.tests} for name, each in found.slices.items()],
        "tests": found.overall.tests,
        "testName": found.test_name,
        "noTests": found.no_tests,
        "targets": detail.targets._asdict(),
        "threshold": None if settings.threshold is None else str(settings.threshold),
        "level": settings.level,
        "clustered": settings.clustered,
    }
