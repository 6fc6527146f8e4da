"""The Python calls for requirements."""

from ..calling import Rate, SomeNames, called, documented
from ..defaults import DEFAULT_CONFIDENCE, RATE_REPLICATES
from ..study.study import Study
from . import check as checking
from . import plan as sizing
from .plan import Plan
from .results import Check
from .settings import CheckSettings, PlanSettings


@documented(CheckSettings)
def check(
    study: Study,
    max_fmr: Rate | None = None,
    max_fnmr: Rate | None = None,
    *,
    max_ratio: float | None = None,
    preset: str | None = None,
    by: SomeNames = (),
    in_groups: str | None = None,
    confidence: Rate | None = None,
    threshold: float | None = None,
    set_on: str | None = None,
    fmr: Rate | None = None,
    baseline: str | None = None,
    margin: Rate | None = None,
    fmr_margin: Rate | None = None,
    failures: str = "reject",
    algorithm: str | None = None,
    partition: str | None = None,
    bootstrap: int = RATE_REPLICATES,
    seed: int = 0,
) -> Check:
    """Say whether an algorithm meets limits on its FMR and FNMR: overall, by group, or against a baseline.

    A limit passes if the one-sided upper bound is within it, and fails if the lower bound is beyond it. Without a
    `threshold`, the rates are judged at the most lenient one at which the FMR passes.

    Parameters
    ----------
    study : Study
        The scores, as `load` gives them. They must say whose samples were compared.
    {settings}

    Returns
    -------
    Check
        The `verdict`, which is "pass", "fail" or "undecided", and a row for each limit.

    Examples
    --------
    >>> study = scorelens.load_example()
    >>> scorelens.check(study, max_fmr=0.05, max_fnmr=0.3, by="gender").verdict
    'pass'
    >>> scorelens.check(study, max_fmr="1%", max_fnmr="5%").verdict
    'fail'
    >>> scorelens.check(scorelens.load_example("orl"), fmr=0.01, baseline="LRPCA", margin=0.02).verdict
    'pass'
    """
    return called(checking.check, CheckSettings, locals())


@documented(PlanSettings)
def plan(
    limit: Rate,
    expected: Rate,
    pairs_per_subject: float = 1,
    correlation: Rate | None = None,
    *,
    measure: str = "fnmr",
    confidence: Rate = DEFAULT_CONFIDENCE,
) -> Plan:
    """Say how many subjects give a study an 80% chance to pass a limit at a fixed threshold. It takes no scores.

    Parameters
    ----------
    {settings}

    Returns
    -------
    Plan
        The `subjects_needed`. For a limit by group, each group needs so many.

    Examples
    --------
    >>> scorelens.plan(limit=0.05, expected=0).subjects_needed
    59
    >>> scorelens.plan(limit=0.05, expected=0.03, pairs_per_subject=5, correlation=0.2).subjects_needed < 400
    True
    >>> scorelens.plan(limit=0.05, expected=0.06).subjects_needed is None
    True
    """
    return sizing.plan(PlanSettings.of(**locals()))
