"""A summary as a Parquet file: a row per distinct score, and the facts as JSON in the footer."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
import secrets
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from fastroc.errors import InputError
from fastroc.inputs.labels import Labels
from fastroc.inputs.options import Options
from fastroc.inputs.scale import Scale
from fastroc.inputs.values import numbers_of
from fastroc.kernels.jit import Array
from fastroc.summary.block import Block
from fastroc.summary.build import collector_like
from fastroc.summary.facts import Facts
from fastroc.summary.summary import Summary

FORMAT_VERSION = 1
FOOTER_KEY = b"fastroc"
GROUP_ROWS = 1 << 16
COLUMNS = ("score", "positives", "negatives", "positive_squares", "negative_squares", "first_score")


@contextlib.contextmanager
def atomic(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A path to write to, whose file replaces `path` only once it is whole."""
    target = Path(path).expanduser()
    direct = target.exists() and not target.is_file() and not target.is_dir()  # a pipe or device
    target = target if direct else target.resolve()
    draft = target if direct else target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        yield draft
        if not direct:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.is_file():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise InputError(f"cannot write {os.fspath(path)}: {reason}") from error
    finally:
        if not direct:
            with contextlib.suppress(OSError):
                draft.unlink()


def _types(facts: Facts, level: int) -> dict[str, str]:
    mass = "float64" if facts.weighted else "int64"
    types = dict(zip(COLUMNS, (facts.scale.family, mass, mass), strict=False))
    if level:
        return {**types, "first_score": facts.scale.family}
    return {**types, **dict.fromkeys(COLUMNS[3:5] if facts.weighted else (), mass)}


class _Checksum:
    """CRC-32 of each column, so that the result does not depend on where row groups end."""

    def __init__(self) -> None:
        self.columns: dict[str, int] = {}

    def add(self, columns: dict[str, Array]) -> None:
        for name, values in columns.items():
            self.columns[name] = zlib.crc32(values.data, self.columns.get(name, 0))

    def with_footer(self, footer: dict[str, Any]) -> int:
        return zlib.crc32(json.dumps([footer, self.columns], sort_keys=True).encode())


def save(summary: Summary, path: str | os.PathLike[str]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from fastroc.inputs.files.arrays import from_numpy

    facts, checksum = summary.facts, _Checksum()
    types = _types(facts, summary.level)
    schema = pa.schema(
        [pa.field(name, pa.type_for_alias(kind), False) for name, kind in types.items()]
    )
    footer = {"version": FORMAT_VERSION, "level": summary.level, **dataclasses.asdict(facts)}
    footer["labels"]["seen"] = sorted(facts.labels.seen, key=repr)
    settings = {"use_dictionary": ["positives", "negatives"], "write_page_checksum": True}
    with atomic(path) as draft, pq.ParquetWriter(draft, schema, **settings) as writer:
        for block in summary.blocks():
            columns: dict[str, Any] = {
                n: c for n, c in zip(COLUMNS, block, strict=True) if n in types
            }
            for name in {"score", "first_score"} & types.keys():
                columns[name] = facts.scale.scores(columns[name])
            checksum.add(columns)
            arrays = list(map(from_numpy, columns.values()))
            writer.write_batch(pa.RecordBatch.from_arrays(arrays, schema=schema), GROUP_ROWS)
        footer["checksum"] = checksum.with_footer(footer)
        writer.add_key_value_metadata({FOOTER_KEY: json.dumps(footer)})


def load(files: list[Any], options: Options, ways: int = 1) -> Summary:
    """Read, check and merge saved summaries, in one of `ways` equal parts of the memory."""
    collector = None
    for file in files:
        with _opened(file) as (parquet, footer):
            facts = _facts(footer)
            collector = collector or collector_like(facts, options, ways)
            collector.add_blocks(facts, _blocks(parquet, facts, footer), footer["level"])
    assert collector is not None
    return collector.summary()


def score_name(file: Any) -> str | None:
    with _opened(file) as (_, footer):
        return _facts(footer).name


@contextlib.contextmanager
def _opened(file: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with file.open() as handle:
            if handle.read_at(4, 0) not in (b"PAR1", b""):
                raise InputError(
                    f"{file.name} is not a saved summary: keep data files apart from those"
                )
            parquet = pq.ParquetFile(handle, pre_buffer=False, page_checksum_verification=True)
            yield parquet, _footer(parquet, file.name)
    except InputError:
        raise
    except (
        pa.ArrowException,
        OSError,
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
    ) as error:
        raise InputError(
            f"{file.name} is damaged or is not a saved summary ({error}): save it again"
        ) from error


def _footer(parquet: Any, name: str) -> dict[str, Any]:
    text = (parquet.metadata.metadata or {}).get(FOOTER_KEY)
    if text is None:
        raise ValueError("its footer has no fastroc entry")
    footer: dict[str, Any] = json.loads(text)
    if footer["version"] != FORMAT_VERSION:
        raise InputError(
            f"{name} has format version {footer['version']!r}, and this release reads only "
            f"version {FORMAT_VERSION}: upgrade fastroc"
        )
    return footer


def _facts(footer: dict[str, Any]) -> Facts:
    fields = {field.name: footer[field.name] for field in dataclasses.fields(Facts)}
    fields["scale"] = Scale(**footer["scale"])
    fields["labels"] = Labels(frozenset(footer["labels"]["seen"]), footer["labels"]["pos_label"])
    return Facts(**fields)


def _blocks(parquet: Any, facts: Facts, footer: dict[str, Any]) -> Iterator[Block]:
    types, checksum, last = _types(facts, footer["level"]), _Checksum(), None
    for batch in parquet.iter_batches(GROUP_ROWS, use_threads=False):
        columns = {name: numbers_of(batch.column(name), name).data for name in types}
        if any(columns[name].dtype != kind for name, kind in types.items()):
            raise ValueError("a column has the wrong type")
        checksum.add(columns)
        for name in {"score", "first_score"} & types.keys():
            columns[name] = facts.scale.keys(columns[name])
        block = Block(*map(columns.get, COLUMNS))  # type: ignore[arg-type]
        # Checked at once, since the checksum comes too late to keep them from the kernels.
        if (block.keys[1:] <= block.keys[:-1]).any() or (
            last is not None and block.keys[0] <= last
        ):
            raise ValueError("its scores are out of order")
        if not (
            (np.minimum(block.pos, block.neg) >= 0) & ((block.pos > 0) | (block.neg > 0))
        ).all():
            raise ValueError("it holds impossible counts")
        last = block.keys[-1]
        yield block
    if (
        checksum.with_footer({k: v for k, v in footer.items() if k != "checksum"})
        != footer["checksum"]
    ):
        raise ValueError("its checksum is wrong")
