"""Small inputs need no compiler, and give the same bits without it."""

import contextlib
import subprocess
import sys
from unittest import mock

import both_ways
import numpy as np
import pytest
from hypothesis import given, settings
from strategies import datasets, on_path, paths

import fastroc
from fastroc.api import warming
from fastroc.kernels.runtime import uncompiled
from fastroc.kernels.runtime.jit import Array, Out, helper, kernel


@contextlib.contextmanager
def without_compiler():
    def call(self, *args):
        return self.run_uncompiled(uncompiled.Allowance(10**9), *args)

    with (
        mock.patch.object(kernel, "__call__", call),
        mock.patch.object(uncompiled, "MOST_PYTHON_ITEMS", 10**6),
    ):
        yield


def usual_figures(data):
    roc, threshold = data.call(fastroc.roc), data.scores[0]
    return [
        data.call(fastroc.roc_auc),
        data.call(fastroc.roc_auc, direction="lower"),
        data.call(fastroc.roc_auc, max_fpr=0.3),
        data.call(fastroc.confusion, threshold).tp,
        [roc.auc(), roc.average_precision(), roc.ks(), roc.best_threshold().fp],
        [column.tolist() for column in (*roc.curve(), *roc.convex_hull())],
        roc.gains(3).to_pydict(),
        fastroc.evaluate(
            data.labels,
            {"one": data.scores, "other": data.scores[::-1]},
            figures=["auc", "average_precision", "ks", "brier", "recall@fpr=0.3"],
            by={"half": np.arange(len(data.labels)) % 2},
            sample_weight=data.weights,
            weight_kind="sampling" if roc.weighted else None,
        ).table.to_pydict(),
        roc.overview(weight_kind="sampling" if roc.weighted else None)[:4],
    ]


@settings(max_examples=30)
@given(datasets(types=["float64", "float32", "int64"], most=24), paths)
def test_figures_have_the_same_bits_without_the_compiler(data, path):
    with on_path(path):
        compiled = usual_figures(data)
        with without_compiler():
            assert repr(usual_figures(data)) == repr(compiled)


def test_ordinary_small_calls_do_not_import_numba(cancer_csv):
    code = f"""
import sys, numpy as np, fastroc
from fastroc import cli, metrics
random = np.random.default_rng(0)
y, s = random.random(1000) < 0.3, random.random(1000)
for weights in (None, s):
    fastroc.roc_auc(y, s, sample_weight=weights)
    fastroc.confusion(y, s, 0.5, sample_weight=weights)
    roc = fastroc.roc(y, s, sample_weight=weights)
    roc.overview(), roc.curve(), roc.best_threshold(), roc.log_loss(), roc.auc(0.1)
fastroc.evaluate(y, {{'a': s, 'b': 1 - s}}, by={{'k': np.where(s > 0.5, 'x', 'y')}}).differences
fastroc.roc_auc(y.repeat(100), s.repeat(100)), metrics.average_precision_score(y, s)
sys.argv[1:] = ["eval", {str(cancer_csv)!r}, "--label", "diagnosis", "--pos-label", "malignant"]
sys.argv += ["--score", "logistic"]
try:
    cli.start()
finally:
    print("numba" in sys.modules)
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "0.995283" in ran.stdout
    assert ran.stdout.endswith("False\n")


def test_warm_up_makes_its_calls_and_names_the_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with without_compiler(), mock.patch.multiple(warming, SMALL_INPUT=30, LARGE_INPUT=40):
        assert fastroc.warm_up() == tmp_path / "fastroc"


@helper
def count_to(turns):
    total = 0
    for _ in range(turns):
        total += 1
    return total


@kernel
def add_counts(turns: "Array", totals: "Out"):
    for i in range(len(turns)):
        totals[i] += count_to(turns[i]) + np.int64(np.uint64(int(turns[i]) - 2) > 0)


@pytest.mark.parametrize(("last", "compiles"), [(5, False), (10**9, True), (1, True)])
def test_a_run_that_grows_long_or_raises_starts_again_compiled(last, compiles):
    """The work need not follow from the arrays' sizes, and what was done is not done twice."""
    fresh, totals = kernel(add_counts.function), np.array([100, 100])
    with mock.patch.object(uncompiled, "allowance", uncompiled.Allowance(1000)) as allowance:
        fresh(np.array([3, last]), totals)
    assert totals.tolist() == [104, 101 + last]
    assert (allowance.steps < 0) == compiles


def test_many_small_calls_end_up_compiled():
    fresh, totals = kernel(add_counts.function), np.zeros(1, np.int64)
    with mock.patch.object(uncompiled, "allowance", uncompiled.Allowance(1000)) as allowance:
        for _ in range(100):
            fresh(np.array([3]), totals)
    assert (allowance.steps, totals[0]) == (-1, 400)


def test_the_comparison_notices_a_kernel_that_python_runs_differently():
    @kernel
    def tenth(values: "Array"):
        return values[0] * 0.1  # numba widens a float32 here, and numpy does not

    with both_ways.compared() as differences:
        tenth(np.ones(1, np.float32))
    assert len(differences) == 1
