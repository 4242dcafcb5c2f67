"""A file's format, told by its first bytes, since part files often have no suffix."""

from __future__ import annotations

from pathlib import PurePath
from typing import Literal

from fastroc.core.errors import InputError
from fastroc.inputs.files.file import File

SUMMARY_KEY = b"fastroc"
PARQUET = b"PAR1"
IPC_FILE = b"ARROW1"
IPC_STREAM = b"\xff\xff\xff\xff"
ZIP = b"PK\x03\x04"
HEAD_BYTES = 264  # reaches the signature of a tar archive

_UNREADABLE = {
    b"PK\x05\x06": "an empty zip archive",
    b"\xd0\xcf\x11\xe0": "an old or password-protected spreadsheet: save it as .xlsx or CSV",
    b"7z\xbc\xaf": "a 7-Zip archive: unpack it first",
    b"\x89HDF": "an HDF5 file: save the table as Parquet",
    b"FEA1": "in Feather version 1: save it as version 2",
    b"PARE\x15": "encrypted Parquet: decrypt it first",
    b"Obj\x01": "an Avro file: save it as Parquet",
    b"SQLite format": "a database: export the table as CSV or Parquet",
}
_BINARY_SUFFIXES = {
    ".parquet",
    ".pq",
    ".arrow",
    ".arrows",
    ".feather",
    ".ipc",
    ".npy",
    ".npz",
    ".zip",
}
_NEVER_EMPTY = {".xlsx", ".gz", ".bz2", ".xz", ".zst", ".lz4", ".br"}
_TAIL_BYTES = 1 << 20


def format_of(file: File, head: bytes) -> Literal["parquet", "ipc", "npy", "zip", "text"]:
    if head.startswith(PARQUET):
        return "parquet"
    if head.startswith((IPC_FILE, IPC_STREAM)):
        return "ipc"
    if head.startswith(b"\x93NUMPY"):
        return "npy"
    if head.startswith(ZIP):
        return "zip"
    if head[257:].startswith((b"ustar\0", b"ustar  \0")):
        raise InputError(f"{file.name} is a tar archive: unpack it first")
    for signature, what in _UNREADABLE.items():
        if head.startswith(signature):
            raise InputError(f"{file.name} is {what}")
    suffix = PurePath(file.path).suffix.lower()
    if suffix in _BINARY_SUFFIXES or (suffix in _NEVER_EMPTY and file.size == 0):
        raise file.damaged(f"it does not start as a {suffix} file does")
    return "text"


def is_summary(file: File) -> bool:
    """Whether this is a saved summary. A pipe never is, and is left unread."""
    if file.size is None or file.scan:
        return False
    with file.faults(), file.open() as source:
        if source.read(len(PARQUET)) != PARQUET:
            return False
        # The key stands near the end. This spares parsing a footer that may be huge.
        if SUMMARY_KEY not in source.read_at(_TAIL_BYTES, max(0, file.size - _TAIL_BYTES)):
            return False
        import pyarrow.parquet as pq

        return SUMMARY_KEY in (pq.read_metadata(source).metadata or {})
