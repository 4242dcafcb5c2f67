"""Folders of Hugging Face's `datasets`, where cache-*.arrow files repeat or change the rows."""

from __future__ import annotations

import json
import re

from fastroc.core.errors import InputError
from fastroc.inputs.files.finding.storage import Disk
from fastroc.inputs.files.tables.table import Table, table_faults

_SPLITS, _STATE, _INFO = "dataset_dict.json", "state.json", "dataset_info.json"


def is_dataset(disk: Disk, folder: str) -> bool:
    if disk.has(folder, _SPLITS):
        return True
    # Other programs use these two names as well.
    return (disk.has(folder, _INFO) or _has_state(disk, folder)) and any(
        name.endswith(".arrow") for name in disk.names(folder)
    )


def _has_state(disk: Disk, folder: str) -> bool:
    try:
        head = disk.read(disk.join(folder, _STATE), 4096) if disk.has(folder, _STATE) else b""
        return b'"_data_files"' in head
    except InputError:
        return False


def read(disk: Disk, root: str) -> Table:
    name = disk.address(root)
    with table_faults(name, "Hugging Face dataset"):
        if disk.has(root, _SPLITS):
            splits = json.loads(disk.read(disk.join(root, _SPLITS)))["splits"]
            if len(splits) != 1:
                raise InputError(
                    f"{name} holds the splits {', '.join(splits)}: name the folder of the one "
                    f"that you mean, as in {disk.join(name, splits[-1])}"
                )
            return read(disk, disk.join(root, splits[0]))
        if not disk.has(root, _STATE):
            return _read_download(disk, root)
        state = json.loads(disk.read(disk.join(root, _STATE)))
        if state.get("_indices_data_files"):
            raise InputError(f"{name} keeps its choice of rows apart: load it and save it again")
        return Table({disk.join(root, entry["filename"]): {} for entry in state["_data_files"]})


def _read_download(disk: Disk, root: str) -> Table:
    """The library's own cache, which has all splits in one folder."""
    names = [n for n in disk.names(root) if re.fullmatch(r"(?!cache-|tmp).*\.arrow", n)]
    splits = list(json.loads(disk.read(disk.join(root, _INFO))).get("splits") or ())
    files: dict[str, dict[str, str | None]] = {disk.join(root, name): {} for name in names}
    if len(splits) < 2:
        return Table(files)
    return Table(
        files,
        not_whole=f"{disk.address(root)} holds the splits {', '.join(splits)}: name the files "
        f"of the one that you mean, as in '*-{splits[-1]}*.arrow'",
    )
