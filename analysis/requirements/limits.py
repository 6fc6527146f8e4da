"""One limit, and the verdict on it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..intervals import FEW_SUBJECTS
from .planning import LOWER, UPPER, decides, least
from .quantities import Quantity
from .scopes import Scope

PASS, FAIL, UNDECIDED = "pass", "fail", "undecided"
NO_PAIRS, FEW = "there are no pairs to judge", f"there are under {FEW_SUBJECTS} subjects"
# Larger studies are tried in steps of 2%, up to a million times the subjects.
STEP, MOST_STEPS = 1.02, 700


@dataclass(frozen=True, eq=False)
class Limit:
    measure: str  # "fmr" or "fnmr", alone or with "_ratio" or "_difference"
    scope: Scope
    quantity: Quantity
    limit: float
    threshold: float  # in the algorithm's own units
    obstacle: str = ""  # why it cannot pass, whatever its bound is
    correlation: float = np.nan

    def judged(self, levels: tuple[float, float]) -> dict[str, Any]:
        """Give its row, with the lower and the upper bound at these levels."""
        subjects = self.scope.pairs.subjects(self.measure.partition("_")[0])
        lower, upper = (self.quantity.bound(side, levels[side]) for side in (LOWER, UPPER))
        obstacle = self.obstacle
        if subjects < FEW_SUBJECTS:
            obstacle = obstacle or (FEW if subjects else NO_PAIRS)
        if decides(lower, LOWER, self.limit):
            verdict = FAIL
        elif decides(upper, UPPER, self.limit) and not obstacle:
            verdict = PASS
        else:
            verdict = UNDECIDED
        to_pass = to_fail = None
        if verdict == UNDECIDED and subjects and not self.obstacle:
            to_pass = self._subjects_for(UPPER, levels[UPPER], subjects)
            to_fail = None if to_pass else self._subjects_for(LOWER, levels[LOWER], subjects)
        return {
            "measure": self.measure,
            "by": self.scope.by,
            "group": self.scope.group,
            "subjects": subjects,
            "rate": self.quantity.value,
            "lower": lower,
            "upper": upper,
            "limit": self.limit,
            "verdict": verdict,
            "subjects_needed": to_pass,
            "subjects_to_fail": to_fail,
            "obstacle": obstacle if obstacle and verdict == UNDECIDED else None,
            "threshold": self.threshold,
            "correlation": self.correlation,
        }

    def _subjects_for(self, side: int, level: float, subjects: int) -> int | None:
        def is_enough(steps: int) -> bool:
            return decides(self.quantity.foreseen(STEP**steps, side, level), side, self.limit)

        steps = least(is_enough, 1, MOST_STEPS)
        return steps and max(math.ceil(subjects * STEP**steps), FEW_SUBJECTS)
