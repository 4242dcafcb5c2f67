import numpy as np
import pandas as pd
import pytest
from commands import run_fixture  # noqa: F401
from simulated_search import equal_models, spoil

import fastroc

ROWS = "rows.csv --label y --score new --baseline old"


@pytest.fixture(autouse=True)
def frame(run):
    data, random = equal_models(20_000, 0)
    spoil(data, (data["country"] == "C") & (data["device"] == "desk"), random)
    frame = pd.DataFrame(data | {"a+b": data["hour"] % 2})
    frame.to_csv("rows.csv", index=False)
    return frame


def slices(ran):
    return list(dict.fromkeys(row["slice"] for row in ran.json["table"]))


def test_search_prints_what_find_slices_gives(run):
    found = fastroc.find_slices("y", ["new", "old"], data="rows.csv", baseline="old")
    document = run(f"search {ROWS} --json").json
    assert (document["table"], document["candidates"]) == (
        found.table.to_pylist(),
        found.candidates,
    )
    assert run(f"search {ROWS} --format markdown").out == found.to_markdown()
    ran = run(f"search {ROWS} --columns country,device --depth 1 --min-rows 100")
    assert ran.status == 0
    assert "Searched 14 slices of at least 100 rows" in ran.out
    assert "country=C " in ran.out


def test_a_gate_fails_on_what_its_search_finds(run):
    assert run(f"gate {ROWS} --margin 0.03").status == 0
    ran = run(f"gate {ROWS} --margin 0.03 --search * --json")
    (failed,) = (check for check in ran.json["checks"] if check["outcome"] == "failed")
    assert (ran.status, failed["slice"], failed["limit"]) == (1, "country=C, device=desk", -0.03)
    ran = run(f"gate {ROWS} --margin 0.03 --search hour --each device")
    assert (ran.status, "Searched" in ran.out) == (0, True)
    ran = run("gate rows.csv --label y --score new --min-auc 0.8 --search country --search device")
    assert (ran.status, "country=C, device=desk" in ran.out) == (1, True)


def test_a_plus_crosses_keys_unless_it_is_part_of_a_name(run):
    crossed = slices(run(f"eval {ROWS} --by country --by device --json"))
    assert slices(run(f"eval {ROWS} --each country+device --each a+b --json")) == [
        *crossed,
        "a+b=0",
        "a+b=1",
    ]
    run(f"eval {ROWS} --each country+device --save kept.roc")
    assert slices(run("eval kept.roc --each country+device --json")) == crossed


def test_quartiles_are_made_wherever_a_key_is_taken(run, frame):
    known = frame.dropna()
    quarters = pd.qcut(known["amount"], 4).value_counts().tolist()
    rows = fastroc.evaluate("y", "new", data=known, by="amount:q4", figures="auc").table[1:]
    assert rows["rows"].to_pylist() == pytest.approx(quarters, abs=1)
    names = rows["slice"].to_pylist()
    assert slices(run(f"eval {ROWS} --each amount:q4 --json")) == [
        "all",
        *names,
        "amount=(missing)",
    ]
    assert (
        fastroc.auc_by_group("y", "new", "amount:q4", data=known).table["auc"].equals(rows["value"])
    )
    kept = fastroc.summaries("y", "new", data=known, by="amount:q4")
    assert kept.evaluate("auc", by="amount:q4").table["slice"].to_pylist()[1:] == names
    moved = fastroc.drift(
        known, known.assign(amount=2 * known["amount"]), score="new", by="amount:q4"
    )
    assert moved.slices["slice"].to_pylist()[1:] == names
    with pytest.raises(fastroc.InputError, match="read only once"):
        fastroc.evaluate("y", "new", data=iter([known]), by="amount:q4")


def test_quantiles_that_tie_make_fewer_ranges():
    data = {"y": np.arange(10) % 2, "s": np.arange(10), "x": [0] * 8 + [1, 2]}
    result = fastroc.evaluate("y", "s", data=data, by="x:q4", figures="auc")
    assert result.table["slice"].to_pylist() == ["all", "x=under 1", "x=1 and over"]
