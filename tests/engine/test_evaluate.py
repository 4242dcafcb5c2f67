"""`evaluate`: its arguments, the shape of its tables, and keys of every kind."""

import itertools
import pickle
import tracemalloc
from dataclasses import dataclass
from unittest import mock

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from folders import INPUTS
from small_parts import ROUTES, on_route

import fastroc
from fastroc import InputError, evaluate
from fastroc.engine.slices import many_models
from fastroc.figures import figure
from fastroc.figures.probability import OfProbabilities
from fastroc.inference.holm import holm

pytestmark = pytest.mark.kernels

Y, S = (
    np.array([1, 0, 1, 0, 0, 1, 0, 1]),
    np.array([0.91, 0.12, 0.47, 0.47, 0.66, 0.83, 0.05, 0.38]),
)


def rows_of(count=600, seed=0):
    random = np.random.default_rng(seed)
    labels = random.random(count) < 0.4
    old = labels + random.standard_normal(count)
    return {
        "y": labels,
        "new": old + random.standard_normal(count) / 2,
        "old": old,
        "other": random.standard_normal(count),
        "country": random.choice(["DE", "FR", "US"], count),
        "phone": random.random(count) < 0.5,
        "user": random.integers(0, count // 5, count),
    }


def slices_in(table):
    return list(dict.fromkeys(table["slice"].to_pylist()))


def test_the_tables_have_their_columns_and_a_row_for_each_cell():
    each = ["country", ["country", "phone"]]
    result = evaluate("y", ["new", "old", "other"], data=rows_of(), by="phone", each=each)
    assert " ".join(result.table.column_names) == (
        "slice phone country model figure value low high std_error rows positives negatives note"
    )
    assert " ".join(result.differences.column_names) == (
        "slice phone country model baseline figure difference low high std_error p_value "
        "p_adjusted note test"
    )
    names = slices_in(result.table)
    assert names[:5] == ["all", "phone=False", "phone=True", "country=DE", "country=FR"]
    assert (names[-1], len(names), result.slices) == ("country=US, phone=True", 12, 12)
    assert result.table.num_rows == result.differences.num_rows == 12 * 3 * 2
    assert result.table["phone"].to_pylist()[::6][:4] == [None, False, True, None]
    pairs = result.differences.select(["model", "baseline"]).to_pylist()[:6:2]
    assert [tuple(pair.values()) for pair in pairs] == list(
        itertools.combinations(result.models, 2)
    )


def test_holms_adjustment_is_over_each_figures_slices_with_all_apart():
    table = evaluate("y", ["new", "old"], data=rows_of(), each=["country", "phone"]).differences
    assert table["p_adjusted"][:2] == table["p_value"][:2]
    for name in ("auc", "average_precision"):
        own = table[2:].filter(pc.field("figure") == name)
        assert own["p_adjusted"].to_pylist() == holm(own["p_value"].to_numpy()).tolist()


def test_columns_and_one_score_need_no_names():
    data = rows_of()
    named = evaluate("y", "new", data=data, by="country").table
    plain = evaluate(data["y"], data["new"], by={"country": data["country"]}).table
    assert plain.drop_columns("model") == named.drop_columns("model")
    assert evaluate(data["y"], data["new"]).differences.num_rows == 0


def test_a_key_named_like_a_column_is_renamed():
    table = evaluate(Y, S, each={"model": Y, "key_model": Y}).table
    assert table.column_names[:4] == ["slice", "key_key_model", "key_model", "model"]
    assert slices_in(table)[1] == "model=0"


HOLED_KEYS = {
    "objects": np.array(["a", None, "a", np.nan, "0", "0", "a", None], object),
    "floats": np.array([1, np.nan, 1, np.nan, 0, 0, 1, np.nan]),
    "masked": np.ma.masked_equal([1, 9, 1, 9, 0, 0, 1, 9], 9),
    "days": np.array(
        ["1970-01-02", "NaT"] * 2 + ["1970-01-01"] * 2 + ["1970-01-02", "NaT"], "M8[D]"
    ),
    "bytes": pa.array([b"a", None, b"a", None, b"0", b"0", b"a", None], pa.binary_view()),
    "runs": pc.run_end_encode(pa.array([1, None, 1, None, 0, 0, 1, None])),
    "chunks": pa.chunked_array([["a"], [None], ["a", None, "0", "0", "a"], [None]], pa.string()),
}


@pytest.mark.parametrize("key", HOLED_KEYS.values(), ids=HOLED_KEYS)
def test_rows_without_a_key_are_a_slice_and_never_change_all(key):
    for missing in ("raise", "drop"):
        table = evaluate(Y, S, figures="auc", by={"k": key}, missing=missing).table
        assert table["rows"].to_pylist() == [8, 2, 3, 3]
        assert (table["slice"][3].as_py(), table["k"][3].as_py()) == ("k=(missing)", None)
        assert table["value"][0].as_py() == 0.78125
    groups = fastroc.aucs_by_group(Y, {"s": S}, key, overall=True, missing="drop")["s"]
    assert (groups.groups, groups.rows, groups.dropped) == (2, 5, 3)
    assert groups.overall.auc() == 0.78125


def test_text_keys_are_trimmed_and_only_an_empty_one_is_missing():
    groups = fastroc.auc_by_group("y", "s", "city", data=INPUTS / "spaced_keys.csv").table
    assert (groups["group"].to_pylist(), groups["auc"].to_pylist()) == (
        ["Lyon", "Paris"],
        [0.75, 0.875],
    )
    table = evaluate(
        "y", "s", data=INPUTS / "namibia.csv", by="c", figures="auc", missing="drop"
    ).table
    assert (slices_in(table), table["value"].to_pylist()) == (["all", "c=NA", "c=US"], [0.5, 0, 1])


@pytest.mark.parametrize("route", ROUTES)
def test_a_slice_whose_rows_were_all_dropped_is_listed(route):
    scores, keys = np.append(S, [np.nan] * 12), ["a", "b"] * 4 + ["gone"] * 12
    with on_route(route):
        table = evaluate(np.resize(Y, 20), scores, by={"k": keys}, missing="drop").table
        groups = fastroc.auc_by_group(np.resize(Y, 20), scores, keys, missing="drop")
        last = groups.table.to_pylist()[-1]
    row = table.to_pylist()[-1]
    assert (row["slice"], row["rows"], row["value"]) == ("k=gone", 0, None)
    assert "dropped" in row["note"]
    assert last == {"group": "gone", "positives": 0, "negatives": 0, "auc": None}
    assert (groups.rows, groups.dropped, groups.skipped) == (8, 12, 1)


def test_ordered_keys_keep_their_order_and_their_text():
    ages = pd.Series([3, 40, 10, 4, 70, 12, 1, 30])
    sizes = pd.Categorical(["small", "large"] * 4, ["small", "medium", "large"], ordered=True)
    months = pd.Series(pd.to_datetime(["2024-02-03", "2024-01-09"] * 4)).dt.to_period("M")
    for key, expected in [
        (pd.cut(ages, [0, 5, 18, 100]), ["(0, 5]", "(5, 18]", "(18, 100]"]),
        (sizes, ["small", "large"]),
        (months, ["2024-01", "2024-02"]),
    ]:
        assert fastroc.auc_by_group(Y, S, key).table["group"].to_pylist() == expected
        assert slices_in(evaluate(Y, S, by={"k": key}).table)[1:] == [f"k={e}" for e in expected]


def test_a_dictionary_that_repeats_an_entry_makes_one_cluster_of_it():
    data = rows_of()
    coded = pa.DictionaryArray.from_arrays(data["user"] % 4, ["a", "b", "c", "a"])
    found, plain = (
        fastroc.clustered_auc_interval(data["y"], data["new"], key)
        for key in (coded, coded.to_pylist())
    )
    assert found == plain


def test_an_undefined_figure_is_null_and_says_why():
    figures = ["auc", "brier", "precision@threshold=2", "base_rate", "log_loss"]
    scores = {"p": np.where(S > 0.9, 0, S), "logit": S - 0.5}
    rows = evaluate(Y, scores, figures=figures, by={"y": Y}).table.to_pylist()
    notes = {(r["slice"], r["model"], r["figure"]): (r["value"], r["note"]) for r in rows}
    assert notes["y=1", "p", "auc"] == (None, "one class: there are no negatives")
    assert notes["all", "p", "log_loss"] == (np.inf, "an infinite value has no interval")
    assert "not probabilities" in notes["all", "logit", "brier"][1]
    assert "no row is flagged" in notes["all", "p", "precision@threshold=2"][1]
    assert notes["y=1", "p", "base_rate"][0] == 1
    assert all(row["note"] for row in rows if row["low"] is None)


def test_notes_warn_of_coarse_ties_and_of_a_ks_near_0():
    data = rows_of(4000)
    scores = {"coarse": data["old"].round(), "noise": data["other"]}
    notes = evaluate(data["y"], scores, figures=["recall@fpr=0.2", "ks"]).table["note"].to_pylist()
    assert ("tied" in notes[0], notes[1:3], "near 0" in notes[3]) == (True, [None, None], True)


@pytest.mark.parametrize("route", ["whole", "spilled"])
def test_a_function_of_a_roc_is_a_figure_without_an_interval(route):
    def best_youden(roc):
        return roc.best_threshold().youden

    data = rows_of(60)
    with on_route(route):
        result = evaluate(
            "y",
            ["new", "old"],
            data=data,
            by="country",
            figures=[best_youden, "auc"],
            keep_rocs=True,
        )
        rocs = {(name, model): roc for name, model, roc in result.iter_rocs()}
    for row in result.table.to_pylist():
        own = slice(None) if row["slice"] == "all" else data["country"] == row["country"]
        roc = fastroc.roc(data["y"][own], data[row["model"]][own])
        assert rocs[row["slice"], row["model"]].auc() == roc.auc()
        if row["figure"] == "best_youden":
            assert (row["value"], row["low"]) == (best_youden(roc), None)


def test_without_a_level_there_are_values_alone_whatever_the_weights_mean():
    data = rows_of()
    result = evaluate("y", ["new", "old"], data=data, level=None, sample_weight="user")
    assert result.table["low"].null_count == 4
    assert result.differences["p_value"].null_count == 2
    assert result.table["value"][0].as_py() == pytest.approx(
        fastroc.roc_auc("y", "new", data=data, sample_weight="user")
    )


def test_threads_change_no_bit_and_the_result_does_not_follow_its_columns():
    data = rows_of(300)
    with on_route("split", scale=5):
        one, three = (
            evaluate("y", ["new", "old"], data=data, by="phone", cluster="user", threads=n)
            for n in (1, 3)
        )
    expected = one.table, one.differences
    data["new"][:], data["phone"][:] = 0, False
    assert (three.table, pickle.loads(pickle.dumps(three)).differences) == expected


def test_a_stream_is_read_once_and_stays_within_the_limit():
    def batches(count):
        return (rows_of(10_000, seed) for seed in range(count))

    how = {"each": ["phone", "user"], "cluster": "country", "figures": "auc"}
    evaluate("y", ["new", "old"], data=batches(25), memory="16MiB", **how)  # compiles
    tracemalloc.start()
    try:
        result = evaluate("y", ["new", "old"], data=batches(25), memory="16MiB", **how)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 10 << 20
    expected = evaluate(
        "y", ["new", "old"], data=pa.concat_tables(map(pa.table, batches(25))), **how
    )
    assert result.table["value"] == expected.table["value"]
    errors = (each.differences["std_error"].to_numpy() for each in (result, expected))
    np.testing.assert_allclose(*errors, rtol=1e-9, atol=1e-15)


def test_more_slices_than_fit_come_in_pieces():
    data = rows_of(50_000)
    whole, limited = (
        evaluate("y", ["new", "old"], data=data, by="user", baseline="old", memory=m)
        for m in (None, "8MiB")
    )
    with pytest.raises(InputError, match=r"does not fit.*iter_tables"):
        _ = limited.table
    order = [(name, "ascending") for name in ("slice", "model", "figure")]
    for pieces, table in (
        (limited.iter_tables(), whole.table),
        (limited.iter_differences(), whole.differences),
    ):
        found, expected = pa.concat_tables(pieces).sort_by(order), table.sort_by(order)
        assert found.select(["slice", "note"]) == expected.select(["slice", "note"])
        for name in {"high", "p_adjusted"} & set(table.column_names):
            np.testing.assert_allclose(found[name].to_numpy(), expected[name].to_numpy(), 1e-9)
    assert limited.gate(margin=0.01).passed == whole.gate(margin=0.01).passed


def test_spilling_needs_no_call_that_windows_lacks(monkeypatch):
    for name in ("pread", "preadv", "pwrite", "pwritev"):
        monkeypatch.delattr(f"os.{name}")
    data = rows_of(300)
    with on_route("spilled", scale=3):
        found = evaluate("y", "new", data=data, by="country").table["value"]
    assert found == evaluate("y", "new", data=data, by="country").table["value"]


@pytest.mark.parametrize("asked", [{"baseline": "m2"}, {"differences": False}, {"level": None}])
def test_many_models_give_the_same_table_a_few_at_a_time(asked):
    data, random = rows_of(400), np.random.default_rng(1)
    models = {
        f"m{i}": (random.random(400) + data["y"] / 3).astype(f"f{4 << i % 2}") for i in range(6)
    }
    keys = {"country": [None if i % 9 == 0 else f"k{i % 5}" for i in range(400)]}
    figures = ["auc", "ks", "recall@overall_fpr=0.2", "bpsn", fastroc.Roc.gini]

    def tables():
        asked.setdefault("differences", "baseline" in asked)
        found = evaluate(data["y"], models, figures=figures, by=keys, cluster=data["user"], **asked)
        return found.table.to_pandas(), found.differences.to_pandas()

    together = tables()
    with (
        mock.patch.object(many_models, "AT_A_TIME", 2),
        mock.patch.object(many_models, "_is_short", return_value=True),
        mock.patch.object(many_models, "_side_by_side", wraps=many_models._side_by_side) as used,
        on_route("dealt", scale=10),
    ):
        for table, expected in zip(tables(), together, strict=True):
            pd.testing.assert_frame_equal(table, expected, rtol=1e-9, atol=1e-12)
    assert used.called


@pytest.mark.parametrize("route", ["whole", "split"])
def test_a_figure_may_take_its_influences_from_the_rows(route):
    @dataclass(frozen=True)
    class MeanPositiveScore(figure.RowFigure):
        def partial(self, block):
            return block.sums(block.pos * block.scores)

        def finish(self, parts, total):
            return figure.Fit(figure.added(*parts) / total[0])

        def row_influence(self, rows, fit):
            return (
                rows.positive * (rows.scores - rows.spread(fit.value)) / rows.spread(rows.total[0])
            )

    labels, scores, keys = np.tile(Y, 4), np.arange(32.0) ** 2, np.arange(32) // 16
    with mock.patch.dict(figure.REGISTRY), on_route(route):
        figure.register("mean_positive", MeanPositiveScore)
        table = evaluate(labels, scores, figures="mean_positive", by={"k": keys}).table
    own = [scores[(labels == 1) & kept] for kept in (True, keys == 0, keys == 1)]
    errors = [each.std(ddof=1) / len(each) ** 0.5 for each in own]
    assert table["std_error"].to_pylist() == pytest.approx(errors)


def test_a_new_figure_is_one_class_and_then_works_everywhere():
    @dataclass(frozen=True)
    class AbsoluteError(OfProbabilities):
        def of_rows(self, scores, positive):
            return 1 - scores if positive else scores

    with mock.patch.dict(figure.REGISTRY), on_route("split"):
        figure.register("absolute_error", AbsoluteError)
        row = evaluate(Y, S, figures="absolute_error").table.to_pylist()[0]
    errors = np.abs(Y - S)
    assert (row["value"], row["std_error"]) == pytest.approx(
        (errors.mean(), errors.std(ddof=1) / 8**0.5)
    )


def test_the_mean_auc_of_users_has_an_interval_and_a_paired_test():
    results = fastroc.aucs_by_group("y", ["new", "old"], "user", data=rows_of(3000))
    new, old = (results[name].table.drop_null().to_pandas() for name in results)
    for by, weights in (("equal", 0 * new.auc + 1), ("positives", new.positives)):
        shares, count = weights / weights.sum(), len(new)
        errors = [
            np.sqrt(count / (count - 1) * (shares**2 * (x - shares @ x) ** 2).sum())
            for x in (new.auc, new.auc - old.auc)
        ]
        estimate, (test,) = (
            results["new"].mean_interval(by),
            results["new"].compare(results["old"], by).to_pylist(),
        )
        assert (estimate.value, estimate.std_error) == pytest.approx((shares @ new.auc, errors[0]))
        assert test["difference"] == pytest.approx(shares @ (new.auc - old.auc))
        assert test["high"] - test["difference"] == pytest.approx(1.96 * errors[1], rel=0.02)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        (
            {"figures": ["acu"]},
            r"'acu' is not a figure: use one of auc, .*MEASURE@fpr=X.*precision",
        ),
        ({"figures": "recall@fpr=2"}, "between 0 and 1"),
        ({"figures": "recall@fpr=few"}, "not a figure"),
        ({"figures": "recall@threshold=high"}, "not a number"),
        ({"figures": ["auc", "auc"]}, "each only once"),
        ({"baseline": "nwe"}, "use 'new' or 'old'"),
        ({"by": "land"}, "no column 'land'"),
        ({"by": ["phone", "phone"]}, "each only once"),
        ({"sample_weight": "user"}, "weight_kind"),
        ({"level": 95}, "level=95"),
        ({"by": "user", "figures": "bpsn", "data": rows_of(2000)}, "at most 200"),
    ],
)
def test_bad_arguments_are_explained(keywords, message):
    with pytest.raises(InputError, match=message):
        evaluate("y", ["new", "old"], **{"data": rows_of(), **keywords})


def test_slices_have_short_names_that_differ():
    each = {"k": ["(missing)", None], "x": np.float32([0.1, 0.1])}
    names = evaluate([0, 1], [0, 1], figures="auc", each=each).table["slice"].to_pylist()
    assert names == ["all", 'k="(missing)"', "k=(missing)", "x=0.1"]
