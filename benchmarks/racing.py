"""What a race is judged by."""

import os
from typing import Any, NamedTuple

FASTEST = "the fastest peer"
BESIDE = os.environ.get("FASTROC_BESIDE")  # a commit that is to take turns with this one


class Timed(NamedTuple):
    """Returned by a contender that times itself, such as one in another process."""

    value: Any
    seconds: float


class Faster(NamedTuple):
    """fastroc should be at least `times` as fast as the contender named."""

    than: str
    times: float

    def judge(self, ours, theirs):
        ratio = theirs / ours
        return f"{ratio:.1f}× as fast as {self.than}", f"{self.times:g}×", ratio >= self.times


class Within(NamedTuple):
    """fastroc should take at most `share` of the time of the contender named."""

    than: str
    share: float

    def judge(self, ours, theirs):
        ratio = ours / theirs
        return f"{ratio:.2f}× the time of {self.than}", f"{self.share:g}×", ratio <= self.share


def duration(seconds):
    unit, size = next(u for u in (("s", 1), ("ms", 1e-3), ("µs", 0)) if seconds >= u[1])
    value = seconds / (size or 1e-6)
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"
