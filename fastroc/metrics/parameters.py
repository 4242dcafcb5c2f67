"""The parameters that scikit-learn's functions share: their choices, and what `help` says."""

from typing import Literal

from fastroc.core.docstrings import documented_with

Average = Literal["macro", "weighted", "micro", "samples"] | None
RateAverage = Literal["binary", "macro", "weighted", "micro", "samples"] | None
ZeroDivision = Literal["warn"] | float

documented = documented_with(
    {
        "y_true": "The true labels.",
        "y_pred": "The predicted labels.",
        "y_proba": "The probabilities: a column for each class, in the sorted order of the "
        "labels. For two classes, one column with that of the positive class will do.",
        "labels": "The classes to include, in this order. By default all, sorted.",
        "zero_division": 'The value of 0 / 0: 0, 1 or NaN. "warn" gives 0 with a warning. '
        "Averages leave NaN out.",
        "y_score": "The scores, which must be finite. A higher score means more likely positive.",
        "sample_weight": "A weight for each row, 0 or more.",
        "pos_label": "The label of the positive class. Labels of 0 or -1, and 1, need none.",
        "average": 'How to join the figures of several classes or labels: "macro", "weighted", '
        '"micro" or "samples". None gives one for each.',
        "drop_intermediate": "Leave out the points that do not change how the curve is drawn.",
    }
)

documented_rate = documented_with(
    {
        "pos_label": 'The class that average="binary" is about.',
        "average": '"binary" gives the figure of `pos_label`, and None an array with that of each '
        'class. "macro" is their mean, and "weighted" weighs them by their true rows. "micro" '
        'pools the counts. "samples" is the mean over the rows of an indicator matrix.',
    }
)
