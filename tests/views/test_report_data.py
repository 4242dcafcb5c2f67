"""The data that the report holds. `test_report_in_browser.py` tests the page itself."""

import base64
import contextlib
import itertools
import json
import re
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import datasets, on_path

import fastroc
from fastroc import InputError
from fastroc.core.errors import Option
from fastroc.plots.words import plain_reason
from fastroc.views.report import detail, packing
from fastroc.views.report.targets import Targets, target_keys

CELLS = ("tp", "fp", "tn", "fn")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Write a report, and read its data back."""
    path = tmp_path_factory.mktemp("report") / "report.html"

    def write(y_true, scores, **keywords):
        fastroc.report(y_true, scores, path, **keywords)
        return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text("utf-8"))[1])

    return write


def random_rows(rows, seed=0):
    random = np.random.default_rng(seed)
    y = random.random(rows) < 0.3
    return {"y": y, "a": random.normal(1.0 * y), "b": random.normal(0.8 * y)}


def batches_of(rows, size):
    for start in range(0, len(rows["y"]), size):
        yield {name: column[start : start + size] for name, column in rows.items()}


def cuts_of(model):
    """Each cut as (threshold, strict, cells), with its text read as a user's would be."""
    cuts = model["cuts"]
    for i, text in enumerate(cuts["text"]):
        threshold = int(text) if cuts["whole"] and i else float(text)
        tp, fp = cuts["tp"][i], cuts["fp"][i]
        tn = cuts["tn"][i] if "tn" in cuts else cuts["fp"][-1] - fp
        fn = cuts["fn"][i] if "fn" in cuts else cuts["tp"][-1] - tp
        yield threshold, cuts["strictOrigin"] and not i, [tp, fp, tn, fn]


def masses_in(model, kind, axis=0):
    """The negative and the positive mass in each of an axis's "bars" or "ranges"."""
    totals = np.array([model["cuts"]["fp"], model["cuts"]["tp"]])
    return abs(np.diff(totals[:, model["axes"][axis][kind]]))


def thinned(most):
    """Leave out nearly all cuts but those along the curve."""
    few = detail.Detail(most, 2, 2, Targets([], [], []))
    return mock.patch.object(detail.Detail, "of", return_value=few)


@settings(max_examples=60)
@given(datasets(), st.sampled_from(["higher", "lower"]), st.sampled_from(["all", "thin", "sketch"]))
def test_every_cut_gives_its_table_when_passed_back(written, data, direction, way):
    with thinned(6) if way == "thin" else contextlib.nullcontext(), on_path("default", buckets=5):
        (model,) = data.call(written, direction=direction, approximate=way == "sketch")["models"]
    cuts = list(cuts_of(model))
    for threshold, strict, cells in cuts:
        table = data.call(fastroc.confusion, threshold, strict=strict, direction=direction)
        assert cells == pytest.approx([getattr(table, cell) for cell in CELLS], rel=1e-12, abs=0)
    assert cuts[0][2][:2] == cuts[-1][2][2:] == [0, 0]
    positives, negatives = cuts[-1][2][:2]
    for i, axis in enumerate(model["axes"]):
        for along in ("place", "ranges", "bars"):
            assert axis[along] == sorted(axis[along], reverse=direction == "higher")
        for kind in ("ranges", "bars"):
            assert masses_in(model, kind, i).sum(axis=1) == pytest.approx([negatives, positives])


def test_selecting_nothing_is_strict_when_a_sketch_hides_an_infinite_score(written):
    with on_path("default", buckets=1):
        (model,) = written([1, 0, 1], [np.inf, 1e308, 1e307], approximate=True)["models"]
    assert "inf" not in model["cuts"]["text"][1:]
    assert model["cuts"]["strictOrigin"]


def test_float32_cuts_are_short_unless_that_would_round_wrongly(written):
    scores = np.append(np.float32(0.3), np.uint32(0x15AE43FD).view(np.float32))
    (model,) = written([1, 0], scores)["models"]
    assert model["cuts"]["score"][1] == "0.3"
    assert np.float32(float(model["cuts"]["score"][2])) == scores[1]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("direction", "sign"), [("higher", ""), ("lower", "-")])
def test_a_cut_is_the_shortest_decimal_with_its_table(written, dtype, direction, sign):
    scores = np.array([0.731234, 0.7, 0.41752, 0.41749, 0.4, 0.0123, -0.456], dtype)
    content = written([1, 0, 1, 0, 1, 0, 0], -scores if sign else scores, direction=direction)
    texts = content["models"][0]["cuts"]["text"]
    assert texts[1:6] == [sign + text for text in ("0.73", "0.7", "0.4175", "0.41", "0.4")]
    assert (texts[6], abs(float(texts[7]))) == ("0", 0.5)


@pytest.mark.parametrize("way", ["default", "threads and blocks", "sketch"])
def test_a_cut_knows_the_first_score_that_it_leaves_out(written, way):
    rows = random_rows(300)
    path = on_path("default", buckets=20) if way == "sketch" else on_path(way)
    with path, thinned(30):
        cuts = written(rows["y"], rows["a"], approximate=way == "sketch")["models"][0]["cuts"]
    falling = np.sort(rows["a"])[::-1]
    for i, following in enumerate(cuts["score"][1:]):
        assert float(cuts["next"][i] or following) == falling[cuts["tp"][i] + cuts["fp"][i]]


SKEWED = {
    "positive": lambda z: np.exp(-4 * z),
    "negative": lambda z: -np.exp(4 * z),
    "both signs": lambda z: np.sinh(5 * z),
    "with zeros": lambda z: np.floor(np.exp(4 * z)).astype(np.int64),
    "near certainty": lambda z: 1 / (1 + np.exp(-3 * z - 9)),
    "all magnitudes": lambda z: 10.0 ** np.clip(100 * z, -320, 308),
}


@pytest.mark.parametrize("case", SKEWED)
def test_skewed_scores_spread_over_the_axis(written, case):
    rows = random_rows(3000)
    scores = SKEWED[case](rows["a"])
    (model,) = written(rows["y"], scores)["models"]
    bars = masses_in(model, "bars").sum(axis=0)
    assert [axis["log"] for axis in model["axes"]] == [True, False]
    assert bars.sum() == 3000
    assert bars.max() - (scores == 0).sum() < 750
    assert model["axes"][0]["place"] == sorted(model["axes"][0]["place"], reverse=True)
    for plain in (rows["a"], rows["a"] > 1, 1 / (1 + np.exp(-9 * rows["a"]))):
        assert not written(rows["y"][:300], plain[:300])["models"][0]["axes"][0]["log"]


@pytest.mark.parametrize("weighted", [False, True])
def test_many_rows_stay_under_300_kb_and_keep_round_cuts(written, weighted):
    rows = random_rows(150_000)
    weights = np.exp(rows["b"]) * 1e-100 if weighted else None
    scores = rows["a"] * 1e-100
    content = written(rows["y"], scores, sample_weight=weights)
    assert len(json.dumps(content, separators=(",", ":"))) < 300_000
    cells = {threshold: cells for threshold, _, cells in cuts_of(content["models"][0])}
    assert cells[5e-101][0] == pytest.approx(
        fastroc.confusion(rows["y"], scores, 5e-101, sample_weight=weights).tp, rel=1e-12, abs=0
    )


def test_one_crowded_class_is_enough_for_a_log_axis(written):
    rows = random_rows(3000)
    scores = np.where(rows["y"], np.linspace(0.05, 0.9, 3000), np.exp(rows["a"] - 7))
    assert written(rows["y"], scores)["models"][0]["axes"][0]["log"]


@settings(max_examples=25)
@given(datasets(), st.sampled_from(["default", "threads and blocks"]))
def test_the_cuts_for_targets_are_those_of_threshold_for(data, way):
    shares = [0, 0.1, 0.25, 0.3, 0.5, 0.75, 1]
    with on_path(way):
        roc = data.call(fastroc.roc)
        keys = target_keys(roc._summary, Targets(shares, shares[1:], shares[1:]))
    held = [roc.confusion(score) for score in roc._summary.scale.scores(keys).tolist()]
    for name, share in itertools.product(("max_fpr", "min_recall", "min_precision"), shares):
        with contextlib.suppress(InputError):  # no threshold meets it
            best = roc.threshold_for(**{name: share})
            if best.tp and (share or name == "max_fpr"):
                assert (best.tp, best.fp) in [(table.tp, table.fp) for table in held]


def test_the_given_threshold_has_its_exact_table_in_every_model(written):
    rows = random_rows(20_000)
    content = written("y", ["a", "b"], data=rows, threshold=np.float64(0.123456))
    assert content["threshold"] == "0.123456"
    for model in content["models"]:
        table = fastroc.confusion(rows["y"], rows[model["name"]], 0.123456)
        assert [getattr(table, cell) for cell in CELLS] in [cut[2] for cut in cuts_of(model)]


def test_a_dot_is_the_same_row_in_every_model_also_from_a_stream(written):
    rows = random_rows(50)
    for data in (rows, batches_of(rows, 7)):
        for model in written("y", ["a", "b"], data=data)["models"]:
            for side, dots in enumerate(model["dots"]):
                drawn = [float(model["cuts"]["score"][i]) for i in dots]
                assert drawn == rows[model["name"]][rows["y"] == side].tolist()


def paired_test(rows, **keywords):
    found = fastroc.evaluate("y", ["a", "b"], data=rows, figures="auc", **keywords)
    (row,) = found.differences.to_pylist()
    figures = [row[name] for name in ("difference", "low", "high", "p_adjusted")]
    return [0, 1, *(pytest.approx(each, rel=1e-9, abs=0) for each in figures), row["test"]]


def test_a_stream_past_the_memory_limit_keeps_its_paired_test_and_its_slices(written):
    rows = random_rows(200_000) | {"k": np.arange(200_000) % 3}
    content = written("y", ["a", "b"], data=batches_of(rows, 10_000), each=["k"], memory="8MiB")
    assert content["tests"] == [paired_test(rows)]
    assert_slices_are_exact(content, rows, {f"k={k}": rows["k"] == k for k in range(3)})


def test_dask_rows_give_the_same_page(written, unavailable):
    try:
        import dask.dataframe as dd
    except ImportError:
        unavailable("dask is not installed")
    rows = random_rows(300) | {"k": np.arange(300) % 2}
    spread = written("y", ["a", "b"], data=dd.from_dict(rows, npartitions=3), each=["k"])
    assert spread["tests"] == [paired_test(rows)]
    assert spread["models"][1]["cuts"] == written("y", "b", data=rows)["models"][0]["cuts"]
    assert_slices_are_exact(spread, rows, {f"k={k}": rows["k"] == k for k in range(2)})


def test_clusters_widen_the_intervals_and_the_tests(written):
    rows = {name: np.repeat(column, 4) for name, column in random_rows(200).items()}
    rows["user"] = np.arange(800) // 4
    plain, clustered = (written("y", ["a", "b"], data=rows, cluster=c) for c in (None, "user"))
    assert clustered["tests"] == [paired_test(rows, cluster="user")]
    widths = [np.ptp(content["models"][0]["interval"]) for content in (plain, clustered)]
    assert widths[1] == pytest.approx(2 * widths[0], rel=0.05)


def unpacked(text, weighted):
    if weighted:
        return np.frombuffer(base64.b64decode(text), "<f8").tolist()
    numbers = re.findall("[G-Z0-9_-]*[a-zA-F]", text)
    digits = packing.DIGITS.tobytes().decode()
    steps = (sum(digits.index(c) % 32 << 5 * i for i, c in enumerate(n)) for n in numbers)
    return list(itertools.accumulate(steps))


@given(st.lists(st.integers(0, 2**55), min_size=1, max_size=20))
def test_packed_counts_come_back_exactly(steps):
    totals = np.cumsum(steps)
    assert unpacked(packing.packed(totals, False), False) == totals.tolist()


def assert_slices_are_exact(content, rows, members, sign=1):
    """At every cut, against plain counting."""
    assert {each["name"] for each in content["slices"]} == set(members)
    weights = rows.get("w", np.ones(len(rows["y"])))
    for model in content["models"]:
        cuts, scores = sign * np.array(model["cuts"]["text"], float), sign * rows[model["name"]]
        for each, own in zip(content["slices"], model["slices"], strict=True):
            for text, side in zip(own["counts"], (rows["y"], ~rows["y"]), strict=True):
                inside = np.flatnonzero(members[each["name"]] & side)
                inside = inside[np.argsort(-scores[inside])]
                totals = np.append(0, weights[inside].cumsum())
                expected = totals[np.searchsorted(-scores[inside], -cuts, "right")]
                assert unpacked(text, model["weighted"]) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize(("direction", "weights"), [("higher", None), ("lower", "w")])
def test_every_slice_has_its_exact_counts_at_every_cut(written, direction, weights):
    rows = random_rows(4000)
    rows["a"] = rows["a"].round(1)
    rows |= {"w": np.exp(rows["b"])} if weights else {}
    keys = np.array(["big"] * 3990 + ["one class"] * 4 + ["dropped"] * 3 + [None] * 3, object)
    rows["y"][3990:3994], rows["b"][3994:3997] = False, np.nan
    used = ~np.isnan(rows["b"])
    keywords = {"direction": direction, "sample_weight": weights, "missing": "drop"}
    content = written("y", ["a", "b"], data=rows | {"k": keys}, each="k", **keywords)
    members = {f"k={key or '(missing)'}": (keys == key) & used for key in set(keys)}
    assert_slices_are_exact(content, rows, members, 1 if direction == "higher" else -1)
    figures = dict(
        zip((s["name"] for s in content["slices"]), content["models"][0]["slices"], strict=True)
    )
    assert figures["k=one class"]["auc"] is None
    assert "no positives" in figures["k=one class"]["note"]
    assert figures["k=dropped"]["rows"] == 0


@pytest.mark.parametrize("models", [1, 2, 12])
@pytest.mark.parametrize("rows", [10**6, 5 * 10**7, 10**10])
def test_the_counts_of_200_slices_leave_the_page_under_5_mb(models, rows):
    kinds = detail.Detail.of(models, 200, rows, weighted=False)
    cuts = kinds.along_curve + kinds.round_scores + 2 * kinds.bars + sum(map(len, kinds.targets))
    # Classes of equal size, spread evenly over the cuts, take the most room.
    totals = np.arange(cuts) * (rows // 200 // 2 // cuts)
    counts = 200 * 2 * len(packing.packed(totals, False))
    assert models * (counts + cuts * detail.CUT_BYTES) < 4_200_000


def test_saved_summaries_give_the_same_page_but_for_row_identity(written, tmp_path):
    rows = random_rows(80)
    fastroc.roc(rows["y"], rows["a"]).save(tmp_path / "a.roc")
    (saved,) = written(None, {"a": fastroc.load(tmp_path / "a.roc")})["models"]
    (direct,) = written(rows["y"], {"a": rows["a"]})["models"]
    assert saved | {"note": None} == direct | {"dots": None}


def test_weights_of_no_kind_give_a_reason_in_place_of_intervals(written):
    rows = random_rows(30) | {"w": np.arange(30)}
    vague = written("y", ["a", "b"], data=rows, sample_weight="w")
    assert vague["models"][0]["noInterval"] == vague["noTests"]
    assert "the option “weight kind”" in vague["noTests"]
    known = written(
        "y", ["a", "b"], data=batches_of(rows, 9), sample_weight="w", weight_kind="counts"
    )
    assert known["tests"] == [paired_test(rows, sample_weight="w", weight_kind="counts")]


def test_any_reason_names_its_options_in_words():
    error = InputError("give ", Option("temp_dir"), " or ", Option("weight_kind", "sampling"))
    words = "give the option “temp dir” or the option “weight kind” set to “sampling”"
    assert plain_reason(error) == words


def test_validation_ranges_and_the_ideal_line(written):
    labels, scores = [0, 1, 0, 1, 1], [0, 10, 19, 20, 100]
    (percentages,) = written(labels, scores, scale=100)["models"]
    assert masses_in(percentages, "ranges").tolist() == [[1, 1, *[0] * 8], [0, 1, 1, *[0] * 6, 1]]
    assert percentages["axes"][0]["ideal"] == pytest.approx(np.linspace(0, 1, 21))
    assert written(labels, scores)["models"][0]["axes"][0]["ideal"] is None


def test_a_short_log_axis_has_about_ten_validation_ranges(written):
    scores = np.geomspace(1e-4, 1, 2000)
    (model,) = written(np.arange(2000) % 2, scores)["models"]
    assert model["axes"][0]["log"]
    edges = [0, *np.geomspace(1e-4, 1, 9)]
    assert masses_in(model, "ranges").sum(axis=0)[1:].tolist() == [*np.histogram(scores, edges)[0]]


def test_a_far_outlier_does_not_squeeze_the_axis(written):
    rows = random_rows(500)
    rows["a"][0] = 1e9
    axis = written(rows["y"], rows["a"])["models"][0]["axes"][0]
    assert axis["overflows"]
    assert float(axis["ends"][1]) < 10


def test_a_refusal_leaves_the_old_file(tmp_path):
    path, roc = tmp_path / "report.html", fastroc.roc([0, 1], [0, 1])
    path.write_text("old")
    for y_true, scores, keywords, message in [
        ([1, 1], [1, 2], {}, "only one class"),
        ([0, 1], [1, 200], {"scale": 100}, "from 0 to 100"),
        ([0, 1], [0, 1], {"scale": 0}, "certainty"),
        ([0, 1], [0, 1], {"threshold": "half"}, "not a number"),
        ([0, 1], np.zeros((2, 51)), {}, "at most 50 models"),
        ([0, 1], {"a": roc}, {}, "y_true= needs the rows"),
        (None, {"a": [0, 1]}, {}, "or else None"),
        (None, roc, {"each": "k"}, "each= needs the rows"),
        (None, roc, {"where": {"k": 1}}, "where= needs the rows"),
        ([0, 1], [0, 1], {"cluster": [1, 2], "approximate": True}, "leave out approximate"),
        ([0, 1] * 2501, [0] * 5002, {"each": {"k": np.arange(5002)}}, "5,002 slices.*most 5,000"),
        (None, roc, {"pos_label": 0}, "was built with pos_label=1"),
        (None, roc, {"direction": "lower"}, "was built with direction='higher'"),
    ]:
        with pytest.raises(InputError, match=message):
            fastroc.report(y_true, scores, path, **keywords)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
    with pytest.raises(InputError, match="cannot write"):
        fastroc.report(None, roc, tmp_path / "absent" / "report.html")
