"""`eval`, `compare` and `gate` by slice, in every format."""

import csv
import io
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from commands import run_fixture, write  # noqa: F401

import fastroc
from fastroc.cli.printing import slices

BOTH = "views.csv --label y --score new --score old"
NEW = "views.csv --label y --score new --baseline old"


@pytest.fixture(autouse=True)
def views(tmp_path):
    """The new model is better overall, much worse in DE and somewhat worse in FR."""
    random, rows = np.random.default_rng(0), 6000
    country = random.choice(["US", "DE", "FR"], rows, p=[0.8, 0.1, 0.1]).astype("U4")
    country[:3], y = "tiny", random.random(rows) < 0.3
    y[:3] = True
    noise, shift = random.normal(size=rows), {"US": 1.5, "DE": 0.2, "FR": 0.7, "tiny": 1}
    columns = {
        "y": y,
        "new": 1 / (1 + np.exp(-noise - y * np.array([shift[c] for c in country]))),
        "old": 1 / (1 + np.exp(-noise - y - random.normal(size=rows) / 9)),
        "country": country,
        "device": random.choice(["phone", "desk"], rows),
        "user": np.arange(rows) // 4,
    }
    pyarrow.csv.write_csv(pa.table(columns), tmp_path / "views.csv")
    return tmp_path / "views.csv"


def evaluation(**keywords):
    return fastroc.evaluate("y", ["new", "old"], data="views.csv", **keywords)


@pytest.mark.parametrize("command", ["eval", "compare", "gate"])
def test_json_holds_the_librarys_tables(run, command):
    flags = "--by country --by device --each device --cluster user --figure auc --figure brier"
    found = run(f"{command} {NEW} {flags} --format json").json
    keys = {"by": ["country", "device"], "each": ["device"], "cluster": "user"}
    expected = evaluation(figures=["auc", "brier"], baseline="old", **keys)
    assert found["table"] == expected.table.to_pylist()
    assert found["differences"] == expected.differences.to_pylist()


def test_csv_and_table_hold_each_commands_own_result(run):
    result = evaluation(each="country", figures="auc", baseline="old")
    tables = {"eval": result.table, "compare": result.differences, "gate": result.gate().table}
    for command, table in tables.items():
        ran = run(f"{command} {NEW} --each country --figure auc --format csv --table t.parquet")
        assert pq.read_table("t.parquet").to_pylist() == table.to_pylist()
        printed = list(csv.DictReader(io.StringIO(ran.out)))
        assert [row["slice"] for row in printed] == table["slice"].to_pylist()


def test_a_plain_eval_fills_the_tables_from_its_summaries(run):
    found, expected = run(f"eval {BOTH} --json").json, evaluation()
    assert [list(row) for row in found["table"]] == [expected.table.column_names] * 4
    assert [row["value"] for row in found["table"]] == expected.table["value"].to_pylist()
    assert found["table"][0] == pytest.approx(expected.table.to_pylist()[0])
    assert list(found["differences"][0]) == expected.differences.column_names
    differences = [row["difference"] for row in found["differences"]]
    assert differences == expected.differences["difference"].to_pylist()
    run(f"eval {BOTH} --save s.roc")
    assert run("eval s.new.roc s.old.roc --table t.parquet").status == 0
    assert pq.read_table("t.parquet").to_pylist() == found["table"]


@pytest.mark.parametrize("flags", ["", "--by g"])
def test_eval_does_not_pair_many_scores_and_says_so(run, flags):
    write("a.csv", "y,g,m1,m2,m3,m4,m5\n0,a,1,1,1,1,1\n1,a,2,2,2,2,0\n")
    ran = run(f"eval a.csv --label y --score m* --json {flags}")
    assert ran.json["differences"] == []
    assert "--baseline" in ran.err


def test_the_headline_interval_allows_for_clusters(run):
    (score,) = run("eval views.csv --label y --score new --cluster user --json").json["scores"]
    expected = fastroc.clustered_auc_interval("y", "new", "user", data="views.csv")
    assert score["interval"]["std_error"] == pytest.approx(expected.std_error)
    plain = fastroc.roc("y", "new", data="views.csv").auc_interval()
    assert score["interval"]["std_error"] != pytest.approx(plain.std_error)


def test_at_fpr_beside_by_is_answered_for_each_slice(run):
    line = f"eval {BOTH} --by country --at-fpr 0.1"
    own = fastroc.roc("y", "new", data="views.csv", where={"country": "DE"})
    found = {
        row["figure"]: row["value"]
        for row in run(f"{line} --json").json["table"]
        if (row["slice"], row["model"]) == ("country=DE", "new")
    }
    cut = fastroc.roc("y", "new", data="views.csv").threshold_for(max_fpr=0.1).threshold
    assert found["recall@fpr=0.1"] == own.threshold_for(max_fpr=0.1).tpr
    assert found["recall@overall_fpr=0.1"] == own.confusion(cut).tpr
    assert "on all rows" in run(line).out


def test_what_is_cut_short_says_how_to_get_the_rest(run):
    line = "eval views.csv --label y --score new --by user --only auc"
    found = run(f"{line} --json").json
    assert (found["scores"][0]["groups"]["more"], len(found["table"])) == (1490, 1501)
    more = 1501 - slices.MOST_ROWS
    assert f"{more:,} more of the slices are not shown: --format csv" in run(line).out


def test_compare_prints_both_values_beside_their_difference(run):
    result = evaluation(each="country", figures="brier")
    ran = run(f"compare {BOTH} --each country --figure brier --format markdown")
    (line,) = (line for line in ran.out.splitlines() if "country=DE" in line)
    new, old = (row["value"] for row in result.table.to_pylist() if row["country"] == "DE")
    assert f"| new | old | {new:.6f} | {old:.6f} | {new - old:+.6f} |" in line


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_a_failed_gate_names_each_failing_slice_worst_first(run, form):
    assert run(f"gate {NEW}").status == 0
    ran = run(f"gate {NEW} --each country --each device --format {form}")
    lines = [line for line in ran.out.splitlines() if "at least 0.0" in line and "=" in line]
    failures = evaluation(each="country", figures="auc", baseline="old").gate().failures
    assert (ran.status, failures["slice"].to_pylist()) == (1, ["country=DE", "country=FR"])
    for line, row in zip(lines, failures.to_pylist(), strict=True):
        facts = row["slice"], f"{row['value']:.6f}", f"{row['low']:.6f}"[:6], f" {row['rows']} "
        assert all(fact in line for fact in facts)
    assert "Not judged in 1 slice: country=tiny (one class" in ran.out


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--by country --margin 0.3", 0),
        ("--by country --min-rows 1000", 0),
        ("--by country --margin 0.3 --confidence 0.9", 1),
        ("--by country --margin 0.3 --confidence 0.9 --min-rows 10", 0),
        ("--figure brier --figure mean_score --maximum mean_score=0.9", 0),
        ("--figure auc --figure fpr@threshold=0.5 --margin 0.01 --cluster user", 0),
        ("--by country --figure ks --margin 0.5 --margin auc=0.01", 1),
        ("--maximum brier=0.1", 1),
        ("--maximum brier=0.5 --minimum recall@fpr=0.1=0.3", 0),
        ("--minimum recall@fpr=0.1=0.9", 1),
    ],
)
def test_gate(run, flags, status):
    ran = run(f"gate {NEW} {flags} --json")
    assert (ran.status, ran.json["passed"]) == (status, not status)
    assert any(check["passed"] is False for check in ran.json["checks"]) == bool(status)
    assert run(f"gate {NEW} {flags}").status == status


@pytest.mark.parametrize("flags", ["--baseline old --margin 0.01", "--confidence 0.9"])
def test_a_gate_on_summaries_is_that_on_their_rows(run, flags):
    run(f"eval {BOTH} --save s.roc")
    limits = f"--score new --min-auc 0.9 --min-recall 0.2 --at-fpr 0.1 {flags} --json"
    saved, rows = (
        run(f"gate {source} {limits}").json["checks"]
        for source in ("s.new.roc s.old.roc", "views.csv --label y")
    )
    for one, other in zip(saved, rows, strict=True):
        assert list(one) == list(other)
        assert (one["reason"], one["passed"]) == (other["reason"], other["passed"])


def test_weights_of_unknown_kind_still_give_groups_and_a_gate(run):
    ran = run(f"eval {BOTH} --weight old --by device")
    assert (ran.status, "--weight-kind" in ran.err) == (0, True)
    assert run(f"gate {NEW} --weight old").status == 0
    assert "--weight-kind" in run(f"gate {NEW} --weight old --by device").err


def test_a_stream_is_read_once(run, monkeypatch):
    line = "--label y --score new --baseline old --each country --cluster user --json"
    for command in "eval", "compare", "gate":
        stream = io.TextIOWrapper(io.BufferedReader(io.BytesIO(Path("views.csv").read_bytes())))
        monkeypatch.setattr(sys, "stdin", stream)
        assert run(f"{command} - {line}").json == run(f"{command} views.csv {line}").json


def test_keys_stay_text_in_markdown_and_csv(run):
    keys = ["a|b", "<img>", "=1+1", "[x](y)"]
    write("a.csv", "y,s,k\n" + "".join(f"{y},{y},{key}\n" for key in keys for y in (0, 1)))
    line = "eval a.csv --label y --score s --by k --figure auc --format"
    markdown = run(f"{line} markdown").out
    assert all(text in markdown for text in (r"k=a\|b", "k=&lt;img&gt;", r"k=\[x\](y)"))
    assert "'=1+1" in [row["k"] for row in csv.DictReader(io.StringIO(run(f"{line} csv").out))]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"eval {BOTH} --figure acu", "average_precision"),
        (f"eval {BOTH} --json --format csv", "disagree"),
        (f"eval {BOTH} --table views.csv", "would be lost"),
        (f"eval {BOTH} --plot a.txt", ".png"),
        (f"eval {BOTH} --cluster country --approximate", "needs the rows"),
        ("compare views.csv --label y --score new", "two scores"),
        (f"compare {NEW} --where y=true", "one class"),
        (f"compare {NEW} --figure brier --seed 1", "bootstrap"),
        (f"eval {BOTH} --cluster=", "cannot be empty"),
        (f"gate {NEW} --margin -1", "0 or more"),
        (f"gate {NEW} --margin nan", "finite"),
        (f"gate {NEW} --minimum recall@fpr=0.1", "a figure, = and a number"),
        (f"gate {NEW} --min-auc 0.5 --minimum AUC=0.6", "twice"),
        (f"gate {NEW} --figure mean_score", "limits"),
        (f"gate {NEW} --figure brier --figure mean_score", "not better higher or lower"),
        (f"gate {NEW} --min-rows 5", "--each"),
        (f"gate {BOTH} --min-auc 0.5 --figure brier", "--maximum"),
        ("gate views.csv --label y --score old --baseline old", "other than"),
    ],
)
def test_bad_use_names_its_cause(run, line, message):
    ran = run(line)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def test_eval_draws_the_slices(run):
    assert run(f"eval {BOTH} --each country --plot slices.svg").status == 0
    assert "DE" in Path("slices.svg").read_text()


def test_drift(run):
    table = pyarrow.csv.read_csv("views.csv").select(["old", "country"])
    pq.write_table(table.rename_columns(["new", "country"]), "later.parquet")
    line = "drift views.csv later.parquet --score new --by country --bins 5"
    expected = fastroc.drift("views.csv", "later.parquet", 5, score="new", by="country")
    found, text = run(f"{line} --json --table t.parquet").json, run(line).out
    assert (found["psi"], found["ks"]) == (expected.psi, expected.ks)
    assert found["slices"] == expected.slices.to_pylist() == pq.read_table("t.parquet").to_pylist()
    assert f"{expected.psi:.6f}" in text
    assert run(f"{line} --max-psi 0.5").status == 0
    failed = run(f"{line} --max-psi 0.05 --format markdown")
    assert (failed.status, failed.out.splitlines()[-1][-14:]) == (1, "in country=DE.")
    assert "would be lost" in run(f"{line} --table later.parquet").err


def test_report_takes_slices_and_clusters_from_rows_alone(run):
    flags = "--each country --cluster user --threshold 0.5 --output r.html"
    assert run(f"report {BOTH} {flags}").status == 0
    assert "tiny" in Path("r.html").read_text(encoding="utf-8")
    run("eval views.csv --label y --score new --save s.roc")
    assert run(f"report s.roc {flags}").status == 2
