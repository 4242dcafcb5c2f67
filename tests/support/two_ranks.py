"""One of two processes that score uneven shares of the same rows. It prints what it got."""

import json
import sys
import warnings

import torch

import fastroc.torch as ours
from fastroc import InputError

ROWS = 101


def rows():
    random = torch.Generator().manual_seed(0)
    target = torch.randint(3, (ROWS,), generator=random)
    logits = torch.randn((ROWS, 3), generator=random) + torch.eye(3)[target]
    logits[60:] = logits[60:].sigmoid()  # the second rank alone would take these as probabilities
    return logits, target, torch.rand(ROWS, generator=random)


def results(uneven, only_one, sampled):
    """Each argument is some rows' numbers."""
    logits, target, weights = rows()
    each = [
        ours.AUROC("multiclass", num_classes=3),
        ours.ROC(),
        ours.AUROC(),
        ours.Figures(),
        ours.AUROC(),
    ]
    each[0].update(logits[uneven], target[uneven])
    each[1].update(logits[uneven, 0].bfloat16(), target[uneven] == 0)
    each[2].update(logits[uneven, 0], target[uneven] == 0, weights[uneven])
    if only_one:
        each[3].update(logits[only_one, 0], target[only_one] == 0)
    each[4].update(logits[sampled, 0], target[sampled] == 0, ids=sampled)
    with warnings.catch_warnings(action="ignore"):  # torchmetrics warns on an empty rank
        classes, curve, weighted, figures, deduplicated = (metric.compute() for metric in each)
    values = [classes, *curve, weighted, *figures.values(), deduplicated]
    return [value.tolist() for value in values], each[2].roc().rows


if __name__ == "__main__":
    rank = int(sys.argv[1])
    torch.distributed.init_process_group("gloo", f"file://{sys.argv[2]}", world_size=2, rank=rank)
    everything = list(range(ROWS))
    sampled = list(torch.utils.data.DistributedSampler(everything))
    found = results(everything[60:] if rank else everything[:60], everything * rank, sampled)
    bad = ours.AUROC()
    bad.update(torch.tensor([0.5, torch.nan if rank else 1]), torch.tensor([0, 1]))
    try:
        bad.compute()
    except InputError as error:
        print(json.dumps([*found, str(error)]))
    torch.distributed.destroy_process_group()
