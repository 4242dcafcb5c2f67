"""Intervals of averages and of means over queries hold, or are not given."""

import pytest
from simulated_kinds import classes, coverage, queries, tasks


@pytest.mark.parametrize(
    ("kind", "rows"), [(tasks(5, 0.1), 300), (classes(3), 100), (queries(20), 600)]
)
def test_intervals_hold(kind, rows):
    for figure, of_values_and_differences in coverage(kind, rows, 400).items():
        assert of_values_and_differences[1][0] > 0.95, figure
        for shown, holds in of_values_and_differences:
            assert shown < 0.5 or 0.91 <= holds <= 0.995, figure


def test_a_mean_whose_bias_outweighs_its_error_has_no_interval():
    draw, _ = tasks(50, 0.05)
    found = coverage((draw, ["auc", "ks"]), 600, 20)
    assert [shown for shown, _ in found["auc"]] == [1, 1]
    assert [shown for shown, _ in found["ks"]] == [0, 1]
