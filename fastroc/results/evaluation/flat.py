"""An evaluation's numbers under single names, as trackers of experiments take them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

from fastroc.core.errors import InputError
from fastroc.core.lazy import pa
from fastroc.results.evaluation.tables import ALL


def flat_numbers(tables: Iterable[pa.Table], intervals: bool) -> dict[str, float]:
    """From tables of values, and tables of differences."""
    numbers: dict[str, float] = {}
    for table in tables:
        are_differences = "difference" in table.schema.names
        endings = {"difference" if are_differences else "value": ""}
        endings |= {"low": ".low", "high": ".high"} if intervals else {}
        named_by = ["model", "baseline", "figure", "target", "slice"]
        wanted = [name for name in (*named_by, *endings) if name in table.schema.names]
        for row in table.select(wanted).to_pylist():
            model = f"{row['model']}_minus_{row['baseline']}" if are_differences else row["model"]
            parts = (
                model,
                row["figure"],
                row.get("target"),
                None if row["slice"] == ALL else row["slice"],
            )
            name = "/".join(_safe(part) for part in parts if part is not None)
            for column, ending in endings.items():
                if name + ending in numbers:
                    raise InputError(
                        f"two numbers would both be called {name + ending!r}: rename a model, a "
                        "class or a key"
                    )
                numbers[name + ending] = math.nan if row.get(column) is None else row[column]
    return numbers


def _safe(name: str) -> str:
    """In the characters that MLflow allows on every system, since it makes paths of names."""
    name = (
        name.replace("@", "_at_")
        .replace("=", "_")
        .replace(", ", " ")
        .replace("(missing)", "missing")
    )
    return re.sub(r"[^\w .-]|^\.", lambda found: f"_x{ord(found[0]):02x}_", name) or "_"
