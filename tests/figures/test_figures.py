"""Figures, tables and thresholds against naive twins, on every path."""

import math
from fractions import Fraction

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from strategies import datasets, on_path, paths

import fastroc

probabilities = datasets(["float64"], elements=st.floats(0, 1) | st.sampled_from([0.1, 0.3, 0.7]))
shares = st.sampled_from([0, 0.1, 0.25, 1 / 3, 0.5, 0.9, 1])


def near(exact, abs=0):
    return pytest.approx(float(exact), rel=1e-12, abs=abs)


@given(datasets(), paths)
def test_single_figures_equal_their_twins(data, path):
    rows = data.rows
    with on_path(path):
        roc = data.call(fastroc.roc)
        assert roc.average_precision() == near(reference.average_precision(rows))
        assert roc.ks() == near(reference.ks(rows), 1e-15)
        assert roc.gini() == near(2 * reference.auc(rows) - 1, 1e-15)
        assert roc.equal_error_rate().value == near(reference.equal_error_rate(rows), 1e-15)
        assert roc.overview(weight_kind="sampling")[::2][:2] == (roc.auc(), roc.average_precision())


@given(datasets(), paths, st.lists(shares, min_size=2, max_size=2, unique=True).map(sorted))
def test_partial_areas_equal_their_twins(data, path, limits):
    points = reference.curve(data.rows)
    turned = [(tpr, 1 - fpr) for fpr, tpr in points]
    with on_path(path):
        roc = data.call(fastroc.roc)
        assert roc.partial_auc(fpr=limits) == near(reference.area_between(points, *limits), 1e-15)
        assert roc.partial_auc(tpr=limits) == near(reference.area_between(turned, *limits), 1e-15)


@given(datasets(weighted=False, most=20), paths)
def test_the_hull_and_the_cost_curve_equal_their_twins(data, path):
    with on_path(path):
        roc = data.call(fastroc.roc)
        hull, costs = roc.convex_hull(), roc.cost_curve()
    corners = [(float(x), float(y)) for x, y in reference.hull(data.rows)]
    assert list(zip(hull.fpr, hull.tpr, strict=True)) == corners
    for x in np.linspace(0, 1, 9):
        least = min(x * (1 - tpr) + (1 - x) * fpr for fpr, tpr in reference.curve(data.rows))
        assert np.interp(x, *costs) == near(least, 1e-14)


@given(probabilities, paths)
def test_losses_equal_their_twins(data, path):
    rows = data.rows
    losses = [
        w * (math.inf if s == 1 - y else -math.log(s) if y else -math.log1p(-s)) for y, s, w in rows
    ]
    with on_path(path):
        roc = data.call(fastroc.roc)
        assert roc.brier() == near(reference.brier(rows), 1e-300)
        assert roc.log_loss() == near(math.fsum(losses) / sum(reference.totals(rows)), 1e-300)


RULES = [
    ({"rule": "youden"}, lambda tp, fp, tn, fn: tp / (tp + fn) - fp / (fp + tn)),
    (
        {"rule": "closest_topleft"},
        lambda tp, fp, tn, fn: -((fn / (tp + fn)) ** 2) - (fp / (fp + tn)) ** 2,
    ),
    ({"rule": "f", "beta": 2}, lambda tp, fp, tn, fn: 5 * tp / (5 * tp + 4 * fn + fp)),
    ({"rule": "cost", "cost_fn": 3}, lambda tp, fp, tn, fn: -3 * fn - fp),
    (
        {"rule": "cost", "cost_fp": 2, "prevalence": 0.25},
        lambda tp, fp, tn, fn: -fn / (tp + fn) - 6 * fp / (fp + tn),
    ),
]


@given(datasets(), paths, st.sampled_from(RULES))
def test_no_threshold_beats_the_best(data, path, rule):
    keywords, worth = rule
    with on_path(path):
        roc = data.call(fastroc.roc)
        best = roc.best_threshold(**keywords)
        assert roc.confusion(best.threshold, best.strict) == best
    reached = worth(*reference.confusion(data.rows, best.threshold, best.strict))
    assert float(reached) == near(max(worth(*t) for t in reference.tables(data.rows)), 1e-15)


CONSTRAINTS = {
    "max_fpr": lambda x, tp, fp, tn, fn: float(fp / (fp + tn)) <= x,
    "min_recall": lambda x, tp, fp, tn, fn: float(tp / (tp + fn)) >= x,
    "min_precision": lambda x, tp, fp, tn, fn: tp + fp and float(tp / (tp + fp)) >= x,
    "max_flagged": lambda x, tp, fp, tn, fn: float((tp + fp) / (tp + fp + tn + fn)) <= x,
}


@given(
    datasets(weighted=False),
    paths,
    st.dictionaries(st.sampled_from(list(CONSTRAINTS)), shares, min_size=1, max_size=2),
)
def test_a_constrained_threshold_is_the_best_that_qualifies(data, path, asked):
    tables = reference.tables(data.rows)
    met = [t for t in tables if all(CONSTRAINTS[name](x, *t) for name, x in asked.items())]
    with on_path(path):
        roc = data.call(fastroc.roc)
        if not met:
            with pytest.raises(fastroc.InputError, match="no threshold meets"):
                roc.threshold_for(**asked)
            return
        found = roc.threshold_for(**asked)
    best = max(met, key=lambda t: (-t[1], t[0]) if "min_recall" in asked else (t[0], -t[1]))
    assert (found.tp, found.fp, found.tn, found.fn) == best
    assert reference.confusion(data.rows, found.threshold, found.strict) == best


def test_a_threshold_with_confidence_holds_for_new_rows_that_often():
    random, labels = np.random.default_rng(0), np.arange(400) < 200
    kept = []
    for _ in range(300):
        roc = fastroc.roc(labels, random.standard_normal(400) + labels)
        fpr = stats.norm.sf(roc.threshold_for(max_fpr=0.1, confidence=0.9).threshold)
        recall = stats.norm.sf(roc.threshold_for(min_recall=0.8, confidence=0.9).threshold - 1)
        kept.append((fpr <= 0.1, recall >= 0.8))
    assert all(0.88 < share < 0.99 for share in np.mean(kept, axis=0))
    with pytest.raises(fastroc.InputError, match="takes 2,995 negatives"):
        roc.threshold_for(max_fpr=0.001, confidence=0.95)


@given(datasets(), paths, st.integers(1, 7), st.sampled_from(["count", "width"]))
def test_each_gains_row_is_the_table_at_its_threshold(data, path, bins, by):
    with on_path(path):
        table = data.call(fastroc.roc).gains(bins, by=by).to_pylist()
    (pos, neg), caught = reference.totals(data.rows), 0
    for row in table:
        tp, fp, _, _ = reference.confusion(data.rows, row["threshold"])
        assert (row["positives"], row["gain"]) == (near(tp - caught), near(tp / pos))
        assert row["flagged"] == near((tp + fp) / (pos + neg))
        caught = tp
    assert table[-1]["flagged"] == 1
    assert len(table) <= bins


@given(probabilities, paths)
def test_calibration_equals_its_twin(data, path):
    with on_path(path):
        table = data.call(fastroc.roc).calibration().to_pylist()
    bins = {}
    for row in data.rows:
        bins.setdefault(sum(row[1] >= edge / 10 for edge in range(10)), []).append(row)
    assert [row["bin"] for row in table] == sorted(bins)
    for row in table:
        pos, neg = reference.totals(bins[row["bin"]])
        mean = sum(w * Fraction(s) for _, s, w in bins[row["bin"]]) / (pos + neg)
        assert (row["positive_rate"], row["mean_score"]) == (
            near(pos / (pos + neg)),
            near(mean, 1e-300),
        )


def test_distinct_scores_fill_bins_of_equal_count_evenly():
    roc = fastroc.roc(np.arange(100) % 3 == 0, np.arange(100))
    assert roc.gains()["rows"].to_pylist() == [10] * 10
    assert roc.calibration(4, scale=100, by="count")["mean_score"].to_pylist() == [12, 37, 62, 87]


def test_added_measures_have_their_textbook_values():
    table = fastroc.Confusion(0.2, False, tp=30, fp=20, tn=40, fn=10)
    expected = {
        "balanced_accuracy": Fraction(17, 24),
        "kappa": Fraction(2, 5),
        "lr_plus": Fraction(9, 4),
        "lr_minus": Fraction(3, 8),
        "net_benefit": Fraction(1, 4),
        "f1": Fraction(2, 3),
        "youden": Fraction(5, 12),
    }
    assert {name: getattr(table, name) for name in expected} == {
        n: near(x) for n, x in expected.items()
    }
    assert table.measure("F", beta=2) == near(Fraction(5, 7))
    assert table.measure("cost", cost_fn=5) == near(0.7)
    assert math.isnan(fastroc.Confusion(1, True, 0, 0, 5, 5).precision)


def test_measures_of_huge_counts_do_not_overflow():
    small, huge = (fastroc.Confusion(0, False, 3 * k, k, 5 * k, 2 * k) for k in (1, 10**18 // 7))
    assert (huge.mcc, huge.kappa, huge.mi) == (near(small.mcc), near(small.kappa), near(small.mi))


def test_measures_at_thresholds_keep_their_order():
    roc = fastroc.roc([0, 1, 0, 1], [0.1, 0.4, 0.35, 0.8])
    table = roc.measures("tp", "Specificity", thresholds=[0.35, 9, -9, 0.35])
    assert table.to_pydict() == {
        "threshold": [0.35, 9, -9, 0.35],
        "tp": [2, 0, 2, 2],
        "Specificity": [0.5, 1, 0, 0.5],
    }


@pytest.mark.parametrize("figure", ["brier", "rmse", "log_loss", "calibration"])
def test_probability_figures_refuse_other_scores(figure):
    with pytest.raises(fastroc.InputError, match=r"\[0, 1\]"):
        getattr(fastroc.roc([0, 1], [0.5, 1.5]), figure)()
    with pytest.raises(fastroc.InputError, match="direction"):
        getattr(fastroc.roc([0, 1], [0.5, 0.2], direction="lower"), figure)()


def test_thinning_moves_no_point_far_on_linear_or_log_axes():
    random = np.random.default_rng(0)
    labels = random.random(200_000) < 0.3
    roc = fastroc.roc(labels, random.standard_normal(len(labels)) + 2 * labels)
    whole, thin = roc.curve(), roc.curve(2000)
    before = (-thin.thresholds).searchsorted(-whole.thresholds, "right") - 1
    for full, kept in zip(whole[:2], thin[:2], strict=True):
        assert (full - kept[before]).max() < 0.003
        assert np.log10((full + 1e-5) / (kept[before] + 1e-5)).max() < 0.07


@given(datasets(weighted=False, most=25), paths, st.sampled_from([None, 1, 40]))
def test_the_trapezoid_area_equals_its_twin(data, path, count):
    data = data._replace(weights=count and np.full(len(data.labels), float(count)))
    with on_path(path):
        found = data.call(fastroc.roc, weight_kind="counts").average_precision("trapezoid")
    assert found == near(reference.trapezoid_precision(data.rows))


@given(datasets(weighted=False), paths)
def test_the_average_of_one_curve_twice_is_its_height(data, path):
    grid, points = [0, 0.1, 0.25, 0.5, 1], reference.curve(data.rows)
    with on_path(path):
        mean = fastroc.average_curves([data.call(fastroc.roc)] * 2, grid)
    for fpr, tpr in zip(grid, mean.tpr, strict=True):
        x0, y0 = max(point for point in points if float(point[0]) <= fpr)
        x1, y1 = min((point for point in points if point[0] > x0), default=(2, 1))
        assert tpr == near(y0 + (y1 - y0) * (fpr - x0) / (x1 - x0), 1e-15)


@pytest.mark.parametrize("weight", [0.1, 0.7, 1 / 3, 1e-9])
def test_equal_weights_choose_the_thresholds_of_no_weights(weight):
    rows = [0, 1] * 10, np.arange(20)
    plain, weighted = fastroc.roc(*rows), fastroc.roc(*rows, sample_weight=np.full(20, weight))
    for keywords, _ in RULES:
        assert (
            weighted.best_threshold(**keywords).threshold
            == plain.best_threshold(**keywords).threshold
        )
    for asked in ({name: x / 10} for name in CONSTRAINTS for x in range(11)):
        assert weighted.threshold_for(**asked).threshold == plain.threshold_for(**asked).threshold


@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_round_scores_fall_on_their_edges(dtype):
    roc = fastroc.roc([0, 1] * 4 + [1], (np.arange(1, 10) / 10).astype(dtype))
    assert roc.gains(8, by="width")["rows"].to_pylist() == [2] + [1] * 7


@pytest.mark.parametrize(("scores", "direction"), [([5, -3], "higher"), ([0.5, 0.3], "lower")])
def test_net_benefit_needs_probabilities_in_any_table(scores, direction):
    direct = fastroc.confusion([1, 0], scores, 0.4, direction=direction)
    for table in direct, fastroc.roc([1, 0], scores, direction=direction).confusion(0.4):
        with pytest.raises(fastroc.InputError, match="probabilities"):
            table.measure("net_benefit")
    assert fastroc.confusion([1, 0], [0.5, 0.3], 0.4).net_benefit == 0.5


def test_a_limit_that_comes_from_a_subtraction_admits_the_exact_rate():
    roc = fastroc.roc([1, 0, 1, *[0] * 9], range(12, 0, -1))
    assert roc.threshold_for(max_fpr=1 - 0.9).fpr == 0.1
    assert roc.threshold_for(min_specificity=0.9) == roc.threshold_for(max_fpr=0.1)
    assert roc.threshold_for(min_specificity=1).fp == roc.threshold_for(max_fpr=0.0999999).fp == 0
    roc = fastroc.roc(np.arange(400) % 2, np.arange(400) + 99 * (np.arange(400) % 2))
    sure = roc.threshold_for(min_specificity=0.9, confidence=0.95)
    assert sure == roc.threshold_for(max_fpr=0.1, confidence=0.95)
