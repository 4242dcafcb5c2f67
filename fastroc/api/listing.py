"""What the command line needs to know about its files before it reads them."""

from fastroc.inputs.files import File, is_summary, list_files

__all__ = ["File", "is_summary", "list_files"]
