"""`fastroc merge`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from fastroc.api.summaries import save_repeatably
from fastroc.cli import process
from fastroc.cli.flags import OUTPUT, Json, flag
from fastroc.cli.inputs import Inputs
from fastroc.cli.outputs import check_outputs, one_writer
from fastroc.cli.printing import findings, findings_text
from fastroc.cli.printing.json_document import print_json
from fastroc.cli.printing.page import TextPage
from fastroc.cli.printing.terminal import OutputError, note, write
from fastroc.core.errors import InputError

EXAMPLE = "fastroc merge monday.roc tuesday.roc --output week.roc"


def run(
    inputs: Inputs,
    output: Annotated[
        Path,
        flag(OUTPUT, "FILE", "Where to save the merged summary.", "--output", "-o", "--save"),
    ],
    as_json: Json = False,
) -> None:
    """Merge saved summaries into that of all their rows."""
    with one_writer(output):  # from before a running total is read until it is replaced
        scores = _merge(inputs, output)
    # The total is replaced, so the job is done: a failure now would only invite a retry.
    process.survive_closed_pipe()
    try:
        if as_json:
            print_json(findings.document(scores))
        else:
            findings_text.print_findings(TextPage(write, flags=True), scores)
        inputs.say_files_read()
    except OutputError as error:
        note(f"warning: {output} is saved, but fastroc {error}")
    findings_text.advise(scores)


def _merge(inputs: Inputs, output: Path) -> list[dict[str, Any]]:
    if inputs.saved:
        by_score = inputs.saved_by_score(join_unnamed=True)
        _require_one(list(by_score))
        # A running total may be both input and output, since the result holds all of it.
        merged = {file.name for files in by_score.values() for file in files}
        check_outputs([file for file in inputs.files if file.name not in merged], output)
        rocs = inputs.load(by_score)
    else:
        check_outputs(inputs.files, output)
        rocs = inputs.rocs()
        _require_one(list(rocs))
    ((name, roc),) = rocs.items()
    scores = [findings.totals(name, roc) | findings.figures_of_shard(roc, 0.95, only_auc=True)]
    save_repeatably(roc, output, inputs.recipe(output))
    return scores


def _require_one(names: list[str]) -> None:
    if len(names) > 1:
        raise InputError(
            f"these are summaries of different scores ({', '.join(map(repr, names))}): "
            "choose one with --score"
        )
