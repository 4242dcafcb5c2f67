"""The commands, and their help."""

from __future__ import annotations

from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

import fastroc
from fastroc.cli.commands import compare, curve, evaluate, gate, merge, report, warm_up
from fastroc.cli.flags import switch
from fastroc.cli.printing.terminal import say

COMMANDS = {
    "eval": evaluate,
    "compare": compare,
    "gate": gate,
    "curve": curve,
    "report": report,
    "merge": merge,
    "warm-up": warm_up,
}


def _without_type(help_option: Any) -> Any:
    if help_option is not None:
        help_option.metavar = ""
    return help_option


class _Command(TyperCommand):
    def get_help_option(self, ctx: Any) -> Any:
        return _without_type(super().get_help_option(ctx))


class _Group(TyperGroup):
    def get_help_option(self, ctx: Any) -> Any:
        return _without_type(super().get_help_option(ctx))


app = typer.Typer(
    cls=_Group,
    help="Exact ROC curves, AUC and confusion tables for score files of any size.",
    epilog="Exit status: 0 done, 1 a gate failed, 2 bad input or usage, 3 a crash.\n\n"
    f"Example: {evaluate.EXAMPLE}",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, module in COMMANDS.items():
    app.command(name, cls=_Command, epilog=f"Example: {module.EXAMPLE}")(module.run)


def _show_version(asked: bool) -> None:
    if asked:
        say(f"fastroc {fastroc.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, switch("Options", "--version", "Show the version.", callback=_show_version)
    ] = False,
) -> None:
    pass
