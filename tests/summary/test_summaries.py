"""Accumulating, merging, saving, sketching and spilling."""

import io
import json
import os
import tempfile
from fractions import Fraction

import numpy as np
import pyarrow.parquet as pq
import pytest
import scores as made
from folders import DATA
from strategies import on_path

import fastroc
from fastroc.summary.builders import sorted_runs


def test_format_1_files_open_whole():
    exact = fastroc.load(DATA / "format_1_exact.roc")
    assert (exact.name, exact.classes, exact.rows, exact.dropped) == ("s", ("well", "ill"), 5, 1)
    assert (exact.auc(), exact.confusion(0.7).tp) == (7 / 12, 2)
    weighted = fastroc.load(DATA / "format_1_weighted.roc")
    assert weighted.curve().thresholds.tolist() == [-np.inf, 5, 2**60, 2**60 + 1]
    rows = [1, 0, 1, 0], [2**60 + 1, 2**60, 5, 5]
    anew = fastroc.roc(*rows, sample_weight=[1, 2, 0.5, 3], direction="lower")
    thrice = [fastroc.merge([roc] * 3) for roc in (weighted, anew)]
    assert thrice[0].auc_interval() == thrice[1].auc_interval(weight_kind="sampling")
    sketch = fastroc.load(DATA / "format_1_sketch.roc")
    low, high = sketch.auc_bounds()
    assert (sketch.exact, sketch.positives) == (False, 34)
    assert 0 < low < 0.5 < high < 1


def test_format_2_files_open_whole():
    total = fastroc.load(DATA / "format_2_total.roc")
    assert (total.name, total.classes, total.auc()) == ("rating", ("well", "ill"), 0.8125)
    assert (total.rows, total.dropped, total.filtered) == (8, 1, 2)
    assert (total.confusion("likely").tp, total.confusion("likely").fp) == (3, 2)
    with pytest.raises(fastroc.InputError, match="already holds"):
        fastroc.load([DATA / "format_2_total.roc", DATA / "format_2_shard.roc"])


def test_a_saved_summary_is_plain_parquet():
    table = pq.read_table(DATA / "format_1_exact.roc")
    assert table.drop_columns("score").to_pydict() == {
        "positives": [1, 1, 0, 1],
        "negatives": [0, 1, 1, 0],
    }


def test_damage_anywhere_is_refused_or_changes_nothing(tmp_path):
    whole, file = (DATA / "format_1_exact.roc").read_bytes(), tmp_path / "damaged.roc"
    original, refused = fastroc.load(DATA / "format_1_exact.roc"), 0
    flips = [whole[:i] + bytes([whole[i] ^ 1]) + whole[i + 1 :] for i in range(0, len(whole), 2)]
    for damaged in [*flips, b"", whole[:-9], whole[: len(whole) // 2]]:
        file.write_bytes(damaged)
        try:
            loaded = fastroc.load(file)
        except fastroc.InputError:
            refused += 1
        else:
            assert repr(loaded) == repr(original)
            assert all(map(np.array_equal, loaded.curve(), original.curve()))
    assert refused > len(flips) // 3


def test_a_later_format_is_refused(tmp_path):
    table = pq.read_table(DATA / "format_1_exact.roc")
    later = table.replace_schema_metadata({"fastroc": json.dumps({"version": 99})})
    pq.write_table(later, tmp_path / "later.roc")
    with pytest.raises(fastroc.InputError, match="format version 99"):
        fastroc.load(tmp_path / "later.roc")


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    file = tmp_path / "kept.roc"
    fastroc.roc([0, 1], [0, 1]).save(file)

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(fastroc.InputError, match="No space left"):
        fastroc.roc([0, 1], [1, 0]).save(file)
    assert fastroc.load(file).auc() == 1
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize(
    ("labels", "keywords", "message"),
    [
        ([0, 1], {"direction": "lower"}, "direction"),
        ([0, 1], {"pos_label": 0}, "positive label"),
        ([0, 1], {"sample_weight": [1, 1]}, "weights"),
        ([0, 1], {"approximate": True}, "approximate"),
        ([-1, 1], {}, "two classes"),
    ],
)
def test_summaries_that_disagree_refuse_to_merge(labels, keywords, message):
    with pytest.raises(fastroc.InputError, match=message):
        fastroc.merge([fastroc.roc([0, 1], [1, 2]), fastroc.roc(labels, [1, 2], **keywords)])


def test_keywords_cannot_change_a_saved_summary():
    for keywords in {"direction": "lower"}, {"pos_label": "well"}:
        with pytest.raises(fastroc.InputError):
            fastroc.load(DATA / "format_1_exact.roc", **keywords)


def test_counts_stay_exact_past_2_to_the_63_pairs(monkeypatch):
    monkeypatch.setattr(sorted_runs, "MOST_LAYERS", 8)
    roc = fastroc.roc([0, 1, 0, 1, 1], [1, 2, 2, 3, 0])
    for _ in range(40):
        roc = fastroc.merge([roc, roc])
    roc = fastroc.merge([roc, fastroc.roc([1], [9])])
    n = 2**40
    assert (roc.positives, roc.negatives) == (3 * n + 1, 2 * n)
    assert roc.auc() == float(Fraction(7 * n * n + 4 * n, 2 * (3 * n + 1) * 2 * n))
    assert roc.ks() == pytest.approx(1 / 3)


@pytest.mark.parametrize("path", ["default", "spill"])
@pytest.mark.parametrize("approximate", [False, True])
@pytest.mark.parametrize("fault", ["label", "nan", "weights", "type"])
def test_an_update_that_raises_leaves_the_accumulator_as_it_was(path, approximate, fault):
    labels, scores = made.scored(60)
    bad = {
        "label": (np.append(labels, 2), np.append(scores, 0)),
        "nan": (np.append(labels, 1), np.append(scores, np.nan)),
        "weights": (labels, scores, scores),
        "type": (labels, np.full(60, 2**60 + 1)),
    }[fault]
    with on_path(path):
        accumulator = fastroc.Accumulator(approximate=approximate)
        accumulator.update(labels[:25], scores[:25])
        with pytest.raises(fastroc.InputError):
            accumulator.update(*bad)
        early = accumulator.result()
        accumulator.update(labels[25:], scores[25:])
        assert early.auc() == fastroc.roc_auc(labels[:25], scores[:25])
        assert accumulator.result().auc() == fastroc.roc_auc(labels, scores)
        assert accumulator.result().rows == 60


@pytest.mark.parametrize("shape", ["scores", "logits", "near 0", "near 1", "half at 0"])
def test_a_sketch_is_small_and_tight(tmp_path, shape):
    labels, logits = made.logits(1_000_000)
    scores = {
        "scores": made.sigmoid(logits),
        "logits": logits,
        "near 0": made.sigmoid(logits - 12),
        "near 1": made.sigmoid(logits + 12),
        "half at 0": made.sigmoid(logits) * (np.arange(len(logits)) % 2),
    }[shape]
    sketch, accumulator = (
        fastroc.roc(labels, scores, approximate=True),
        fastroc.Accumulator(approximate=True),
    )
    for rows in np.array_split(np.arange(len(labels)), 7):
        accumulator.update(labels[rows], scores[rows])
    low, high = sketch.auc_bounds()
    assert low <= fastroc.roc_auc(labels, scores) <= high <= low + 1e-4
    assert accumulator.result().auc_bounds() == (low, high)
    sketch.save(tmp_path / "sketch.roc")
    assert (tmp_path / "sketch.roc").stat().st_size <= 4 << 20
    assert "approximate" in repr(sketch)
    for figure in sketch.average_precision, sketch.ks, sketch.best_threshold, sketch.auc_interval:
        with pytest.raises(fastroc.InputError, match="approximate"):
            figure()


def test_a_sketch_gives_exact_counts_or_none():
    labels, scores = made.scored(500)
    with on_path("default", buckets=200):
        sketch = fastroc.roc(labels, scores, approximate=True)
    refused = 0
    for cut in scores:
        try:
            table = sketch.confusion(cut)
        except fastroc.InputError:
            refused += 1
        else:
            assert table == fastroc.confusion(labels, scores, cut)
    assert len(scores) - refused == len(sketch.curve().thresholds) - 1 > 0
    assert refused


def test_ties_need_no_disk_and_distinct_scores_report_a_full_one(monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Full())
    labels, scores = made.scored(200_000)
    tied = ({"y": labels, "s": scores.round(3)} for _ in range(20))
    assert fastroc.roc("y", "s", data=tied, memory="8MiB").rows == 4_000_000
    with pytest.raises(fastroc.InputError, match=r"No space left.*temp_dir"):
        fastroc.roc(labels, scores, memory="8MiB")


def test_a_curve_beyond_the_limit_names_the_way_out():
    labels, scores = made.scored(400_000)
    roc = fastroc.roc(labels, scores, memory="8MiB")
    with pytest.raises(fastroc.InputError, match=r"max_points.*iter_curve"):
        roc.curve()
    assert sum(len(piece.fpr) for piece in roc.iter_curve()) == len(scores) + 1
    assert len(roc.curve(100).fpr) <= 100


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(sorted_runs, "MOST_LAYERS", 8)
    roc = fastroc.roc([0, 1] * 512, [0, 1] * 512)
    for _ in range(51):
        roc = fastroc.merge([roc, roc])
    with pytest.raises(fastroc.InputError, match="past the limit"):
        fastroc.merge([roc, roc])
