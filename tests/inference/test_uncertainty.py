"""Intervals of one curve, against slow twins and known answers."""

import itertools
import math
import tracemalloc
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
import reference
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats
from strategies import PATHS, Data, datasets, on_path, paths

import fastroc
from fastroc import InputError
from fastroc.inference.bootstrap import stratified
from fastroc.inference.bootstrap.walks import Area, AveragePrecision, Heights

pytestmark = pytest.mark.kernels

METHODS = ["wilson", "logit", "delong", "bootstrap", "hanley_mcneil", "exponential"]
KINDS = [None, "counts", "sampling"]
small = datasets(["float64"], most=20)
rates = st.sampled_from([0.0, 0.1, 0.25, 1 / 3, 0.5, 0.9, 1.0])
few = settings(max_examples=40)


def sample(rows, kind=None, shift=1.0, decimals=2, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % 5 < 2
    scores = (random.standard_normal(rows) + shift * labels).round(decimals)
    weights = {"counts": random.integers(0, 4, rows), "sampling": random.lognormal(0, 0.7, rows)}
    return Data(labels, scores, weights.get(kind))


def slow_variance(rows, kind):
    """None where a class has too few rows."""
    auc, variance = reference.auc(rows), 0
    for label, sign in ((True, 1), (False, -1)):
        own, others = ([(s, w) for y, s, w in rows if (y == label) == k] for k in (True, False))
        mass, other_mass = (sum(w for _, w in side) for side in (own, others))
        gaps = [
            (
                sum(v * reference.win(*(s, t)[::sign]) for t, v in others) / other_mass - auc,
                w / mass,
            )
            for s, w in own
        ]
        if (1 / sum(share**2 for _, share in gaps) if kind == "sampling" else mass) < 2:
            return None
        if kind == "sampling":
            variance += sum((g * share) ** 2 for g, share in gaps) * len(own) / (len(own) - 1)
        else:
            variance += sum(g**2 * share for g, share in gaps) / (mass - 1)
    return variance


@given(small, st.sampled_from(KINDS[1:]), paths)
def test_variance_is_that_of_the_placements(data, kind, path):
    expected = slow_variance(data.rows, None if data.weights is None else kind)
    with on_path(path):
        roc = data.call(fastroc.roc, weight_kind=kind)
        if expected is None:
            with pytest.raises(InputError, match="at least 2"):
                roc.auc_interval()
            return
        found = roc.auc_interval(method="logit")
    assert 0 <= found.low <= found.value <= found.high <= 1
    assert found.value == roc.auc()
    if expected > 1e-16:
        assert found.std_error**2 == pytest.approx(float(expected), rel=1e-9, abs=0)
    elif not expected:
        assert found.method == "unseen rows"
        assert found.high - found.low > 0


def test_logit_interval_is_symmetric_in_the_log_odds():
    found = sample(60).call(fastroc.roc).auc_interval(0.9, "logit")
    low, middle, high = (math.log(x / (1 - x)) for x in (found.low, found.value, found.high))
    reach = stats.norm.ppf(0.95) * found.std_error / (found.value * (1 - found.value))
    assert [middle - low, high - middle] == pytest.approx([reach, reach], rel=1e-12)


def test_default_interval_covers_with_few_positives_and_a_high_auc():
    random, labels = np.random.default_rng(1), np.arange(220) < 20
    shift = stats.norm.ppf(0.95) * 2**0.5
    rocs = [fastroc.roc(labels, random.standard_normal(220) + shift * labels) for _ in range(500)]
    default, symmetric = (
        np.mean([(found := roc.auc_interval(**how)).low <= 0.95 <= found.high for roc in rocs])
        for how in ({}, {"method": "delong"})
    )
    assert symmetric < 0.9 < 0.94 < default < 0.995


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sign", [1, 0, -1])
def test_no_variance_is_not_certainty(method, kind, sign):
    labels = np.arange(20) < 10
    weights = None if kind is None else np.ones(20)
    roc = fastroc.roc(labels, sign * labels, sample_weight=weights, weight_kind=kind)
    if method in METHODS[4:] and kind == "sampling":
        with pytest.raises(InputError, match="counted rows"):
            roc.auc_interval(method=method)
        return
    found = roc.auc_interval(method=method)
    assert found.low <= found.value == (1 + sign) / 2 <= found.high
    assert found.high - found.low > (0.25 if sign else 0.2)
    assert found.std_error > 0.05


def test_perfect_separation_gets_the_bound_of_so_many_successes():
    def wilson(rows, units=20):
        return rows / (rows + stats.t.ppf(0.975, units - 1) ** 2)

    roc = fastroc.roc(np.arange(120) < 20, -np.arange(120))
    assert roc.auc_interval().low == pytest.approx(wilson(20))
    assert roc.auc_interval(method="bootstrap").low == pytest.approx(0.025 ** (1 / 20))
    assert roc.average_precision_interval().low == pytest.approx(wilson(20))
    assert roc.partial_auc_interval((0, 0.5)).low == pytest.approx(wilson(20) / 2)
    assert roc.tpr_interval(0.5).low == pytest.approx(wilson(20))
    assert roc.fpr_interval(0.5).high == pytest.approx(1 - wilson(100))


def test_a_rate_finer_than_the_sample_leaves_its_side_open():
    roc = sample(200).call(fastroc.roc)
    assert roc.tpr_interval(0.001).low == 0 < roc.tpr_interval(0.1).low
    assert roc.fpr_interval(0.999).high == 1 > roc.fpr_interval(0.8).high


def slow_height(points, at, highest, interpolate):
    at = Fraction(at).limit_denominator(100)
    heights = [y for x, y in points if (x <= at if highest else x >= at)]
    for (x0, y0), (x1, y1) in itertools.pairwise(points):
        if interpolate and x0 < at < x1:
            heights.append(y0 + (y1 - y0) * (at - x0) / (x1 - x0))
    return max(heights) if highest else min(heights)


@few
@given(small, rates, rates, st.booleans(), paths)
def test_the_walk_in_pieces_gives_each_figure(data, low, high, interpolate, path):
    assume(low < high)
    if data.weights is not None:  # whole weights, so that no rate is within rounding of a step
        data = data._replace(weights=np.ceil(data.weights))
    points = reference.curve(data.rows)
    turned = [(y, x) for x, y in points]
    at = np.array([low, high], float)
    expected = [
        (Area("fpr", low, high), [reference.area_between(points, low, high)]),
        (Area("tpr", low, high), [high - low - reference.area_between(turned, low, high)]),
        (AveragePrecision(), [reference.average_precision(data.rows)]),
        (Heights("fpr", at, interpolate), [slow_height(points, x, True, interpolate) for x in at]),
        (Heights("tpr", at, interpolate), [slow_height(turned, x, False, interpolate) for x in at]),
    ]
    with on_path(path), mock.patch.object(stratified, "PIECE_CELLS", 3):
        summary = data.call(fastroc.roc)._summary
        for figure, values in expected:
            found = stratified.observed(summary, figure)
            assert found == pytest.approx(list(map(float, values)), abs=1e-12), figure


@pytest.mark.parametrize("piece", [2, 4096])
@pytest.mark.parametrize("rows_per_cell", [0, 24])
def test_resamples_follow_the_exact_bootstrap_distribution(piece, rows_per_cell):
    pos, neg, resamples = [5, 3, 1], [4, 3, 0], 6000
    exact = [
        float(reference.average_precision(reference.rows_of([1, 1, 1, 0, 0, 0], p + n)))
        for p in itertools.product(pos, repeat=3)
        for n in itertools.product(neg, repeat=3)
    ]
    summary = fastroc.roc([1, 1, 1, 0, 0, 0], np.array(pos + neg, float))._summary
    with (
        mock.patch.object(stratified, "PIECE_CELLS", piece),
        mock.patch("fastroc.inference.bootstrap.draws.ROWS_PER_CELL", rows_per_cell),
    ):
        plan = stratified.Resampling(0.95, resamples, 0)
        draws = stratified.resampled(summary, None, AveragePrecision(), plan)
    values, ways = np.unique(np.round(exact, 9), return_counts=True)
    seen = [np.isclose(draws, value, 0, 1e-8).sum() for value in values]
    assert stats.chisquare(seen, ways / ways.sum() * resamples).pvalue > 0.001


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("decimals", [0, 9])
def test_bootstrap_error_agrees_with_delongs(kind, decimals):
    roc = sample(1500, kind, decimals=decimals).call(fastroc.roc, weight_kind=kind)
    with mock.patch.object(stratified, "PIECE_CELLS", 300):
        found = roc.auc_interval(method="bootstrap")
    expected = roc.auc_interval()
    assert found.std_error == pytest.approx(expected.std_error, rel=0.06)
    assert (found.low, found.high) == pytest.approx((expected.low, expected.high), abs=0.005)


def figures(roc, **how):
    how = {"resamples": 48, **how}
    found = [
        roc.auc_interval(method="bootstrap", **how),
        roc.partial_auc_interval(tpr=(0.5, 0.9), standardize=True, **how),
        roc.average_precision_interval(**how),
        roc.fpr_interval(0.7, **how),
    ]
    return [*(x for e in found for x in (e.value, e.low, e.high)), *roc.band([0.3], **how).low]


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_fixes_the_result_wherever_the_summary_is(kind, tmp_path):
    data = sample(60, kind)
    with mock.patch.object(stratified, "PIECE_CELLS", 8):
        roc = data.call(fastroc.roc, weight_kind=kind)
        expected = figures(roc)
        assert figures(roc, seed=1) != expected
        for path in PATHS:
            with on_path(path):
                one, three = (
                    figures(data.call(fastroc.roc, weight_kind=kind, threads=n)) for n in (1, 3)
                )
            assert one == three == pytest.approx(expected, rel=1e-12)
        halves = [data.take(slice(i, None, 2)).call(fastroc.roc) for i in (0, 1)]
        fastroc.merge(halves).save(tmp_path / "merged.roc")
        loaded = fastroc.load(tmp_path / "merged.roc")
        assert figures(loaded, weight_kind=kind) == pytest.approx(expected, rel=1e-12)


def test_counts_are_repeated_rows():
    data = sample(80, "counts")
    repeated = fastroc.roc(data.labels.repeat(data.weights), data.scores.repeat(data.weights))
    counted = data.call(fastroc.roc, weight_kind="counts")
    assert figures(counted) == pytest.approx(figures(repeated), rel=1e-12)
    assert counted.auc_interval().low == pytest.approx(repeated.auc_interval().low, rel=1e-12)


@pytest.mark.parametrize("factor", [1e-100, 1e100])
def test_the_unit_of_sampling_weights_does_not_matter(factor):
    data = sample(80, "sampling")
    one, other = (
        data._replace(weights=data.weights * f).call(fastroc.roc, weight_kind="sampling")
        for f in (1, factor)
    )
    assert figures(other) == pytest.approx(figures(one), rel=1e-9)
    assert other.auc_interval().low == pytest.approx(one.auc_interval().low, rel=1e-12)


def test_band_keeps_the_order_asked_for_and_agrees_with_single_rates():
    roc = sample(300).call(fastroc.roc)
    band, single = roc.band([0.5, 0.1, 0.5, 1]), roc.tpr_interval(0.1, method="bootstrap")
    assert band.fpr.tolist() == [0.5, 0.1, 0.5, 1]
    assert [column[1] for column in band[1:]] == [single.value, single.low, single.high]
    assert [column[3] for column in band] == [1, 1, 1, 1]
    assert roc.tpr_interval(0.1, interpolate=False).value == roc.threshold_for(max_fpr=0.1).tpr


def test_bootstrap_of_a_spilled_summary_stays_within_the_limit():
    roc = sample(600_000, decimals=12).call(fastroc.roc, memory="8MiB")
    figures(sample(60).call(fastroc.roc))  # compiling is not the bootstrap's memory
    tracemalloc.start()
    found = roc.auc_interval(method="bootstrap", resamples=40)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 << 20
    assert found.std_error == pytest.approx(roc.auc_interval().std_error, rel=0.4)
    with pytest.raises(InputError, match="memory limit"):
        roc.band(resamples=100_000)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda roc: roc.auc_interval(95), "level=95"),
        (lambda roc: roc.auc_interval(method="exact"), "not known"),
        (lambda roc: roc.auc_interval(weight_kind="rows"), "not known"),
        (lambda roc: roc.tpr_interval(0.1, resamples=20), "at least 40"),
        (lambda roc: roc.tpr_interval(0.1, resamples=10**9), "past the limit"),
        (lambda roc: roc.tpr_interval(0.1, seed=-1), "seed=-1"),
        (lambda roc: roc.fpr_interval(1.5), "tpr=1.5"),
        (lambda roc: roc.partial_auc_interval(), "one range"),
        (lambda roc: roc.band([]), "at least one rate"),
        (lambda roc: roc.band(0.1), "at least one rate"),
    ],
)
def test_bad_arguments_are_named(ask, message):
    with pytest.raises(InputError, match=message):
        ask(sample(30).call(fastroc.roc))


@pytest.mark.parametrize(
    "ask",
    [
        lambda roc: roc.auc_interval(),
        lambda roc: roc.auc_interval(method="bootstrap"),
        lambda roc: roc.partial_auc_interval((0, 0.2)),
        lambda roc: roc.average_precision_interval(),
        lambda roc: roc.tpr_interval(0.1),
        lambda roc: roc.band(),
        lambda roc: fastroc.compare_unpaired(roc, roc),
        fastroc.power,
    ],
)
def test_what_cannot_show_its_uncertainty_is_refused(ask):
    data = sample(200, "sampling")
    with on_path("default", buckets=8):
        sketch = sample(200).call(fastroc.roc, approximate=True)
    for roc, message in [
        (sketch, "approximate"),
        (data.call(fastroc.roc), "weight_kind"),
        (fastroc.roc([1, 0, 0], [0.3, 0.2, 0.5]), "at least 2 rows"),
        (fastroc.roc([1, 1], [0.3, 0.2]), "one class"),
        (
            data._replace(weights=data.weights * 1e200).call(fastroc.roc, weight_kind="sampling"),
            "to square|counted rows",
        ),
    ]:
        with pytest.raises(InputError, match=message):
            ask(roc)


@pytest.mark.parametrize(("hits", "rows"), [(0, 9), (1, 9), (17, 20), (9, 9), (500, 100_000)])
def test_a_rate_gets_clopper_and_pearsons_interval(hits, rows):
    table = fastroc.confusion(np.ones(rows, bool), np.arange(rows) < hits, 1)
    found = table.interval("tpr", 0.9)
    expected = stats.binomtest(hits, rows).proportion_ci(0.9, "exact")
    assert (found.value, found.low, found.high) == pytest.approx((hits / rows, *expected), rel=1e-8)
    assert (table.interval("fpr").low, table.interval("fpr").high) == (0, 1)


@pytest.mark.parametrize(("rows", "rate"), [(59, 0.05), (300, 0.05), (1000, 0.2)])
def test_a_confident_threshold_allows_the_most_errors_that_are_safe(rows, rate):
    scores = np.arange(2 * rows)
    table = fastroc.roc(scores % 2 == 0, scores).threshold_for(max_fpr=rate, confidence=0.95)
    assert stats.binom.cdf(table.fp, rows, rate) <= 0.05 < stats.binom.cdf(table.fp + 1, rows, rate)
