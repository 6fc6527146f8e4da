"""Which terms matter, and how each factor's levels differ."""

from typing import Any

from ....analysis.covariates.means import TECHNICAL_COLUMNS, Means, factors_of
from ....analysis.covariates.selection import OPTIMISTIC
from ... import controls
from ...findings import covariates as findings
from ...view import View
from ...widgets import detail, section, stack, table_card
from ...wording import heading
from ..page import Page
from . import request
from .rates import strata_of
from .request import bootstrap_status

TESTS_EXPLAINED = (
    "Each row tests that a term has no effect, with all others allowed for. A small p speaks against that."
)
FEW_PLACES = (
    "For a covariate of a few places, such as indoors or outdoors, a Wald p is too small. "
    "Pseudo-likelihood, under Estimation, allows for that."
)
PARTLY_TESTED = "Some cells are empty or repeat other terms, so a test covers only what can be estimated, if anything."
MEANS_EXPLAINED = (
    "The rate is that {0}, with the other conditions held equal and {1}. "
    "The average rate also takes in how subjects and "
    "places differ. The observed rate is the plain share of pairs, with nothing held equal."
)
DIFFERENCES_EXPLAINED = (
    "An odds ratio above 1 favours the first level. Its intervals hold jointly within a partition, and decide what is "
    "significant; p is the model's, for one comparison alone."
)


def content(view: View) -> list[Any]:
    fit = request.fit(view)
    kind = "Kenward-Roger F tests" if fit.estimate.kenward_roger else "Wald tests"
    tests = table_card(
        f"Which terms matter (type III {kind})",
        fit.tests,
        findings.of_tests(fit.tests),
        view.table_link("tests"),
        TESTS_EXPLAINED,
        [
            *([OPTIMISTIC] if "selected" in view.settings else []),
            *([FEW_PLACES] if len(fit.groupings) > 1 and not fit.estimate.kenward_roger else []),
            *([] if fit.design.kept.all() else [PARTLY_TESTED]),
        ],
        name="tests",
    )
    if not factors_of(fit):
        return [tests]
    status = bootstrap_status(view)
    factors = {means.factor: heading(means.factor) for means in strata_of(view).means}
    return [tests, section("Levels compared", controls.shown(view, "factor", factors)), status, detail(_levels(view))]


def _means(view: View) -> Means:
    found = {means.factor: means for means in strata_of(view).means}
    return found[view.shown("factor", list(found))]


def _levels(view: View) -> Any:
    means = _means(view)
    rows = means.rows.drop(columns=[*TECHNICAL_COLUMNS, "wide_lower", "wide_upper"]).rename(columns={"by": means.by})
    differences = means.differences.drop(columns=["se", "df"]).rename(columns={"by": means.by})
    explanation = MEANS_EXPLAINED.format(means.meaning, means.interval_kind)
    return stack(
        table_card(
            f"{heading(means.factor)}: adjusted and observed rates",
            rows,
            "",
            view.table_link("levels"),
            explanation,
            means.notes,
        ),
        table_card(
            "Differences and odds ratios",
            differences,
            "",
            view.table_link("differences"),
            DIFFERENCES_EXPLAINED,
            name="differences",
        ),
    )


TAB = Page(
    "Tests and differences",
    content,
    tables={
        "tests": lambda view: request.fit(view).tests,
        "levels": lambda view: _means(view).rows,
        "differences": lambda view: _means(view).differences,
    },
    detail=_levels,
    job=request.bootstrap,
)
