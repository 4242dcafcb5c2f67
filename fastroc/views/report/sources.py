"""All the data of a page: from the rows of one label, from many classes, or from summaries."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any

from fastroc.api.evaluating import evaluation_of_saved
from fastroc.api.functions import rocs_of
from fastroc.api.kinds import OneLabel, keyed_request
from fastroc.api.quantile_keys import with_edges
from fastroc.api.study import Study
from fastroc.core.errors import InputError, Option
from fastroc.core.pages import records
from fastroc.engine.class_pairs import ClassPairs
from fastroc.engine.keyed.tabulating import Form, tabulate
from fastroc.inference.estimate import known_weight_kind
from fastroc.inputs.keys.names import slicings_of
from fastroc.inputs.source import Request
from fastroc.plots.score_ranges import are_probabilities
from fastroc.plots.words import plain_reason
from fastroc.results.evaluation.asking import Asked
from fastroc.results.evaluation.evaluation import Evaluation
from fastroc.results.evaluation.of_summaries import key_names, selected
from fastroc.results.roc import Roc
from fastroc.results.summaries import Summaries
from fastroc.views.report.content import content_of
from fastroc.views.report.findings import Curves, Findings, add_test, findings_of
from fastroc.views.report.model import Settings
from fastroc.views.report.summary_tests import summary_tests, unlike_pairs
from fastroc.views.report.trend import trend_of

FROM_SAVED = "this page was made from saved summaries, without the rows"
FROM_SKETCHES = "the option “approximate” keeps no rows"
FEW_VALUES = 200  # a summary's key with more is no slicing unless that is asked for

Content = dict[str, Any]


@dataclasses.dataclass(frozen=True)
class Brief:
    """What the page is to show, whatever it is made from."""

    asked: Asked
    settings: Settings
    scale: float | None  # as it was given
    time: str | None
    window: Any
    reference: tuple[Any, Any] | None
    margin: float

    @property
    def time_keys(self) -> dict[str, str]:
        return {} if self.time is None else {self.time: self.time}


def of_rows(kind: OneLabel, brief: Brief) -> Content:
    why = _why_no_intervals(kind.given.sample_weight is not None, kind.options.weight_kind)
    asked = brief.asked._replace(level=None if why else brief.asked.level)
    if why and kind.given.search is not None:
        known_weight_kind(True, None, None)  # which raises, and says what a search needs
    study = Study.of(kind, asked, brief.time_keys)
    evaluation = study.evaluation(keep_rocs=not kind.targets)
    if kind.targets:
        return _of_classes(study, evaluation, why, brief)
    content = _of_label(evaluation, *_checked_findings(evaluation, why), brief)
    if kind.given.search is not None:
        search = evaluation._search(brief.margin, figure="auc")
        content["search"] = {"found": list(records([search.table])), "remarks": search._remarks()}
    if brief.time is not None:
        slicings = [[study.keys[key] for key in slicing] for slicing in study.slicings]
        content["trend"] = _trend(study.summaries(), slicings, {}, brief)
    return content | {"sameRows": True}


def of_sketches(kind: OneLabel, brief: Brief) -> Content:
    given, options = kind.given, kind.options
    named = {model: columns[0] for model, columns in kind.models.items()}
    request = Request(given.y_true, named, given.sample_weight, data=given.data)
    keys, slicings = slicings_of(given.by, given.each, given.data)
    by_name = [[list(keys)[key] for key in slicing] for slicing in slicings]
    sketches: dict[str, Roc] | Summaries
    if keys := with_edges(brief.time_keys | keys, given.data, options):
        form = Form(list(named), list(keys), approximate=True)
        sketches = Summaries(tabulate(keyed_request(request, keys), options, form))
    else:
        sketches = dict(zip(named, rocs_of(request, options, approximate=True), strict=True))
    return _of_summaries(sketches, by_name, {}, brief, FROM_SKETCHES) | {"sameRows": True}


def of_saved(
    scores: Any, by: object, each: object, keywords: Mapping[str, Any], brief: Brief
) -> Content:
    names, slicings = key_names(by, each)
    by_name = [[names[key] for key in slicing] for slicing in slicings]
    if by is each is None and isinstance(scores, Summaries):
        by_name = [[key] for key in _usual_keys(scores, brief.time)]
    return _of_summaries(scores, by_name, keywords, brief, FROM_SAVED)


def _usual_keys(kept: Summaries, time: str | None) -> list[str]:
    selection = selected(kept._models, None)
    keys = (key for key in kept.keys if time is None or key not in (time, time.rpartition(":")[0]))
    return [k for k in keys if selection.keys([k]).distinct()[0].length <= FEW_VALUES]


def _of_summaries(
    scores: Any, slicings: list[list[str]], keywords: Mapping[str, Any], brief: Brief, no_tests: str
) -> Content:
    why, weight_kind = "", keywords.get("weight_kind")
    for one in scores.values() if isinstance(scores, Mapping) else [scores]:
        if isinstance(one, Roc | Summaries):
            kind = weight_kind or one.weight_kind
            why = why or _why_no_intervals(one.weighted, kind)
            if isinstance(one, Roc) and not one.exact and one.weighted and kind == "sampling":
                why = "a sketch does not keep the squares of sampling weights"
    asked = brief.asked._replace(level=None if why else brief.asked.level)
    evaluation = evaluation_of_saved(scores, asked, None, slicings or None, keywords)
    found, lead = _checked_findings(evaluation, why)
    found.no_tests, unlike = no_tests, unlike_pairs(evaluation)
    for row in summary_tests(evaluation, lead, weight_kind) if not why else ():
        add_test(found, row, evaluation, lead)
    content = _of_label(evaluation, found, lead, brief) | {
        "otherRows": bool(unlike),
        "noRows": no_tests,
    }
    if brief.time is not None and not isinstance(scores, Summaries):
        raise InputError(Option("time"), " needs the rows, or summaries that have that key")
    if brief.time is not None:
        content["trend"] = _trend(scores, slicings, keywords, brief)
    return content


def _checked_findings(evaluation: Evaluation, no_intervals: str) -> tuple[Findings, str]:
    for roc in evaluation.rocs.values():
        roc._summary.require_classes()
    found, lead = findings_of(evaluation, no_intervals)
    return found[None], lead


def _of_label(evaluation: Evaluation, found: Findings, lead: str, brief: Brief) -> Content:
    _require_scale_fits(evaluation.rocs, brief.scale)
    return content_of(found, Curves.of(evaluation), brief.settings) | _about_models(
        evaluation, lead
    )


def _about_models(evaluation: Evaluation, lead: str) -> Content:
    models, baseline = evaluation.models, evaluation.baseline
    return {
        "lead": models.index(lead),
        "unscored": [evaluation._lacking[m] if evaluation.has_rows else 0 for m in models],
        "baseline": None if baseline is None else models.index(baseline),
    }


def _of_classes(study: Study, evaluation: Evaluation, no_intervals: str, brief: Brief) -> Content:
    found, lead = findings_of(evaluation, no_intervals)
    names, pages = evaluation.targets, []
    for number, name in enumerate(names):
        if found[name].overall.figures[lead]["auc"] is not None:
            curves = Curves.of(study.of_class(number).evaluation(keep_rocs=True))
            _require_scale_fits(curves.rocs, brief.scale)
            page = content_of(found[name], curves, brief.settings, len(names))
            for model in page["models"]:
                model["classes"] = [f"not {name}", name]
            pages.append(page | {"class": name})
    if not pages:
        raise InputError("the rows have only one class, so there is no curve to show")
    tables = list(map(_cells_of, study.class_pairs()))
    classes = {"names": names, "pages": pages, "mean": found["macro"].listed(), "tables": tables}
    return {"classes": classes, "sameRows": True} | _about_models(evaluation, lead)


def _cells_of(pairs: ClassPairs) -> list[tuple[int, int, float]]:
    """The true class, the predicted class and the mass of each cell that is not empty."""
    places = pairs.masses.nonzero()
    return list(zip(*(each.tolist() for each in (*places, pairs.masses[places])), strict=True))


def _trend(
    kept: Summaries, slicings: list[list[str]], keywords: Mapping[str, Any], brief: Brief
) -> Content:
    assert brief.time is not None
    assert brief.asked.level is not None
    watch = kept.monitor(
        brief.time,
        brief.window,
        each=slicings or None,
        margin=brief.margin,
        reference=brief.reference,
        where=keywords.get("where"),
        level=brief.asked.level,
        weight_kind=keywords.get("weight_kind"),
    )
    return trend_of(watch, brief.window, brief.margin)


def _why_no_intervals(weighted: bool, weight_kind: str | None) -> str:
    try:
        known_weight_kind(weighted, weight_kind, None)
    except InputError as error:  # the rest of the page holds whatever the weights mean
        return plain_reason(error)
    return ""


def _require_scale_fits(models: Mapping[str, Roc], scale: float | None) -> None:
    if scale is not None and not any(are_probabilities(roc, scale) for roc in models.values()):
        raise InputError(
            Option("scale", scale),
            f" is for scores from 0 to {scale:g} where higher is positive, and there are none "
            "such: leave it out",
        )
