"""A command loses no file, and its status and message name the real fault."""

import errno
import sys
from pathlib import Path

import pytest
from commands import run_fixture, write  # noqa: F401

import fastroc
from fastroc.core.atomic import atomic

ROWS = "y,s,old,g\n0,1,2,a\n1,2,1,a\n"


def test_merge_keeps_a_summary_that_it_did_not_merge(run):
    write("a.csv", ROWS)
    run("eval a.csv --label y --score s --score old --save m.roc")
    ran = run("merge m.s.roc m.old.roc --score s --output m.old.roc")
    assert (ran.status, fastroc.load("m.old.roc").name) == (2, "old")
    ran = run("merge m.s.roc m.old.roc --score s --output m.s.roc")
    assert (ran.status, ran.err) == (0, "Read 1 file. Left out 1 file of other scores.\n")


def test_the_file_behind_standard_input_is_not_overwritten(run, monkeypatch):
    write("a.csv", ROWS)
    with open("a.csv") as file:
        monkeypatch.setattr(sys, "stdin", file)
        ran = run("curve - --label y --score s --output a.csv")
    assert (ran.status, Path("a.csv").read_text()) == (2, ROWS)


@pytest.mark.parametrize(
    "flags", ["--by g --output b.csv --save ./b.csv", "--score old --table b.old.csv --save b.csv"]
)
def test_two_results_cannot_share_a_file(run, flags):
    write("a.csv", ROWS)
    ran = run(f"eval a.csv --label y --score s {flags}")
    assert (ran.status, [path.name for path in Path().iterdir()]) == (2, ["a.csv"])
    assert "two results" in ran.err


def test_a_merge_that_replaced_the_total_succeeds_even_if_it_cannot_print(run, monkeypatch):
    def full(text):
        raise OSError(errno.ENOSPC, "No space left on device")

    for name in "total.roc", "day.roc":
        fastroc.roc([0, 1], [1, 2]).save(name)
    with monkeypatch.context() as patch:
        patch.setattr(sys.stdout, "write", full)
        ran = run("merge total.roc day.roc -o total.roc")
    assert (ran.status, fastroc.load("total.roc").rows) == (0, 4)
    assert "total.roc is saved" in ran.err


@pytest.mark.parametrize(
    "fault", [KeyError, EOFError, BrokenPipeError(32, ""), MemoryError, OSError]
)
def test_a_crash_is_not_a_failed_gate(run, monkeypatch, fault):
    def crash(*_, **__):
        raise fault

    monkeypatch.setattr("fastroc.cli.inputs.list_files", crash)
    monkeypatch.setattr(sys, "stdout", sys.stdout)  # which click replaces after a broken pipe
    monkeypatch.setattr(sys, "stderr", sys.stderr)
    ran = run("gate a.csv --label y --score s --min-auc 0.5")
    assert ran.status == 3
    assert "cannot write" not in ran.err


def test_a_missing_input_is_not_blamed_on_the_output(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"none\.csv"), atomic(tmp_path / "out.html"):
        (tmp_path / "none.csv").read_text()
    assert not list(tmp_path.iterdir())
    with pytest.raises(fastroc.InputError, match="cannot write"), atomic(tmp_path / "no" / "out"):
        pass


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
@pytest.mark.parametrize("pieces", [{"a": []}, {}, {"a": [1]}, {"a": None}, None])
def test_write_tables_needs_a_table(tmp_path, name, pieces):
    with pytest.raises(fastroc.InputError, match="table"):
        fastroc.write_tables(pieces, tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "command", ["eval", "eval --json", "curve", "gate --min-auc 0", "report -o r.html"]
)
def test_commands_say_how_many_files_they_read(run, command):
    write("a.csv", ROWS)
    write("b.csv", ROWS + "1,3,3,b\n")
    assert "Read 2 files." in run(f"{command} . --label y --score s").err


def test_small_rates_and_intervals_do_not_mislead_as_printed(run):
    write("a.csv", "y,s,w\n0,1,3000000\n0,3,1\n1,2,500\n1,0,200\n")
    line = "eval a.csv --label y --score s --weight w --weight-kind counts --threshold 2"
    text, found = run(line).out, run(f"{line} --json").json["scores"][0]["interval"]
    assert "fpr 3.3e-7" in text
    low, _, high = next(row for row in text.splitlines() if row.startswith("s ")).split()[2:5]
    assert found["low"] - 1e-6 < float(low) <= found["low"]
    assert found["high"] <= float(high) < found["high"] + 1e-6


def test_a_closed_standard_input_is_named(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    ran = run("curve - --label y --score s --output out.csv")
    assert (ran.status, ran.err) == (2, "error: cannot read standard input: it is closed\n")
