"""Ordered categories as scores: they rank in their order, and are the thresholds."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import fastroc
from fastroc import InputError

Y = [1, 0, 1, 0, 0, 1, 0, 1]
ORDER = ["no", "doubtful", "likely", "sure"]
RATINGS = ["sure", "no", "likely", "likely", "likely", "sure", "no", "doubtful"]
RANKS = [ORDER.index(rating) for rating in RATINGS]
RATED = pd.Categorical(RATINGS, ORDER, ordered=True)
FRAME = pd.DataFrame({"y": Y, "r": RATED, "s": RANKS, "k": [0] * 4 + [1] * 4})


@pytest.mark.parametrize(
    "scores",
    [
        RATED,
        pl.Series(RATINGS, dtype=pl.Enum(ORDER)),
        pa.DictionaryArray.from_arrays(RANKS, ORDER, ordered=True),
    ],
)
def test_categories_rank_in_their_order_and_are_the_thresholds(scores):
    roc = fastroc.roc(Y, scores)
    assert roc.auc() == fastroc.roc_auc(Y, scores) == fastroc.roc_aucs(Y, {"r": scores}) == 0.8125
    assert roc.curve().thresholds.tolist() == [np.inf, *ORDER[::-1]]
    assert [roc.confusion(cut).tpr for cut in roc.curve().thresholds] == roc.curve().tpr.tolist()
    table = fastroc.confusion(Y, scores, "likely")
    assert table == roc.confusion("likely") == roc.threshold_for(max_flagged=0.7)
    assert (table.threshold, table.tp, table.fp) == ("likely", 3, 2)
    assert fastroc.confusion(Y, scores, "likely", direction="lower", strict=True).fp == 2


def test_tables_and_figures_name_the_categories():
    roc = fastroc.roc(Y, RATED)
    assert roc.measures("tp")["threshold"].to_pylist() == [None, *ORDER[::-1]]
    assert roc.measures("tp", thresholds=["sure", "no"])["tp"].to_pylist() == [2, 4]
    assert roc.gains(8)["threshold"].to_pylist() == ORDER[::-1]
    assert (roc.best_threshold().threshold, roc.equal_error_rate().threshold) == ("sure", "likely")
    assert fastroc.Roc(roc._summary.ranked()).curve().thresholds.tolist() == [np.inf, 4, 3, 2, 1]
    assert roc.auc_interval() == fastroc.roc(Y, RANKS).auc_interval()


def test_numbers_as_categories_follow_their_given_order():
    grades = pd.Categorical([4 - rank for rank in RANKS], [4, 3, 2, 1], ordered=True)
    roc = fastroc.roc(Y, grades)
    assert (roc.auc(), roc.best_threshold().threshold, roc.confusion(2).tp) == (0.8125, 1, 3)


def test_every_kind_of_result_takes_them(tmp_path):
    FRAME.to_parquet(tmp_path / "a.parquet", row_group_size=3)
    data = tmp_path / "a.parquet"
    by_group = (fastroc.auc_by_group("y", s, "k", data=data).table for s in "rs")
    assert next(by_group) == next(by_group)
    assert fastroc.compare("y", ["r", "s"], data=data)["difference"].to_pylist() == [0]
    figures = ["auc", "recall@fpr=0.5", "recall@threshold=likely"]
    table = fastroc.evaluate("y", "r", data=data, figures=figures, each=["k"]).table
    assert table["value"].to_pylist()[:3] == [0.8125, 1, 0.75]


def test_they_merge_save_and_load(tmp_path):
    accumulator = fastroc.Accumulator()
    accumulator.update(Y[:3], RATED[:3])
    accumulator.update([1], RATED[1:2])
    fastroc.roc(Y[3:], RATED[3:]).save(tmp_path / "a.roc")
    whole = fastroc.merge([fastroc.roc(Y[:3], RATED[:3]), fastroc.load(tmp_path / "a.roc")])
    assert (whole.auc(), whole.best_threshold().threshold) == (0.8125, "sure")
    assert accumulator.result().confusion("doubtful").fn == 1
    for other in RANKS, RATED.reorder_categories(ORDER[::-1]):
        with pytest.raises(InputError, match="give all the same categories"):
            fastroc.merge([whole, fastroc.roc(Y, other)])


def test_a_missing_rating_is_missing():
    ratings = pd.Categorical([*RATINGS, None], ORDER, ordered=True)
    roc = fastroc.roc([*Y, 1], ratings, missing="drop")
    assert (roc.auc(), roc.dropped) == (0.8125, 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fastroc.roc(Y, pd.Categorical(RATINGS)), "no order.*ordered=True"),
        (lambda: fastroc.roc(Y, RATED).confusion(2), "not one of the categories 'no' < 'doubtful'"),
        (lambda: fastroc.confusion(Y, RANKS, "sure"), "not a number"),
        (lambda: fastroc.roc(Y, RATED).brier(), "ordered categories"),
        (lambda: fastroc.roc(Y, RATED).calibration(scale=4), "ordered categories"),
        (lambda: fastroc.evaluate(Y, RATED, figures=["calibration_ratio"]), "ordered categories"),
        (lambda: fastroc.evaluate(Y, RATED, figures=["log_loss"]), "ordered categories"),
        (lambda: fastroc.roc(Y, RATED).gains(by="width"), "ordered categories"),
        (lambda: fastroc.roc(Y, RANKS, sample_weight=RATED), "must hold numbers"),
    ],
)
def test_what_has_no_meaning_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
