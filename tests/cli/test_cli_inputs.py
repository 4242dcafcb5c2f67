"""The flags that choose, join and read rows."""

import shutil
from pathlib import Path

import pytest
from commands import run_fixture, write  # noqa: F401
from folders import INPUTS

TRIALS = "trial_scores.tsv --join trial_keys.tsv --label label --pos-label real --score score"
FORMS = [
    "three_labels.txt --label kind --pos-label target --score score --where kind=target,nontarget",
    "three_labels.txt --label kind --pos-label target --score score "
    "--where kind=target --where kind=nontarget",
    f"{TRIALS} --on id",
    "--positives genuine.txt --negatives impostor.txt",
    "spark_vector.jsonl --label label --score probability[1]",
    "records.json --label y --score result.score",
    "question_marks.tsv --label Label --score Score --missing drop",
    "comments.txt --label y --score s",
]


@pytest.fixture(autouse=True)
def _copy_inputs(tmp_path):
    shutil.copytree(INPUTS, tmp_path, dirs_exist_ok=True)


@pytest.mark.parametrize("form", FORMS)
def test_each_way_in_gives_the_same_auc(run, form):
    assert run(f"eval {form} --json").json["scores"][0]["auc"] == 0.78125
    gate = f"gate {form} --max-unscored 0.2" if "drop" in form else f"gate {form}"
    assert [run(f"{gate} --min-auc {least}").status for least in (0.78, 0.79)] == [0, 1]
    assert run(f"curve {form}").out.splitlines()[-1] == "0.05,1,1"


def test_where_counts_what_it_leaves_out_and_quotes_keep_a_comma(run):
    write("a.csv", 'y,s,k\n0,1,"a,b"\n1,2,"a,b"\n1,0,a\n0,3,b\n0,4,\n')
    line = "eval a.csv --label y --score s --where"
    found = run(f'{line} k="a,b" --json').json
    assert (found["rows"], found["filtered"], found["scores"][0]["auc"]) == (2, 3, 1)
    assert "3 more left out by --where" in run(f"{line} k=a,b").out
    assert run(f"{line} k=a, --json").json["rows"] == 2


def test_ids_with_different_names_and_text_overrides(run):
    write("a.csv", "% by hand\nid,s\n1,0.2\n2,none\n3,0.9\n")
    write("keys.csv", "key,y\n3,1\n1,0\n2,0\n")
    flags = "--comment % --missing-as none --missing drop --join keys.csv --on id=key"
    ran = run(f"eval a.csv --label y --score s {flags} --json")
    assert (ran.json["rows"], ran.json["dropped"], ran.json["scores"][0]["auc"]) == (2, 1, 1)
    assert "Read 2 files" in ran.err


def test_a_pattern_names_scores_in_rows_and_in_summaries(run):
    write("a.csv", "y,m_b,other,m_a\n0,1,1,2\n1,2,2,1\n")
    for source in "a.csv --label y --save s.roc", "s.m_b.roc s.m_a.roc":
        scores = run(f"eval {source} --score m_* --json").json["scores"]
        assert [(score["name"], score["auc"]) for score in scores] == [("m_b", 1), ("m_a", 0)]
    assert run("gate a.csv --label y --score m_* --baseline m_a").status == 0


def test_a_threshold_may_be_a_category(run):
    line = f"eval {INPUTS.parent / 'format_2_total.roc'} --threshold likely"
    table = run(f"{line} --json").json["scores"][0]["confusion"]
    assert (table["threshold"], table["tp"], table["fp"]) == ("likely", 3, 2)
    assert "likely" in run(line).out


def test_a_skipped_file_that_looks_like_data_is_named(run):
    Path("rows").mkdir()
    write("rows/a.csv", "y,s\n0,1\n1,2\n")
    write("rows/license.csv", "y,s\n0,3\n1,4\n")
    warning, count = run("curve rows --label y --score s").err.splitlines()
    assert "license.csv" in warning
    assert count == "Read 1 file."


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"eval {TRIALS}", "--on"),
        (f"curve {TRIALS} --on id --output trial_keys.tsv", "would be lost"),
        ("eval --positives genuine.txt", "--negatives"),
        ("eval --positives genuine.txt --negatives genuine.txt", "twice"),
        ("eval --positives genuine.txt --negatives impostor.txt --label y", "leave out"),
        ("curve --positives genuine.txt --negatives impostor.txt -o genuine.txt", "would be lost"),
        ("eval comments.txt --label y --score s --where y!=1", "split=test"),
        ("eval comments.txt --label y --score s --where y=7", "keeps none"),
        (f"eval {INPUTS.parent / 'format_1_exact.roc'} --where y=1", "saved summary"),
        ("eval --label y --score s", "name a file"),
    ],
)
def test_bad_use_names_its_cause(run, line, message):
    ran = run(line)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err
