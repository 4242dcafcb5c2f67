"""Each shape of the table. With FASTROC_BESIDE=05641e1, that commit takes turns with this one."""

import contextlib
import os
import statistics
import subprocess
import sys

import numpy as np
import pytest
import shapes
from racing import BESIDE, Faster, Timed, Within, duration
from scores import ROWS, SIZE

from fastroc import metrics


@contextlib.contextmanager
def worker(folder):
    """A process that imports fastroc from this folder, and times what it is asked to."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, shapes.__file__]
    with subprocess.Popen(
        command, env=environment | {"PYTHONPATH": str(folder)}, **pipes
    ) as process:

        def ask(line):
            print(line, file=process.stdin, flush=True)
            return list(map(float, process.stdout.readline().split()))

        yield ask


@pytest.fixture(scope="module")
def workers(checkouts):
    with contextlib.ExitStack() as stack:
        yield {name: stack.enter_context(worker(folder)) for name, folder in checkouts.items()}


@pytest.mark.parametrize("work", shapes.WORK)
def test_shape(race, workers, work):
    timed = {name: lambda ask=ask: Timed(None, *ask(work)) for name, ask in workers.items()}
    targets = [Faster(BESIDE, shapes.WORK[work][0])] if BESIDE else []
    race(work, timed.pop("fastroc"), *targets, yardsticks=timed, rounds=5)


def test_first_calls(record, checkouts):
    times = {name: [] for name in checkouts}
    for name, folder in 5 * list(checkouts.items()):
        with worker(folder) as ask:
            times[name].append(ask("first"))
    for place, work in enumerate(shapes.FIRST_CALLS):
        medians = {n: statistics.median(run[place] for run in own) for n, own in times.items()}
        record(work, ", ".join(f"{name} {duration(each)}" for name, each in medians.items()))
        if BESIDE:
            record("", *Faster(BESIDE, 5).judge(medians["fastroc"], medians[BESIDE]))


def test_confusion_matrix(race):
    truth, predicted = np.random.default_rng(0).integers(0, 20, (2, ROWS))
    race(
        "`metrics.confusion_matrix`, 10M rows of 20 classes",
        lambda: metrics.confusion_matrix(truth, predicted).ravel(),
        Faster("np.bincount", 1),
        peers={"np.bincount": lambda: np.bincount(truth * 20 + predicted)},
    )


def test_multilabel_average_precision(race):
    random = np.random.default_rng(0)
    labels = random.random((max(2000, int(20_000 * SIZE)), 527)) < 0.02
    scores = (labels + random.standard_normal(labels.shape)).astype(np.float32)
    race(
        "`metrics.average_precision_score`, 20,000 × 527 labels",
        lambda: metrics.average_precision_score(labels, scores),
        Within("their AUC", 3),
        yardsticks={"their AUC": lambda: metrics.roc_auc_score(labels, scores)},
    )


def test_pairs_of_classes(race):
    random = np.random.default_rng(0)
    labels = random.permutation(max(2000, int(50_000 * SIZE))) % 1000
    scores = np.exp(random.standard_normal((len(labels), 1000)) + 2 * np.eye(1000)[labels])
    scores /= scores.sum(axis=1, keepdims=True)
    race(
        "`metrics.roc_auc_score`, 50,000 × 1,000 classes, in pairs",
        lambda: metrics.roc_auc_score(labels, scores, multi_class="ovo"),
        Within("each against the rest", 3),
        yardsticks={
            "each against the rest": lambda: metrics.roc_auc_score(
                labels, scores, multi_class="ovr"
            )
        },
    )
