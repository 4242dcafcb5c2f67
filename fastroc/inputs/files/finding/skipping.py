"""The names in a folder that hold no rows. A skipped part would give a wrong figure."""

from __future__ import annotations

import re

from fastroc.inputs.files.finding.storage import Disk

PACKED_SUFFIX = r"\.(?:gz|bz2|xz|zst|lz4|br|zip)"
TABLE_SUFFIX = r"\.(?:csv|tsv|parquet|pq|arrows?|feather|ipc|jsonl|ndjson|xlsx|npy|npz)"

_SIDECAR = re.compile(
    r"(readme|licen[cs]e)(\.\w+)?|thumbs\.db|desktop\.ini|~\$.*|.*_\$folder\$"
    r"|.*\.(crc|md5|sha1|sha256|md|html|pdf|png|svg|ya?ml)",
    re.IGNORECASE,
)
# What programs keep for themselves, whatever it looks like.
_NEVER_ROWS = re.compile(r"\._.*|~\$.*|_temporary|__MACOSX|_delta_log|_change_data")
_LIKE_DATA = re.compile(rf".*{TABLE_SUFFIX}({PACKED_SUFFIX})?", re.IGNORECASE)


class SkippedFileWarning(UserWarning):
    """A folder holds a file that looks like data, but that was not read because of its name.

    Examples
    --------
    To stop at such a file, make the warning an error:

    >>> import warnings
    >>> for name in "day1.csv", "license.csv":
    ...     np.savetxt(name, [[1, 0.8], [0, 0.1]])
    >>> with warnings.catch_warnings(action="error", category=fastroc.SkippedFileWarning):
    ...     fastroc.roc_auc(0, 1, data="*.csv")
    Traceback (most recent call last):
    fastroc...SkippedFileWarning: skipped license.csv: ...
    """


def is_skipped(name: str) -> bool:
    hidden = name.startswith(".") or (name.startswith("_") and "=" not in name)
    return hidden or ("=" not in name and _SIDECAR.fullmatch(name) is not None)


def is_named_like_data(name: str) -> bool:
    return bool(_LIKE_DATA.fullmatch(name)) and not _NEVER_ROWS.fullmatch(name)


def looks_like_data(disk: Disk, folder: str, name: str, depth: int = 3) -> bool:
    path = disk.join(folder, name)
    if _NEVER_ROWS.fullmatch(name):
        return False
    if _LIKE_DATA.fullmatch(name):
        return True
    if name.startswith(".") or not depth or not disk.is_folder(path):
        return False
    try:
        return any(looks_like_data(disk, path, inner, depth - 1) for inner in disk.names(path))
    except PermissionError:
        return False
