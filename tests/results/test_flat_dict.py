"""`Evaluation.to_flat_dict`."""

import math

import numpy as np
import pytest

import fastroc

RANDOM = np.random.default_rng(0)
Y, (NEW, OLD) = np.arange(120) % 2, RANDOM.random((2, 120))


def test_each_number_of_both_tables_has_a_name():
    keys = {"lang": np.repeat(["C++", "C#", "../C"], 40), "y": Y}
    result = fastroc.evaluate(
        Y, {"new": NEW, "old": OLD}, figures="auc@fpr=0.5", each=keys, baseline="old"
    )
    flat = result.to_flat_dict(intervals=True, differences=True)
    assert len(flat) == 3 * (result.table.num_rows + result.differences.num_rows)
    assert flat["new/auc_at_fpr_0.5"] == fastroc.roc_auc(Y, NEW, max_fpr=0.5)
    assert flat["old/auc_at_fpr_0.5/lang_C_x23_"] == fastroc.roc_auc(
        Y[40:80], OLD[40:80], max_fpr=0.5
    )
    assert flat["new_minus_old/auc_at_fpr_0.5.low"] == result.differences["low"][0].as_py()
    assert math.isnan(flat["new/auc_at_fpr_0.5/y_1"])
    assert not any("../" in name for name in flat)
    assert len(result.to_flat_dict()) == result.table.num_rows


def test_classes_are_in_the_names():
    labels, scores = np.resize(["cat", "dog", "owl"], 120), RANDOM.random((120, 3))
    result = fastroc.evaluate(
        labels, {"m": scores}, classes=["cat", "dog", "owl"], figures="auc", level=None
    )
    flat = result.to_flat_dict()
    assert flat.keys() == {"m/auc/macro", "m/auc/cat", "m/auc/dog", "m/auc/owl"}
    assert flat["m/auc/dog"] == fastroc.roc_auc(labels == "dog", scores[:, 1])


def test_no_number_takes_the_place_of_another():
    with pytest.raises(fastroc.InputError, match="both be called"):
        fastroc.evaluate(Y, {"a=b": NEW, "a_b": OLD}).to_flat_dict()
