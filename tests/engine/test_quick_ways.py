"""Each way that skips work gives what the usual way gives, and steps aside for odd input."""

from unittest import mock

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import datasets, on_path

import fastroc
from fastroc import metrics
from fastroc.core.options import Options
from fastroc.curves import bins, thresholds
from fastroc.curves.points import Points
from fastroc.engine import small_calls
from fastroc.execution.budget import Budget
from fastroc.inputs.keys.layout import Layout
from fastroc.inputs.labelling import two_labels
from fastroc.inputs.scale import Scale
from fastroc.kernels.sort.merging import interleave_rows
from fastroc.summary.builders import collector
from fastroc.summary.builders.sorted_runs import SortedRuns

pytestmark = pytest.mark.kernels

RANDOM = np.random.default_rng(0)
Y = RANDOM.random(300) < 0.4
S, W = (RANDOM.standard_normal(300) + Y).round(2), RANDOM.integers(0, 5, 300) / 2


def outcome(call):
    try:
        return repr(call())
    except fastroc.InputError as error:
        return str(error)


def described(roc):
    counts = roc._summary.metadata, roc.positives, roc.negatives, roc.classes
    return (
        counts,
        [(each.dtype, each.tolist()) for each in roc.curve()],
        roc.overview()[:4],
        roc.average_precision(),
    )


# Each holds the arguments, the keywords, and whether the short way takes them.
SMALL_CALLS = {
    "bools": (Y, S, {}, True),
    "signs, lower": (2 * Y - 1, S, {"direction": "lower"}, True),
    "a positive label": (Y + 1.0, S.astype("f4"), {"pos_label": 1}, True),
    "a spelled label": (Y + 1, (S * 100).astype("i4"), {"pos_label": "2"}, True),
    "text": (np.where(Y, "ill", "well"), S, {"pos_label": "ill"}, True),
    "a column of a matrix": (Y, np.stack([S, S], axis=1)[:, 1], {"memory": "8MiB"}, True),
    "weights": (Y, S, {"sample_weight": W, "weight_kind": "sampling"}, True),
    "pandas": (pd.Series(Y), pd.Series(S), {"sample_weight": pd.Series(W)}, True),
    "Polars": (pl.Series(Y), pl.Series(S), {}, True),
    "a pandas frame": ("y", "s", {"data": pd.DataFrame({"y": Y, "s": S})}, True),
    "a Polars frame": ("y", "s", {"data": pl.DataFrame({"y": Y, "s": S})}, True),
    "a filter": (
        "y",
        "s",
        {"data": pl.DataFrame({"y": Y, "s": S, "w": W}), "where": {"w": 1}},
        False,
    ),
    "the label as the score": ("y", "y", {"data": pl.DataFrame({"y": Y * 1})}, False),
    "other indexes": (pd.Series(Y), pd.Series(S)[::-1], {}, False),
    "a null": (pl.Series(Y), pl.Series([None, *S[1:]]), {"missing": "drop"}, False),
    "NaN": (Y, np.append(S[1:], np.nan), {"missing": "drop"}, False),
    "a mask": (Y, np.ma.masked_greater(S, 1), {}, False),
    "a negative weight": (Y, S, {"sample_weight": W - 0.5}, False),
    "no weight": (Y, S, {"sample_weight": 0 * W}, False),
    "three labels": (Y + (S > 1) * 1, S, {"pos_label": 1}, False),
    "an unknown label": (Y, S, {"pos_label": 7}, False),
    "unclear labels": (Y + 1, S, {}, False),
    "unequal lengths": (Y[1:], S, {}, False),
    "keys that differ only in their last bits": (
        Y,
        np.append(RANDOM.permutation(299), 2**62),
        {"sample_weight": W},
        False,
    ),
}


@pytest.mark.parametrize("case", SMALL_CALLS)
def test_a_small_call_gives_what_the_usual_way_does(case):
    labels, scores, keywords, short = SMALL_CALLS[case]
    calls = [
        lambda: fastroc.roc_auc(labels, scores, **keywords),
        lambda: described(fastroc.roc(labels, scores, **keywords)),
    ]
    with (
        mock.patch.object(small_calls, "_is_usual", return_value=False),
        mock.patch("fastroc.api.auc.are_ready", return_value=False),
    ):
        expected = list(map(outcome, calls))
    assert list(map(outcome, calls)) == expected
    shared = dict(keywords)
    weights, data = shared.pop("sample_weight", None), shared.pop("data", None)
    assert (
        small_calls.summary(labels, scores, weights, data, Options.of(shared)) is not None
    ) == short


def test_a_small_call_reports_its_progress():
    calls = []
    fastroc.roc(Y, S, progress=lambda done, total: calls.append(done))
    assert calls[-1] == len(Y)


@given(
    st.lists(st.text("ab\0é", max_size=3), min_size=1, max_size=3),
    st.lists(st.integers(0, 2), min_size=1, max_size=9),
    st.sampled_from(["U", "S", "O", "T"]),
)
def test_two_texts_are_found_if_and_only_if_there_are_no_more(pool, picks, kind):
    texts = [pool[pick % len(pool)].encode() for pick in picks]
    labels = np.array(texts if kind == "S" else [text.decode() for text in texts], kind)
    with mock.patch.multiple(two_labels, JOINED_FROM=0, STRIP=2):
        found = two_labels.two_texts(labels)
    if found is not None:
        assert [found[1][code] for code in found[0]] == labels.tolist()
    else:
        assert len(set(labels.tolist())) > 2 or any(b"\0" in text for text in texts)


@pytest.mark.parametrize("odd", [None, np.nan, pd.NA, 1, ["a"]])
def test_objects_that_are_not_text_are_left_to_the_usual_way(odd):
    labels = np.array(["a", "a", "a"], object)
    labels[1] = odd
    with mock.patch.object(two_labels, "JOINED_FROM", 0):
        assert two_labels.two_texts(labels) is None


@given(*[st.lists(st.integers(0, 30), min_size=1, max_size=40)] * 2, st.integers(-40, 40))
def test_the_merge_of_four_stretches_counts_each_key(positives, negatives, apart):
    sides = np.sort(positives) + apart, np.sort(negatives)
    out = np.empty((3, len(positives) + len(negatives)), np.int64)
    keys, *counts = out[:, : interleave_rows(*sides, *out)]
    assert np.array_equal(keys, np.union1d(*sides))
    for side, count in zip(sides, counts, strict=True):
        assert np.array_equal(keys.repeat(count), side)


@settings(max_examples=40)
@given(datasets(types=["float64", "int64"], most=80), st.sampled_from(["higher", "lower"]))
def test_blocks_that_are_not_read_change_no_threshold_and_no_bin(data, direction):
    if data.weights is not None:  # whose sums are exact, wherever they are cut
        data = data._replace(weights=np.ceil(data.weights))

    def answers(roc):
        rules = [roc.best_threshold(rule) for rule in ("youden", "closest_topleft", "f")]
        rules.append(roc.best_threshold("cost", cost_fn=3, prevalence=0.1))
        tables = [roc.gains(2, by=by).to_pydict() for by in ("count", "width")]
        return repr([[(each.threshold, each.tp, each.fp) for each in rules], tables])

    with on_path("threads and blocks"):
        roc = data.call(fastroc.roc, direction=direction, threads=1)
        found = answers(roc)
    with (
        mock.patch.object(thresholds, "promising_blocks", return_value=None),
        mock.patch.object(thresholds, "promising_points", lambda span, _: Points.of(span)),
        mock.patch.object(bins, "_inner_blocks", lambda summary, *_: np.full(len(summary), -1)),
    ):
        assert found == answers(roc)


def test_rows_that_are_sorted_while_more_are_read_may_widen_or_fail_to_spill(tmp_path):
    whole, fractions = (RANDOM.integers(-99, 99, 4000) * 1000, RANDOM.standard_normal(4000) * 1e5)
    whole += np.arange(4000)
    labels = RANDOM.random(4000) < 0.5
    for name, scores in (("a", whole), ("b", fractions)):
        pl.DataFrame({"y": labels, "s": scores}).write_parquet(tmp_path / f"{name}.parquet")
    expected = fastroc.roc(np.tile(labels, 2), np.append(whole, fractions)).average_precision()
    rows = {"data": tmp_path / "*.parquet", "threads": 2}
    with (
        on_path("threads and blocks"),
        mock.patch.object(Budget, "of", return_value=Budget(1 << 30, 8000)),
        mock.patch.object(collector, "in_background", wraps=collector.in_background) as used,
    ):
        assert fastroc.roc("y", "s", **rows).average_precision() == expected
        assert used.called
        with (
            mock.patch("tempfile.TemporaryFile", side_effect=OSError(28, "No space left")),
            pytest.raises(fastroc.InputError, match=r"cannot spill.*No space left"),
        ):
            fastroc.roc("y", "s", **rows)


@pytest.mark.parametrize("end", [np.inf, -np.inf])
def test_the_mirror_refuses_infinity_in_a_small_call(end):
    with pytest.raises(ValueError, match="infinity"):
        metrics.average_precision_score(Y, np.append(S[1:], end))


def test_only_scores_that_lie_side_by_side_stay_uncopied():
    layout, scores = Layout((), (Scale("float64", "higher"),)), np.arange(9.0)
    for pieces, shared in [
        ([scores[1:4], scores[4:7]], True),
        ([scores[1:4], scores[5:7]], False),
        ([scores[4:7], scores[1:4]], False),
        ([scores[:4:2], scores[2:]], False),
    ]:
        joined = layout.joined_scores(0, pieces, copy=False)
        assert np.array_equal(joined, np.concatenate(pieces))
        assert np.shares_memory(joined, scores) == shared


def test_a_small_memory_limit_merges_each_row_only_a_few_times():
    rows, merged, merge = 1_500_000, [], SortedRuns._merged

    def counted(self, layers, weighted):
        merged.extend(run.length for layer in layers for run in layer)
        return merge(self, layers, weighted)

    labels, scores = RANDOM.random(rows) < 0.3, RANDOM.random(rows)
    with mock.patch.object(SortedRuns, "_merged", counted):
        assert fastroc.roc(labels, scores, memory="8MiB").auc() == fastroc.roc_auc(labels, scores)
    assert 0 < sum(merged) <= 1.2 * rows


@pytest.mark.parametrize("approximate", [False, True])
def test_a_thread_that_gets_no_rows_changes_nothing(approximate):
    def first_takes_all(work, items, threads):
        return [work(items), work([])]

    labels, scores = RANDOM.random(400_000) < 0.4, RANDOM.random(400_000)
    for each in (scores, scores.round(2)):
        expected = fastroc.roc_auc(labels, each), fastroc.roc(labels, each, approximate=approximate)
        with mock.patch("fastroc.inputs.source.in_turns", first_takes_all):
            assert fastroc.roc_auc(labels, each, threads=2) == expected[0]
            assert fastroc.roc(labels, each, approximate=approximate).auc() == expected[1].auc()


def test_the_first_fault_is_named_whichever_thread_meets_it():
    labels, scores = np.arange(900_000) % 2, RANDOM.random(900_000)
    labels[300_000], scores[[400_000, 800_000]] = 7, np.nan
    for threads in (1, 2, 5):
        with pytest.raises(fastroc.InputError, match=r"row 300000 .* has 7"):
            fastroc.roc_auc(labels, scores, threads=threads)
        with pytest.raises(fastroc.InputError, match=r"row 400000.*NaN"):
            fastroc.roc_auc(labels % 2, scores, threads=threads)
