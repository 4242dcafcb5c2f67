"""The list of commands. Only the one that is run is imported."""

from __future__ import annotations

import importlib

import click

import fastroc
from fastroc.cli.declaring import Command

# Each command's module has a function `run` and an `EXAMPLE`.
MODULES = {
    "eval": "evaluate",
    "compare": "compare",
    "gate": "gate",
    "search": "search",
    "confusion": "confusion",
    "monitor": "monitor",
    "drift": "drift",
    "curve": "curve",
    "report": "report",
    "merge": "merge",
    "warm-up": "warm_up",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        module = importlib.import_module(f"fastroc.cli.commands.{MODULES[cmd_name]}")
        return Command(cmd_name, module.run, module.EXAMPLE)


@click.group(
    cls=_Commands,
    epilog="Exit status: 0 done, 1 a gate did not pass or a monitor has an alert, "
    "2 bad input or usage, 3 a crash.\n\n"
    "\b\nExample:\n  fastroc eval scores.parquet --label clicked --score probability",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(fastroc.__version__, message="fastroc %(version)s")
def app() -> None:
    """Exact ROC curves, AUC and confusion tables for score files of any size."""
