"""`Answers`: a `Roc` but for its plots."""

from fastroc.questions.curves import Curves
from fastroc.questions.intervals import Intervals
from fastroc.questions.thresholds import Thresholds


class Answers(Curves, Thresholds, Intervals):
    """Every question that a plot may put to a summary."""
