"""What `help` says of the parameters that scikit-learn's functions share."""

from fastroc.core.docstrings import documented_with

documented = documented_with(
    {
        "y_true": "The true labels.",
        "y_score": "The scores, which must be finite. A higher score means more likely positive.",
        "sample_weight": "A weight for each row, 0 or more.",
        "pos_label": "The label of the positive class. Labels of 0 or -1, and 1, need none.",
        "average": 'How to join the figures of several classes or labels: "macro", "weighted", '
        '"micro" or "samples". None gives one for each.',
        "drop_intermediate": "Leave out the points that do not change how the curve is drawn.",
    }
)
