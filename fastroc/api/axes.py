"""The AUC along some axes of arrays, or along named dimensions of xarray's."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from fastroc.api.evaluating import evaluate
from fastroc.core.errors import InputError, LacksClass, Option
from fastroc.core.options import Keywords, Options
from fastroc.core.types import Array
from fastroc.engine.lanes import lane_aucs
from fastroc.inputs.columns import as_numpy, is_distributed, library_of, require_same_index

Axis: TypeAlias = int | str | Sequence[int] | Sequence[str]
_TITLES = ("y_true", "y_score", "sample_weight")


def auc_along(
    columns: Sequence[Any], axis: Axis, max_fpr: float | None, allows_nan: bool, keywords: Keywords
) -> Any:
    """`columns` are the labels, the scores, and the weights or None."""
    given = [each for each in columns if each is not None] if columns[0] is not None else columns
    axes = list(axis) if isinstance(axis, Sequence) and not isinstance(axis, str) else [axis]
    if any(library_of(each) == "xarray" for each in given):
        aucs = _along_dimensions(given, axes, max_fpr, keywords)
    else:
        aucs = _along_axes(given, axes, max_fpr, keywords)
    if not allows_nan and (lacking := np.isnan(np.asarray(aucs))).any():
        where = f", first at {np.argwhere(lacking)[0].tolist()}" if lacking.ndim else ""
        raise InputError(
            f"{lacking.sum():,} of the {lacking.size:,} AUCs lack a class{where}: to get NaN for "
            "those, give ",
            Option("undefined", "nan"),
        )
    return float(aucs) if type(aucs) is np.ndarray and not aucs.ndim else aucs


def _along_dimensions(
    given: Sequence[Any], names: list[Any], max_fpr: float | None, keywords: Keywords
) -> Any:
    import xarray

    if not all(isinstance(each, xarray.DataArray) for each in given):
        raise InputError("pass all the arrays as xarray's DataArrays, or none of them")
    try:
        arrays = xarray.broadcast(*xarray.align(*given, join="exact", copy=False))
    except ValueError as error:
        raise InputError(
            f"the arrays differ in their coordinates, so align them: {error}"
        ) from None
    own: tuple[Hashable, ...] = given[1].dims
    if unknown := [name for name in names if name not in arrays[0].dims]:
        raise InputError(
            Option("axis"), f" names {unknown[0]!r}, but the dimensions are {arrays[0].dims}"
        )
    arrays = tuple(each.transpose(*own, ...) for each in arrays)
    scores = arrays[1]
    axes = [scores.dims.index(name) for name in names]
    aucs = _along_axes([each.to_numpy() for each in arrays], axes, max_fpr, keywords)
    kept = [name for name in scores.dims if name not in names]
    coords = {name: c for name, c in scores.coords.items() if set(c.dims) <= set(kept)}
    return xarray.DataArray(aucs, coords, kept, "auc")


def _along_axes(
    given: Sequence[Any], numbers: list[Any], max_fpr: float | None, keywords: Keywords
) -> Array:
    if any(isinstance(c, Mapping) or hasattr(c, "columns") or is_distributed(c) for c in given):
        raise InputError(
            Option("axis"), " is for arrays in memory: for the columns of a table, use roc_aucs"
        )
    require_same_index(list(given), list(_TITLES[: len(given)]))
    arrays = [as_numpy(each, title) for each, title in zip(given, _TITLES, strict=False)]
    ndim = max(each.ndim for each in arrays)
    is_known = all(isinstance(n, int | np.integer) and -ndim <= n < ndim for n in numbers)
    if not (is_known and 0 < len(numbers) == len({n % ndim for n in numbers})):
        raise InputError(
            Option("axis"), f" must name some of the {ndim} axes by their numbers, each once"
        )
    axes = tuple(sorted(int(number) % ndim for number in numbers))
    labels, scores, *weights = _in_one_shape(arrays, axes, ndim)
    shape = tuple(size for axis, size in enumerate(scores.shape) if axis not in axes)
    aucs = None
    if max_fpr is None and not weights:
        aucs = lane_aucs(labels, scores, axes, Options.of(keywords))
    if aucs is None:
        aucs = _as_slices([labels, scores, *weights], axes, shape, max_fpr, keywords)
    return aucs.reshape(shape)


def _in_one_shape(arrays: list[Array], axes: tuple[int, ...], ndim: int) -> list[Array]:
    """An array with fewer axes lies along those that are reduced.

    numpy would put it along the last ones, which is silently wrong for a square matrix.
    """
    kept = [axis for axis in range(ndim) if axis not in axes]
    full = [np.expand_dims(each, kept) if each.ndim == len(axes) else each for each in arrays]
    try:
        shape = np.broadcast_shapes(*(each.shape for each in full))
    except ValueError:
        shape = ()
    if not shape or any(each.ndim != ndim for each in full):
        shapes = ", ".join(f"{t} {each.shape}" for t, each in zip(_TITLES, arrays, strict=False))
        raise InputError(
            f"the shapes do not fit ({shapes}): each array needs all the axes, or else just those "
            "in ",
            Option("axis"),
        )
    return [each if each.shape == shape else _spread(each, shape) for each in full]


def _spread(array: Array, shape: tuple[int, ...]) -> Array:
    spread = np.broadcast_to(array, shape)
    if type(array) is np.ndarray or not np.ma.is_masked(array):
        return spread
    return np.ma.array(spread, mask=np.broadcast_to(np.ma.getmaskarray(array), shape))


def _as_slices(
    arrays: list[Array],
    axes: tuple[int, ...],
    shape: tuple[int, ...],
    max_fpr: float | None,
    keywords: Keywords,
) -> Array:
    """Each cell is a row, and each lane a slice."""
    aucs = np.full(math.prod(shape), np.nan)
    if not arrays[0].size:
        return aucs
    lanes = np.expand_dims(np.arange(len(aucs), dtype=np.int32).reshape(shape), axes)
    labels, scores, *weights = (np.ravel(each) for each in arrays)
    try:
        table = evaluate(
            labels,
            {"y_score": scores},
            figures="auc" if max_fpr is None else f"auc@fpr={max_fpr!r}",
            by={"lane": np.broadcast_to(lanes, arrays[0].shape).ravel()},
            sample_weight=weights[0] if weights else None,
            level=None,
            **keywords,
        ).table
    except LacksClass:
        return aucs
    except InputError as error:
        raise InputError(*(_with_cells(part, arrays[0].shape) for part in error.parts)) from None
    table = table.select(["lane", "value"]).drop_null()
    aucs[table["lane"].to_numpy()] = table["value"].to_numpy()
    return aucs


def _with_cells(part: str | Option, shape: tuple[int, ...]) -> str | Option:
    """A message names a row of the flat copy, where its reader knows the cell of an array."""

    def cell(row: re.Match[str]) -> str:
        return f"the cell {list(map(int, np.unravel_index(int(row[1]), shape)))}"

    return re.sub(r"row (\d+) \(counted from 0\)", cell, part) if isinstance(part, str) else part
