"""Summaries with keys: building them, a year's store, and the monitor's alerts on real days."""

import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from flights import MODELS, flights, scores_of
from processes import measured
from racing import Within
from scores import scored

import fastroc

DAYS, SLICES, YEAR_ROWS = 365, 50, 100_000_000
NAMES = pa.array([f"region {number}" for number in range(SLICES)])


@pytest.mark.parametrize("text", [False, True])
def test_building(race, text):
    labels, scores = scored(10_000_000)
    keys = np.random.default_rng(1).integers(0, SLICES, len(labels))
    keys = NAMES.take(keys).dictionary_encode() if text else keys
    race(
        f"A summary of 10M rows in 50 slices, by {'text' if text else 'number'}",
        lambda: fastroc.summaries(labels, scores, by={"key": keys}).rows,
        Within("roc", 2),
        peers={"roc": lambda: fastroc.roc(labels, scores).rows},
    )


def one_day(day):
    random, rows = np.random.default_rng(day), YEAR_ROWS // DAYS
    labels = random.random(rows) < 0.1
    return pa.table(
        {
            "y": labels,
            "s": 1 / (1 + np.exp(2.5 - random.standard_normal(rows) - 1.3 * labels)),
            "day": np.full(rows, np.datetime64("2026-01-01") + day),
            "region": NAMES.take(random.integers(0, SLICES, rows)),
        }
    )


def test_a_year_of_days(record, tmp_path):
    errors, widths = [], []
    for day in range(DAYS):
        rows = one_day(day)
        kept = fastroc.summaries("y", "s", data=rows, by=["day", "region"], approximate=True)
        kept.save(tmp_path / f"{day}.roc")
        found = kept.evaluate("auc", by="region", level=None).table.to_pandas()
        exact = fastroc.evaluate("y", "s", data=rows, by="region", figures="auc", level=None)
        errors.append((found.value - exact.table["value"].to_numpy()).abs().max())
        widths.append((found.high - found.value).max())
    size = sum(file.stat().st_size for file in tmp_path.iterdir()) / 1e6
    record("365 days of 50 slices from 100M rows, approximate", f"sure to ±{max(widths):.4f}")
    record("", f"{size:.0f} MB", "100 MB", size <= 100)
    record("", f"the worst AUC is off by {max(errors):.5f}", "0.001", max(errors) <= 0.001)

    command = [sys.executable, "-m", "fastroc", "monitor", tmp_path, "--memory", "512MiB"]
    command += ["--time", "day", "--window", "28d", "--each", "region", "--margin", "0.02"]
    runs = [measured(command) for _ in range(4)][1:]
    seconds, peak = np.median([run.seconds for run in runs]), max(run.peak for run in runs) / 2**20
    record("All 28-day windows of that store, by slice", "the whole of `fastroc monitor`")
    record("", f"{seconds:.1f} s", "5 s", seconds <= 5)
    record("", f"{peak:.0f} MiB", "512 MiB", peak <= 512)


def alerts_of(rows, margin):
    kept = fastroc.summaries("y", "s", data=rows, by=["date", "carrier"])
    return kept.monitor("date", "7d", each="carrier", margin=margin).alerts.to_pandas()


def with_fall(rows, carrier, start):
    """From that day on, so many of the carrier's scores are shuffled that its AUC falls by 0.15."""
    own = rows[(rows.carrier == carrier) & (rows.date >= start)]
    random, share = np.random.default_rng(0), 0.15 / (fastroc.roc_auc(own.y, own.s) - 0.5)
    chosen = own.index[random.random(len(own)) < share]
    scores = rows.s.to_numpy().copy()
    scores[chosen] = random.permutation(scores[chosen])
    return rows.assign(s=scores)


@pytest.mark.parametrize("margin", [0, 0.02])
@pytest.mark.parametrize("model", MODELS)
def test_alerts_on_a_year_of_flights(record, model, margin):
    rows, delays = flights(), []
    rows = rows[["date", "carrier", "y"]].assign(s=scores_of(rows, MODELS[model]))
    share = alerts_of(rows, margin).date.nunique() / rows.date.nunique()
    for carrier in rows.carrier.value_counts().index[:4]:
        for start in pd.date_range("2013-03-10", periods=5, freq="60D"):
            alerts = alerts_of(with_fall(rows, carrier, start), margin)
            named = alerts.date[(alerts.carrier == carrier) & (alerts.date >= start)]
            delays.append((named.min() - start).days + 1 if len(named) else np.inf)
    auc, in_time = fastroc.roc_auc(rows.y, rows.s), sum(delay <= 7 for delay in delays)
    work = f"Flights by day and carrier, a model {model} (AUC {auc:.2f}), margin {margin}"
    record(work, f"a fall of 0.15 is named on day {np.median(delays):g} at the median")
    record("", f"alerts on {share:.1%} of days", "5%", share <= 0.05)
    record(
        "", f"{in_time} of {len(delays)} falls named within a week", "all", in_time == len(delays)
    )
