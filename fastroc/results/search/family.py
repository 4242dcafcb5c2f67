"""P-values that allow for a whole search, by Bonferroni's rule with weights.

That rule holds however the candidates overlap, and however they were shortlisted.
"""

from __future__ import annotations

from collections.abc import Iterable

from fastroc.engine.search.candidates import Candidate


class Family:
    """Half of the risk is shared equally by the candidates, and half by the crossings of views.

    Ranges make far more candidates than categories do, most of them nearly alike. With one share
    for each, they would leave almost none for a plain slice such as one country's tablets.
    """

    def __init__(
        self, crossings: Iterable[frozenset[int]], counts: Iterable[int], checks: int
    ) -> None:
        """`counts` has the number of candidates in each crossing."""
        self._counts = {views: n for views, n in zip(crossings, counts, strict=True) if n}
        self._checks, self.candidates = checks, sum(self._counts.values())

    def factor(self, candidate: Candidate) -> float:
        """What its p-value is multiplied by."""
        in_crossing = len(self._counts) * self._counts.get(frozenset(candidate), self.candidates)
        return 2 * self._checks / (1 / self.candidates + 1 / in_crossing)
