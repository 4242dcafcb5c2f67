"""The examples in the README and the docs run."""

import re
import shlex
import shutil
import sys

import pytest
from folders import ROOT

from fastroc import cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def run_commands(block, monkeypatch, capfd):
    """Lines under a command are what it prints, in part or in full."""
    for step in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, *shown = step.splitlines()
        if command.startswith("fastroc "):
            capfd.readouterr()
            monkeypatch.setattr(sys, "argv", shlex.split(command, comments=True))
            with pytest.raises(SystemExit) as stop:
                cli.main()
            printed = " ".join("".join(capfd.readouterr()).split())
            assert stop.value.code == 0, printed
            for line in shown:
                assert " ".join(line.split()) in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, tmp_path, monkeypatch, capfd, unavailable):
    text = page.read_text(encoding="utf-8")
    for link in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / link).exists()
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {"__name__": "docs"}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "console":
            run_commands(block, monkeypatch, capfd)
        elif language == "python":
            try:
                exec(compile(block, page.name, "exec"), names)
            except ModuleNotFoundError as error:
                unavailable(f"{page.name} needs {error.name}")
