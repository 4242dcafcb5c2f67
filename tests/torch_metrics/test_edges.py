"""Logits beside thresholds, torchmetrics' names and wrappers, and what would mislead."""

import pickle

import pytest
import torch
import torchmetrics
from sklearn import metrics

import fastroc.torch as ours
from fastroc import InputError

RANDOM = torch.Generator().manual_seed(0)
LOGITS = 3 * torch.randn(300, generator=RANDOM, dtype=torch.float64)
TARGET = (torch.rand(300, generator=RANDOM) < LOGITS.sigmoid()).long()
SIZES = {"binary": {}, "multiclass": {"num_classes": 3}, "multilabel": {"num_labels": 3}}


def computed(metric, *batch, **more):
    metric.update(*batch, **more)
    return metric.compute()


@pytest.mark.parametrize("task", SIZES)
@pytest.mark.parametrize("name", ["AUROC", "AveragePrecision", "ROC", "PrecisionRecallCurve"])
def test_logged_names_are_those_of_torchmetrics(name, task):
    theirs = type(getattr(torchmetrics, name)(task=task, **SIZES[task])).__name__
    general, own = (
        getattr(ours, name)(task, **SIZES[task]),
        getattr(ours, theirs)(*SIZES[task].values()),
    )
    for metric in (general, own, pickle.loads(pickle.dumps(general)), own.clone()):
        assert list(torchmetrics.MetricCollection([metric])) == [theirs]
        assert metric._task == general._task


def test_figures_of_probabilities_give_logits_a_sigmoid():
    names = ["auc", "brier", "log_loss", "ece", "calibration_ratio", "f1@threshold=0.5"]
    found, expected = (computed(ours.Figures(names), s, TARGET) for s in (LOGITS, LOGITS.sigmoid()))
    torch.testing.assert_close(found, expected)
    assert found["f1@threshold=0.5"] == pytest.approx(metrics.f1_score(TARGET, LOGITS >= 0))


def test_a_threshold_on_the_scores_themselves_must_be_asked_for():
    recall = pytest.approx(metrics.recall_score(TARGET, LOGITS >= 2))
    name = "recall@threshold=2"
    assert computed(ours.Figures(name, logits=False), LOGITS, TARGET)[name] == recall
    assert computed(ours.ROC(thresholds=[2.0], logits=False), LOGITS, TARGET)[1] == recall
    with pytest.raises(InputError, match="logits=False"):
        computed(ours.Figures(name), LOGITS, TARGET)
    with pytest.raises(InputError, match="logits=False"):
        ours.ROC(thresholds=[2.0])


def test_small_logits_are_logits_if_that_is_said():
    scores, target = torch.tensor([0.1, 0.3, 0.6, 0.9]), torch.tensor([0, 0, 1, 1])
    assert ours.ROC(thresholds=[0.5], logits=True)(scores, target)[0] == 1


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: ours.AUROC(num_classes=3), "which task"),
        (lambda: ours.ROC(thresholds=0.5), "a whole number or a list"),
        (
            lambda: ours.Figures("log_loss", task="multiclass", num_classes=3),
            "use fastroc.evaluate",
        ),
        (lambda: ours.Figures("bpsn"), "use fastroc.evaluate"),
        (lambda: ours.Figures("ndcg"), "use fastroc.evaluate"),
        (lambda: ours.AUROC().update(LOGITS, TARGET, ids=TARGET > 0), "a whole number"),
        (lambda: ours.AUROC().update(LOGITS, TARGET, ids=["a"] * 300), "must hold numbers"),
        (
            lambda: computed(torchmetrics.wrappers.Running(ours.AUROC(), 2), LOGITS, TARGET),
            "Running",
        ),
    ],
)
def test_what_would_mislead_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_a_compute_group_cannot_take_a_metric_s_batches():
    both = {"a": ours.AUROC(), "b": ours.AveragePrecision()}
    with pytest.raises(InputError, match="compute_groups"):
        computed(torchmetrics.MetricCollection(both, compute_groups=[["a", "b"]]), LOGITS, TARGET)


def test_ids_that_start_again_in_each_batch_are_noticed():
    with pytest.warns(UserWarning, match="200 of 300 samples repeat an id"):
        computed(ours.AUROC(), LOGITS, TARGET, ids=torch.arange(300) % 100)


def test_one_class():
    assert computed(ours.AveragePrecision(), LOGITS, TARGET * 0 + 1) == 1
    with pytest.warns(UserWarning, match="one class"):
        computed(ours.ROC(), LOGITS, TARGET * 0)
    with pytest.warns(UserWarning, match="ks is undefined"):
        computed(ours.Figures(["brier", "ks"]), LOGITS, TARGET * 0)


def test_a_bad_value_waits_for_compute_where_all_ranks_learn_of_it():
    metric = ours.AUROC()
    for step in range(5):
        metric.update(LOGITS.round().repeat(400), TARGET.repeat(400) + (step == 0))
    with pytest.raises(InputError, match="other than 0 and 1"):
        metric.compute()


def test_ignored_rows_are_not_kept():
    metric, target = ours.AUROC(ignore_index=255), torch.full((300_000,), 255)
    target[:300] = TARGET
    for _ in range(4):
        metric.update(torch.rand(len(target), generator=RANDOM), target)
    assert len(pickle.dumps(metric)) < 100_000


def test_a_logit_that_has_overflowed_is_the_greatest():
    logits = torch.tensor([[torch.inf, 0], [1, 0], [0, 3]], dtype=torch.float16)
    assert ours.MulticlassAUROC(2)(logits, torch.tensor([0, 1, 1])) == 1


@pytest.mark.parametrize("kind", [ours.ROC, ours.PrecisionRecallCurve])
def test_a_curve_is_plotted_as_in_torchmetrics(kind):
    metric = kind()
    curve = metric(LOGITS, TARGET)
    assert metric.plot(score=True)[1].lines
    across = metric.plot(curve)[1].lines[0].get_xdata()
    assert list(across) == curve[kind is not ours.ROC].tolist()
