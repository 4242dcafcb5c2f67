"""One confusion table, and its measures."""

from __future__ import annotations

from dataclasses import InitVar, dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from fastroc.core.choices import WeightKind
from fastroc.core.display import amount
from fastroc.core.docstrings import documented
from fastroc.core.errors import InputError
from fastroc.core.options import require_share
from fastroc.core.result import Printout, Record, left_out_rows
from fastroc.curves.named_measures import NamedMeasures
from fastroc.figures.measures import COUNTS, RATES, Cells, Parameters, main_name, measure
from fastroc.inference import binomial
from fastroc.inference.estimate import Estimate, known_weight_kind
from fastroc.summary.metadata import Metadata

_USUAL_MEASURES = ("tpr", "fpr", "tnr", "precision", "npv", "accuracy", "f1", "mcc")


class Setting(NamedTuple):
    """What a table keeps of the rows that it came from."""

    classes: tuple[Any, Any] = (None, None)
    direction: str = "higher"
    weighted: bool = False
    weight_kind: str | None = None
    dropped: int = 0
    probabilities: bool = True
    filtered: int = 0
    # What `best_threshold` was told, so that the table's measures are those that it chose by.
    parameters: Parameters = Parameters()
    prevalence: float | None = None

    @classmethod
    def of(cls, metadata: Metadata, shares: bool) -> Setting:
        """`shares` says whether all scores lie in [0, 1]."""
        classes, direction = metadata.labels.classes, metadata.scale.direction
        likely = shares and direction == "higher"
        weights = metadata.weighted, metadata.weight_kind
        return cls(classes, direction, *weights, metadata.dropped, likely, metadata.filtered)


@documented
@dataclass(frozen=True, repr=False)
class Confusion(Record, NamedMeasures):
    """The counts, or sums of weights, at one threshold.

    Each measure is a property under all its common names: `recall`, `tpr`, `specificity`,
    `precision`, `f1`, `mcc` and the others. One that comes to 0/0 is NaN.

    Attributes
    ----------
    threshold
        The score from which rows are predicted positive.
    strict
        Whether a score equal to the threshold is predicted negative.
    tp, fp, tn, fn
        The true positives, false positives, true negatives and false negatives.

    Examples
    --------
    >>> table = fastroc.confusion([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], 0.35)
    >>> table
    Predicted positive: score >= 0.35
                         predicted positive  predicted negative
    actual positive (1)                TP 2                FN 0
    actual negative (0)                FP 1                TN 1
    >>> table.recall, table.specificity
    (1.0, 0.5)
    """

    threshold: Any
    strict: bool
    tp: Any
    fp: Any
    tn: Any
    fn: Any
    # Not a field, so that it stays out of `dataclasses.asdict` and of frames made from tables.
    setting: InitVar[Setting | None] = None

    def __post_init__(self, setting: Setting | None) -> None:
        vars(self)["_setting"] = setting or Setting()

    if TYPE_CHECKING:

        @property
        def _setting(self) -> Setting: ...

    @property
    def dropped(self) -> int:
        """The rows left out as missing."""
        return self._setting.dropped

    @property
    def filtered(self) -> int:
        """The rows that `where` left out."""
        return self._setting.filtered

    @property
    def rule(self) -> str:
        """When a row is predicted positive, as in "score >= 0.5"."""
        sign = ">" if self._setting.direction == "higher" else "<"
        return f"score {sign}{'' if self.strict else '='} {self.threshold}"

    def measure(
        self,
        name: str,
        *,
        beta: float | None = None,
        cost_fp: float | None = None,
        cost_fn: float | None = None,
    ) -> float:
        """Return a measure by its name.

        Parameters
        ----------
        name
            Such as "precision", "mcc", "f" or "cost".
        beta, cost_fp, cost_fn
            They are 1 or, in a table from `best_threshold`, what that was given. "cost" also
            takes its `prevalence`.

        Raises
        ------
        InputError
            If the name is not known, or "net_benefit" is asked of scores that are not
            probabilities.

        Examples
        --------
        >>> table = fastroc.confusion([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], 0.35)
        >>> table.measure("cost", cost_fp=2)
        0.5
        """
        if main_name(name) == "net_benefit" and not self._setting.probabilities:
            raise InputError("net benefit needs the positive class's probabilities, in [0, 1]")
        own, prevalence = self._setting.parameters, self._setting.prevalence
        beta = own.beta if beta is None else beta
        cost_fp = own.cost_fp if cost_fp is None else cost_fp
        cost_fn = own.cost_fn if cost_fn is None else cost_fn
        if prevalence is not None:  # each class's errors count as they would at that prevalence
            seen = (self.tp + self.fn) / (self.tp + self.fn + self.fp + self.tn)
            cost_fp *= (1 - prevalence) / (1 - seen)
            cost_fn *= prevalence / seen
        cells = Cells(self, Parameters(beta, cost_fp, cost_fn), self.threshold)
        return float(measure(main_name(name), cells))

    def interval(
        self, rate: str, level: float = 0.95, *, weight_kind: WeightKind | None = None
    ) -> Estimate:
        """Return a rate with its exact binomial (Clopper-Pearson) interval.

        Parameters
        ----------
        rate
            A measure that is a share of rows, such as "tpr" or "precision".

        Raises
        ------
        InputError
            If the measure is not such a share, or the rows have weights that are not counts.

        Examples
        --------
        >>> print(fastroc.confusion(labels, scores, 0.5).interval("precision"))
        0.6840 (95% interval 0.6197 to 0.7434)
        """
        level, setting = require_share("level", level, ends=False), self._setting
        if (name := main_name(rate)) not in RATES:
            raise InputError(f"{rate!r} is not a share of rows: use one of {', '.join(RATES)}")
        binomial.require_counts(
            known_weight_kind(setting.weighted, setting.weight_kind, weight_kind)
        )
        part, whole = RATES[name](Cells(self, Parameters()))
        return binomial.rate_interval(float(part), float(whole), level)

    def to_dict(self) -> dict[str, Any]:
        """Return the threshold, the four cells and the usual measures as `{name: value}`."""
        names = ("threshold", "strict", *COUNTS, *_USUAL_MEASURES)
        return {name: getattr(self, name) for name in names}

    def _printout(self) -> Printout:
        negative, positive = (
            role if label is None else f"{role} ({label})"
            for role, label in zip(("negative", "positive"), self._setting.classes, strict=True)
        )
        tp, fp, tn, fn = (f"{cell.upper()} {amount(getattr(self, cell))}" for cell in COUNTS)
        rows = [
            ["", "predicted positive", "predicted negative"],
            [f"actual {positive}", tp, fn],
            [f"actual {negative}", fp, tn],
        ]
        return Printout(
            f"Predicted positive: {self.rule}", rows, left_out_rows(self.dropped, self.filtered)
        )
