"""The AUC inside users' own compiled functions. Each type costs a compilation, so there are few."""

import _thread
import queue

import numba
import numpy as np
import pytest
import reference
from hypothesis import given
from strategies import datasets

import fastroc
from fastroc import InputError
from fastroc.compiled import roc_auc


@numba.njit(fastmath=True, nogil=True)
def best_column(labels, matrix):
    best = 0.0
    for c in range(matrix.shape[1]):
        best = max(best, roc_auc(labels, matrix[:, c]))
    return best


@given(datasets(types=["float64"], weighted=False))
def test_it_is_exact_on_strided_columns(data):
    matrix = np.stack([data.scores, data.scores[::-1]], axis=1)
    expected = max(reference.auc(reference.rows_of(data.labels, c)) for c in matrix.T)
    assert best_column(data.labels * 1.0, matrix) == float(expected)
    assert best_column(data.labels * 2.0 - 1, matrix) == float(expected)


@pytest.mark.parametrize(
    ("labels", "scores", "cause"),
    [
        ([0, 1, 1], [0.1, np.nan, 0.3], "NaN"),
        ([0, 1, np.nan], [0.1, 0.2, 0.3], "NaN"),
        ([0, 1], [0.1, 0.2, 0.3], "lengths"),
        ([1, 1, 1], [0.1, 0.2, 0.3], "one class"),
        ([], [], "empty"),
        ([0, 1, 2], [0.1, 0.2, 0.3], "must be bool"),
        ([0, 1, -1], [0.1, 0.2, 0.3], "must be bool"),
    ],
)
def test_bad_input_raises_even_under_fastmath(labels, scores, cause):
    with pytest.raises(InputError, match=cause):
        best_column(np.array(labels, float), np.array(scores, float).reshape(-1, 1))


def test_bools_and_a_value_in_place_of_an_error():
    labels, scores = np.random.default_rng(0).random((2, 100)) < 0.5
    function = numba.njit(lambda y, s: roc_auc(y, s, on_error=-1.0))
    for each in (function, function.py_func):
        assert each(labels, scores) == fastroc.roc_auc(labels, scores)
        assert each(np.ones(100, bool), scores) == -1


def test_a_matrix_does_not_compile():
    with pytest.raises(numba.TypingError, match="1-D arrays of numbers"):
        numba.njit(lambda y, s: roc_auc(y, s))(np.ones(2), np.eye(2))


def test_the_callers_python_version_gives_the_same():
    labels, matrix = np.array([0.0, 1, 0, 1]), np.array([[1.0], [4], [5], [8]])
    assert best_column.py_func(labels, matrix) == best_column(labels, matrix) == 0.75


def test_bad_input_gives_nan_on_a_thread_where_nobody_would_hear_an_error():
    """Like a worker of `prange`, this thread runs no Python code."""
    first_column = numba.njit(lambda labels, matrix: roc_auc(labels, matrix[:, 0]))
    labels, found = np.array([0.0, 1]), queue.SimpleQueue()
    assert first_column(labels, np.array([[0.0], [1]])) == 1
    work = map(found.put, map(first_column, [labels], [np.array([[0], [np.nan]])]))
    _thread.start_new_thread(list, (work,))
    assert np.isnan(found.get(timeout=120))
