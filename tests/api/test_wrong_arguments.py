"""Every public function, given a wrong kind of argument, gives the right result or a clear error.

The parameters come from the signatures, so a new one is tried without being listed here.
"""

import inspect
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import pyplot

import fastroc
from fastroc import InputError

pytestmark = pytest.mark.kernels

RANDOM = np.random.default_rng(0)
Y, KEY = np.arange(40) % 2, np.arange(40) // 10
S, T = (Y + 2 * RANDOM.random((2, 40))) / 3
ROC = fastroc.roc(Y, S)
PAIR = {"y_true": Y, "y_score": S}
SEVERAL = {"y_true": Y, "scores": {"a": S, "b": T}}

# A call that works, for each function and each method with a required argument.
RIGHT = {
    "roc_auc": PAIR,
    "roc": PAIR,
    "confusion": {**PAIR, "threshold": 0.5},
    "confusion_table": {"y_true": Y, "predicted": KEY},
    "rocs": SEVERAL,
    "roc_aucs": SEVERAL,
    "compare": SEVERAL,
    "paired": SEVERAL,
    "evaluate": SEVERAL,
    "find_slices": {**SEVERAL, "baseline": "a", "columns": {"key": KEY}, "min_rows": 5},
    "auc_by_group": {**PAIR, "groups": KEY},
    "aucs_by_group": {**SEVERAL, "groups": KEY},
    "clustered_auc_interval": {**PAIR, "cluster": KEY},
    "multiclass_auc": {"y_true": Y, "y_score": np.stack([T, S], 1), "classes": [0, 1]},
    "Accumulator": {},
    "Accumulator.update": PAIR,
    "Roc.confusion": {"threshold": 0.5},
    "Roc.partial_auc": {"fpr": (0, 0.5)},
    "Roc.partial_auc_interval": {"fpr": (0, 0.5), "resamples": 100},
    "Roc.average_precision_interval": {"resamples": 100},
    "Roc.tpr_interval": {"fpr": 0.5, "resamples": 100},
    "Roc.fpr_interval": {"tpr": 0.5, "resamples": 100},
    "Roc.band": {"fpr": [0.5], "resamples": 100},
    "Roc.threshold_for": {"max_fpr": 0.5},
    "Roc.save": {"path": "saved.roc"},
    "load": {"path": "given.roc"},
    "load_summaries": {"path": "given.roc"},
    "summaries": SEVERAL,
    "Summaries.roc": {"model": "a"},
    "Summaries.monitor": {"time": "day"},
    "Summaries.save": {"path": "saved.roc"},
    "load_each": {"path": "given.roc"},
    "merge": {"rocs": [ROC]},
    "average_curves": {"rocs": [ROC, fastroc.roc(Y, T)]},
    "compare_unpaired": {"roc": ROC, "other": fastroc.roc(Y, T)},
    "class_files": {"positives": "given.txt", "negatives": "other.txt"},
    "model_files": {"paths": ["given.txt", "other.txt"], "on": "id"},
    "plot": {"rocs": [ROC]},
    "plot_folds": {"rocs": [ROC, ROC]},
    "save_plot": {"rocs": [ROC], "path": "saved.svg"},
    "report": {**SEVERAL, "path": "saved.html"},
    "drift": {"reference": S, "current": T},
    "power": {"curve": 0.8, "positives": 20, "negatives": 20},
    "sample_size": {"curve": 0.8},
    "write_tables": {"pieces": {"a": [ROC.measures("tpr")]}, "path": "saved.csv"},
}


class Odd:
    def __repr__(self):
        return "Odd()"


NEVER_RIGHT = [Odd(), 1j, [[1, 2], [3]], {Odd()}, np.zeros((2, 2, 2))]
NO_COLUMN = [None, "nonsense", 3, 0.5, True, b"01", [], S[:-1], np.append(Y, 1), np.array(1), len]
NO_NUMBER = ["nonsense", b"1", np.nan, [], {}, len]
COLUMNS = {"y_true", "y_score", "scores", "groups", "cluster", "sample_weight", "by", "each"}
COLUMNS |= {"predicted", "query", "columns"}
FREE_TEXT = {"path", "output", "title", "label", "name", "pos_label"}
FREE_TEXT |= {"ignore_label", "missing_label"}


# Of a wrong kind elsewhere, but meant here.
MEANT = {
    "progress": [len],
    "average": [None],
    "level": [None],
    "each": [[]],
    "by": [[]],
    "figures": [len],
    "differences": [None],
    "thresholds": [[]],
}
DRAWING = {"plot", "plot_folds", "save_plot", "Roc.plot"}


def wrong_values(name, parameter):
    if parameter.name in COLUMNS:
        values = NO_COLUMN
    else:
        free = parameter.name in FREE_TEXT or name in ("class_files", "model_files")
        values = [] if free else [*NO_NUMBER, None]
    meant = list(map(repr, [parameter.default, *MEANT.get(parameter.name, [])]))
    values = [value for value in [*NEVER_RIGHT, *values] if repr(value) not in meant]
    if name in DRAWING:  # a picture takes long, so each parameter gets a seeded few
        return random.Random(name + parameter.name).sample(values, 2)
    return values


def public_functions():
    for name in fastroc.__all__:
        if inspect.isfunction(public := getattr(fastroc, name)) or name == "Accumulator":
            yield name, public
    for name, _ in inspect.getmembers(fastroc.Roc, inspect.isfunction):
        if not name.startswith("_"):
            yield f"Roc.{name}", getattr(ROC, name)
    kept = fastroc.summaries(**SEVERAL, by={"day": KEY})
    for name in "evaluate", "roc", "monitor", "save":
        yield f"Summaries.{name}", getattr(kept, name)
    yield "Accumulator.update", fastroc.Accumulator().update


def comparable(result):
    if inspect.isgenerator(result):
        return list(map(comparable, result))
    return type(result) if " at 0x" in repr(result) else repr(result)


@pytest.mark.parametrize(
    ("name", "function"), [pytest.param(*p, id=p[0]) for p in public_functions()]
)
def test_a_wrong_argument_is_refused_or_changes_nothing(name, function, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    ROC.save("given.roc")
    for file in "given.txt", "other.txt":
        (tmp_path / file).write_text("0.5\n")
    parameters = inspect.signature(function).parameters.values()
    named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    if not named:
        return
    names = ["tpr"] * any(p.kind is p.VAR_POSITIONAL for p in parameters)
    right, faults = RIGHT.get(name, {}), []
    expected = comparable(function(*names, **right))
    for parameter in named:
        for value in wrong_values(name, parameter):
            try:
                found = comparable(function(*names, **{**right, parameter.name: value}))
            except InputError:
                continue
            except Exception as error:
                found = f"{type(error).__name__}: {error}"
            finally:
                if name in DRAWING:
                    pyplot.close("all")
            if found != expected:
                faults.append(
                    f"{parameter.name}={' '.join(repr(value).split()):.20}: {found!r:.90}"
                )
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("keyword", ["csv", "where", "on", "progress", "temp_dir", "memory"])
def test_a_shared_keyword_is_checked_even_where_it_is_not_used(keyword):
    for call in lambda **k: fastroc.roc_auc(Y, S, **k), lambda **k: fastroc.roc(Y, S, **k):
        with pytest.raises(InputError, match=keyword):
            call(**{keyword: "nonsense"})
    with pytest.raises(InputError, match="csv"):
        fastroc.merge([ROC], csv="nonsense")


HOLDERS = [list, tuple, iter, np.array, pa.array, pd.Series, lambda v: np.repeat(v, 2)[::2]]


@given(st.data())
def test_columns_of_any_lengths_give_the_right_auc_or_an_error(data):
    def column(values):
        drawn = data.draw(st.lists(values, min_size=3, max_size=4))
        return drawn, data.draw(st.sampled_from(HOLDERS))(drawn)

    (labels, y), (scores, s) = column(st.integers(0, 1)), column(st.integers(0, 3))
    weights, w = column(st.just(1)) if data.draw(st.booleans()) else (labels, None)
    call = data.draw(st.sampled_from([fastroc.roc_auc, lambda *c, **k: fastroc.roc(*c, **k).auc()]))
    if len(labels) == len(scores) == len(weights) and len(set(labels)) == 2:
        expected = reference.auc(reference.rows_of(labels, scores))
        assert call(y, s, sample_weight=w) == pytest.approx(float(expected))
    else:
        with pytest.raises(InputError, match=r"lengths differ|one class"):
            call(y, s, sample_weight=w)
