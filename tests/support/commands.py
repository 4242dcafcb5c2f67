"""Running a command in this process."""

import json
import sys
from typing import NamedTuple

import pytest
from folders import ROOT

from fastroc import cli

CANCER = ROOT / "examples" / "breast_cancer.csv"


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture(name="run")
def run_fixture(tmp_path, monkeypatch, capfd):
    """Runs a line in an empty folder. CANCER stands for the example file and its labels."""
    monkeypatch.chdir(tmp_path)
    cancer = f"{CANCER} --label diagnosis --pos-label malignant"

    def command(line):
        monkeypatch.setattr(sys, "argv", ["fastroc", *line.replace("CANCER", cancer).split()])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return Ran(stop.value.code, *capfd.readouterr())

    return command


def write(name, text):
    with open(name, "w") as file:
        file.write(text)
