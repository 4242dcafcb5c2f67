"""scikit-learn's own tests, from the installed wheel, with fastroc swapped in.

Each of its tests that reaches a mirrored function becomes a test of this module. Errors and
warnings must match as those tests say, except in `OWN_WORDING`. There the type and any key phrase
must match, and the other modules here check that the words name the right cause.
"""

import contextlib
import importlib.util
import inspect
import re
import types
from unittest import mock

import pytest
import sklearn.calibration
import sklearn.metrics
from folders import ROOT
from sklearn.metrics.tests import test_classification, test_ranking  # loaded unswapped
from sklearn.tests import test_calibration

import fastroc.metrics

OURS = {name: getattr(fastroc.metrics, name) for name in fastroc.metrics.__all__}
EXPECTED_FAILURES = {
    "test_confusion_matrix_at_thresholds_positional_args_deprecation": (
        "pos_label is keyword-only, as the signature says; scikit-learn still takes it by position"
    ),
    "test_confusion_matrix_dtype": "it expects sums of integer weights to wrap around",
    "test_prf_warnings": "it compares the whole text of warnings",
}
# With "warn", these compare a warning's whole text. `test_label_metrics.py` compares how it begins.
WHOLE_WARNINGS = {
    "test_classification_report_zero_division_warning",
    "test_fscore_warnings",
    "test_precision_warnings",
    "test_recall_warnings",
}
# Programs and warning filters match these, so they are part of the interface.
KEY_PHRASES = [
    "Only one class is present in y_true",
    "multiclass format is not supported",
    "inconsistent numbers of samples",
    "pos_label is not specified",
    "No positive class found in y_true",
    "Precision is ill-defined",
    "Recall is ill-defined",
    "F-score is ill-defined",
    "Jaccard is ill-defined",
    "A single label was found",
    "but average='binary'",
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
    "test_ndcg_negative_ndarray_error": "grades cannot be negative",
    "test_ndcg_error_single_document": "a list needs two items",
    "test_top_k_accuracy_score_warning": "k takes in every class",
    "test_top_k_accuracy_score_error": "the columns do not fit the classes",
    "test_average_precision_score_non_binary_class": "a matrix of labels must hold indicators",
    "test_precision_recall_f_unused_pos_label": "an average ignores pos_label",
    "test_multilabel_confusion_matrix_errors": "the weights, labels= or samplewise= do not fit",
    "test_confusion_matrix_single_label": "there is only one label",
    "test_cohen_kappa_zero_division_warning": "kappa is undefined",
    "test_cohen_kappa_score_error_wrong_label": "labels= names no label of y1",
    "test_confusion_matrix_error": "labels= names no true label",
    "test_classification_report_labels_target_names_unequal_length": "names and labels differ",
    "test_classification_report_no_labels_target_names_unequal_length": "names and classes differ",
    "test_jaccard_score_validation": "pos_label or the average does not suit the labels",
    "test_multilabel_jaccard_score": "labels= names no column",
    "test_jaccard_score_zero_division_warning": "0 / 0 is taken as 0",
    "test_prf_average_binary_data_non_binary": "many classes need an average",
    "test_log_loss": "the columns do not fit the classes",
    "test_log_loss_warnings": "labels= is out of order",
    "test_log_loss_y_pred_deprecation": "y_pred has a new name",
    "test_brier_score_loss_invalid_inputs": "these are not the classes' probabilities",
    "test_brier_score_loss_warnings": "labels= is out of order",
    "test_calibration_curve_pos_label_error_str": "text labels need pos_label",
}


def _key_phrase_only(expect):
    def lenient(*args, match="", **keywords):
        phrase = next((phrase for phrase in KEY_PHRASES if phrase in match), None)
        return expect(*args, match=phrase, **keywords)

    return lenient


@pytest.fixture(autouse=True)
def _own_wording(request, monkeypatch):
    name = request.node.originalname
    if name in WHOLE_WARNINGS and request.node.callspec.params["zero_division"] == "warn":
        request.applymarker(pytest.mark.xfail(raises=AssertionError, strict=True))
    if name in OWN_WORDING:
        lenient = {name: _key_phrase_only(getattr(pytest, name)) for name in ("raises", "warns")}
        swapped = types.SimpleNamespace(**{**vars(pytest), **lenient})
        monkeypatch.setitem(request.function.__globals__, "pytest", swapped)


def _home_of(name):
    return sklearn.calibration if name == "calibration_curve" else sklearn.metrics


def _swapped_copy(original):
    spec = importlib.util.spec_from_file_location(f"swapped_{original.__name__}", original.__file__)
    module = importlib.util.module_from_spec(spec)
    with contextlib.ExitStack() as swaps:
        for name, ours in OURS.items():
            swaps.enter_context(mock.patch.object(_home_of(name), name, ours))
        spec.loader.exec_module(module)
    return module


def _reaches_ours(value, suite):
    if isinstance(value, list):
        return any(item is ours for item in value for ours in OURS.values())
    if not inspect.isfunction(value) or value.__module__ != suite.__name__:
        return any(value is ours for ours in OURS.values())
    names = set(re.findall(r"\w+", inspect.getsource(value))) - {value.__name__}
    return any(_reaches_ours(getattr(suite, name, None), suite) for name in names)


def _is_about_ours(name, suite):
    """The other tests of calibration only use a metric to judge an estimator or a plot."""
    if suite.__name__.endswith("test_calibration"):
        return name.startswith("test_calibration_curve")
    is_wanted = name.startswith("test_") and "array_api" not in name  # results are numpy's here
    return is_wanted and _reaches_ours(getattr(suite, name), suite)


SUITES = [_swapped_copy(each) for each in (test_ranking, test_classification, test_calibration)]
TESTS = {n: f for suite in SUITES for n, f in vars(suite).items() if _is_about_ours(n, suite)}
for _name, _reason in EXPECTED_FAILURES.items():
    if _name in TESTS:  # the list of tests differs between releases
        pytest.mark.xfail(reason=_reason, strict=True)(TESTS[_name])
globals().update(TESTS)


@pytest.fixture(params=[0, 42])
def global_random_seed(request):
    return request.param


@pytest.mark.parametrize("name", OURS)
def test_the_suite_calls_the_mirror(name):
    assert {getattr(suite, name) for suite in SUITES if name in vars(suite)} == {OURS[name]}
    assert getattr(_home_of(name), name) is not OURS[name]
    assert any(re.search(rf"\b{name}\b", inspect.getsource(test)) for test in TESTS.values())


def test_the_docs_give_the_key_phrases_and_count_the_exceptions():
    page = (ROOT / "docs/scikit-learn.md").read_text(encoding="utf-8")
    assert f"{len(OWN_WORDING)} tests expect a whole sentence" in page
    assert all(f"`{phrase}`" in page for phrase in KEY_PHRASES)
