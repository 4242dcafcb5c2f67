"""A monitor's lines and alerts, as plain lists for the page's scripts."""

from __future__ import annotations

from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.pages import records
from fastroc.core.types import Array
from fastroc.results.monitor.monitor import Monitor

MOST_POINTS = 500_000  # periods times lines, at about 20 bytes each
MIDNIGHT = " 00:00:00"
STEPS = 10_000  # in a value of 1, which is finer than a chart is


def trend_of(watch: Monitor, window: object, margin: float) -> dict[str, Any]:
    """Each model has a line for each slice. Only alerts keep their figures to the last digit."""
    table, periods = watch.table, len(watch.periods)
    names = list(zip(table["model"].to_pylist(), table["slice"].to_pylist(), strict=True))
    lines = {name: number for number, name in enumerate(dict.fromkeys(names))}
    if len(lines) * periods > MOST_POINTS:
        raise InputError(
            f"the trend has {periods:,} periods in {len(lines):,} lines, and a report holds "
            f"{MOST_POINTS:,} points: give ",
            Option("time"),
            " a coarser key, such as 'day:week', or take fewer slices",
        )
    steps = np.full((len(lines), 3, periods), np.nan)
    line = np.array([lines[name] for name in names], np.int64)
    value, low, high = (STEPS * table[column].to_numpy() for column in ("value", "low", "high"))
    steps[line, :, watch._period] = np.column_stack([value.round(), np.floor(low), np.ceil(high)])
    place_of = {period: place for place, period in enumerate(watch.periods)}
    alerts = [
        {name: row[name] for name in ("model", "slice", "value", "reference")}
        | {"period": place_of[row[watch.time]], "interval": [row["low"], row["high"]]}
        for row in records([watch.alerts])
    ]
    is_judged = np.zeros((len(lines), periods), bool)
    is_judged[line, watch._period] = table["alert"].is_valid().to_numpy()
    texts = list(map(str, watch.periods))
    if all(text.endswith(MIDNIGHT) for text in texts):  # pandas has no other type for dates
        texts = [text.removesuffix(MIDNIGHT) for text in texts]
    clock = watch._periods.clock.astype(np.float64)
    return {
        "time": watch._periods.name,
        "window": str(window),
        "margin": margin,
        "periods": texts,
        "places": ((clock - clock[0]) / (clock[-1] - clock[0] or 1)).round(5).tolist(),
        "steps": STEPS,
        "lines": [
            {"model": model, "slice": name, "points": list(map(_listed, own))}
            | {"judged": int(judged.sum()), "isLastJudged": bool(judged[-1])}
            for (model, name), own, judged in zip(lines, steps, is_judged, strict=True)
        ],
        "alerts": alerts,
    }


def _listed(values: Array) -> list[int | None]:
    return [int(value) if value == value else None for value in values.tolist()]
