"""Files, folders, globs and pipes -> parts of the wanted columns."""

from fastroc.inputs.files.file import File
from fastroc.inputs.files.formats import is_summary
from fastroc.inputs.files.listing import list_files
from fastroc.inputs.files.reading import read_files

__all__ = ["File", "is_summary", "list_files", "read_files"]
