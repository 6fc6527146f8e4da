"""One row of the comparison, and how its times are taken."""

import timeit
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Row:
    work: str
    against: str
    ours: float  # seconds
    theirs: float
    goal: float

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        return (
            f"{self.work:46}{self.ours * 1e3:10.1f} ms   {self.against:30}{self.theirs * 1e3:10.0f} ms"
            f"{ratio:9.1f}×   goal {self.goal:g}×{'' if ratio >= self.goal else '   SHORT'}"
        )


def seconds(work: Callable[[], object], runs: int = 5) -> float:
    return median(timeit.repeat(work, number=1, repeat=runs))
