"""Tensors that are reduced on their device give what the same rows give on the host."""

import json

import numpy as np
import pytest
import reference
import torch
from devices import DEVICE, as_on_a_gpu, with_room_for
from folders import DATA
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import datasets

import fastroc

TYPES = st.sampled_from([torch.float64, torch.float32, torch.float16, torch.bfloat16])


def moved(*columns):
    return [None if each is None else each.to(DEVICE) for each in columns]


def answers(labels, scores, weights, cut, **keywords):
    given = {"sample_weight": weights, **keywords}
    roc, accumulator = fastroc.roc(labels, scores, **given), fastroc.Accumulator(**keywords)
    for some in slice(0, 1), slice(1, None):
        accumulator.update(labels[some], scores[some], None if weights is None else weights[some])
    tables = [
        fastroc.confusion(labels, scores, cut, strict=strict, **given) for strict in (False, True)
    ]
    return [
        fastroc.roc_auc(labels, scores, **given),
        fastroc.roc_auc(labels, scores, max_fpr=0.3, **given),
        *(
            value
            for own in (roc, accumulator.result())
            for value in (
                own.auc(),
                own.rows,
                own.dropped,
                own.average_precision(),
                *own.curve().thresholds,
            )
        ),
        *(
            value
            for table in (*tables, roc.confusion(cut))
            for value in (table.tp, table.fp, table.tn, table.fn)
        ),
    ]


@settings(max_examples=150)
@given(
    datasets(["float64", "float32", "float16"]),
    TYPES,
    st.sampled_from(["higher", "lower"]),
    st.sampled_from([7, 1000]),
    st.sampled_from([0.3, 0, np.inf, None]),
)
def test_results_keep_the_hosts_bits(data, dtype, direction, room, cut):
    labels, scores, weights = (None if each is None else torch.from_numpy(each) for each in data)
    scores = scores.to(dtype)
    cut = scores[0].item() if cut is None else cut
    expected = answers(labels, scores, weights, cut, direction=direction)
    with as_on_a_gpu(), with_room_for(room):
        found = answers(*moved(labels, scores, weights), cut, direction=direction)
    assert found == (expected if weights is None else pytest.approx(expected, rel=1e-12, abs=0))
    exact = reference.auc(reference.rows_of(data.labels, scores.double().numpy(), data.weights))
    assert found[0] == pytest.approx(float(exact if direction == "higher" else 1 - exact), 1e-12)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_every_pattern_of_16_bits_is_counted_in_its_place(dtype):
    scores = torch.arange(1 << 17).to(torch.int16).view(dtype)
    labels = torch.from_numpy(np.random.default_rng(0).integers(-1, 2, len(scores)))
    keywords = {"missing": "drop", "ignore_label": -1}
    labels[0], scores[0] = 1, 0
    expected = answers(labels, scores, None, 0.7, **keywords)
    with as_on_a_gpu():
        assert answers(*moved(labels, scores), None, 0.7, **keywords) == expected


def test_masks_labels_and_intervals():
    random = np.random.default_rng(0)
    labels = torch.from_numpy(random.integers(0, 2, (4, 5, 6), np.uint8)) * 255
    scores, weights = torch.from_numpy(random.random((2, 4, 5, 6)).round(1))

    def results(labels, scores, weights):
        given = {"pos_label": 255, "sample_weight": weights.ravel(), "weight_kind": "sampling"}
        roc = fastroc.roc(labels.ravel(), scores.reshape(-1, 1), ignore_label=-1, **given)
        whole = fastroc.roc_auc(labels, scores.requires_grad_(), average="micro", pos_label=255)
        return whole, roc.auc_interval().low, *roc.classes

    expected = results(labels, scores, weights)
    with as_on_a_gpu():
        assert results(*moved(labels, scores, weights)) == pytest.approx(expected, rel=1e-12)


def as_tensors(case):
    """None if the case has text, nulls or another container's quirk."""
    columns = [case.get(role) for role in ("labels", "scores", "weights")]
    if "container" in case or any(value is None for own in columns for value in own or ()):
        return None
    if any(isinstance(label, str) for label in columns[0]):
        return None
    types = None, case.get("score_dtype", "float64"), "float64"
    arrays = (
        None if own is None else np.array(own, kind)
        for own, kind in zip(columns, types, strict=True)
    )
    return [
        None if own is None else torch.from_numpy(own.repeat(case.get("repeat", 1)))
        for own in arrays
    ]


CASES = [case for case in json.loads((DATA / "cases.json").read_text()) if as_tensors(case)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_hard_cases_give_the_hosts_results_and_errors(case):
    keywords = {key: case[key] for key in case.keys() & {"pos_label"}}

    def outcomes(labels, scores, weights):
        given, found = {"sample_weight": weights, **keywords}, []
        for call in (
            lambda: fastroc.roc_auc(labels, scores, max_fpr=case["expect"].get("max_fpr"), **given),
            lambda: fastroc.roc(labels, scores, **given).average_precision(),
            lambda: (
                fastroc.confusion(labels, scores, case["expect"].get("threshold", 0.5), **given).tp
            ),
        ):
            try:
                found.append(call())
            except fastroc.InputError as error:
                found.append(str(error))
        return found

    columns = as_tensors(case)
    expected = outcomes(*columns)
    is_usual = "error" not in case["expect"] and columns[1].is_floating_point()
    with as_on_a_gpu(may_copy=not is_usual):
        found = outcomes(*moved(*columns))
    for ours, theirs in zip(found, expected, strict=True):
        is_exact = columns[2] is None or isinstance(theirs, str)
        assert ours == (theirs if is_exact else pytest.approx(theirs, rel=1e-12))


def test_a_bad_batch_adds_nothing():
    accumulator, (labels, scores) = (
        fastroc.Accumulator(),
        moved(torch.tensor([0, 1]), torch.rand(2)),
    )
    with as_on_a_gpu():
        accumulator.update(labels, scores)
        for bad in (labels * 2 - 1, scores, None), (labels, scores, scores):
            with pytest.raises(fastroc.InputError):
                accumulator.update(*bad)
    assert accumulator.result().rows == 2
