"""What the command line looks up about its files, figures and results."""

from fastroc.figures.registry import figure_named
from fastroc.inputs.files import File, class_files, is_summary, list_files
from fastroc.inputs.source import named_scores
from fastroc.results.evaluation.classic import classic_tests

__all__ = [
    "File",
    "class_files",
    "classic_tests",
    "figure_named",
    "is_summary",
    "list_files",
    "named_scores",
]
