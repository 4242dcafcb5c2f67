"""scikit-learn's own `test_ranking.py`, from the installed wheel, with fastroc swapped in.

Each of its tests that reaches a mirrored function becomes a test of this module. One thing is
changed: an error or a warning must have the right type, but fastroc words it in its own way.
`test_sklearn_mirror.py` checks that the words name the right cause.
"""

import importlib.util
import inspect
import re
import types
from unittest import mock

import pytest
import sklearn.metrics
from sklearn.metrics.tests import test_ranking as original  # loads what it needs, unswapped

import fastroc.metrics

OURS = {name: getattr(fastroc.metrics, name) for name in fastroc.metrics.__all__}
EXPECTED_FAILURES = {
    "test_confusion_matrix_at_thresholds_positional_args_deprecation": (
        "pos_label is keyword-only, as the signature says; scikit-learn still takes it by position"
    ),
}


def _any_wording(expect):
    return lambda *args, match=None, **keywords: expect(*args, **keywords)


def _swapped_copy():
    spec = importlib.util.spec_from_file_location("swapped_ranking", original.__file__)
    module = importlib.util.module_from_spec(spec)
    with mock.patch.multiple(sklearn.metrics, **OURS):
        spec.loader.exec_module(module)
    lenient = {"raises": _any_wording(pytest.raises), "warns": _any_wording(pytest.warns)}
    module.pytest = types.SimpleNamespace(**{**vars(pytest), **lenient})
    return module


def _reaches_ours(value):
    if isinstance(value, list):
        return any(item is ours for item in value for ours in OURS.values())
    if not inspect.isfunction(value) or value.__module__ != SUITE.__name__:
        return any(value is ours for ours in OURS.values())
    names = set(re.findall(r"\w+", inspect.getsource(value))) - {value.__name__}
    return any(_reaches_ours(getattr(SUITE, name, None)) for name in names)


SUITE = _swapped_copy()
TESTS = {n: f for n, f in vars(SUITE).items() if n.startswith("test_") and _reaches_ours(f)}
for _name, _reason in EXPECTED_FAILURES.items():
    if _name in TESTS:  # the list of tests differs between releases
        pytest.mark.xfail(reason=_reason, strict=True)(TESTS[_name])
globals().update(TESTS)


@pytest.fixture(params=[0, 42])
def global_random_seed(request):
    return request.param


@pytest.mark.parametrize("name", OURS)
def test_the_suite_calls_the_mirror(name):
    assert getattr(SUITE, name) is OURS[name]
    assert getattr(sklearn.metrics, name) is not OURS[name]
    assert any(re.search(rf"\b{name}\b", inspect.getsource(test)) for test in TESTS.values())
