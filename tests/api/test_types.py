"""What mypy tells a user of the public names."""

import inspect
import re
import subprocess
import sys

import pytest
from folders import ROOT

import fastroc
from fastroc.figures.measures import COUNTS, NAMES

PROGRAM = """
import fastroc
from fastroc import metrics

y, s = [0, 1], [0.2, 0.7]
roc, table, result = fastroc.roc(y, s), fastroc.confusion(y, s, 0.5), fastroc.evaluate(y, s)
total: float = fastroc.roc_auc(y, s, missing="drop", undefined="nan") + table.sensitivity
roc.auc_interval(method="delong").low, result.to_flat_dict()["y_score/auc"]
fastroc.roc_auc(y, s, axis=0).mean(), metrics.f1_score(y, y, average="macro")
fastroc.roc(y, s, missing="skip")  # wrong
fastroc.roc(y, s, direction="up")  # wrong
fastroc.roc_auc(y, s, undefined="NaN")  # wrong
roc.auc_interval(method="de_long")  # wrong
roc.best_threshold(rule="yuden")  # wrong
result.to_markdown(across="models")  # wrong
metrics.f1_score(y, y, average="mean")  # wrong
table.sensitivty  # wrong
roc.aucc()  # wrong
roc.auc_interval().lower  # wrong
result.tabel  # wrong
fastroc.roc_aux  # wrong
"""
# The choices of these are open: they name models, figures with parameters, or measures.
OPEN = {("plot", "kind"), ("find_slices", "figure")}


def test_mypy_finds_each_slip_and_nothing_else(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "program.py").write_text(PROGRAM, encoding="utf-8")
    command = [sys.executable, "-m", "mypy", tmp_path / "program.py", "--follow-imports=silent"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False).stdout
    wrong = {number for number, line in enumerate(PROGRAM.splitlines(), 1) if "# wrong" in line}
    assert set(map(int, re.findall(r"program.py:(\d+): error", printed))) == wrong


def test_no_keyword_with_a_word_as_its_default_is_any_text():
    public = [getattr(fastroc, name) for name in fastroc.__all__]
    members = [m for c in public if inspect.isclass(c) for _, m in inspect.getmembers(c)]
    loose = {
        (function.__name__, name)
        for function in filter(inspect.isfunction, public + members)
        for name, parameter in inspect.signature(function).parameters.items()
        if isinstance(parameter.default, str) and re.match(r"str\b", str(parameter.annotation))
    }
    assert loose == OPEN


def test_every_measure_is_a_member_of_a_confusion_table():
    table = fastroc.confusion([0, 0, 0, 1, 1, 1, 1], [1, 2, 7, 3, 4, 8, 9], 5)
    for name in (n for n, main in NAMES.items() if main not in (*COUNTS, "sar", "net_benefit")):
        assert getattr(table, name) == table.measure(name)
