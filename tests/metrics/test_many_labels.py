"""The quick count of many predicted labels gives scikit-learn's table, or stands aside."""

import numpy as np
import pytest
from sklearn import metrics as reference

from fastroc import metrics


@pytest.mark.kernels
@pytest.mark.parametrize("stray", [3, 19, -1, 100])
@pytest.mark.parametrize("keywords", [{}, {"labels": [5, 1, 77]}, {"normalize": "true"}])
def test_a_confusion_matrix_of_many_rows(stray, keywords):
    truth, predicted = np.random.default_rng(0).choice([0, 1, 5, 9], (2, 140_000))
    predicted[-2] = stray
    found = metrics.confusion_matrix(truth, predicted.astype(np.int8), **keywords)
    expected = reference.confusion_matrix(truth, predicted, **keywords)
    np.testing.assert_array_equal(found, expected, strict=True)
