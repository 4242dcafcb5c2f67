import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from simulated_search import equal_models, names, search, sigmoid, spoil, with_positives
from small_parts import on_route

import fastroc
from fastroc import InputError
from fastroc.engine.search import screening

pytestmark = pytest.mark.kernels

FAULT = "country=C, device=desk"


def faulty(seed=0, rows=20_000, **more):
    data, random = equal_models(rows, seed, **more)
    inside = (data["country"] == "C") & (data["device"] == "desk")
    spoil(data, inside, random)
    return data, inside, random


@pytest.mark.parametrize(
    "figure",
    [
        "auc",
        "average_precision",
        "ks",
        "auc@fpr=0.3",
        "brier",
        "log_loss",
        "recall@threshold=0.3",
        "fpr@threshold=0.3",
        "recall@overall_fpr=0.1",
        "f1@threshold=0.3",
        "recall@fpr=0.2",
    ],
)
def test_a_finding_has_the_figures_of_its_rows(figure):
    data, _, _ = faulty(rows=60_000)
    (row,) = search(data, figure=figure).table.to_pylist()
    table = fastroc.evaluate(
        "y", ["new", "old"], data=data, by=["country", "device"], figures=figure
    )
    new, old = (each for each in table.table.to_pylist() if each["slice"] == FAULT)
    (test,) = (each for each in table.differences.to_pylist() if each["slice"] == FAULT)
    expected = {
        name: test[name] for name in ("slice", "model", "figure", "difference", "low", "high")
    }
    expected |= {name: new[name] for name in ("value", "rows", "positives", "negatives")}
    assert test["p_value"] < row.pop("p_adjusted") <= 0.05
    assert row == pytest.approx(expected | {"baseline_value": old["value"]})


@pytest.mark.parametrize("kind", ["counts", "sampling"])
@pytest.mark.parametrize("figure", ["auc", "recall@overall_fpr=0.1"])
def test_clusters_and_weights_are_those_of_evaluate(kind, figure):
    data, _, random = faulty(rows=40_000, users=4000)
    data["w"] = random.integers(0, 4, 40_000)
    given = {"sample_weight": "w", "weight_kind": kind}
    found = search(data, figure=figure, **given)
    table = fastroc.evaluate(
        "y",
        ["new", "old"],
        data=data,
        by=["country", "device"],
        figures=figure,
        cluster="user",
        **given,
    )
    (test,) = (each for each in table.differences.to_pylist() if each["slice"] == FAULT)
    assert names(found) == [FAULT]
    assert found.table["low"][0].as_py() == pytest.approx(test["low"])
    assert found.columns == ("country", "hour", "device", "amount")


def test_candidates_are_counted_as_by_hand():
    data, _, _ = faulty(rows=5000)
    frame, keys = pd.DataFrame(data), ["country", "device"]
    sizes = [frame.groupby(own).size() for own in (*keys, keys)]
    assert search(data, columns=keys).candidates == 1 + sum((each >= 200).sum() for each in sizes)
    assert search(data, columns=keys, depth=1).candidates == 14


@pytest.mark.parametrize("users", [0, 300])
def test_equal_models_seldom_give_a_finding(users):
    assert sum(bool(names(search(equal_models(6000, seed, users)[0]))) for seed in range(60)) <= 3


@pytest.mark.parametrize("share", [0.08, 0.7])
def test_a_fault_is_found_whatever_its_share_of_positives(share):
    for seed in range(5):
        data, random = equal_models(33_000, seed)
        inside = (data["country"] == "C") & (data["device"] == "desk")
        with_positives(data, inside, random, share)
        spoil(data, inside, random)
        assert names(search(data)) == [FAULT]


def test_a_shift_is_not_accused_and_hides_no_fault():
    data, _, _ = faulty()
    shifted = data["hour"] == 3
    data["new"][shifted] = sigmoid(np.log(data["new"] / (1 - data["new"]))[shifted] + 3)
    found = names(search(data))
    assert found[0] == FAULT
    assert not any("hour" in name for name in found)


def test_a_fault_is_found_beside_great_gains():
    data, random = equal_models(30_000, 0)
    y, inside = data["y"], data["country"] == "C"
    data["new"] = np.where(inside, 1.1 * y + 1.45, 4 * y) + random.standard_normal(30_000)
    assert names(search(data)) == ["country=C"]


def test_two_faults_are_two_findings_and_a_worse_model_is_one():
    data, _, random = faulty()
    spoil(data, np.isnan(data["amount"]), random, 0.6)
    assert names(search(data)) == [FAULT, "amount=(missing)"]
    data, _, random = faulty()
    spoil(data, np.ones(20_000, bool), random, 0.15)
    assert names(search(data)) == [FAULT, "all"]
    assert names(search(data, margin=0.1)) == [FAULT]
    assert names(search(data, margin=0.5)) == []


def test_three_conditions_need_depth_three():
    data, random = equal_models(60_000, 0)
    spoil(
        data, (data["country"] == "C") & (data["device"] == "desk") & (data["hour"] >= 14), random
    )
    assert names(search(data, depth=3)) == ["country=C, hour=14 and over, device=desk"]
    assert names(search(data)) == [FAULT]


START = np.datetime64("2024-01-01")
COLUMNS = {
    "x=17": lambda x: (x * 24).astype(int),
    "x=7000": lambda x: np.where((x >= 17 / 24) & (x < 18 / 24), 7000, x * 30_000).astype(int),
    "x=shop 17": lambda x: np.char.add(
        "shop ", np.where((x * 24).astype(int) == 17, 17, 100 + (x * 5000).astype(int)).astype(str)
    ),
    "x=2024-01-18": lambda x: pa.array(START + (x * 24).astype(int)),
    "x=2024-01-01": lambda x: (
        START + (86_400 * np.where((x * 24).astype(int) == 17, x, 1 + 200 * x)).astype("m8[s]")
    ),
    "x=1.10": lambda x: np.char.add("1.", (((x * 24).astype(int) + 17) % 24).astype(str)),
    "x=0": lambda x: np.where((x * 24).astype(int) == 17, 0, x - 0.45),
    "x=True": lambda x: (x * 24).astype(int) == 17,
    "x=0.7": lambda x: ((x * 24).astype(int) / 10 - 1).astype(np.float32),
    "x=(missing)": lambda x: pa.array(x.astype(str), mask=(x * 24).astype(int) == 17),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_value_of_any_type_is_named_plainly(name):
    data, random = equal_models(20_000, 0)
    x = random.random(20_000)
    spoil(data, (x * 24).astype(int) == 17, random)
    assert names(search(data | {"x": COLUMNS[name](x)})) == [name]


def test_a_range_holds_the_rows_that_its_name_says():
    data, random = equal_models(20_000, 0)
    seconds = random.integers(0, 300 * 86_400, 20_000)
    times = pd.Series(START + seconds.astype("m8[s]"))
    spoil(data, (seconds > 60 * 86_400) & (seconds < 90 * 86_400), random)
    for column, parse in [
        (seconds / 1000, float),
        (times, pd.Timestamp),
        (times.dt.tz_localize("Asia/Tokyo"), lambda text: pd.Timestamp(text, tz="Asia/Tokyo")),
        (times - START, pd.Timedelta),
    ]:
        (row,) = search(data | {"x": column}).table.to_pylist()
        low, high = map(parse, row["slice"].removeprefix("x=").split(" to under "))
        assert row["rows"] == ((column >= low) & (column < high)).sum() == pytest.approx(2000, 0.2)


def test_every_source_gives_the_same_findings(tmp_path, monkeypatch):
    data, _, random = faulty()
    spoil(data, data["amount"] > 72, random)
    days = (START + random.integers(0, 28, 20_000)).astype(str)
    frame = pd.DataFrame(data | {"day": days, "row": np.arange(20_000)})
    frame.assign(items=[[1]] * 20_000, essay=["é" * 5000, *["short"] * 19_999]).to_parquet(
        tmp_path / "a.parquet"
    )
    frame.assign(items=[[1]] * 20_000).to_json(
        tmp_path / "a.jsonl", orient="records", lines=True, double_precision=15
    )
    frame.to_csv(tmp_path / "a.csv", index=False, na_rep="NA")
    frame.to_csv(tmp_path / "b.csv", index=False, sep=";", decimal=",")
    expected = search(frame)
    assert len(expected.table) == 2
    assert expected.left_out == ("row",)
    batches = iter([frame[:7000], frame[7000:]])
    for source in [*tmp_path.iterdir(), batches, frame.assign(items=[[1]] * 20_000)]:
        found = fastroc.find_slices("y", ["new", "old"], data=source, baseline="old")
        assert found.table.to_pylist() == list(map(pytest.approx, expected.table.to_pylist()))
    monkeypatch.setattr(screening, "PASS_BYTES", 20_000)
    with on_route("spilled", 300):
        assert names(search(frame)) == names(expected)


def test_a_hundred_columns_may_each_be_missing():
    data, random = equal_models(4000, 0)
    data |= {f"x{i}": np.where(random.random(4000) < 0.1, np.nan, 1) for i in range(100)}
    spoil(data, np.isnan(data["x80"]), random)
    assert names(search(data, columns="x*", depth=1)) == ["x80=(missing)"]
    with pytest.raises(InputError, match="at most 60 columns"):
        search(data, depth=3)


def test_one_model_is_set_against_all_rows():
    data, _, _ = faulty()
    found = fastroc.find_slices(
        data["y"], data["new"], columns={key: data[key] for key in ("country", "device")}
    )
    (row,) = found.table.to_pylist()
    assert (row["slice"], row["baseline_value"]) == (FAULT, fastroc.roc_auc(data["y"], data["new"]))
    assert row["low"] < row["difference"] < row["high"] < 0
    assert "harder to tell apart" in found.to_markdown()


@pytest.mark.parametrize("scores", ["new", ["new", "old"]])
@pytest.mark.parametrize("factor", [0.2, 3])
def test_a_ratio_is_worse_on_either_side_of_one(scores, factor):
    data, random = equal_models(30_000, 0)
    risk = random.random(30_000) / 3
    data |= {
        "y": random.random(30_000) < risk,
        "old": risk,
        "new": risk * np.where(data["country"] == "C", factor, 1),
    }
    baseline = None if scores == "new" else "old"
    found = fastroc.find_slices(
        "y",
        scores,
        data=data,
        columns=["country", "device"],
        baseline=baseline,
        figure="calibration_ratio",
    )
    assert names(found) == ["country=C"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"baseline": None}, "baseline"),
        ({"depth": 4}, "depth"),
        ({"figure": "mean_score"}, "neither end"),
        ({"figure": "bpsn"}, "no influences"),
        ({"min_rows": 5000}, "only 2,000 rows"),
        ({"columns": "country", "min_rows": 1000}, "no searched column"),
        ({"columns": "nothing_*"}, "nothing_"),
        ({"margin": -1}, "margin"),
    ],
)
def test_what_cannot_be_searched_is_refused(change, message):
    given = {"data": equal_models(2000, 0)[0], "baseline": "old"} | change
    with pytest.raises(InputError, match=message):
        fastroc.find_slices("y", ["new", "old"], **given)


def test_progress_is_reported():
    steps = []
    search(faulty()[0], progress=lambda done, total: steps.append(done / total))
    assert steps.count(1) >= 3  # the reading, and two rounds
