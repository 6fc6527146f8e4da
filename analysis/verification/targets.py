"""Where a user wants the thresholds, and what else decides the error rates."""

import math
from dataclasses import dataclass

from ..errors import InputError, unknown

FAILURES = ("reject", "drop")


@dataclass(frozen=True)
class Targets:
    fmr: tuple[float, ...] = ()
    fnmr: tuple[float, ...] = ()
    thresholds: tuple[float, ...] = ()  # in the algorithm's own units
    set_on: str | None = None  # the partition on which the target rates are met
    failures: str = FAILURES[0]

    def __post_init__(self) -> None:
        for name, targets in (("FMR", self.fmr), ("FNMR", self.fnmr)):
            for target in targets:
                check_rate(name, target)
        if not self.fmr + self.fnmr + self.thresholds:
            raise InputError("Give at least one target FMR, target FNMR or threshold.")
        if not all(map(math.isfinite, self.thresholds)):
            raise InputError("A threshold must be a finite number.")
        if self.failures not in FAILURES:
            raise unknown("way to count failures", self.failures, FAILURES)

    @property
    def wishes(self) -> list[tuple[str, float]]:
        """Each with its kind, in the order of the results."""
        kinds = {"fmr": self.fmr, "fnmr": self.fnmr, "threshold": self.thresholds}
        return [(kind, float(value)) for kind, values in kinds.items() for value in values]

    def only(self, purpose: str) -> tuple[str, float]:
        if len(self.wishes) > 1:
            raise InputError(f"{purpose} takes one target FMR, target FNMR or threshold.")
        return self.wishes[0]


def check_rate(name: str, target: float) -> None:
    if not 0 <= target < 1:
        raise InputError(f"A target {name} is a fraction from 0 to below 1, such as 0.001 for 0.1%. {target:g} is not.")


@dataclass(frozen=True)
class Costs:
    """Of the detection cost function, as in NIST's speaker recognition evaluations."""

    prior: float = 0.01  # of a mated pair
    miss: float = 1.0
    false_match: float = 1.0

    def __post_init__(self) -> None:
        if not (0 < self.prior < 1 and 0 < self.miss < math.inf and 0 < self.false_match < math.inf):
            raise InputError("The detection cost takes a prior between 0 and 1, and costs above 0.")
