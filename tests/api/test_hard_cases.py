"""Inputs on which other libraries go wrong, each in the container that exposes the mistake."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from folders import DATA

import fastroc

CASES = json.loads((DATA / "cases.json").read_text())
ROLES = ("labels", "scores", "weights")


def values_of(case, role):
    """The column as a numpy array, and which of its rows are null."""
    given = [float(v) if role != "labels" and isinstance(v, str) else v for v in case[role]]
    null = np.array([v is None for v in given], bool)
    present = [v for v in given if v is not None]
    dtype = (
        case.get("score_dtype", "float64") if role == "scores" else np.array(present or [0]).dtype
    )
    values = np.zeros(len(given), dtype)
    values[~null] = present
    return values.repeat(case.get("repeat", 1)), null.repeat(case.get("repeat", 1))


def contained(container, role, values, null):
    n = len(values)
    if container.startswith("arrow"):
        array = pa.array(values, mask=null)
        if container == "arrow-sliced":
            return pa.concat_arrays([pa.nulls(3, array.type), array, pa.nulls(2, array.type)])[3:-2]
        if container == "arrow-chunked-unevenly":
            cuts = {"labels": [1, 1, n // 2], "scores": [n // 3, n - 1], "weights": [2]}[role]
            return pa.chunked_array([part.copy() for part in np.split(values, cuts)], array.type)
        return (
            array.dictionary_encode() if "dictionary" in container and role == "labels" else array
        )
    if container == "pandas-nullable":
        return pd.Series(pd.array(values)).mask(null)
    if container == "pandas-shuffled-index" and role == "scores":
        return pd.Series(values, np.roll(np.arange(n), 1))
    if container.startswith("pandas"):
        return pd.Series(values)
    return {
        "numpy": lambda: values,
        "list": lambda: np.where(null, None, values).tolist(),
        "numpy-strided": lambda: np.stack([values, values[::-1]], axis=1).ravel()[::2],
        "numpy-big-endian": lambda: values.astype(values.dtype.newbyteorder(">")),
        "numpy-readonly": lambda: np.frombuffer(values.tobytes(), values.dtype),
        "numpy-column-vector": lambda: values[:, None],
        "numpy-masked": lambda: np.ma.MaskedArray(values, null),
        "polars": lambda: pl.Series(pa.array(values, mask=null)),
    }[container]()


def columns_of(case, rows=slice(None)):
    container = case.get("container", "numpy")
    return [
        contained(container, role, *(part[rows] for part in values_of(case, role)))
        if role in case
        else None
        for role in ROLES
    ]


def roc_of(case, keywords):
    if "batches" not in case:
        labels, scores, weights = columns_of(case)
        return fastroc.roc(labels, scores, sample_weight=weights, **keywords)
    accumulator = fastroc.Accumulator(**keywords)
    for size, end in zip(case["batches"], np.cumsum(case["batches"]), strict=True):
        accumulator.update(*columns_of(case, slice(end - size, end)))
    return accumulator.result()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_hard_case(case):
    expected, keywords = case["expect"], {k: case[k] for k in case.keys() & {"pos_label"}}
    labels, scores, weights = columns_of(case)
    direct = {"sample_weight": weights, **keywords}
    if "error" in expected:
        with pytest.raises(fastroc.InputError, match=f"(?i){expected['error']}"):
            fastroc.roc_auc(labels, scores, **direct)
        with pytest.raises(fastroc.InputError, match=f"(?i){expected['error']}"):
            roc_of(case, keywords).auc()
    elif "auc" in expected:
        auc, max_fpr = pytest.approx(expected["auc"], rel=1e-12), expected.get("max_fpr")
        assert fastroc.roc_auc(labels, scores, max_fpr=max_fpr, **direct) == auc
        assert roc_of(case, keywords).auc(max_fpr) == auc
    elif "threshold" in expected:
        cut = expected["threshold"]
        for table in (
            fastroc.confusion(labels, scores, cut, **direct),
            roc_of(case, keywords).confusion(cut),
        ):
            assert {name: getattr(table, name) for name in expected} == expected
    else:
        found = roc_of(case, keywords).average_precision()
        assert found == pytest.approx(expected["average_precision"], rel=1e-12)
