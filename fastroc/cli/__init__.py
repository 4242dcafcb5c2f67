"""The `fastroc` command."""

from __future__ import annotations

import os
import signal
import sys

import typer

import fastroc
from fastroc.cli import compare, curve, evaluate, gate, merge, report, startup
from fastroc.cli.terminal import note

BAD_INPUT = 2

app = typer.Typer(
    help="Exact ROC curves, AUC and confusion tables for score files of any size.",
    epilog="Exit status: 0 done, 1 a gate failed, 2 bad input or usage.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("eval")(evaluate.evaluate)
app.command()(curve.curve)
app.command()(merge.merge)
app.command()(compare.compare)
app.command()(gate.gate)
app.command()(report.report)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"fastroc {fastroc.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", metavar="", callback=_show_version, help="Show the version."
    ),
) -> None:
    pass


def start() -> None:
    """Run as a process of its own, where settings for all of Python harm nobody."""
    # So that unfinished files are removed, and a closed pipe does not look like a failed gate.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    startup.trim()
    main()


def main() -> None:
    try:
        try:
            app(prog_name="fastroc")
        finally:
            sys.stdout.flush()
    except fastroc.InputError as error:
        note(f"error: {error.with_flags()}")
        sys.exit(BAD_INPUT)
    except OSError as error:  # the library reports its own files, so this is standard output
        note(f"error: cannot write the result: {error.strerror or error}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try again at exit
        sys.exit(BAD_INPUT)
