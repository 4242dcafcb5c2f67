"""Whole columns from any library, as numpy or Arrow arrays that can be sliced."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.types import Array
from fastroc.inputs.scale import WHOLE_FLOATS

# numpy has no bfloat16. float32 holds its values, and the tag says how to round thresholds.
BFLOAT16 = np.dtype(np.float32, metadata={"was": "bfloat16"})
DLPACK_HOST = 1
_SPARK_VALUES = ("pyspark.ml.linalg", "pyspark.mllib.linalg", "pyspark.sql.types")  # vectors, rows


def library_of(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def is_distributed(value: object) -> bool:
    """Whether this is a Dask or Spark object that only stands for its rows."""
    module = type(value).__module__
    return module.startswith(("dask.", "pyspark.")) and not module.startswith(_SPARK_VALUES)


def require_local(value: object, title: str | Option) -> None:
    """Collected one by one, columns would each repeat any shuffle, and come in different orders."""
    if is_distributed(value):
        engine, collect = (
            ("Dask", "frame.compute()")
            if library_of(value) == "dask"
            else ("Spark", "frame.toPandas()")
        )
        raise InputError(
            title,
            f" is on {engine}, but this call does not run on a cluster: collect all the columns "
            f"in one step, as in {collect}, so that their rows stay paired; or pass the frame as ",
            Option("data"),
            " to fastroc.roc_auc, roc, confusion or auc_by_group",
        )


def as_column(value: Any, title: str) -> Any:
    """A one-dimensional numpy array (perhaps masked), or an Arrow array (perhaps chunked)."""
    if type(value) is np.ndarray and value.ndim == 1 and value.dtype.kind != "V":
        return value
    require_local(value, title)
    if value is None or isinstance(value, str | int):
        raise InputError(f"{title} is {value!r}: pass a column, or a name with ", Option("data"))
    if len(getattr(value, "shape", ())) == 2 and hasattr(value, "columns"):
        _require_one_column(value.shape, title)
        by_position = getattr(value, "iloc", None)
        value = (
            value[value.schema.names()[0]]
            if library_of(value) == "polars"
            else (value.column(0) if by_position is None else by_position[:, 0])
        )
    if library_of(value) == "pyarrow" and hasattr(value, "null_count"):
        return value
    if library_of(value) == "pandas" and hasattr(value, "dtype"):
        if isinstance(value.dtype, np.dtype):
            value = value.to_numpy()
        elif _has_spans(value):
            return _spans_as_text(value)
        elif (
            hasattr(getattr(value, "array", value), "__arrow_array__") or value.dtype == "category"
        ):
            return _to_arrow(value, title)
    elif library_of(value) == "narwhals" and hasattr(value, "to_native"):
        return as_column(value.to_native(), title)
    elif library_of(value) != "xarray" and (
        hasattr(value, "__arrow_c_stream__") or hasattr(value, "__arrow_c_array__")
    ):
        return _to_arrow(value, title)
    array = as_numpy(value, title)
    _require_one_column(array.shape, title)
    return array.reshape(-1)


def _has_spans(column: Any) -> bool:
    """Whether a pandas column holds Periods or Intervals, perhaps as categories."""
    dtype = getattr(getattr(column.dtype, "categories", None), "dtype", column.dtype)
    return type(dtype).__name__ in ("PeriodDtype", "IntervalDtype")


def _spans_as_text(column: object) -> Any:
    """Periods and Intervals as they print, in their order. Arrow would hold only their numbers."""
    import pandas as pd
    import pyarrow as pa

    from fastroc.core import arrays

    coded = pd.Categorical(column)
    if not coded.ordered:
        coded = coded.reorder_categories(coded.categories.sort_values())
    codes = arrays.from_numpy(coded.codes.astype(np.int32), coded.codes >= 0)
    texts = pa.array(list(map(str, coded.categories)), pa.string())
    return pa.DictionaryArray.from_arrays(codes, texts, ordered=True)


def as_nested(value: object, title: str) -> Any:
    """A column of lists, structs or vectors as an Arrow array; None for any other."""
    if hasattr(value, "columns") or isinstance(value, Mapping | Iterator):
        return None
    if isinstance(value, np.ndarray) and value.dtype.names:
        rows = (dict(zip(value.dtype.names, row, strict=True)) for row in value.tolist())
        return _rows_as_arrow(list(rows), title)
    if len(getattr(value, "shape", ())) == 2:
        import pyarrow as pa

        matrix = as_numpy(value, title)
        items = _rows_as_arrow(matrix.ravel(), title) if matrix.dtype == object else matrix.ravel()
        return pa.FixedSizeListArray.from_arrays(pa.array(items), matrix.shape[1])
    column = value if isinstance(value, list | tuple) else as_column(value, title)
    if isinstance(column, np.ndarray) and column.dtype != object:
        return None
    if isinstance(column, np.ndarray | list | tuple):
        present = (row for row in column if row is not None and not _is_nan(row))
        first = next(present, ())  # with no value at all, it may be anything
        return _rows_as_arrow(column, title) if holds_items(first) else None
    kind = getattr(column.type, "storage_type", column.type)
    return column if kind.num_fields or str(kind) == "null" else None


def holds_items(cell: object) -> bool:
    """Whether a Python value is a list, a record or one of Spark's vectors."""
    sized = isinstance(cell, list | tuple | dict) or getattr(cell, "ndim", 0) > 0
    return sized or hasattr(cell, "toArray")


def _is_nan(cell: object) -> bool:
    return isinstance(cell, float) and cell != cell


def _rows_as_arrow(rows: Iterable[Any], title: str) -> Any:
    import pyarrow as pa

    try:
        plain = [row.toArray() if hasattr(row, "toArray") else row for row in rows]
        array = pa.array(plain, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError) as error:
        raise InputError(f"{title} holds rows that have no common form: {error}") from None
    return array


def as_numpy(value: object, title: str) -> Array:
    """A numpy array of any shape with the same values. A tensor on a GPU is copied to the host."""
    if type(value) is np.ndarray or isinstance(value, np.ma.MaskedArray):
        return value
    require_local(value, title)
    if hasattr(value, "detach") and hasattr(value, "cpu"):  # PyTorch
        return _from_torch(value, title)
    if hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):  # CuPy
        value = value.get()
    if hasattr(value, "__dlpack_device__") and _on_another_device(value):
        array = _from_device(value, title)
    elif hasattr(value, "__array__"):
        array = np.asarray(value)
    elif hasattr(value, "__dlpack__"):
        array = np.from_dlpack(value)  # older exporters cannot be asked for a device
    elif isinstance(value, Iterable) and not isinstance(value, Mapping | Set | bytes):
        array = _from_values(value if isinstance(value, list | tuple) else list(value), title)
    else:
        raise InputError(f"{title} is a {type(value).__name__}, not a column of values")
    if array.dtype.name == "bfloat16":
        return array.astype(np.float32).view(BFLOAT16)
    return array


def _from_device(value: Any, title: str) -> Array:
    try:
        return np.from_dlpack(value, device="cpu")
    except (TypeError, BufferError, RuntimeError) as error:
        if hasattr(value, "__array__"):  # TensorFlow copies to the host only this way
            return np.asarray(value)
        raise InputError(f"{title} cannot be copied from its device: {error}") from None


def _on_another_device(value: Any) -> bool:
    try:
        return bool(value.__dlpack_device__()[0] != DLPACK_HOST)
    except (
        TypeError,
        BufferError,
        RuntimeError,
    ):  # a type that DLPack lacks, or shards on several devices
        return False


def _from_torch(value: Any, title: str) -> Array:
    try:
        tensor = value.detach().cpu()
        if str(tensor.dtype).endswith("bfloat16"):
            return np.asarray(tensor.float().numpy()).view(BFLOAT16)
        if "float8" in str(tensor.dtype):
            tensor = tensor.float()
        return np.asarray(tensor.resolve_neg().numpy())
    except (TypeError, NotImplementedError) as error:
        raise InputError(f"{title} is a tensor that cannot be read: {error}") from None


def _from_values(values: list[Any] | tuple[Any, ...], title: str) -> Array:
    kinds = set(map(type, values))
    for kind in kinds - {float, int, bool, str}:
        require_local(next(value for value in values if type(value) is kind), title)
    if any(hasattr(kind, "detach") for kind in kinds):
        return _from_tensors(values, title)
    try:
        if type(np.ma.masked) in kinds or str in kinds:
            return np.array(values, object)
        array = np.asarray(values)
        # numpy rounds integers that stand beside floats; the check for that needs the originals.
        if (
            array.dtype.kind == "f"
            and kinds != {float}
            and (np.abs(array) >= np.float64(WHOLE_FLOATS)).any()
        ):
            return np.array(values, object)
    except ValueError:
        raise InputError(f"{title} has rows of different lengths: pass one value a row") from None
    except (RuntimeError, TypeError) as error:  # tensors inside inner lists
        raise InputError(f"{title} cannot be read: join it into one array ({error})") from None
    return array


def _from_tensors(values: Iterable[Any], title: str) -> Array:
    """numpy cannot read a tensor that needs gradients, is on a GPU, or has a type that it lacks."""
    items = [_from_torch(v, title) if hasattr(v, "detach") else v for v in values]
    array = _from_values([v[()] if isinstance(v, np.ndarray) else v for v in items], title)
    tagged = all(isinstance(v, np.ndarray) and v.dtype.metadata for v in items)
    return array.view(BFLOAT16) if tagged else array


def _to_arrow(value: object, title: str) -> Any:
    import pyarrow as pa

    try:
        if library_of(value) != "pandas" and hasattr(value, "__arrow_c_stream__"):
            return pa.chunked_array(value)
        return pa.array(value)
    except (pa.ArrowException, TypeError) as error:
        if library_of(value) == "pandas":  # categories of mixed types
            return np.asarray(value, object)
        raise InputError(f"{title} has a type that cannot be read: {error}") from None


def _require_one_column(shape: tuple[int, ...], title: str) -> None:
    if len(shape) == 1 or tuple(shape[1:]) == (1,):
        return
    fault = f"{title} has shape {tuple(shape)}, but must be one column"
    if title == "y_true" and shape:
        raise InputError(
            f"{fault}. With scores of the same shape, roc_aucs gives the AUC of each column's "
            "task; roc_auc gives their mean with ",
            Option("average", "macro"),
            ", and one AUC over all cells, as of image masks, with ",
            Option("average", "micro"),
            ". For an AUC at each place of an array, say along which axis its rows lie with ",
            Option("axis"),
        )
    if len(shape) == 2 and title.startswith("column '"):
        raise InputError(f"{fault}: name one item, as in {title.removeprefix('column ')[:-1]}[1]'")
    if len(shape) == 2 and title not in ("sample_weight", "groups", "cluster"):
        raise InputError(
            f"{fault}: of class probabilities, pass the positive class's, as in "
            "probabilities[:, 1]. For an AUC of each column, see roc_aucs and multiclass_auc"
        )
    raise InputError(f"{fault}: pass one value a row")


def require_same_index(values: list[Any], titles: list[str]) -> None:
    """Refuse columns that pair up differently by position and by their indexes or dimensions."""
    native = [v.to_native() if library_of(v) == "narwhals" else v for v in values]
    given = list(zip(native, titles, strict=True))
    indexed = [
        (v.index, title) for v, title in given if hasattr(type(v), "iloc") and not is_distributed(v)
    ]
    for index, title in indexed[1:]:
        if not index.equals(indexed[0][0]):
            raise InputError(
                f"{indexed[0][1]} and {title} have different pandas indexes: align them, "
                "or pair them by position with .to_numpy()"
            )
    arrays = [(v, title) for v, title in given if library_of(v) == "xarray"]
    for array, title in arrays[1:]:
        first, shared = arrays[0][0], arrays[0][0].indexes.keys() & array.indexes.keys()
        moved = any(
            a != b and b in first.dims for a, b in zip(first.dims, array.dims, strict=False)
        )
        if moved or not all(first.indexes[name].equals(array.indexes[name]) for name in shared):
            raise InputError(
                f"{arrays[0][1]} and {title} differ in the order of their dimensions, or in their "
                "coordinates: align them with .transpose() and xarray.align(), or pair them by "
                "position with .to_numpy()"
            )
