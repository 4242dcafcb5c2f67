"""`fastroc.torch` beside torchmetrics. With a GPU, the last test runs too."""

import pytest
import torch
import torchmetrics
from racing import Faster, Within
from scores import ROWS, SIZE, scored

import fastroc
import fastroc.torch


def tensors(rows):
    labels, scores = scored(rows)
    return torch.from_numpy(scores).float(), torch.from_numpy(labels).long()


def both(work, **given):
    """The same work with our metric, and with torchmetrics' as the peer."""

    def with_library(library):
        return lambda: work(library.AUROC(validate_args=False, **given))

    return with_library(fastroc.torch), {"torchmetrics": with_library(torchmetrics)}


def in_batches(preds, target, rows):
    batches = list(zip(preds.split(rows), target.split(rows), strict=True))

    def work(metric):
        metric.to(preds.device)
        for batch in batches:
            metric.update(*batch)
        return metric.compute().item()

    return work


def test_updates(race):
    ours, peers = both(in_batches(*tensors(ROWS), 4096), task="binary")
    work = "`AUROC`: 10M rows in batches of 4,096, and `compute`"
    race(work, ours, Faster("torchmetrics", 15), peers=peers, rtol=1e-5)


def test_forward(race):
    preds, target = (each.split(256) for each in tensors(256 * 1000))

    def calls(count):
        return lambda metric: [metric(preds[i], target[i]).item() for i in range(count)]

    ours, peers = both(calls(max(20, int(1000 * SIZE))), task="binary")
    tenth = both(calls(max(2, int(100 * SIZE))), task="binary")[0]
    race(
        "`AUROC`: 1,000 `forward` calls of 256 rows",
        ours,
        Faster("torchmetrics", 20),
        Within("10 times 100 calls", 1.5),
        peers=peers,
        yardsticks={"10 times 100 calls": lambda: [tenth() for _ in range(10)]},
        rtol=1e-5,
        rounds=3,
    )


def test_small_tensors(race):
    preds, target = tensors(256)
    arrays = target.numpy(), preds.numpy()
    race(
        "`roc_auc` on tensors of 256 rows",
        lambda: fastroc.roc_auc(target, preds),
        Within("on numpy", 4),
        peers={"on numpy": lambda: fastroc.roc_auc(*arrays)},
        calls=2000,
    )


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize(
    ("shape", "dtype", "times"),
    [
        ((10 * ROWS,), "float32", 3),
        ((10 * ROWS,), "bfloat16", 10),
        ((ROWS // 200, 1000), "float32", 10),
    ],
)
def test_on_a_gpu(race, shape, dtype, times):
    target = (torch.rand(shape, device="cuda") < 0.5).long()
    preds = (torch.randn(shape, device="cuda") + target).sigmoid().to(getattr(torch, dtype))
    task = {"task": "multilabel", "num_labels": shape[1]} if shape[1:] else {"task": "binary"}
    ours, peers = both(in_batches(preds, target, len(preds)), **task)
    work = f"`AUROC` on a GPU: {' × '.join(f'{size:,}' for size in shape)} {dtype} scores"
    race(work, ours, Faster("torchmetrics", times), peers=peers, rtol=1e-2)
