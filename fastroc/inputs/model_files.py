"""A table whose models each have a file of their own."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from fastroc.core.errors import InputError
from fastroc.inputs.parts import Name


@dataclass(frozen=True)
class ModelFiles:
    """What `fastroc.model_files` gives. The column "tree:prob" is "prob" in the file "tree"."""

    paths: Mapping[str, str]  # by the model's name
    ids: Sequence[Name]

    def columns(self, scores: Sequence[Name]) -> list[tuple[str, str]]:
        """Each model's name, and its column of scores."""
        if len(scores) != 1:
            raise InputError("each file is one model: name the one score column that they all have")
        return [(model, f"{model}:{scores[0]}") for model in self.paths]

    def owner(self, column: Name) -> tuple[str | None, Name]:
        """The model whose file has this column, if it names one, and the column's name there."""
        for model in sorted(self.paths, key=len, reverse=True):
            if str(column).startswith(f"{model}:"):
                return model, str(column).removeprefix(f"{model}:")
        return None, column

    def own_names(self, scores: Iterable[Name]) -> dict[str, Name]:
        """What the files call these scores, each of which must be one model's."""
        owners = list(map(self.owner, scores))
        if any(model is None for model, _ in owners):
            raise InputError(
                "with a file for each model there are several scores, but this call takes one: "
                "use evaluate, compare, rocs or roc_aucs, or pass one file"
            )
        return {str(name): name for _, name in owners}
