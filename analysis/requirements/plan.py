"""The size of a study that is yet to be made."""

from dataclasses import dataclass

import pandas as pd

from ..errors import InputError, blaming
from ..intervals import FEW_SUBJECTS, RateEstimate, small_sample_factor
from ..result import Result
from ..verification.false_matches import CLUSTERING_SHOWN_BY, LARGEST_ASSUMED_CLUSTER, with_unseen_subject
from .planning import UPPER, bound, least, unlucky
from .settings import USUAL_CORRELATION, PlanSettings

MOST_SUBJECTS = 10**9
CORRELATION_BY_RATE = 0.75  # the power of the rate with which it grows, for normal scores
# Nobody knows the rate ahead, so the plan also shows these multiples of the expected one.
OTHER_RATES = (0.5, 0.75, 1.25, 1.5)


@dataclass(frozen=True, eq=False)
class Plan(Result):
    """How many subjects give a study an 80% chance to pass a limit.

    Attributes
    ----------
    subjects_needed : int or None
        None if no number will do.
    table, rows : pandas.DataFrame
        The `subjects_needed` and their `pairs` at the expected `rate`, in the first row, and at some rates around it.
    correlation : float
        The one that was given, or assumed.

    Examples
    --------
    >>> scorelens.plan(0.05, 0.03).table["rate"].round(4).tolist()
    [0.03, 0.015, 0.0225, 0.0375, 0.045]
    """

    KEYS = ("subjects_needed", "correlation", "rows")

    subjects_needed: int | None
    correlation: float
    rows: pd.DataFrame
    settings: PlanSettings


def plan(settings: PlanSettings) -> Plan:
    limit, expected, correlation = settings.limit, settings.expected, settings.correlation
    if limit is None or expected is None:
        with blaming("limit" if limit is None else "expected"):
            raise InputError("A plan needs the limit and the expected rate, as in --limit 5% --expected 3%.")
    notes = []
    if correlation is None:
        # For an FMR, this says that the subjects' own rates have an SD as large as their mean.
        correlation = USUAL_CORRELATION if settings.measure == "fnmr" else expected
        if settings.measure == "fmr" or settings.pairs_per_subject > 1:
            notes.append("The correlation is a guess. A check of a small study gives a better one, for each rate.")

    def needed(rate: float) -> int | None:
        def passes(subjects: int) -> bool:
            outcome = unlucky(_expected(settings, subjects, rate, correlation), UPPER)
            return bound(outcome, UPPER, settings.confidence) <= limit

        return least(passes, FEW_SUBJECTS, MOST_SUBJECTS) if rate < limit else None

    rates = dict.fromkeys(min(multiple * expected, 1) for multiple in (1, *OTHER_RATES))
    sizes = list(map(needed, rates))
    pairs = [size and round(_expected(settings, size, 0, 0).trials) for size in sizes]
    rows = pd.DataFrame(
        {"rate": list(rates), "subjects_needed": pd.array(sizes, "Int64"), "pairs": pd.array(pairs, "Float64")}
    )
    return Plan(sizes[0], correlation, rows, settings, notes=notes)


def _expected(settings: PlanSettings, subjects: int, rate: float, correlation: float) -> RateEstimate:
    """The errors that so many subjects are expected to give, with the variance that `check` would find."""
    each = settings.pairs_per_subject
    if settings.measure == "fnmr":
        trials = subjects * each
        design_effect = min((1 + (each - 1) * correlation) * small_sample_factor(subjects), each)
        return RateEstimate(rate * trials, trials, design_effect * trials * rate * (1 - rate), each)
    trials, factor = each * subjects * (subjects - 1) / 2, small_sample_factor(subjects / 2)
    linked = 2 * (each * (subjects - 1) - 1) * correlation  # to the other pairs of both its subjects
    # How false matches cluster is read at a looser threshold, where the correlation has grown with the rate.
    looser = max(min(CLUSTERING_SHOWN_BY / trials, 0.1) / rate, 1) if rate else 1
    cluster = max(min(each, LARGEST_ASSUMED_CLUSTER), 1 + linked * looser**CORRELATION_BY_RATE)
    variance = (1 + linked) * factor * trials * rate * (1 - rate)
    return with_unseen_subject(RateEstimate(rate * trials, trials, variance, cluster * factor))
