"""The table of true against predicted classes."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jackknife import rows_by
from sklearn import metrics

import fastroc
from fastroc import InputError

pytestmark = pytest.mark.kernels

NAMES = np.array(["cat", "dog", "owl", "yak"])
pairs = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(1, 3)), min_size=2)


@given(pairs, st.booleans(), st.booleans())
def test_the_matrix_is_scikit_learns_whole_streamed_and_merged(rows, is_text, is_weighted):
    y, said, w = np.array(rows).T
    frame = pd.DataFrame(
        {"y": NAMES[y] if is_text else y - 1, "said": NAMES[said] if is_text else said - 1, "w": w}
    )
    labels = sorted({*frame["y"], *frame["said"]})
    expected = np.zeros((4, 4))
    np.add.at(expected, (y, said), w if is_weighted else 1)
    used = np.union1d(y, said)

    def table(data):
        return fastroc.confusion_table(
            "y", "said", data=data, sample_weight="w" if is_weighted else None
        )

    halves = frame[:1], frame[1:]
    for found in table(frame), table(iter(halves)), fastroc.merge(map(table, halves)):
        assert (list(found.classes), found.rows) == (labels, len(rows))
        assert found.matrix.tolist() == expected[np.ix_(used, used)].tolist()


@pytest.mark.parametrize("kind", [None, "counts", "sampling"])
def test_rates_and_intervals_are_those_of_evaluate(kind):
    random = np.random.default_rng(0)
    truth = random.integers(0, 4, 300)
    scores = np.eye(4)[truth] + random.standard_normal((300, 4))
    given = {"classes": NAMES} | (
        {"sample_weight": random.integers(1, 9, 300), "weight_kind": kind} if kind else {}
    )
    found = fastroc.confusion_table(NAMES[truth], scores, **given)
    expected = metrics.confusion_matrix(
        truth, scores.argmax(axis=1), sample_weight=given.get("sample_weight")
    )
    assert found.matrix.tolist() == expected.tolist()
    figures = ["precision", "recall", "specificity", "f1"]
    theirs = rows_by(
        fastroc.evaluate(NAMES[truth], scores, figures=figures, **given).table, "target", "figure"
    )
    for row in found.table.to_pylist():
        for name in figures:
            ours = [row[name], row[f"{name}_low"], row[f"{name}_high"]]
            assert ours == pytest.approx(
                [theirs[row["class"], name][c] for c in ("value", "low", "high")]
            )


def test_a_file_gives_the_same_table(tmp_path):
    (tmp_path / "rows.csv").write_text("y;said\n1;1.0\n2;1\n10;10\n;2\n-1;\n")
    found = fastroc.confusion_table("y", "said", data=tmp_path / "rows.csv", missing="drop")
    assert (found.classes, found.dropped) == ((1, 2, 10), 2)
    assert found.matrix.tolist() == [[1, 0, 0], [1, 0, 0], [0, 0, 1]]


def test_classes_give_the_order_and_an_ignored_label_is_left_out():
    found = fastroc.confusion_table(
        ["b", "a", "?"], ["b", "b", None], ["c", "b", "a"], ignore_label="?"
    )
    assert found.matrix.tolist() == [[0, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert found.table["recall"].to_pylist() == [None, 1, 0]


def test_the_plot_shows_names_as_text():
    ax = fastroc.confusion_table(["$a$", "b"], ["b", "b"]).plot()
    assert [(t.get_text(), t.get_parse_math()) for t in ax.get_xticklabels()] == [
        ("$a$", False),
        ("b", False),
    ]
    assert [text.get_text() for text in ax.texts] == ["0", "1", "0", "1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 1], [0.2, 0.7]), "look like scores"),
        ((np.zeros(6000), np.arange(6000) / 7), "over 5,000 different labels"),
        (([0, 1], np.eye(2)), "classes="),
        (([0, 1], np.eye(2), [0, 1, 2]), "3 classes"),
        (([0, 1], [0, 5], [0, 1]), "label 5"),
        ((["a", "b"], [0, 1]), "text and numbers"),
        (([0, 1], [0, None]), "row 1"),
    ],
)
def test_what_does_not_fit_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        fastroc.confusion_table(*arguments)


def test_tables_add_up_with_sum():
    day = fastroc.confusion_table([0, 1, 2], [0, 1, 1])
    assert sum([day, day]).matrix.tolist() == (2 * day.matrix).tolist()
