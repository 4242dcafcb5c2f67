"""What a summary records beside its masses, and when two summaries may merge."""

from __future__ import annotations

from dataclasses import dataclass, field

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Options
from fastroc.inputs.labelling.labels import Labels
from fastroc.inputs.scale import Scale
from fastroc.summary.origins import Origins

MOST_ROWS = 2**62


@dataclass
class Metadata:
    """Replace it, and never change it. Freezing it would add a tenth to a small call's time."""

    scale: Scale
    labels: Labels
    approximate: bool = False  # built as a sketch, though it may still be exact
    weighted: bool = False
    weight_kind: str | None = None
    rows: int = 0
    dropped: int = 0
    positive_rows: int = 0  # these two leave out rows that weigh nothing
    negative_rows: int = 0
    name: str | None = None  # of the score column
    filtered: int = 0  # rows that `where` left out
    # `merged` leaves these to a Ledger, whose time is linear in the number of summaries.
    origins: Origins = field(default=Origins(), compare=False, repr=False)

    @classmethod
    def blank(cls, options: Options, approximate: bool = False, score: int = 0) -> Metadata:
        return cls(
            Scale("float64", options.direction_of(score)),
            Labels.of(options),
            approximate,
            weight_kind=options.weight_kind,
        )

    def without_rows(self, weight_kind: str | None) -> Metadata:
        """What a merge of summaries like this one starts from."""
        return Metadata(
            self.scale, self.labels, self.approximate, self.weighted, weight_kind, name=self.name
        )

    def merged(self, other: Metadata) -> Metadata:
        if self.scale.direction != other.scale.direction:
            raise _different("direction", Option("direction"))
        if self.approximate != other.approximate:
            raise _different("kind (one is approximate, one exact)", Option("approximate"))
        if len({self.weight_kind, other.weight_kind} - {None}) > 1:
            raise _different("kind of weights", Option("weight_kind"))
        if self.rows and other.rows and self.weighted != other.weighted:
            raise mixed_weights()
        if self.rows + other.rows >= MOST_ROWS:
            raise InputError(
                "the summaries together hold 2**62 rows or more, which is past the limit"
            )
        used = [metadata for metadata in (self, other) if metadata.rows] or [self]
        return Metadata(
            used[0].scale.widened(used[-1].scale),
            self.labels.merged(other.labels),
            self.approximate,
            used[0].weighted,
            self.weight_kind or other.weight_kind,
            self.rows + other.rows,
            self.dropped + other.dropped,
            self.positive_rows + other.positive_rows,
            self.negative_rows + other.negative_rows,
            used[0].name if used[0].name == used[-1].name else None,
            self.filtered + other.filtered,
        )


def mixed_weights() -> InputError:
    return InputError("some rows have weights and some do not: give weights for all or for none")


def _different(what: str, option: Option) -> InputError:
    return InputError(f"the summaries differ in {what}: build them with the same ", option)
