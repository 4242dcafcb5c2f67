"""Tests between saved summaries that cannot be of the same rows, since their counts differ."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator, Mapping

import numpy as np

from fastroc.api.comparing import compare_unpaired
from fastroc.core.choices import WeightKind
from fastroc.core.errors import InputError
from fastroc.core.pages import Row
from fastroc.inference.holm import holm
from fastroc.results.evaluation.evaluation import Evaluation
from fastroc.results.evaluation.tables import ALL
from fastroc.results.roc import Roc

Pair = tuple[str, str]


def unlike_pairs(evaluation: Evaluation) -> list[Pair]:
    def counts(model: str) -> tuple[int, int]:
        metadata = evaluation.rocs[model]._summary.metadata
        return metadata.positive_rows, metadata.negative_rows

    pairs = ((evaluation.models[a], evaluation.models[b]) for a, b in evaluation._plan.pairs)
    return [(model, other) for model, other in pairs if counts(model) != counts(other)]


def unpaired_tests(
    evaluation: Evaluation, pairs: list[Pair], lead: str, weight_kind: WeightKind | None
) -> Iterator[Row]:
    """As rows of `differences`. In slices, only the pairs that the page keeps are tested."""
    families: list[list[Row]] = [[], []]
    kept = [pair for pair in pairs if lead in pair or evaluation.baseline is not None]
    for name, own in itertools.groupby(evaluation.iter_rocs(), lambda each: each[0]):
        rocs = {model: roc for _, model, roc in own}
        tests = _tests(rocs, pairs if name == ALL else kept, evaluation.level or 0, weight_kind)
        families[name != ALL] += [row | {"slice": name} for row in tests]
    for rows in families:
        adjusted = holm(np.array([row["p_value"] for row in rows], np.float64)).tolist()
        yield from (row | {"p_adjusted": p} for row, p in zip(rows, adjusted, strict=True))


def _tests(
    rocs: Mapping[str, Roc], pairs: list[Pair], level: float, weight_kind: WeightKind | None
) -> Iterator[Row]:
    for model, other in pairs:
        with contextlib.suppress(InputError):  # a sketch, or too few rows: it then has no test
            test = compare_unpaired(rocs[model], rocs[other], level=level, weight_kind=weight_kind)
            if (row := test.to_pylist()[0])["p_value"] is not None:
                yield row | {"model": model, "baseline": other}
