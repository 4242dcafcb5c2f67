"""The `pyarrow.Table` that results come in. Importing this module imports pyarrow."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence

import pyarrow as pa

from fastroc.core.result import Printout, Result, table_printout


class ResultTable(pa.Table, Result):  # type: ignore[misc]
    """A `pyarrow.Table` that prints as rows, and also has `to_polars` and `to_dict`.

    It works wherever an Arrow table does. What pyarrow's own methods derive from it, as by
    `filter` or `select`, is a plain table.

    Examples
    --------
    >>> table = fastroc.roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]).measures("tpr", thresholds=[0.4])
    >>> table
    threshold     tpr
          0.4  0.5000
    >>> table.to_dict()
    {'threshold': [0.4], 'tpr': [0.5]}
    """

    _title: str
    _hidden: Sequence[str]

    __repr__ = Result.__repr__

    def to_arrow(self) -> pa.Table:
        """Return the same columns as a plain `pyarrow.Table`, without a copy."""
        return self.slice(0)

    def _printout(self) -> Printout:
        return table_printout(self._title, self, self._hidden)

    def __reduce__(self) -> tuple[object, ...]:
        return as_result_table, (self.to_arrow(), self._title, self._hidden)


def as_result_table(table: pa.Table, title: str, hidden: Sequence[str]) -> ResultTable:
    # pyarrow lets `Table` be subclassed, but has no call that fills an instance of a subclass.
    # So an empty one trades its fields, whatever they are, with a view that nothing else holds.
    view, result = table.slice(0), ResultTable.__new__(ResultTable)
    start = object.__basicsize__
    fields = ctypes.c_char * (pa.Table.__basicsize__ - start)
    full, empty = (fields.from_address(id(each) + start) for each in (view, result))
    full.raw, empty.raw = empty.raw, full.raw
    result._title, result._hidden = title, hidden
    return result
