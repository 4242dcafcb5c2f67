"""`fastroc merge`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import fastroc
from fastroc.api.saved import save_repeatably
from fastroc.cli import process
from fastroc.cli.flags import OUTPUT, Json, flag
from fastroc.cli.inputs import Inputs, require_one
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
        keyed = {each.is_keyed for own in by_score.values() for each in own}
        if len(keyed) > 1:
            raise InputError("only some of these summaries have keys, which merging would lose")
        if inputs.where:
            raise InputError("a merge keeps all slices: leave out --where")
        # A running total may be both input and output, since the result holds all of it.
        merged = {each.file.name for own in by_score.values() for each in own}
        merged -= inputs.files_with_other_scores(by_score)
        check_outputs([file for file in inputs.files if file.name not in merged], output)
        if keyed == {False}:
            require_one(list(by_score))
        found = inputs.load(by_score)
    else:
        check_outputs(inputs.files, output)
        found = inputs.rocs()
        require_one(list(found))
    rocs = inputs.as_rocs(found)
    scores = [
        findings.totals(name, roc) | findings.figures_of_shard(roc, 0.95, only_auc=True)
        for name, roc in rocs.items()
    ]
    total = found if isinstance(found, fastroc.Summaries) else next(iter(rocs.values()))
    save_repeatably(total, output, inputs.recipe(output))
    return scores
