"""The data that the report holds. `test_report_in_browser.py` tests the page itself."""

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
from fastroc.api import report_model

CELLS = ("tp", "fp", "tn", "fn")


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """Write a report, without the large library, and read its data back."""
    path = tmp_path_factory.mktemp("report") / "report.html"

    def write(y_true, scores, **keywords):
        with mock.patch("plotly.offline.get_plotlyjs", str):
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
        yield threshold, cuts["strictOrigin"] and not i, [cuts[cell][i] for cell in CELLS]


@settings(max_examples=60)
@given(datasets(), st.sampled_from(["higher", "lower"]), st.sampled_from(["all", "thin", "sketch"]))
def test_every_cut_gives_its_table_when_passed_back(written, data, direction, way):
    few = {"MOST_CUTS": 6, "MOST_WEIGHTED_CUTS": 6, "MOST_DOTS": 0, "MOST_ROUND_CUTS": 20}
    with (
        mock.patch.multiple(report_model, **(few if way == "thin" else {"MOST_DOTS": 600})),
        on_path("default", buckets=5),
    ):
        (model,) = data.call(written, direction=direction, approximate=way == "sketch")["models"]
    cuts = list(cuts_of(model))
    for threshold, strict, cells in cuts:
        table = data.call(fastroc.confusion, threshold, strict=strict, direction=direction)
        assert cells == pytest.approx([getattr(table, cell) for cell in CELLS], rel=1e-12, abs=0)
    assert cuts[0][2][:2] == cuts[-1][2][2:] == [0, 0]
    assert model["cuts"]["place"] == sorted(model["cuts"]["place"], reverse=direction == "higher")
    positives, negatives = cuts[-1][2][:2]
    for masses in (model["ranges"], model["bars"]):
        assert np.sum(masses, axis=1) == pytest.approx([negatives, positives])
        assert np.min(masses) >= 0


def test_selecting_nothing_is_strict_when_a_sketch_hides_an_infinite_score(written):
    with on_path("default", buckets=1):
        (model,) = written([1, 0, 1], [np.inf, 1e308, 1e307], approximate=True)["models"]
    assert "inf" not in model["cuts"]["text"][1:]
    assert model["cuts"]["strictOrigin"]


def test_float32_cuts_are_short_unless_that_would_round_wrongly(written):
    scores = np.append(np.float32(0.3), np.uint32(0x15AE43FD).view(np.float32))
    (model,) = written([1, 0], scores)["models"]
    assert model["cuts"]["text"][1] == "0.3"
    assert np.float32(float(model["cuts"]["text"][2])) == scores[1]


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


def test_a_dot_is_the_same_row_in_every_model_also_from_a_stream(written):
    rows = random_rows(50)
    for data in (rows, batches_of(rows, 7)):
        for model in written("y", ["a", "b"], data=data)["models"]:
            for side, dots in enumerate(model["dots"]):
                drawn = [float(model["cuts"]["text"][i]) for i in dots]
                assert drawn == rows[model["name"]][rows["y"] == side].tolist()


def test_a_stream_is_read_once_and_still_gets_paired_tests(written):
    rows = random_rows(1000)
    (row,) = fastroc.compare("y", ["a", "b"], data=rows).to_pylist()
    figures = [row[name] for name in ("difference", "low", "high", "p_adjusted")]
    assert written("y", ["a", "b"], data=batches_of(rows, 300))["tests"] == [[0, 1, *figures]]


@pytest.mark.parametrize("streamed", [False, True])
def test_rows_past_the_memory_limit_lose_only_the_paired_tests(written, streamed):
    rows = random_rows(200_000)
    data = batches_of(rows, 10_000) if streamed else rows
    content = written("y", ["a", "b"], data=data, memory="8MiB")
    assert content["tests"] == []
    assert "memory limit" in content["noTests"]
    assert content["models"][1]["auc"] == fastroc.roc_auc(rows["y"], rows["b"])


def test_saved_summaries_give_the_same_page_but_for_row_identity(written, tmp_path):
    rows = random_rows(80)
    fastroc.roc(rows["y"], rows["a"]).save(tmp_path / "a.roc")
    (saved,) = written(None, {"a": fastroc.load(tmp_path / "a.roc")})["models"]
    (direct,) = written(rows["y"], {"a": rows["a"]})["models"]
    assert saved == direct | {"dots": list(map(sorted, direct["dots"]))}


def test_weights_of_no_kind_give_a_reason_in_place_of_intervals(written):
    rows = random_rows(30) | {"w": np.arange(30)}
    vague = written("y", ["a", "b"], data=rows, sample_weight="w")
    assert "weight_kind" in vague["models"][0]["noInterval"]
    assert "weight_kind" in vague["noTests"]
    known = written(
        "y", ["a", "b"], data=batches_of(rows, 9), sample_weight="w", weight_kind="counts"
    )
    (row,) = fastroc.compare(
        "y", ["a", "b"], data=rows, sample_weight="w", weight_kind="counts"
    ).to_pylist()
    assert known["tests"][0][-1] == row["p_adjusted"]


def test_validation_ranges_and_the_ideal_line(written):
    labels, scores = [0, 1, 0, 1, 1], [0, 10, 19, 20, 100]
    (percentages,) = written(labels, scores, scale=100)["models"]
    assert percentages["ranges"] == [[1, 1, *[0] * 8], [0, 1, 1, *[0] * 6, 1]]
    assert percentages["ideal"] == [0, 1]
    assert written(labels, scores)["models"][0]["ideal"] is None


def test_a_far_outlier_does_not_squeeze_the_axis(written):
    rows = random_rows(500)
    rows["a"][0] = 1e9
    axis = written(rows["y"], rows["a"])["models"][0]["axis"]
    assert axis["overflows"]
    assert float(axis["ends"][1]) < 10


def test_a_refusal_leaves_the_old_file(tmp_path):
    path, roc = tmp_path / "report.html", fastroc.roc([0, 1], [0, 1])
    path.write_text("old")
    for y_true, scores, keywords, message in [
        ([1, 1], [1, 2], {}, "only one class"),
        ([0, 1], [1, 200], {"scale": 100}, "from 0 to 100"),
        ([0, 1], [0, 1], {"scale": 0}, "certainty"),
        ([0, 1], np.zeros((2, 51)), {}, "at most 50 models"),
        ([0, 1], {"a": roc}, {}, "or else None"),
        (None, {"a": [0, 1]}, {}, "or else None"),
        (None, roc, {"pos_label": 0}, "not built with pos_label=0"),
        (None, roc, {"direction": "lower"}, "not built with direction='lower'"),
    ]:
        with pytest.raises(InputError, match=message):
            fastroc.report(y_true, scores, path, **keywords)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
    with pytest.raises(InputError, match="cannot write"):
        fastroc.report(None, roc, tmp_path / "absent" / "report.html")
