"""Items of list columns and fields of struct columns."""

import pyarrow as pa
import pytest

from fastroc import InputError
from fastroc.inputs import nested

ROWS = [[9.0, 9.0], [0.1, 0.9], None, [0.3, None], [0.6, 0.4]]
VECTORS = [
    {"type": 1, "values": [9.0, 9.0, 9.0]},
    {"type": 1, "values": [0.1, 0.2, 0.7]},
    {"type": 0, "size": 3, "indices": [1, 2], "values": [0.4, 0.6]},
    None,
    {"type": 0, "size": 3, "indices": [0], "values": [1.0]},
    {"type": 0, "size": 3, "indices": [], "values": []},
]


def picked(column, name):
    return nested.pick(column, nested.parse(name, "p".__eq__)).to_pylist()


def test_a_column_with_the_very_name_wins_and_then_the_longest():
    names = ["a", "a.b", "p[1]"].__contains__
    assert nested.parse("p[1]", names) is nested.parse("a.b", names) is None
    assert nested.parse("other.b", names) is nested.parse(3, names) is None
    assert nested.parse("a.b.c[0]", names) == ("a.b", ".c[0]")


@pytest.mark.parametrize(
    "kind", [pa.list_, pa.large_list, pa.list_view, lambda item: pa.list_(item, 2)]
)
def test_items_of_every_kind_of_list(kind):
    column = pa.array(ROWS, kind(pa.float64()))[1:]
    assert picked(column, "p[1]") == picked(column, "p[-1]") == [0.9, None, None, 0.4]
    assert picked(pa.chunked_array([column[:2], column[2:]]), "p[0]") == [0.1, None, 0.3, 0.6]
    assert nested.lengths(column) == {2}
    with pytest.raises(InputError, match="a row of 2 items, so it has no item 2"):
        picked(column, "p[2]")


def test_dense_and_sparse_spark_vectors():
    column = pa.array(VECTORS)[1:]
    assert picked(column, "p[0]") == [0.1, 0.0, None, 1.0, 0.0]
    assert picked(column, "p[2]") == [0.7, 0.6, None, 0.0, 0.0]
    assert nested.lengths(column) == {3}


def test_chains_of_fields_items_and_map_entries():
    column = pa.array([{"a.b": [{"s": 1}, {"s": 2}]}, None])
    assert picked(column, "p.a.b[1].s") == picked(column, "p['a.b'][1]['s']") == [2, None]
    with pytest.raises(InputError, match=r"no single field 'x': its fields are 'a\.b'"):
        picked(column, "p.x")
    by_class = pa.array([[(0, 0.2), (1, 0.8)], []], pa.map_(pa.int64(), pa.float64()))
    assert picked(by_class, "p[1]") == [0.8, None]
