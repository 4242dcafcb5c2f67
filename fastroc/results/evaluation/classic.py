"""An evaluation's tests on all rows, in the form and by the method of `compare`."""

from __future__ import annotations

import numpy as np

from fastroc.core.errors import InputError
from fastroc.core.lazy import pa
from fastroc.figures.area import Auc
from fastroc.inference import differences
from fastroc.results.evaluation.evaluation import Evaluation


def classic_tests(result: Evaluation) -> pa.Table:
    """Those of the first figure. For the AUC this is DeLong's z test, where `differences` has t."""
    plan, (found,) = result._plan, result._sliced[0].hold()
    place, tests = plan.places[0], []
    make = differences.z_test if plan.figure_at(place) == Auc() else differences.of_paired
    for number, pair in enumerate(plan.pairs):
        paired = plan.paired(found, place, slice(number, number + 1))
        if paired is None or plan.level is None or not paired.usable.item():
            why = next(result.iter_differences())["note"][number * len(plan.names)]
            raise InputError(f"the {plan.names[0]} cannot be tested on all rows ({why})")
        value, other = (found.values.item(0, place, model) for model in pair)
        span = float(np.asarray(paired.span).item())
        tests.append(make(value, other, paired._replace(span=span), plan.level, False))
    return differences.table_of([(plan.models[a], plan.models[b]) for a, b in plan.pairs], tests)
