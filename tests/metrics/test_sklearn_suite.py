"""scikit-learn's own `test_ranking.py`, from the installed wheel, with fastroc swapped in.

Each of its tests that reaches a mirrored function becomes a test of this module. Errors and
warnings must match as those tests say, except in `OWN_WORDING`. There the type and any key phrase
must match, and `test_sklearn_mirror.py` checks that the words name the right cause.
"""

import importlib.util
import inspect
import re
import types
from unittest import mock

import pytest
import sklearn.metrics
from folders import ROOT
from sklearn.metrics.tests import test_ranking as original  # loads what it needs, unswapped

import fastroc.metrics

OURS = {name: getattr(fastroc.metrics, name) for name in fastroc.metrics.__all__}
EXPECTED_FAILURES = {
    "test_confusion_matrix_at_thresholds_positional_args_deprecation": (
        "pos_label is keyword-only, as the signature says; scikit-learn still takes it by position"
    ),
}
# Programs and warning filters match these, so they are part of the interface.
KEY_PHRASES = [
    "Only one class is present in y_true",
    "multiclass format is not supported",
    "inconsistent numbers of samples",
    "pos_label is not specified",
    "No positive class found in y_true",
]
# Each of these tests expects a whole sentence of scikit-learn's, which says that:
OWN_WORDING = {
    "test_roc_curve_one_label": "a rate has no meaning without its class",
    "test_roc_curve_toydata": "a rate and the AUC have no meaning with one class",
    "test_auc_score_non_binary_class": "the AUC has no meaning with one class",
    "test_auc_errors": "x is out of order",
    "test_multiclass_ovo_roc_auc_toydata": "'ovo' needs an average",
    "test_roc_auc_score_multiclass_labels_error": "labels= does not fit the classes or columns",
    "test_roc_auc_score_multiclass_error": "a keyword does not suit more than two classes",
    "test_confusion_matrix_at_thresholds_implicit_pos_label": "text labels need pos_label",
    "test_confusion_matrix_at_thresholds_implicit_bytes_pos_label": "labels cannot be bytes",
    "test_average_precision_score_binary_pos_label_errors": "pos_label is not among the labels",
    "test_average_precision_score_multilabel_pos_label_errors": "indicators take no pos_label",
    "test_average_precision_score_multiclass_pos_label_errors": "many classes take no pos_label",
    "test_multiclass_ranking_metrics_raise_for_incorrect_shape_of_y_score": (
        "y_score needs a column for each class"
    ),
}


def _key_phrase_only(expect):
    def lenient(*args, match="", **keywords):
        phrase = next((phrase for phrase in KEY_PHRASES if phrase in match), None)
        return expect(*args, match=phrase, **keywords)

    return lenient


@pytest.fixture(autouse=True)
def _own_wording(request, monkeypatch):
    if request.node.originalname in OWN_WORDING:
        lenient = {name: _key_phrase_only(getattr(pytest, name)) for name in ("raises", "warns")}
        monkeypatch.setattr(SUITE, "pytest", types.SimpleNamespace(**{**vars(pytest), **lenient}))


def _swapped_copy():
    spec = importlib.util.spec_from_file_location("swapped_ranking", original.__file__)
    module = importlib.util.module_from_spec(spec)
    with mock.patch.multiple(sklearn.metrics, **OURS):
        spec.loader.exec_module(module)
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


def test_the_docs_give_the_key_phrases_and_count_the_exceptions():
    page = (ROOT / "docs/scikit-learn.md").read_text(encoding="utf-8")
    assert f"{len(OWN_WORDING)} tests expect a whole sentence" in page
    assert all(f"`{phrase}`" in page for phrase in KEY_PHRASES)
