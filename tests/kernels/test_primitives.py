"""Each hand-written piece of LLVM against its plain twin in `primitives`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from strategies import EDGES

from fastroc.kernels.runtime import primitives
from fastroc.kernels.runtime.jit import Array, Out, kernel

pytestmark = pytest.mark.kernels


def columns(dtype, least=1):
    elements = arrays.from_dtype(np.dtype(dtype), allow_nan=False)
    if dtype == "f8":
        elements |= st.sampled_from(EDGES)
    return arrays.arrays(dtype, st.integers(least, 24), elements=elements)


def both_ways(each, *args, rows, dtype=np.int64):
    """What the compiled kernel stores in its last argument, which must be what Python stores."""
    compiled, plain = np.zeros((2, rows, len(args[0])), dtype)
    each.compiled_for(*args, compiled)(*args, compiled)
    each.function(*args, plain)
    assert compiled.tobytes() == plain.tobytes()
    return compiled


@kernel
def keys_of(scores: "Array", out: "Out"):
    for i in range(len(scores)):
        out[0, i] = primitives.ordered_bits(scores[i])
        out[1, i] = primitives.sort_key(scores[i])


@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "i4", "u8"])
@given(data=st.data())
def test_keys_sort_as_their_scores(dtype, data):
    scores = data.draw(columns(dtype))
    narrow, wide = both_ways(keys_of, scores, rows=2)
    assert np.array_equal(narrow, primitives.ordered_bits(scores))
    assert np.array_equal(wide, primitives.sort_key(scores))
    for keys in (narrow, wide):
        assert np.array_equal(keys[:, None] < keys, scores[:, None] < scores)


@kernel
def floats_again(scores: "Array", out: "Out"):
    for i in range(len(scores)):
        out[0, i] = primitives.float_of_key(primitives.sort_key(scores[i]))


@given(columns("f8"))
def test_a_key_gives_its_float_back(scores):
    assert np.array_equal(both_ways(floats_again, scores, rows=1, dtype=np.float64)[0], scores)


@kernel
def windows_of(keys: "Array", key, out: "Out"):
    for start in range(len(keys) - 15):
        out[0, start] = primitives.count_below(keys, start, key, 8)
        out[1, start] = primitives.count_above(keys, start, key, 8)
        out[2, start] = primitives.count_below(keys, start, key, 16)
        out[3, start] = primitives.count_above(keys, start, key, 16)


@pytest.mark.parametrize("dtype", ["i8", "i4"])
@given(data=st.data())
def test_a_vector_comparison_counts_its_window(dtype, data):
    keys = data.draw(columns(dtype, least=16))
    key = data.draw(st.sampled_from(list(keys)) | arrays.from_dtype(keys.dtype))
    counts = both_ways(windows_of, keys, key, rows=4)
    assert counts[2, 0] + counts[3, 0] == np.count_nonzero(keys[:16] != key)


@kernel
def bits_of(values: "Array", out: "Out"):
    for i in range(len(values)):
        primitives.prefetch(values, i + 10**12)
        out[0, i] = primitives.bit_length(values[i])
        out[1, i] = np.float64(primitives.float_of_bits(values[i])).view(np.int64)
        out[2, i] = primitives.bit_count(np.uint64(values[i]))


@pytest.mark.parametrize("dtype", ["i8", "u8"])
@given(data=st.data())
def test_bit_lengths_floats_of_bits_and_a_prefetch_far_past_the_end(dtype, data):
    values = data.draw(columns(dtype))
    lengths, bits, ones = both_ways(bits_of, values, rows=3)
    assert ones.tolist() == [f"{value:b}".count("1") for value in values.view("u8").tolist()]
    assert lengths.tolist() == [value.bit_length() for value in values.view("u8").tolist()]
    assert np.array_equal(bits, values.view("i8"))
