"""The logs that Spark's streams and Databricks' jobs leave beside plain part files."""

from __future__ import annotations

import json
import os
import re
from typing import NamedTuple
from urllib.parse import unquote

from fastroc.core.errors import InputError
from fastroc.inputs.files.finding.storage import Disk
from fastroc.inputs.files.tables.table import Table, table_faults

STREAM_LOG = "_spark_metadata"
_BATCH = re.compile(r"([0-9]+)(\.compact)?")
_JOB = re.compile(r"-tid-([0-9]+)-")


def read_stream_log(disk: Disk, root: str) -> Table:
    log, live = disk.join(root, STREAM_LOG), set()
    batches = {int(m[1]): m[0] for m in map(_BATCH.fullmatch, disk.names(log)) if m}
    # A compact batch repeats all those before it.
    first = max((n for n, name in batches.items() if name.endswith(".compact")), default=0)
    with table_faults(disk.address(log), "log"):
        for number in range(first, max(batches, default=-1) + 1):
            if number not in batches:
                raise InputError(f"{disk.address(log)} lacks batch {number}: copy it again")
            for line in disk.read(disk.join(log, batches[number])).splitlines()[1:]:
                entry = json.loads(line)
                path = _within(disk, root, unquote(entry["path"]))
                if entry.get("action") == "delete":
                    live.discard(path)
                else:
                    live.add(path)
    return Table({path: {} for path in live})


def _within(disk: Disk, root: str, written_to: str) -> str:
    """Where a part is now, since the folder may have moved. Only key=value folders lie between."""
    *folders, name = written_to.split("/")
    while folders and "=" in folders[-1] and not disk.has(root, name):
        name = f"{folders.pop()}/{name}"
    return disk.join(root, name)


class Commits(NamedTuple):
    """What Databricks' _started_ and _committed_ files say about one folder."""

    folder: str
    added: set[str]
    removed: set[str]
    jobs: set[str]

    def is_live(self, name: str) -> bool:
        job = _JOB.search(name)
        listed = name in self.added or name in self.removed
        if not listed and not (job and job[1] in self.jobs):
            raise InputError(
                f"no _committed_ file in {self.folder} lists {name}, so its rows may be deleted "
                "ones: move it away or, if it is live, remove the _committed_ files"
            )
        return name in self.added and name not in self.removed


def commits_in(disk: Disk, folder: str) -> Commits | None:
    try:
        names = disk.names(folder)
    except OSError:  # one may be allowed to read a file, and not to list its folder
        return None
    markers = [name for name in names if name.startswith(("_committed_", "_started_"))]
    if not any(marker.startswith("_committed_") for marker in markers):
        return None
    commits = Commits(disk.address(folder), set(), set(), set())
    for marker in markers:
        commits.jobs.add(marker.rpartition("_")[2])
        if marker.startswith("_committed_"):
            path = disk.join(folder, marker)
            with table_faults(disk.address(path), "log"):
                changes = json.loads(disk.read(path))
                commits.added.update(map(os.path.basename, changes.get("added", ())))
                commits.removed.update(map(os.path.basename, changes.get("removed", ())))
    return commits
