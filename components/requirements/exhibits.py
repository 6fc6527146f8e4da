"""The verdict with each limit's bounds, and a planned study's size."""

from collections.abc import Iterator

from ...analysis.requirements.plan import Plan
from ...analysis.requirements.results import Check
from ...analysis.wording import exactly
from ..exhibit import Exhibit, Plot, exhibits_of
from ..tables import Column, Table
from ..wording import target
from . import findings
from .measures import MEASURES, digits

RULE = (
    "A limit passes if the one-sided {level} upper bound is within it, and fails if the lower bound is beyond it. Any "
    "one failure fails the whole, so the lower bounds allow for the number of limits. A bar may run off the edge."
)
METHOD = "The bounds treat a subject and not a pair as the unit. A pair is in a group when both its samples are."
SEARCHED = (
    "The threshold {threshold} is the most lenient one at which the FMR passes or, where none can pass, at which the "
    "observed FMR is within the limit. The FNMR's lower bounds are taken at {lenient}, the most lenient one at which "
    "the FMR does not fail."
)
RATIO = (
    "A ratio is a group's rate over the overall one. The overall FMR includes the pairs between groups, which often "
    "match less than those within one."
)
NEEDED = (
    "The subjects needed are all those of the row, for an 80% chance to pass if the true rates are the observed ones."
)
PLAN_EXPLAINED = (
    "The first row is the plan. The others show how much depends on the true rate. It holds at a fixed threshold, for "
    "one limit: for a limit by group, each group needs so many subjects."
)


@exhibits_of.register
def _(check: Check) -> Iterator[Exhibit]:
    rows, rule = check.rows, RULE.format(level=target(check.settings.confidence))
    yield Exhibit(
        "verdict",
        findings.of_check(check),
        Plot(check),
        caption=rule,
        method=METHOD,
        height=min(130 + 28 * len(rows[["by", "group"]].drop_duplicates()), 900),
    )
    explained = [f"The threshold is {exactly(check.threshold)}."]
    if check.lenient_threshold is not None:
        explained = [SEARCHED.format(threshold=exactly(check.threshold), lenient=exactly(check.lenient_threshold))]
    if check.baseline_threshold is not None:
        own = exactly(rows["threshold"].iloc[-1])
        explained.append(f"The differences are at {own}, against the baseline's {exactly(check.baseline_threshold)}.")
    if check.settings.max_ratio:
        explained.append(RATIO)
    if rows["subjects_needed"].notna().any():
        explained.append(NEEDED)
    yield Exhibit("limits", tables=[_limits(check)], caption=" ".join(explained), notes=check.notes)


def _limits(check: Check) -> Table:
    def by_measure(name: str, header: str) -> Column:
        return Column(name, header, by_row=lambda row: MEASURES[row["measure"]].show)

    return Table(
        f"Each limit of {check.algorithm}",
        check.rows,
        Column("measure", show=lambda name: MEASURES[name].title),
        by_measure("rate", "Observed"),
        by_measure("lower", "Lower bound"),
        by_measure("upper", "Upper bound"),
        by_measure("limit", "Limit"),
        Column("correlation", show=lambda value: digits(value, 2)),
        Column("group", missing="Overall"),
        without=("obstacle", "threshold"),
    )


@exhibits_of.register
def _(plan: Plan) -> Iterator[Exhibit]:
    rate = Column("rate", f"True {plan.settings.measure.upper()}", MEASURES["fmr"].show)
    table = Table("Subjects for an 80% chance to pass", plan.rows, rate, Column("pairs", show="{:,.0f}".format))
    yield Exhibit("plan", findings.of_plan(plan), tables=[table], caption=PLAN_EXPLAINED)
