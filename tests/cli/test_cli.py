"""The commands, run in this process."""

import csv
import io

import pyarrow.parquet as pq
import pytest
from commands import run_fixture, write  # noqa: F401

import fastroc


@pytest.fixture
def rocs(cancer_csv):
    names = ["logistic", "forest", "neighbours"]
    return fastroc.rocs("diagnosis", names, data=cancer_csv, pos_label="malignant")


def test_eval_prints_the_librarys_figures(run, rocs):
    line = "eval CANCER --score logistic --score neighbours --threshold 0.6 --strict --at-fpr 0.01"
    found, text = run(f"{line} --json").json, run(line).out
    assert (found["rows"], found["dropped"]) == (569, 0)
    for score in found["scores"]:
        roc = rocs[score["name"]]
        assert (score["positives"], score["negatives"], score["auc"]) == (212, 357, roc.auc())
        assert (score["average_precision"], score["ks"]) == (roc.average_precision(), roc.ks())
        assert score["interval"]["low"] == roc.auc_interval().low
        assert score["confusion"]["tp"] == roc.confusion(0.6, strict=True).tp
        assert score["at_fpr"]["threshold"] == roc.threshold_for(max_fpr=0.01).threshold
        assert f"{roc.auc():.6f}" in text
    assert "ks" not in run("eval CANCER --score forest --only auc --json").json["scores"][0]


def test_json_is_strict_and_large_thresholds_are_exact(run):
    write("a.csv", f"y,s\n0,{2**60}\n1,{2**60 + 1}\n")
    line = "eval a.csv --label y --score s --json --threshold"
    table = run(f"{line} inf").json["scores"][0]["confusion"]
    assert (table["threshold"], table["precision"]) == ("inf", "nan")
    table = run(f"{line} {2**60 + 1}").json["scores"][0]["confusion"]
    assert (table["tp"], table["fp"]) == (1, 0)
    assert f"{2**60 + 1},0,1" in run("curve a.csv --label y --score s").out


def test_an_auc_below_one_half_points_to_the_flags(run):
    ran = run("eval CANCER --score forest --direction lower")
    assert ran.status == 0
    assert "--pos-label" in ran.err
    assert "--direction" in ran.err


def test_weights_of_unknown_kind_get_no_interval_and_a_reason(run):
    ran = run("eval CANCER --score forest --weight logistic --json")
    assert ran.json["scores"][0]["interval"] is None
    assert "--weight-kind" in ran.err
    assert (
        "interval" in run("eval CANCER --score forest --weight logistic --weight-kind sampling").out
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eval a.csv --label y --score s", "--pos-label b"),
        ("eval a.csv --label y --score t --pos-label b", "its columns are 'y', 's'"),
        ("eval a.csv --label y --score s --pos-label b --threshold x", "not a number"),
        ("eval a.csv --label y --score s --memory 20MiB", "too small"),
        ("eval a.csv --label y --score s --pos-label b --level 95", "between 0 and 1"),
        ("eval a.csv --score s", "--label"),
        ("eval none.csv --label y --score s", "none.csv"),
        ("eval a.csv --label y --score s --save a.csv", "would be lost"),
        ("curve . --label y --score s --output a.csv", "would be lost"),
        ("curve a.csv --label y --score s --output no/b.csv", "no folder"),
        ("curve a.csv --label y --score s --output b.xlsx", "format"),
        ("curve a.csv --label y --score s --pos-label b --measures nope", "not a measure"),
        ("gate a.csv --label y --score s --pos-label b", "--min-auc"),
        ("gate a.csv --label y --score s --pos-label b --min-auc nan", "between 0 and 1"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(run, line, message):
    write("a.csv", "y,s\na,1\nb,2\n")
    ran = run(line)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err


def test_curve_writes_csv_and_parquet(run, rocs):
    curve = rocs["forest"].curve()
    rows = list(csv.DictReader(io.StringIO(run("curve CANCER --score forest").out)))
    assert [float(row["threshold"]) for row in rows] == curve.thresholds.tolist()
    run("curve CANCER --score forest --score neighbours --measures recall,mcc -o c.parquet")
    table = pq.read_table("c.parquet")
    assert table.column_names == ["score", "threshold", "recall", "mcc"]
    assert table["recall"].to_pylist()[:-7] == curve.tpr.tolist()
    assert run("curve CANCER --score forest --max-points 10").out.count("\n") <= 11


def test_names_stay_text(run):
    write("a.csv", "y,=1+1,[red]b\x1b[2J,g\n0,1,1,@cmd\n1,2,2,@cmd\n")
    line = "a.csv --label y --score =1+1 --score [red]b\x1b[2J"
    assert '"\'=1+1"' in run(f"curve {line}").out
    assert "[red]b\\x1b[2J" in run(f"eval {line} --by g --output groups.csv").out
    with open("groups.csv") as file:
        assert next(csv.DictReader(file))["group"] == "'@cmd"


def test_shards_save_merge_and_stand_in_for_rows(run):
    write("a.csv", "y,s\n0,0.1\n0,0.5\n")
    write("b.csv", "y,s\n1,0.4\n1,0.8\n0,0.2\n")
    for shard in "ab":
        assert run(f"eval {shard}.csv --label y --score s --save {shard}.roc").status == 0
    assert run("merge a.roc b.roc --output all.roc").status == 0
    for command in "eval --json", "curve":
        whole = run(f"{command} a.csv b.csv --label y --score s").out
        assert run(f"{command} all.roc").out == run(f"{command} a.roc b.roc").out == whole
    assert run("eval a.roc").status == run("eval all.roc --direction lower").status == 2


def test_summaries_of_different_scores_stay_apart(run, rocs):
    run("eval CANCER --score forest --score logistic --save out.roc")
    scores = run("eval out.forest.roc out.logistic.roc --json").json["scores"]
    assert [score["auc"] for score in scores] == [rocs["forest"].auc(), rocs["logistic"].auc()]
    assert "different scores" in run("merge out.forest.roc out.logistic.roc -o both.roc").err


def test_eval_by_group(run):
    write("a.csv", "y,s,g\n0,1,a\n1,2,a\n0,2,b\n1,1,b\n1,3,b\n1,1,c\n")
    line = "eval a.csv --label y --score s --by g"
    groups = run(f"{line} --json --output g.parquet").json["scores"][0]["groups"]
    assert (groups["count"], groups["skipped"]) == (3, 1)
    assert groups["mean"] == pytest.approx({"rows": 0.7, "pairs": 2 / 3, "equal": 0.75})
    assert pq.read_table("g.parquet")["auc"].to_pylist() == [1, 0.5, None]
    assert "1 skipped" in run(line).out


def test_compare(run, cancer_csv):
    (row,) = run("compare CANCER --score forest --baseline neighbours --json").json["comparisons"]
    names = ["forest", "neighbours"]
    table = fastroc.compare("diagnosis", names, data=cancer_csv, pos_label="malignant")
    assert [row] == table.to_pylist()
    line = "compare CANCER --score forest --score neighbours"
    assert "Paired t test of auc" in run(line).out
    assert "Paired DeLong test of auc" in run(f"{line} --method delong").out
    assert "bootstrap" in run(f"{line} --max-fpr 0.1 --resamples 50").out
    (row,) = run(f"{line} --figure partial_auc --max-fpr 0.1 --json").json["comparisons"]
    part = {"figure": "partial_auc", "fpr": (0, 0.1), "standardize": True}
    table = fastroc.compare("diagnosis", names, data=cancer_csv, pos_label="malignant", **part)
    assert row == pytest.approx(table.to_pylist()[0])
    run("eval CANCER --score forest --score logistic --save out.roc")
    assert "Unpaired" in run("compare out.forest.roc out.logistic.roc --unpaired").out


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--min-auc 0.985", 0),
        ("--min-auc 0.985 --confidence 0.95", 1),
        ("--min-auc 0.9 --min-average-precision 0.999", 1),
        ("--min-average-precision 0.9 --min-recall 0.8 --at-fpr 0.05 --confidence 0.9", 0),
        ("--min-recall 0.99 --at-fpr 0.01", 1),
        ("--baseline neighbours --confidence 0.99", 0),
        ("--baseline logistic", 1),
        ("--baseline logistic --margin 0.007", 0),
        ("--baseline logistic --margin 0.007 --confidence 0.95", 1),
    ],
)
def test_gate(run, flags, status):
    line = f"gate CANCER --score forest {flags}"
    ran = run(line)
    assert (ran.status, run(f"{line} --json").json["passed"]) == (status, not status)
    assert ("lower bounds" if "confidence" in flags else "point figures") in ran.out


def test_a_gate_never_passes_on_an_undefined_figure(run):
    write("a.csv", "y,s\n1,1\n1,2\n")
    assert run("gate a.csv --label y --score s --min-auc 0").status == 2


def test_pictures(run, tmp_path):
    for name, start in ("roc.png", b"\x89PNG"), ("roc.svg", b"<?xml"), ("roc.pdf", b"%PDF"):
        assert run(f"curve CANCER --score forest --score logistic --output {name}").status == 0
        assert (tmp_path / name).read_bytes().startswith(start)
    run("eval CANCER --score forest --save forest.roc")
    assert run("curve forest.roc --kind confusion --threshold 0.5 --strict -o c.png").status == 0
    assert run("curve forest.roc --log -o c.csv").status == 2
    for source in "CANCER --score forest", "forest.roc":
        assert run(f"report {source} --output report.html").status == 0
        assert "malignant" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    "command", ["eval", "curve", "merge", "compare", "gate", "report", "drift"]
)
def test_help_has_an_example_and_the_shared_flags(run, command):
    text = run(f"{command} --help").out
    assert text.rpartition("\n\n")[2].split()[:3] == ["Example:", "fastroc", command]
    assert "Resources" in text
    assert "<bool>" not in text + run("--help").out


def test_a_gate_passes_at_exactly_its_margin(run):
    write("a.csv", "y,new,old\n1,6.5,7.5\n" + "".join(f"0,{i},{i}\n" for i in range(10)))
    assert run("gate a.csv --label y --score new --baseline old --margin 0.1").status == 0


def test_a_confident_gate_is_no_surer_of_a_slightly_worse_model_than_of_the_same(run):
    rows = [(i % 2, i, i + 1.5 * (i == 50), i) for i in range(100)]
    write("a.csv", "y,old,worse,same\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
    line = "gate a.csv --label y --score worse --score same --baseline old --confidence 0.95 --json"
    worse, same = run(line).json["checks"]
    assert worse["bound"] < same["bound"] == pytest.approx(-2.919986 / 8**0.5 / 50)  # t(2), and e


def test_one_class_has_a_confusion_table(run):
    write("a.csv", "y,s\n1,1\n1,2\n")
    (score,) = run("eval a.csv --label y --score s --threshold 2 --json").json["scores"]
    assert (score["auc"], score["confusion"]["tp"]) == (None, 1)
    assert run("eval a.csv --label y --score s").status == 2
