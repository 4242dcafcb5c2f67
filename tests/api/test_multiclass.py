import itertools
import json
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score
from strategies import datasets, on_path, paths

from fastroc import InputError, multiclass_auc

pytestmark = pytest.mark.kernels

RANDOM = np.random.default_rng(1)
CLASSES = ["owl", "cat", "dog"]
CODES = RANDOM.integers(0, 3, 200)
LABELS = np.array(CLASSES)[CODES]
SCORES = RANDOM.integers(1, 9, (200, 3)) + 3.0 * np.eye(3)[CODES]
SCORES /= SCORES.sum(axis=1, keepdims=True)


@settings(max_examples=80)
@given(datasets(most=16), paths, st.integers(2, 4), st.booleans(), st.randoms(use_true_random=True))
def test_each_method_matches_its_definition(data, path, count, lower, random):
    rows = len(data.labels) + count
    codes = np.array([*range(count), *random.choices(range(count), k=rows - count)])
    matrix = data.scores[random.choices(range(rows - count), k=rows * count)].reshape(rows, count)
    weights = None if data.weights is None else np.append(np.ones(count), data.weights)
    each = np.ones(rows) if weights is None else weights
    mass = [sum(map(Fraction, each[codes == c])) for c in range(count)]

    def auc(column, positive, others):
        used = np.isin(codes, [positive, *others])
        labels = (codes[used] == positive) != lower
        return reference.auc(reference.rows_of(labels, matrix[used, column], each[used]))

    pairs = list(itertools.combinations(range(count), 2))
    of_pairs = [mass[a] + mass[b] for a, b in pairs]
    cases = [
        ("ovr", matrix, [auc(c, c, range(count)) for c in range(count)], mass),
        ("ovo", matrix, [(auc(a, a, [b]) + auc(b, b, [a])) / 2 for a, b in pairs], of_pairs),
        ("ovo", matrix[:, 0], [auc(0, b, [a]) for a, b in pairs], of_pairs),
    ]
    keywords = {"sample_weight": weights, "direction": "lower" if lower else "higher", "threads": 2}
    for method, scores, aucs, sizes in cases:
        weighted = sum(a * m for a, m in zip(aucs, sizes, strict=True)) / sum(sizes)
        means = {None: aucs, "macro": sum(aucs) / len(aucs), "weighted": weighted}
        average = random.choice(list(means))
        with on_path(path):
            got = multiclass_auc(
                -codes,
                scores,
                classes=-np.arange(count),
                method=method,
                average=average,
                **keywords,
            )
        np.testing.assert_allclose(got, np.array(means[average], float), rtol=1e-12)


@pytest.mark.parametrize("method", ["ovr", "ovo"])
@pytest.mark.parametrize("average", ["macro", "weighted"])
def test_any_source_gives_scikit_learns_figure(method, average, tmp_path):
    expected = roc_auc_score(CODES, SCORES, multi_class=method, average=average)
    named = dict(zip("abc", SCORES.T, strict=True))
    frame = pd.DataFrame({"y": LABELS, **named})
    frame.to_csv(tmp_path / "rows.csv", index=False)
    calls = [
        (LABELS, SCORES, None),
        (LABELS.tolist(), SCORES.tolist(), None),
        (frame.y.astype("category"), frame[["a", "b", "c"]], None),
        (pl.Series(LABELS), pl.DataFrame(named), None),
        (pa.array(LABELS), pa.table(named), None),
        (LABELS, named, None),
        ("y", ["a", "b", "c"], frame),
        ("y", ["a", "b", "c"], tmp_path / "rows.csv"),
        ("y", ["a", "b", "c"], (frame[i : i + 30] for i in range(0, 200, 30))),
    ]
    keywords = {"classes": CLASSES, "method": method, "average": average}
    results = {multiclass_auc(y, s, data=data, **keywords) for y, s, data in calls}
    assert list(results) == [pytest.approx(expected, rel=1e-12)]


@pytest.mark.parametrize("column", [list, np.array, pd.Series, pl.Series, pa.array])
def test_one_score_over_ordered_classes(column):
    scores = column([1.0, 3.0, 2.0, 4.0, 4.0])
    aucs = multiclass_auc(list("llmmh"), scores, classes=list("lmh"), method="ovo", average=None)
    assert aucs.tolist() == [0.75, 1, 0.75]


@pytest.mark.parametrize(("name", "levels"), [("ascending", "1345"), ("descending", "5431")])
def test_procs_ordered_levels(shared_reference, name, levels):
    document = json.loads((shared_reference / "asah.json").read_text())
    entries = document["entries"]
    expected = entries[f"s100b.multiclass_gos6_{name}"]["value"]
    keywords = {"classes": list(map(int, levels)), "data": shared_reference / "asah.csv"}
    assert multiclass_auc("gos6", "s100b", method="ovo", **keywords) == pytest.approx(
        expected["auc"], rel=1e-12
    )
    aucs = multiclass_auc("gos6", "s100b", method="ovo", average=None, **keywords)
    pairs = itertools.combinations(keywords["classes"], 2)
    sides = zip(expected["negative"], expected["positive"], strict=True)
    assert dict(zip(pairs, aucs, strict=True)) == pytest.approx(
        dict(zip(sides, expected["pair_auc"], strict=True)), rel=1e-12
    )


def test_a_missing_row_is_dropped_for_all_classes():
    scores, labels = SCORES.copy(), LABELS.astype(object)
    scores[0, 1], labels[1] = np.nan, None
    with pytest.raises(InputError, match="row 0"):
        multiclass_auc(labels, scores, classes=CLASSES)
    expected = multiclass_auc(LABELS[2:], SCORES[2:], classes=CLASSES)
    assert multiclass_auc(labels, scores, classes=CLASSES, missing="drop") == expected


def test_a_stream_may_fill_the_same_arrays_again():
    def stream():
        batch = {name: np.zeros(50) for name in "yabc"}
        for start in range(0, 200, 50):
            for name, column in zip("yabc", [CODES, *SCORES.T], strict=True):
                batch[name][:] = column[start : start + 50]
            yield batch

    got = multiclass_auc("y", ["a", "b", "c"], classes=range(3), data=stream())
    assert got == multiclass_auc(LABELS, SCORES, classes=CLASSES)


@pytest.mark.parametrize(
    ("scores", "keywords", "cause"),
    [
        (SCORES, {"classes": ["owl", "cat", "eel"]}, "'dog', which is not among"),
        (SCORES, {"classes": ["owl", "cat", "cat"]}, "only once"),
        (SCORES, {"classes": set(CLASSES)}, "in the order"),
        (SCORES[:, :2], {}, "3 classes, but 2 score"),
        (SCORES[:, 0], {}, "method='ovo'"),
        (SCORES[:, 0], {"classes": [*CLASSES, "eel"], "method": "ovo"}, "'eel' has no rows"),
        (SCORES, {"sample_weight": CODES != 1}, "'cat' has no weight"),
        (SCORES, {"sample_weight": -CODES}, "negative"),
        (SCORES, {"sample_weight": np.full(200, 1e308)}, "not finite"),
        (SCORES * np.nan, {"missing": "drop"}, "empty"),
        (SCORES, {"method": "all"}, "method='all'"),
        (SCORES, {"average": "micro"}, "average='micro'"),
        (SCORES, {"pos_label": "cat"}, "no meaning"),
        (pd.DataFrame(SCORES, columns=sorted(CLASSES)), {}, "another order"),
    ],
)
def test_bad_input_is_refused(scores, keywords, cause):
    with pytest.raises(InputError, match=cause):
        multiclass_auc(LABELS, scores, **{"classes": CLASSES, **keywords})


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("method", "width"), [("ovr", 3), ("ovo", 3), ("ovo", 1)])
def test_rows_past_the_memory_limit_give_the_same_aucs(method, width, weighted):
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, 40_000)
    scores = random.random((40_000, 3)) + np.eye(3)[labels] / 3
    scores[:, 1] = scores[:, 1].round(1)
    scores[::2, 0] = 0.5
    weights = random.choice([0, 0.1, 7], 40_000) * 10.0 ** (-3 * labels) if weighted else None
    how = {"classes": range(3), "method": method, "average": None, "sample_weight": weights}
    columns = scores if width == 3 else scores[:, 0]
    found, expected = (multiclass_auc(labels, columns, memory=m, **how) for m in ("8MiB", None))
    assert found.tolist() == pytest.approx(expected.tolist(), rel=1e-12 * weighted, abs=0)
