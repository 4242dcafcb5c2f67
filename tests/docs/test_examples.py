"""The scripts in examples/ run, and show what they say they do."""

import runpy
from pathlib import Path

import pytest
from folders import ROOT
from matplotlib import pyplot


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    pyplot.switch_backend("agg")
    yield lambda name: runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    pyplot.close("all")


def is_png(name):
    return Path(name).read_bytes().startswith(b"\x89PNG")


def test_logistic_regression(run):
    from sklearn.metrics import confusion_matrix

    found = run("logistic_regression")
    table, predicted = found["table"], found["model"].predict(found["x_test"])
    cells = confusion_matrix(found["y_test"], predicted).ravel().tolist()
    assert [table.tn, table.fp, table.fn, table.tp] == cells
    assert is_png("logistic_regression.png")


def test_link_prediction(run):
    full, simple = run("link_prediction")["rocs"].values()
    assert full.rows == simple.rows == 24 * 23
    assert full.auc() > simple.auc() > 0.5
    assert is_png("link_prediction.png")


def test_tied_scores(run, capsys):
    run("tied_scores")
    rows = [line.split()[-2:] for line in capsys.readouterr().out.splitlines()[1:4]]
    running_sums, exact = map(set, zip(*rows, strict=True))
    assert (len(running_sums), len(exact)) == (3, 1)
    assert is_png("tied_scores.png")


def test_canvassing(run):
    found = run("canvassing")
    rocs = found["fastroc"].rocs(found["supports"], found["scores"])
    assert rocs["strong"].auc() > 0.9 > rocs["middling"].auc() > 0.6 > rocs["useless"].auc() > 0.4
    assert "<h1>Whose door do we knock on?</h1>" in Path("canvassing.html").read_text("utf-8")


def test_parquet_shards(run, capfd):
    with pytest.raises(SystemExit) as stop:
        run("parquet_shards")
    lines = capfd.readouterr().out.splitlines()
    assert stop.value.code == 0
    assert lines[4].split()[-1] == lines[5].split()[-1]  # merged, and from all rows
    assert "The gate passed" in lines[-1]
