"""What all the metrics share: their state, `forward`, and the gathering of other ranks' rows."""

from __future__ import annotations

import pickle
import warnings
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
import torch
from torchmetrics import Metric
from torchmetrics.utilities.distributed import gather_all_tensors

from fastroc.core.errors import InputError
from fastroc.core.options import require_flag
from fastroc.core.types import Array
from fastroc.results.roc import Roc
from fastroc.summary.summary import Summary
from fastroc.torch.batches import Task
from fastroc.torch.state import State, merged

T = TypeVar("T")
TaskName = Literal["binary", "multiclass", "multilabel"]

USUAL_REPEATS = 0.25  # of the samples: more than a sampler adds, and fewer than wrong ids drop


class RankingMetric(Metric):
    """A torchmetrics `Metric` on the scores of each class, whose subclasses give `_value`.

    It registers no tensors as its state, so `.half()` leaves that alone, and a `MetricCollection`
    never takes it for another metric's.
    """

    is_differentiable = False
    full_state_update = False
    _for_tasks: ClassVar[dict[tuple[type, str], type[RankingMetric]]] = {}  # see `tasks.py`

    def __init__(
        self,
        task: TaskName | None,
        num_classes: int | None,
        num_labels: int | None,
        ignore_index: int | None,
        logits: bool | None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._task = Task.of(task, num_classes, num_labels, ignore_index, self.compute_on_cpu)
        # Collections and wrappers name their keys after the class, as in "val_BinaryAUROC".
        self.__class__ = self._for_tasks.get((type(self), self._task.kind), type(self))
        self.num_classes, self.num_labels, self.ignore_index = num_classes, num_labels, ignore_index
        self.logits = None if logits is None else require_flag("logits", logits)
        self._logits = self.logits if self._task.kind == "multiclass" else False  # for a softmax
        self._state = State(self._task, self._logits)

    def _value(self, state: State, of_all_ranks: bool, is_final: bool) -> Any:
        """`is_final` is false for one batch's value, which may lack a class without a warning."""
        raise NotImplementedError

    def update(
        self, preds: torch.Tensor, target: torch.Tensor, sample_weight: Any = None, ids: Any = None
    ) -> None:
        """Add a batch. Its shapes are checked now, and its values at the latest by `compute`.

        Parameters
        ----------
        preds
            Probabilities or logits: of any shape for a binary task, and else with the samples
            first and the classes or labels second.
        target
            0 or 1 in the same shape or, for classes, their numbers without that second axis.
        sample_weight
            A weight for each sample, or in the shape of `target`.
        ids
            A whole number for each sample. Of those with one id, on any rank, one counts.
        """
        self._state.add(self._task.batch(preds, target, sample_weight, ids))

    def forward(
        self, preds: torch.Tensor, target: torch.Tensor, sample_weight: Any = None, ids: Any = None
    ) -> Any:
        """Add a batch as `update` does, and return its own value: NaN if it has one class."""
        alone = State(self._task, self._state.logits or self._logits)
        alone.add(self._task.batch(preds, target, sample_weight, ids))
        value = self._value(alone, self.dist_sync_on_step and self._is_distributed, False)
        self.update(preds, target, sample_weight, ids)
        self._forward_cache = value
        return value

    def compute(self) -> Any:
        """Return the value of all batches since the last `reset`, on all ranks."""
        if self.update_called and not self._state.has_batches:
            raise InputError(
                "this metric's batches were refused, or went elsewhere: it has no tensors "
                "as its state, so it cannot be in compute_groups or in Running"
            )
        if not self._is_synced:
            _warn_of_repeats([self._state.ids])
        return self._value(self._state, self._is_synced, True)

    def reset(self) -> None:
        """Forget all batches."""
        super().reset()
        self._state = State(self._task, self._logits)

    def roc(self) -> Roc | list[Roc]:
        """Return the `Roc` of all batches, or one for each class or label. All ranks must ask."""
        of_all_ranks = self.sync_on_compute and self._is_distributed
        rocs = list(map(Roc, self._summaries(self._state, of_all_ranks)))
        return rocs[0] if self._task.kind == "binary" else rocs

    def merge_state(self, incoming_state: Any) -> None:
        """Refuse, since there are no registered tensors to merge. Merge the `roc()`s instead."""
        raise InputError("this metric has no tensors as its state: pass its roc() to fastroc.merge")

    def persistent(self, mode: bool = False) -> None:
        """Refuse to be saved in a `state_dict`. Pickle the metric, or save its `roc()`, instead."""
        if mode:
            raise InputError(
                "this metric has no tensors as its state: pickle it, or save its roc()"
            )

    @property
    def _is_distributed(self) -> bool:
        return bool(self.distributed_available_fn())

    @property
    def _exchange_device(self) -> torch.device:
        """NCCL sends only from a GPU, and the metric may never have been moved to one."""
        is_nccl = torch.distributed.get_backend(self.process_group) == "nccl"
        return torch.device("cuda") if is_nccl and self.device.type != "cuda" else self.device

    def _holds_logits(self, columns: Sequence[Summary]) -> bool:
        """Whether the counted scores are logits. Those of classes have had their softmax."""
        if self.logits is not None:
            return self.logits and self._task.kind != "multiclass"
        return not all(0 <= end <= 1 for own in columns if len(own) for end in own.score_range)

    def _summaries(self, state: State, of_all_ranks: bool) -> list[Summary]:
        if not of_all_ranks:
            return state.summaries(state.has_logits(), np.zeros(0, np.int64))
        logits, ids = zip(*self._gathered(lambda: (state.has_logits(), state.ids)), strict=True)
        _warn_of_repeats(ids)
        rank = torch.distributed.get_rank(self.process_group)
        earlier = np.concatenate([np.zeros(0, np.int64), *ids[:rank]])
        return merged(self._gathered(lambda: state.summaries(any(logits), earlier)))

    def _gathered(self, work: Callable[[], T]) -> list[T]:
        """What each rank's work gave. Bad input on one is raised on all, so that none waits."""
        try:
            own: T | InputError = work()
        except InputError as error:
            own = error
        packed = torch.frombuffer(bytearray(pickle.dumps(own)), dtype=torch.uint8)
        gather = self.dist_sync_fn or gather_all_tensors
        found = [
            pickle.loads(each.cpu().numpy().tobytes())
            for each in gather(packed.to(self._exchange_device), group=self.process_group)
        ]
        for fault in (each for each in found if isinstance(each, InputError)):
            raise fault
        return found

    def _tensor(self, values: Any, state: State) -> torch.Tensor:
        """In float64, where the batches are kept."""
        device = state.device or (self.device if self.device.type == "cuda" else "cpu")
        return torch.from_numpy(np.array(values, np.float64)).to(device)


def _warn_of_repeats(each: Sequence[Array]) -> None:
    if not (total := sum(map(len, each))):
        return
    repeats = total - len(np.unique(np.concatenate(each)))
    if repeats > max(len(each) - 1, USUAL_REPEATS * total):
        warnings.warn(
            f"{repeats:,} of {total:,} samples repeat an id, and are left out: ids must number the "
            "samples of the whole dataset, and not those of a batch or of a rank",
            stacklevel=2,
        )
