"""Files, folders, globs and pipes -> parts of the wanted columns."""

from fastroc.inputs.files.file import File
from fastroc.inputs.files.finding.class_files import class_files
from fastroc.inputs.files.finding.listing import Listing, list_files, survey
from fastroc.inputs.files.finding.skipping import SkippedFileWarning
from fastroc.inputs.files.formats import is_summary
from fastroc.inputs.files.reading import column_names, item_count, read_files

__all__ = [
    "File",
    "Listing",
    "SkippedFileWarning",
    "class_files",
    "column_names",
    "is_summary",
    "item_count",
    "list_files",
    "read_files",
    "survey",
]
