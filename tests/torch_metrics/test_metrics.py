"""The classes of `fastroc.torch`, beside torchmetrics' own and scikit-learn."""

import contextlib
import copy
import doctest
import pickle

import numpy as np
import pytest
import torch
import torchmetrics
from devices import DEVICE, as_on_a_gpu, joining_early, with_room_for
from sklearn import metrics

import fastroc
import fastroc.torch as ours
from fastroc import InputError
from fastroc.torch import areas, curves, figures

TASKS = {"binary": {}, "multiclass": {"num_classes": 3}, "multilabel": {"num_labels": 3}}


@pytest.fixture(params=["host", "joined", "device", "device in pieces"])
def way(request):
    """Each gives what to do the work in, and where the tensors go."""

    @contextlib.contextmanager
    def inside():
        with contextlib.ExitStack() as stack:
            if request.param in ("joined", "device in pieces"):
                stack.enter_context(joining_early())
            if "device" in request.param:
                stack.enter_context(as_on_a_gpu())
                stack.enter_context(with_room_for(60 if "pieces" in request.param else 1 << 30))
            yield DEVICE if "device" in request.param else "cpu"

    return inside


def masks(task, dtype=torch.float32, ignored=None, samples=24):
    """Scores with ties, in images of 2 × 3."""
    random = torch.Generator().manual_seed(0)
    preds = torch.rand((samples, 3, 2, 3), generator=random).mul(8).round().div(8).to(dtype)
    target = (torch.rand(preds.shape, generator=random) < preds).long()
    target = (
        (preds + torch.rand(preds.shape, generator=random)).argmax(1)
        if task == "multiclass"
        else target
    )
    if ignored is not None:
        target[torch.rand(target.shape, generator=random) < 0.2] = ignored
    return preds, target


def fed(metric, *columns, device="cpu", size=5):
    for batch in zip(*(column.split(size) for column in columns), strict=True):
        metric.update(*(each.to(device) for each in batch))
    return metric


def flat(value):
    return (
        value.flatten().tolist()
        if torch.is_tensor(value)
        else [x for own in value for x in flat(own)]
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", ["AUROC", "AveragePrecision"])
def test_areas_are_torchmetrics(way, name, task, dtype):
    preds, target = masks(task, dtype, -1)
    extras = {"binary": [{}, *[{"max_fpr": 0.2}] * (name == "AUROC")]}.get(task) or [
        {"average": average}
        for average in ("macro", "weighted", None, *["micro"] * (task == "multilabel"))
    ]
    for extra in extras:
        given = {"task": task, "ignore_index": -1, **TASKS[task], **extra}
        expected = getattr(torchmetrics, name)(**given)(preds.float(), target)
        metric = getattr(ours, name)(**given)
        with way() as device:
            found = fed(metric, preds, target, device=device).compute()
        assert found.shape == expected.shape
        assert flat(found) == pytest.approx(flat(expected), abs=1e-6)


@pytest.mark.parametrize("thresholds", [None, 7, [0.25, 0.3]])
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", ["ROC", "PrecisionRecallCurve"])
def test_curves_are_torchmetrics(way, name, task, thresholds):
    (preds, target), given = masks(task), {"task": task, "thresholds": thresholds, **TASKS[task]}
    expected, metric = (
        getattr(torchmetrics, name)(**given)(preds, target),
        getattr(ours, name)(**given),
    )
    with way() as device:
        found = fed(metric, preds, target, device=device).compute()
    assert list(map(type, found)) == list(map(type, expected))
    assert np.minimum(flat(found), 1) == pytest.approx(flat(expected), abs=1e-6)


def test_logits_keep_their_order(way):
    random = torch.Generator().manual_seed(0)
    target = torch.randint(3, (90,), generator=random)
    logits = (
        torch.randn((90, 3), generator=random) + torch.eye(3)[target] + torch.tensor([20, 0, 0])
    )
    logits[:5] = torch.rand((5, 3), generator=random)  # a batch that could be probabilities
    binary, classes = ours.AUROC("binary"), ours.AUROC("multiclass", num_classes=3, logits=True)
    with way() as device:
        fed(binary, logits[:, 0], target == 0, device=device)
        found = (
            binary.compute().item(),
            fed(classes, logits, target, device=device).compute().item(),
        )
    assert found[0] == fastroc.roc_auc(target == 0, logits[:, 0])
    expected = metrics.roc_auc_score(target, logits.double().softmax(1), multi_class="ovr")
    assert found[1] == pytest.approx(expected, rel=1e-12)
    assert fed(ours.AUROC("multiclass", num_classes=3), logits, target).compute() == found[1]
    binned = ours.ROC("binary", thresholds=5)
    assert flat(binned(logits[:, 1], target == 1)) == flat(
        binned(logits[:, 1].sigmoid(), target == 1)
    )


def test_late_logits_are_refused_once_probabilities_were_counted():
    preds, target = masks("multiclass")
    with joining_early():
        metric = fed(fed(ours.AUROC("multiclass", num_classes=3), preds, target), 9 * preds, target)
    with pytest.raises(InputError, match="logits=True"):
        metric.compute()


@pytest.mark.parametrize("shape", [(24,), (24, 3, 2, 3)])
def test_weights_and_ids(way, shape):
    (preds, target), order = masks("multilabel"), torch.tensor([*range(24), 3, 0, 23])
    weights = torch.rand(shape, generator=torch.Generator().manual_seed(1)).round(decimals=1)
    spread = weights.reshape(24, *shape[1:] or (1, 1, 1)).expand(preds.shape)
    expected = [
        metrics.roc_auc_score(
            target[:, k].ravel(), preds[:, k].ravel(), sample_weight=spread[:, k].ravel()
        )
        for k in range(3)
    ]
    plain, repeated = (ours.AUROC("multilabel", num_labels=3, average=None) for _ in range(2))
    columns = preds[order], target[order], weights[order], order
    with way() as device:
        found = (
            fed(plain, preds, target, weights, device=device),
            fed(repeated, *columns, device=device),
        )
        assert [flat(each.compute()) for each in found] == [pytest.approx(expected, rel=1e-6)] * 2


def test_figures_are_evaluates_and_hand_over_a_roc(way):
    preds, target = masks("binary")
    figures = ["auc", "brier", "recall@fpr=0.1", "cost@threshold=0.5", fastroc.Roc.gini]
    table = fastroc.evaluate(target.ravel(), preds.ravel(), figures=figures, cost_fn=3).table
    expected, metric = fastroc.roc(target.ravel(), preds.ravel()), ours.Figures(figures, cost_fn=3)
    with way() as device:
        found, roc = fed(metric, preds, target, device=device).compute(), metric.roc()
    assert list(found) == table["figure"].to_pylist()
    assert flat(found.values()) == pytest.approx(table["value"].to_pylist(), rel=1e-12)
    assert (roc.auc_interval(), roc.rows) == (expected.auc_interval(), expected.rows)


def test_forward_gives_the_batchs_value_and_compute_may_come_between(way):
    (preds, target), metric = masks("binary"), ours.AUROC("binary")
    expected = [
        fastroc.roc_auc(target[some], preds[some], average="micro")
        for some in (np.s_[:9], np.s_[9:], np.s_[:])
    ]
    with way() as device:
        buffer, target = preds.to(device, copy=True), target.to(device)
        assert metric(buffer[:9], target[:9]) == metric.compute() == expected[0]
        buffer[:9] = 0
        assert metric(buffer[9:].requires_grad_(), target[9:]) == expected[1]
        assert metric.compute() == expected[2]
        assert metric(buffer[0], 0 * target[0]).isnan()
        metric.reset()
        assert metric(buffer[9:], target[9:]) == metric.compute()


def test_an_absent_class_is_left_out_of_a_mean(way):
    preds, target = masks("multiclass")
    target, metric = target.clamp(max=1), ours.AUROC("multiclass", num_classes=3)
    each = [fastroc.roc_auc(target == k, preds[:, k], average="micro") for k in (0, 1)]
    with way() as device, pytest.warns(UserWarning, match="1 of 3 classes"):
        assert fed(metric, preds, target, device=device).compute() == sum(each) / 2


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
@pytest.mark.parametrize(
    ("place", "value", "message"),
    [(0, np.nan, "NaN"), (1, 2, "other than 0 and 1"), (1, 0.5, "other than"), (2, -1, "negative")],
)
def test_bad_values_raise_by_compute(way, dtype, place, value, message):
    preds, target = masks("binary", dtype)
    columns, metric = [preds, target.float(), torch.ones(24)][: max(2, place + 1)], ours.AUROC()
    columns[place][7] = value
    with way() as device, pytest.raises(InputError, match=message):
        fed(metric, *columns, device=device).compute()


@pytest.mark.parametrize(
    ("task", "change", "message"),
    [
        ("binary", {"target": torch.zeros(24)}, "shape"),
        ("multiclass", {"preds": torch.zeros(24, 4, 2, 3)}, "3 classes"),
        ("binary", {"preds": torch.zeros(24, 3, 2, 3).long()}, "pass scores"),
        ("multilabel", {"sample_weight": [1, 2]}, "sample_weight has shape"),
        ("multilabel", {"ids": [1, 2]}, "ids must be"),
        ("multilabel", {"ids": range(24)}, "in every batch"),
    ],
)
def test_bad_shapes_raise_at_once(task, change, message):
    preds, target = masks(task)
    metric = fed(ours.AUROC(task, **TASKS[task]), preds, target)
    with pytest.raises(InputError, match=message):
        metric.update(**{"preds": preds, "target": target} | change)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_memory_follows_the_distinct_scores(dtype):
    preds, metric = torch.rand(1 << 19).bfloat16().to(dtype), ours.AUROC()
    target = torch.rand(1 << 19) < preds
    for _ in range(20):
        metric.update(preds, target)
    assert len(pickle.dumps(metric)) < 3 << 20
    assert metric.compute() == fastroc.roc_auc(target, preds)


def test_copies_casts_and_collections_leave_the_state_alone():
    preds, target = masks("binary", ignored=255)
    later = masks("binary")[1]
    collection = torchmetrics.MetricCollection(
        {
            "auc": ours.AUROC(ignore_index=255),
            "ap": ours.AveragePrecision(ignore_index=255),
            "accuracy": torchmetrics.Accuracy("binary", ignore_index=255),
        }
    )
    with torch.inference_mode(), joining_early():
        fed(collection, preds, target)
    first = collection.compute()
    assert first["auc"] == fastroc.roc_auc(target, preds, average="micro", ignore_label=255)
    assert first["ap"] == ours.AveragePrecision(ignore_index=255)(preds, target)
    clone = pickle.loads(pickle.dumps(copy.deepcopy(collection["auc"]).half()))
    with joining_early():
        assert fed(collection, preds, later).compute()["auc"] != first["auc"] == clone.compute()
    assert fed(clone, preds, later).compute() == collection["auc"].compute()
    assert not collection.state_dict()


def test_plots(monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    for metric in ours.AUROC(), ours.ROC(), ours.PrecisionRecallCurve():
        figure, ax = fed(metric, *masks("binary")).plot()
        assert ax.figure is figure
        assert ax.has_data()


@pytest.mark.parametrize("module", [areas, curves, figures])
def test_the_docstrings_examples_run(module):
    failed, tried = doctest.testmod(module)
    assert (failed, tried > 0) == (0, True)
