"""What the command line looks up about its files, figures and results."""

from fastroc.figures.registry import figure_named
from fastroc.inputs.files import File, class_files, is_summary, list_files
from fastroc.inputs.source import named_scores
from fastroc.results.evaluation.tables import has_delong_test
from fastroc.results.roc import Roc

__all__ = [
    "File",
    "class_files",
    "figure_named",
    "has_delong_test",
    "is_summary",
    "is_top_class_score",
    "list_files",
    "named_scores",
]


def is_top_class_score(roc: Roc) -> bool:
    """Whether these look like the predicted class's probabilities, which are never under 0.5."""
    least, most = roc._summary.score_range
    return roc.rows >= 10 and roc._summary.scale.floats and 0.5 <= least < most <= 1
