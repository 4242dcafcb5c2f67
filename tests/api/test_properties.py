"""The AUC, the curve and confusion tables against exact fractions, on every path."""

import math
import pickle

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from strategies import Data, datasets, on_path, paths

import fastroc

pytestmark = pytest.mark.kernels


def close(value, exact):
    return value == pytest.approx(float(exact), rel=1e-12, abs=0)


def cells(table):
    return table.tp, table.fp, table.tn, table.fn


def same_cells(table, exact):
    return all(map(close, cells(table), exact))


@given(datasets(weighted=False), paths)
def test_an_unweighted_auc_is_the_exact_fraction_rounded_once(data, path):
    with on_path(path):
        assert data.call(fastroc.roc_auc) == float(reference.auc(data.rows))
        assert data.call(fastroc.roc).auc() == float(reference.auc(data.rows))
        assert data.call(fastroc.roc_auc, direction="lower") == float(1 - reference.auc(data.rows))


@given(datasets(weighted=True), paths, st.sampled_from([1, 2.0**900, 2.0**-900]))
def test_a_weighted_auc_is_right_at_any_scale(data, path, factor):
    with on_path(path):
        scaled = data._replace(weights=data.weights * np.where(data.labels, factor, 1 / factor))
        higher, lower = (scaled.call(fastroc.roc_auc, direction=d) for d in ("higher", "lower"))
        summarised = scaled.call(fastroc.roc).auc()
    auc = reference.auc(data.rows)
    assert all(map(close, (higher, summarised, lower), (auc, auc, 1 - auc)))


@given(datasets(), paths)
def test_the_curve_has_the_origin_and_a_point_for_each_score(data, path):
    with on_path(path):
        roc = data.call(fastroc.roc)
        curve, pieces = roc.curve(), list(roc.iter_curve())
    fpr, tpr = zip(*reference.curve(data.rows), strict=True)
    assert curve.thresholds.tolist() == [math.inf, *reference.thresholds(data.rows)]
    assert all(map(close, curve.fpr, fpr))
    assert all(map(close, curve.tpr, tpr))
    assert (curve.fpr[-1], curve.tpr[-1]) == (1, 1)
    for whole, parts in zip(curve, zip(*pieces, strict=True), strict=True):
        assert np.array_equal(whole, np.concatenate(parts))


@given(datasets(), paths, st.booleans(), st.sampled_from(["higher", "lower"]))
def test_thresholds_passed_back_give_the_same_table(data, path, strict, direction):
    sign = 1 if direction == "higher" else -1
    rows = [(y, sign * s, w) for y, s, w in data.rows]
    with on_path(path):
        roc = data.call(fastroc.roc, direction=direction)
        for threshold in roc.curve().thresholds[1:8]:
            plain = threshold.item() if isinstance(threshold, np.generic) else threshold
            exact = reference.confusion(rows, sign * plain, strict)
            direct = data.call(fastroc.confusion, threshold, strict=strict, direction=direction)
            assert same_cells(roc.confusion(threshold, strict), exact)
            assert same_cells(direct, exact)


@given(datasets(), st.floats(allow_nan=False) | st.integers(-(2**66), 2**66), st.booleans())
def test_any_threshold_is_rounded_to_the_scores_type_only(data, threshold, strict):
    with np.errstate(over="ignore"):
        kind = data.scores.dtype
        rounded = float(kind.type(float(threshold))) if kind.kind == "f" else threshold
    exact = reference.confusion(data.rows, rounded, strict)
    assert same_cells(data.call(fastroc.confusion, threshold, strict=strict), exact)
    assert same_cells(data.call(fastroc.roc).confusion(threshold, strict), exact)


@given(datasets(weighted=False), paths, st.randoms())
def test_row_order_does_not_matter(data, path, random):
    order = random.sample(range(len(data.labels)), len(data.labels))
    with on_path(path):
        one, other = data.call(fastroc.roc), data.take(order).call(fastroc.roc)
        assert (one.auc(), one.average_precision()) == (other.auc(), other.average_precision())


SPELLINGS = [(0, 1, None), (-1, 1, None), (0.0, 1.0, None), ("b", "a", "a"), (1, 0, 0), (7, 2, 2)]


@given(datasets(), paths, st.sampled_from(SPELLINGS))
def test_label_spelling_does_not_matter(data, path, spelling):
    negative, positive, pos_label = spelling
    spelled = data._replace(labels=np.where(data.labels, positive, negative))
    with on_path(path):
        assert spelled.call(fastroc.roc_auc, pos_label=pos_label) == data.call(fastroc.roc_auc)


@given(datasets(weighted=False), paths)
def test_a_monotone_transform_does_not_matter(data, path):
    ranks = np.unique(data.scores, return_inverse=True)[1]
    with on_path(path):
        moved = data._replace(scores=np.exp(ranks / 3) - 5)
        assert moved.call(fastroc.roc_auc) == data.call(fastroc.roc_auc)


@given(datasets(weighted=False), paths, st.integers(0, 99))
def test_whole_weights_equal_repeats(data, path, seed):
    counts = np.random.default_rng(seed).integers(1, 5, len(data.labels))
    repeated = data.take(np.arange(len(counts)).repeat(counts))
    with on_path(path):
        weighted, plain = (
            data._replace(weights=counts).call(fastroc.roc),
            repeated.call(fastroc.roc),
        )
        assert weighted.auc() == plain.auc()
        assert weighted.average_precision() == plain.average_precision()
        assert all(map(np.array_equal, weighted.curve(), plain.curve()))


@given(datasets(), paths)
def test_thread_count_changes_no_bit(data, path):
    def figures(threads):
        roc = data.call(fastroc.roc, threads=threads)
        table = data.call(fastroc.confusion, 0.5, threads=threads)
        auc = data.call(fastroc.roc_auc, threads=threads)
        return auc, roc.auc(), roc.average_precision(), roc.curve().tpr.tolist(), table

    with on_path(path):
        assert figures(1) == figures(2) == figures(5)


@given(datasets(), paths, st.lists(st.integers(0, 40), max_size=5), st.randoms())
def test_any_split_and_merge_order_gives_the_result_of_one_call(data, path, cuts, random):
    shards = [data.take(rows) for rows in np.split(np.arange(len(data.labels)), sorted(cuts))]
    random.shuffle(shards)
    whole = data.call(fastroc.roc)
    with on_path(path):
        accumulator = fastroc.Accumulator()
        for shard in shards:
            accumulator.update(*shard)
            if random.random() < 0.3:
                accumulator.result()
                accumulator = pickle.loads(pickle.dumps(accumulator))
        first, *others = (pickle.loads(pickle.dumps(shard.call(fastroc.roc))) for shard in shards)
        merged = fastroc.merge([fastroc.merge(others), first] if others else [first])
        for found in (accumulator.result(), merged):
            assert found.rows == whole.rows
            assert (
                found.auc() == whole.auc()
                if data.weights is None
                else close(found.auc(), whole.auc())
            )
            assert found.curve().thresholds.tolist() == whole.curve().thresholds.tolist()


@given(datasets(), paths, st.booleans())
def test_a_saved_summary_comes_back_whole(tmp_path_factory, data, path, approximate):
    file = tmp_path_factory.getbasetemp() / "property.roc"
    with on_path(path, buckets=6):
        roc = data.call(fastroc.roc, approximate=approximate)
        roc.save(file)
        loaded = fastroc.load(file)
        assert (loaded.rows, loaded.exact, loaded.classes) == (roc.rows, roc.exact, roc.classes)
        assert loaded.auc_bounds() == pytest.approx(roc.auc_bounds(), rel=1e-12, abs=0)
        assert np.array_equal(loaded.curve().thresholds, roc.curve().thresholds)


@given(
    datasets(), paths, st.integers(2, 12), st.integers(0, 40), st.sampled_from(["higher", "lower"])
)
def test_a_sketchs_bounds_hold_the_exact_auc(data, path, buckets, cut, direction):
    exact = reference.auc(data.rows) if direction == "higher" else 1 - reference.auc(data.rows)
    keywords = {"approximate": True, "direction": direction}
    with on_path(path, buckets):
        whole = data.call(fastroc.roc, **keywords)
        halves = [
            data.take(h).call(fastroc.roc, **keywords) for h in (slice(cut), slice(cut, None))
        ]
        merged = fastroc.merge(halves)
    low, high = whole.auc_bounds()
    assert whole.exact == (len(reference.thresholds(data.rows)) <= buckets)
    assert close(low, exact) if whole.exact else low <= float(exact) <= high
    assert merged.auc_bounds() == pytest.approx((low, high), rel=1e-12, abs=1e-15)


@given(datasets(), paths, st.integers(2, 30))
def test_a_thinned_curve_is_part_of_the_whole_one(data, path, most):
    with on_path(path):
        roc = data.call(fastroc.roc)
        whole, thin = (list(zip(*roc.curve(points), strict=True)) for points in (None, most))
    assert len(thin) <= most
    assert (thin[0], thin[-1]) == (whole[0], whole[-1])
    assert thin == [point for point in whole if point in thin or len(whole) <= most]


@given(datasets(types=["float64"]), paths, st.integers(0, 99))
def test_dropping_missing_rows_equals_leaving_them_out(data, path, seed):
    holes = np.random.default_rng(seed).integers(0, len(data.labels) + 1, 9)
    weights = None if data.weights is None else np.insert(data.weights, holes, 1)
    holed = Data(
        np.insert(data.labels, holes, True), np.insert(data.scores, holes, np.nan), weights
    )
    with on_path(path):
        roc = holed.call(fastroc.roc, missing="drop")
        assert (roc.rows, roc.dropped) == (len(data.labels), 9)
        assert close(roc.auc(), reference.auc(data.rows))
        assert close(holed.call(fastroc.roc_auc, missing="drop"), reference.auc(data.rows))
        assert holed.call(fastroc.confusion, 0, missing="drop").dropped == 9
