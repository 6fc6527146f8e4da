"""The result of `check`."""

from dataclasses import dataclass

import pandas as pd

from ..result import Result
from .limits import PASS
from .settings import CheckSettings


@dataclass(frozen=True, eq=False)
class Check(Result):
    """Whether an algorithm meets its limits. As a condition it is true only if it passes.

    Attributes
    ----------
    verdict : str
        "pass" if all limits pass, "fail" if any fails, and else "undecided".
    threshold : float
        At which the rates are given, in the algorithm's own units.
    fnmr : float
        That of all pairs there, whether or not it has a limit.
    lenient_threshold : float or None
        Where a limit on the FMR left the threshold open: the most lenient one at which the FMR does not fail. The
        FNMR's lower bounds are taken there.
    baseline_threshold : float or None
        The baseline's own threshold.
    table, rows : pandas.DataFrame
        A row for each limit and `group`, which is missing for all pairs. The `measure` is "fmr" or "fnmr", alone or
        with "_ratio" or "_difference". Its value is the `rate`. The `verdict` is a pass if the one-sided `upper` bound
        is within the `limit`, and a fail if the `lower` one, which allows for the number of limits, is beyond it. An
        undecided limit has the `subjects_needed` in its group for an 80% chance to pass or, if no number will do, the
        `subjects_to_fail`. An `obstacle` keeps it from passing whatever its bound is. The `correlation` is for `plan`.
    ungrouped : dict
        For each covariate, how many mated pairs are in none of its groups.

    Examples
    --------
    >>> checked = scorelens.check(scorelens.load_example(), max_fmr=0.01, max_fnmr=0.2)
    >>> checked.verdict, bool(checked)
    ('undecided', False)
    >>> checked.table["verdict"].tolist()
    ['pass', 'undecided']
    """

    KEYS = ("verdict", "algorithm", "threshold", "lenient_threshold", "baseline_threshold", "rows", "ungrouped")

    verdict: str
    algorithm: str
    threshold: float
    lenient_threshold: float | None
    baseline_threshold: float | None
    fnmr: float
    distance: bool
    accept_equal: bool
    rows: pd.DataFrame
    ungrouped: dict[str, int]
    has_dropped: bool  # whether failed comparisons were left out
    settings: CheckSettings

    def __bool__(self) -> bool:
        return self.verdict == PASS
