"""PSI and KS between two sets of scores, against plain numpy and scipy."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ks_2samp

import fastroc
from fastroc import InputError

RANDOM = np.random.default_rng(0)
BEFORE, NOW = RANDOM.normal(size=2000), RANDOM.normal(0.3, 1.2, size=1500)


def plain_psi(before, now, bins=10):
    edges = np.quantile(before, np.arange(1, bins) / bins, method="inverted_cdf")
    p, q = (np.bincount(edges.searchsorted(s), minlength=bins) / len(s) for s in (before, now))
    return np.sum((q - p) * np.log(q / p))


def roc_of(scores, **keywords):
    return fastroc.roc(np.arange(len(scores)) % 2, scores, **keywords)


def figures(found):
    return found.psi, found.ks, found.psi_by_chance, found.table.to_pydict()


@pytest.mark.parametrize("bins", [2, 8, 10])
def test_psi_and_ks_match_their_definitions(bins):
    found = fastroc.drift(BEFORE, NOW, bins)
    assert found.psi == pytest.approx(plain_psi(BEFORE, NOW, bins), rel=1e-12)
    assert found.ks == pytest.approx(ks_2samp(BEFORE, NOW).statistic, rel=1e-12)
    assert found.table["reference_rows"].to_pylist() == [2000 // bins] * bins


TIED = st.lists(
    st.sampled_from([-np.inf, -1.0, 0.0, 0.5, 2.0, 3.0, np.inf]), min_size=1, max_size=30
)


@settings(max_examples=60)
@given(TIED, TIED, st.integers(2, 12))
def test_bins_hold_every_row_once_and_never_split_a_tie(before, now, bins):
    found = fastroc.drift(before, now, bins)
    rows = found.table.to_pylist()
    assert len(rows) <= bins
    for name, scores in ("reference_rows", before), ("current_rows", now):
        inside = [sum(row["low"] <= score <= row["high"] for score in scores) for row in rows]
        assert inside == [row[name] for row in rows]
        assert sum(inside) == len(scores)
    assert 0 <= found.psi < np.inf
    assert fastroc.drift(before, before, bins).psi == 0


@pytest.mark.parametrize("moved", [0.1, 0.9])
def test_a_constant_score_that_moves_either_way_has_drifted(moved):
    found = fastroc.drift([0.5] * 100, [moved] * 100)
    assert (found.ks, found.psi > 5) == (1, True)


def test_every_way_in_gives_the_same_figures(tmp_path):
    expected = figures(fastroc.drift(BEFORE, NOW))
    pd.DataFrame({"s": BEFORE}).to_parquet(tmp_path / "before.parquet")
    pd.DataFrame({"s": NOW}).to_csv(tmp_path / "now.csv", index=False)
    roc_of(BEFORE).save(tmp_path / "before.roc")
    stream = ({"s": part} for part in np.array_split(NOW, 7))
    for found in (
        fastroc.drift(roc_of(BEFORE), roc_of(NOW)),
        fastroc.drift(roc_of(BEFORE, direction="lower"), NOW),
        fastroc.drift(roc_of(BEFORE, approximate=True), NOW.tolist()),
        fastroc.drift(tmp_path / "before.parquet", tmp_path / "now.csv", score="s"),
        fastroc.drift(tmp_path / "before.roc", stream, score="s"),
    ):
        assert figures(found) == expected


def test_scores_past_the_memory_limit_and_sketches():
    before, now = RANDOM.normal(size=250_000), RANDOM.normal(0.1, size=200_000)
    whole = fastroc.drift(before, now)
    assert whole.psi == pytest.approx(plain_psi(before, now), rel=1e-12)
    assert figures(fastroc.drift(before, now, memory="8MiB")) == figures(whole)
    sketched = fastroc.drift(roc_of(before, approximate=True), now)
    assert not sketched.exact
    assert whole.ks - 1e-3 < sketched.ks <= whole.ks
    assert sketched.psi == pytest.approx(whole.psi, rel=0.02)


def test_counts_are_repeated_rows_and_unknown_weights_give_no_chance():
    counts = RANDOM.integers(0, 4, len(BEFORE))
    expected = fastroc.drift(BEFORE.repeat(counts), NOW)
    counted = roc_of(BEFORE, sample_weight=counts, weight_kind="counts")
    assert figures(fastroc.drift(counted, NOW))[:3] == pytest.approx(figures(expected)[:3])
    tenths = roc_of(BEFORE, sample_weight=np.full(len(BEFORE), 0.1))
    assert fastroc.drift(tenths, NOW).psi_by_chance is None
    sampled, plain = fastroc.drift(tenths, NOW, weight_kind="sampling"), fastroc.drift(BEFORE, NOW)
    assert figures(sampled)[:3] == pytest.approx(figures(plain)[:3])


def test_chance_passes_its_limits_about_once_in_twenty():
    random = np.random.default_rng(1)
    runs = [fastroc.drift(random.random(1000), random.random(600)) for _ in range(300)]
    assert 0.025 <= np.mean([run.psi > run.psi_by_chance for run in runs]) <= 0.08
    assert 0.02 <= np.mean([run.ks > run.ks_by_chance for run in runs]) <= 0.08


@pytest.mark.parametrize("memory", [None, "8MiB"])
def test_each_slice_is_compared_with_its_own_reference(tmp_path, memory):
    before = pd.DataFrame({"s": BEFORE, "psi": RANDOM.choice(["a", "gone", None], len(BEFORE))})
    now = pd.DataFrame({"s": NOW, "psi": RANDOM.choice(["new", "a", None], len(NOW))})
    now.to_csv(tmp_path / "now.csv", index=False)
    found = fastroc.drift(before, tmp_path / "now.csv", score="s", by="psi", memory=memory)
    assert figures(found) == figures(fastroc.drift(BEFORE, NOW))
    rows = {row["slice"]: row for row in found.slices.to_pylist()}
    assert list(rows) == ["all", "psi=a", "psi=gone", "psi=(missing)", "psi=new"]
    assert found.slices["key_psi"].to_pylist() == [None, "a", "gone", None, "new"]
    for name, pick in ("psi=a", lambda k: k == "a"), ("psi=(missing)", pd.isna):
        expected = plain_psi(before.s[pick(before.psi)], now.s[pick(now.psi)])
        assert rows[name]["psi"] == pytest.approx(expected, rel=1e-12)
    assert rows["psi=gone"]["note"] == "no rows in the current set"
    assert rows["psi=new"]["psi"] is None
    assert json.loads(json.dumps(found.to_dict()))["slices"][1] == rows["psi=a"]
    assert "no rows in the reference" in str(found)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: fastroc.drift([], NOW), "reference has no rows"),
        (lambda: fastroc.drift(BEFORE, [0.1, np.nan]), "current is NaN"),
        (lambda: fastroc.drift(BEFORE, NOW, bins=1), "2 or more"),
        (lambda: fastroc.drift(roc_of(BEFORE), {"s": NOW}, score="s", by="k"), "needs rows"),
        (lambda: fastroc.drift(roc_of(BEFORE), roc_of(NOW), where={"k": 1}), "needs rows"),
        (lambda: fastroc.drift({"s": BEFORE}, {"s": NOW}, score=NOW), "must be a name"),
        (lambda: fastroc.drift(roc_of(BEFORE), roc_of(NOW, direction="lower")), "direction"),
    ],
)
def test_what_cannot_be_compared_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
