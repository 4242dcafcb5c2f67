"""One step off the bare AUC of two arrays: other figures, labels, layouts and keywords."""

import numpy as np
import pytest
from racing import Within
from scores import ROWS, scored

import fastroc

# A question, and the most that it may take together with `roc`, against `roc` alone.
QUESTIONS = {"best_threshold": 2, "overview": 2, "gains": 2, "log_loss": 2, "curve": 3}
# What becomes of the labels and scores, further keywords, and the target against the plain AUC.
VARIANTS = {
    "100,000 distinct scores": lambda y, s: (y, s.round(5), {}, 1.5),
    "a column of a matrix": lambda y, s: (y, np.stack([1 - s, s], axis=1)[:, 1], {}, 1.5),
    "float labels": lambda y, s: (y.astype(float), s, {}, 1.5),
    "`max_fpr=0.1`": lambda y, s: (y, s, {"max_fpr": 0.1}, 1.5),
    "weights": lambda y, s: (y, s, {"sample_weight": s[::-1].copy()}, 2),
}
TEXTS = {
    "numpy strings": lambda y: np.where(y, "yes", "no"),
    "two objects, many times over": lambda y: np.array(["no", "yes"], object)[y.view("u1")],
    "an object for each row": lambda y: np.where(y, "yes", "no").astype(object),
}


@pytest.fixture(scope="module")
def rows():
    return scored(ROWS)


@pytest.mark.parametrize("question", QUESTIONS)
def test_question(race, rows, question):
    race(
        f"`roc(...).{question}()`, 10M rows, beside `roc` alone",
        lambda: getattr(fastroc.roc(*rows), question)(),
        Within("`roc` alone", QUESTIONS[question]),
        yardsticks={"`roc` alone": lambda: fastroc.roc(*rows)},
    )


@pytest.mark.parametrize("variant", VARIANTS)
def test_variant(race, rows, variant):
    labels, scores, keywords, share = VARIANTS[variant](*rows)
    race(
        f"`roc_auc`, 10M rows, with {variant}",
        lambda: fastroc.roc_auc(labels, scores, **keywords),
        Within("the plain AUC", share),
        yardsticks={"the plain AUC": lambda: fastroc.roc_auc(*rows)},
        rounds=11,
    )


@pytest.mark.parametrize("kind", TEXTS)
def test_text_labels(race, rows, kind):
    labels, scores = TEXTS[kind](rows[0]), rows[1]

    def looked_up():
        """What any labels take: each is numbered through a dict."""
        items = labels.tolist()
        numbers = {item: number for number, item in enumerate(dict.fromkeys(items))}
        codes = np.fromiter(map(numbers.__getitem__, items), np.int32, len(items))
        return fastroc.roc_auc(codes, scores, pos_label=numbers["yes"])

    race(
        f"`roc_auc`, 10M rows, labels as {kind}",
        lambda: fastroc.roc_auc(labels, scores, pos_label="yes"),
        Within("a look-up for each row", 0.25),
        peers={"a look-up for each row": looked_up},
        rounds=3,
    )
