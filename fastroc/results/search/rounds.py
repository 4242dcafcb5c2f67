"""Screen, test the shortlist exactly, set the findings' rows aside, and screen the rest again."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from fastroc.core.errors import InputError, Option
from fastroc.core.options import Progress
from fastroc.engine.search import candidates, surveying
from fastroc.engine.search.candidates import Candidate
from fastroc.engine.search.influences import influences_on
from fastroc.engine.search.screening import Crossings, Loss, Screen, Suspect
from fastroc.engine.search.surveying import Columns
from fastroc.engine.slices.dataset import Dataset
from fastroc.engine.slices.findings import Findings
from fastroc.engine.slices.job import Job
from fastroc.engine.slices.whole_table import score_all_rows
from fastroc.execution.progress import progress_bar
from fastroc.figures.background import AgainstBackground
from fastroc.figures.figure import SumFigure
from fastroc.inference.intervals import Paired
from fastroc.results.evaluation.tables import ALL, Plan
from fastroc.results.gate.checks import Check
from fastroc.results.gate.evidence import Evidence
from fastroc.results.gate.outcomes import SURELY
from fastroc.results.search import choosing
from fastroc.results.search.family import Family

MIN_ROWS, DEPTH, MOST_DEPTH = 200, 2, 3
MOST_COLUMNS = {1: 500, 2: 500, 3: 60}  # by depth
MOST_CANDIDATES = 10**11
MOST_ROUNDS = 10
GAINED = 0.001  # the p-value at which a model is better on all rows
WITHIN_BINS = 1 / 3  # of a range's loss, at least, unless it comes from a shift
MOST_FRUITLESS = 2  # rounds in which the screening was sure of slices that the exact test cleared


class Searchable(NamedTuple):
    """Rows that were read with the columns to be searched."""

    data: Dataset
    job: Job
    plan: Plan
    columns: Columns
    depth: int
    progress: bool | Progress


class Finding(NamedTuple):
    candidate: Candidate
    evidence: Evidence  # of its rows alone
    p_adjusted: float

    @property
    def excess(self) -> float:
        return float(np.nan_to_num(self.evidence.excess.item(), nan=np.inf))


def require_size(columns: int, depth: int) -> None:
    if columns > MOST_COLUMNS[depth]:
        remedy = (", or give ", Option("depth", 2)) if columns <= MOST_COLUMNS[2] else ()
        raise InputError(
            f"a search of depth {depth} takes at most {MOST_COLUMNS[depth]} columns, and this one "
            f"has {columns:,}: name fewer",
            *remedy,
        )


class Searcher:
    """Searches the same rows for any number of a gate's checks, whose tests are one family."""

    def __init__(self, given: Searchable, min_rows: int) -> None:
        self.given, self.plan, self.min_rows = given, given.plan, min_rows
        if min_rows >= (rows := given.data.shape.metadata.rows):
            raise InputError(
                f"there are only {rows:,} rows, so no slice of them has {min_rows:,}: lower ",
                Option("min_rows"),
            )
        self.views = surveying.views_of(given.data, given.columns, min_rows, given.depth)
        if not self.views:
            raise InputError(
                f"no searched column has a value or a range that {min_rows:,} rows share and "
                "others do not: name other columns, or lower ",
                Option("min_rows"),
            )
        self.crossings = Crossings(self.views, given.depth)
        if self.crossings.most > MOST_CANDIDATES:
            raise InputError(
                f"this search has up to {self.crossings.most:,} candidates, and the limit is "
                f"{MOST_CANDIDATES:,}: name fewer columns, or lower ",
                Option("depth"),
            )
        data = surveying.binned(given.data, given.columns, self.views, given.job.clustered)
        overall, self.job, scorer = score_all_rows(
            data, dataclasses.replace(given.job, unscored=False), True
        )
        (self.overall,), self.data = overall.hold(), scorer.dealer.data
        self.family: Family | None = None  # known after the first screening
        self.checks = 1
        self.is_complete = True  # False if the last round allowed still found something

    def findings(self, checks: Sequence[Check]) -> list[Finding]:
        """The worst first."""
        self.checks = len(checks)
        screens = ((check, self._screen(check)) for check in checks)
        found = [finding for each in screens for finding in _Rounds(self, *each).run()]
        return sorted(found, key=lambda finding: -finding.excess)

    def name(self, candidate: Candidate) -> str:
        return ", ".join(self.views[view].text(*bins) for view, bins in candidate.items()) or ALL

    def on_all_rows(self, check: Check) -> Evidence:
        return Evidence(self.plan, check, self.overall, self.overall)

    def tested(
        self, check: Check, listed: Sequence[Candidate], without: Sequence[Candidate] = ()
    ) -> dict[int, Finding]:
        """By their places in the list, those that are surely past the limit."""
        found = candidates.findings_of(self.data, self.job, listed, without) if listed else None
        if found is None:
            return {}
        assert self.family
        factors = [self.family.factor(listed[place]) for place in found.keys[0]]
        p_values = Evidence(self.plan, check, found, self.overall).p_value.ravel() * factors
        return {
            found.keys[0].item(i): Finding(
                listed[found.keys[0][i]], self._alone(check, found, i), p
            )
            for i, p in enumerate(p_values)
            if p <= SURELY
        }

    def _alone(self, check: Check, found: Findings, place: int) -> Evidence:
        return Evidence(self.plan, check, found.take(np.array([place])), self.overall)

    def _screen(self, check: Check) -> Screen:
        evidence, name = self.on_all_rows(check), self.plan.names[check.figure]
        figure, unsure = evidence.figure, evidence.unsure
        if figure is None or unsure is None or isinstance(figure, AgainstBackground):
            raise InputError(
                f"{name} has no influences on all rows, which a search goes by: choose a figure "
                "such as auc or brier"
            )
        if not unsure.usable.all():
            raise InputError(
                f"{name} is undefined or infinite on all rows, or has too few of them for a test, "
                "so no slice can be set against it"
            )
        models = [side[0] for side in check.sides]
        is_distance = figure.better == "nearer 1" and evidence.is_paired
        loss = Loss(
            influences_on(self.data, self.job, evidence.place, models),
            0 if is_distance else -1 if check.from_below else 1,
            figure.caveats.by_class,
            range_of(evidence),
        )
        return Screen(self.data, self.crossings, loss, self.min_rows)


def range_of(evidence: Evidence) -> float:
    """How far apart two values of the figure can be, or are likely to be."""
    unsure = evidence.unsure
    assert unsure is not None
    if isinstance(unsure, Paired):
        return float(np.max(unsure.range))
    return unsure.limits[1] - unsure.limits[0] if unsure.bounded else abs(unsure.value.item())


class _Rounds:
    """The search for one check."""

    def __init__(self, searcher: Searcher, check: Check, screen: Screen) -> None:
        self._searcher, self._check, self._screen = searcher, check, screen
        self._bar = check  # what a slice must be past; see `_accept`
        self._found: list[Finding] = []
        self._explained: list[Candidate] = []  # their rows count for no further finding
        self._cleared: list[Candidate] = []  # their rows are not screened again

    def run(self) -> list[Finding]:
        overall = self._searcher.on_all_rows(self._check)
        self._repeat(self._searcher.given.depth, None)
        # Beside a model's gains elsewhere, a slice may rank well among all rows and yet badly in
        # itself. So a last look goes to the slices that gained least.
        if (
            overall.unsure
            and overall.is_paired
            and overall.unsure.p_value_past(0, not self._check.from_below) <= GAINED
        ):
            self._cleared = []
            self._repeat(min(2, self._searcher.given.depth), -abs(self._check.limit))
        return self._found

    def _repeat(self, depth: int, excess: float | None) -> None:
        """The screening takes all rows to be `excess` past the limit, if that is given."""
        fruitless = 0
        for _ in range(MOST_ROUNDS):
            suspects = self._suspects(depth, excess)
            listed = [suspect.candidate for suspect in suspects]
            sure = self._searcher.tested(self._bar, listed, self._explained)
            shared = candidates.overlaps(self._searcher.data, [listed[place] for place in sure])
            # Where two share rows, the later one waits to see whether the first explains it.
            for place, finding in enumerate(sure.values()):
                if not shared[place, :place].any():
                    self._accept(finding)
            if not sure:
                misleading = [
                    each.candidate for each in suspects if each.is_sure and each.candidate
                ]
                if not misleading or fruitless == MOST_FRUITLESS:
                    return
                self._cleared, fruitless = [*self._cleared, misleading[0]], fruitless + 1
        self._searcher.is_complete = False

    def _suspects(self, depth: int, excess: float | None) -> list[Suspect]:
        searcher, family = self._searcher, self._searcher.family
        tests = (family.candidates if family else searcher.crossings.most) * searcher.checks
        excess = searcher.on_all_rows(self._bar).excess.item() if excess is None else excess
        critical, without = -NormalDist().inv_cdf(SURELY / tests), self._explained + self._cleared
        with progress_bar(searcher.given.progress, "Searching") as show:
            suspects, counts = self._screen.suspects(excess, critical, without, show, depth)
        searcher.family = family or Family(
            searcher.crossings.views_of_each(), counts, searcher.checks
        )
        if self._bar is not self._check:
            suspects = [suspect for suspect in suspects if suspect.candidate]
        return choosing.shortlist(
            suspects, choosing.prices_of(searcher.views), searcher.data.length
        )

    def _is_a_shift(self, new: Finding) -> bool:
        """A range that joins shifted scores to their neighbours ranks worse than before, though
        none of its bins does. That says nothing about the range.
        """
        searcher, whole = self._searcher, new.evidence
        if not whole.is_paired or isinstance(whole.figure, SumFigure):
            return False
        for bins in choosing.in_single_bins(new.candidate):
            found = candidates.findings_of(searcher.data, searcher.job, bins, self._explained)
            assert found is not None
            each = Evidence(searcher.plan, self._check, found, searcher.overall).value.ravel()
            known = found.rows * (each == each)
            if (
                known.any()
                and np.average(np.nan_to_num(each), weights=known) / whole.value.item()
                < WITHIN_BINS
            ):
                return True
        return False

    def _accept(self, new: Finding) -> None:
        """`new` has the evidence of the rows that no earlier finding holds."""
        if self._is_a_shift(new):
            self._explained.append(new.candidate)
            return
        earlier, bar = list(self._explained), self._bar
        is_whole = not earlier and bar is self._check
        if new.candidate:
            self._explained.append(new.candidate)
        else:  # all rows are worse, so from here on a slice is news only if it is worse than they
            overall = self._searcher.on_all_rows(self._check)
            is_past = overall.excess.item() > 0
            self._bar = self._check._replace(
                limit=overall.value.item() if is_past else self._check.limit
            )
        for place, known in enumerate(self._found):
            if choosing.borders_on(new.candidate, known.candidate, self._searcher.views):
                if (
                    new.candidate.keys() == known.candidate.keys()
                    and new.excess >= known.excess / 2
                ):
                    both = choosing.around_both(known.candidate, new.candidate)
                    if wider := self._searcher.tested(self._check, [both]):
                        self._found[place] = wider[0]
                        self._explained.append(both)
                        return
                if new.excess < known.excess:
                    return
        # A fault may reach a little past its finding's ranges, and that must not make a second.
        wide = [choosing.padded(each.candidate, self._searcher.views) for each in self._found]
        wide = [
            each for each, known in zip(wide, self._found, strict=True) if each != known.candidate
        ]
        if (
            wide
            and new.excess < max(known.excess for known in self._found)
            and not self._searcher.tested(bar, [new.candidate], [*earlier, *wide])
        ):
            self._explained, self._bar = [*earlier, *wide], bar
            return
        self._found += (
            [new] if is_whole else self._searcher.tested(self._check, [new.candidate]).values()
        )
