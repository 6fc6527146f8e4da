"""The covariate model: its adjusted rates, its tests, its maps and the fit itself."""

from collections.abc import Iterator
from dataclasses import replace

from ...analysis.covariates.contours import ContourMap
from ...analysis.covariates.curves import EffectCurve, WhatIf
from ...analysis.covariates.fit import Fit
from ...analysis.covariates.fitting import OPTIMISTIC
from ...analysis.covariates.means import Means, Strata
from ...analysis.covariates.model import ModelSummary
from ...analysis.covariates.settings import METHODS
from ..exhibit import Exhibit, Plot, exhibits, exhibits_of
from ..tables import Column, P, Table, degrees_of_freedom, estimate, points, rate, two_places
from ..verification.exhibits import thresholds_explained
from ..wording import heading
from . import findings, further_exhibits  # noqa: F401  (which registers its own)
from .further_exhibits import SDS

WHISKERS_EXPLAINED = (
    "The bars hold at this study's own levels of the random effects besides the subject. The thin whiskers allow for "
    "new ones, and decide which bars are heavy."
)
TESTS_EXPLAINED = (
    "Each row tests that a term has no effect, with all others allowed for. A small p speaks against that."
)
FEW_PLACES = (
    "For a covariate of a few places, such as indoors or outdoors, a Wald p is too small. "
    "Pseudo-likelihood allows for that."
)
MEANS_EXPLAINED = (
    "The rate is that {0}, with the other conditions held equal and {1}. The average rate also takes in how subjects "
    "and places differ. The observed rate is the plain share of pairs, with nothing held equal."
)
DIFFERENCES_EXPLAINED = (
    "An odds ratio above 1 favours the first level. Its intervals hold jointly within a partition, and decide what is "
    "significant; p is the model's, for one comparison alone."
)
WHAT_IF_EXPLAINED = (
    "The rate is that {0}, with a 95% interval. The average rate also takes in how subjects and places differ."
)
RATES = (
    *estimate("rate", ends=""),
    Column("wide_lower", "For new places too", rate, until="wide_upper"),
    Column("average_rate", show=rate),
    Column("observed", show=rate),
)
TECHNICAL = ("log_odds", "se", "df", "averaged")
STATISTICS = (
    Column("se", "SE"),
    Column("f", "F", two_places),
    Column("t", "t", two_places),
    Column("z", "z", two_places),
    Column("df", "df", degrees_of_freedom),
    Column("num_df", "df"),
    Column("den_df", "Denominator df", degrees_of_freedom),
    P,
)


@exhibits_of.register
def _(summary: ModelSummary) -> Iterator[Exhibit]:
    model, tests = exhibits(summary.fit)
    if summary.strata:
        yield from exhibits(summary.strata)
    yield tests
    for drawn in summary.maps:
        yield from exhibits(drawn)
    if summary.selection:
        yield from exhibits(summary.selection)
    shown = summary.strata.notes if summary.strata else ()
    yield replace(
        model,
        finding=summary.pairs.summary,
        method=f"{thresholds_explained(summary.settings)} {model.method}",
        notes=[note for note in summary.notes if note not in shown],
    )


@exhibits_of.register
def _(fit: Fit) -> Iterator[Exhibit]:
    about = f"{fit.size}, {fit.method}, log-likelihood {fit.log_likelihood:,.2f}"
    yield Exhibit(
        "model",
        tables=[
            Table(f"Coefficients ({about})", fit.table, *STATISTICS, shown="folded"),
            Table("Random effects", fit.random_table, *SDS, shown="folded"),
        ],
        title="The model",
        code=str(fit.formula),
        method=(
            f"Whether each of {fit.size} verifies is modelled by a binomial mixed model (Givens et al. 2013), "
            f"{fit.formula}, with the estimator “{METHODS[fit.method]}”."
        ),
    )
    kind = "Kenward-Roger F tests" if fit.estimate.kenward_roger else "Wald tests"
    few_places = len(fit.groupings) > 1 and not fit.estimate.kenward_roger
    yield Exhibit(
        "tests",
        findings.of_tests(fit.tests),
        tables=[Table(f"Which terms matter (type III {kind})", fit.tests, *STATISTICS)],
        caption=f"{TESTS_EXPLAINED} {FEW_PLACES}" if few_places else TESTS_EXPLAINED,
        notes=[OPTIMISTIC] if fit.formula.is_selected else [],
    )


@exhibits_of.register
def _(strata: Strata) -> Iterator[Exhibit]:
    first = strata.means[0]
    caption = [
        f"Each point is the rate with all other conditions at this study's own mix, with {first.interval_kind} in "
        "each block."
    ]
    if first.rows["wide_lower"].notna().any():
        caption.append(WHISKERS_EXPLAINED)
    if any(means.factor.endswith("_pair") for means in strata.means):
        caption.append("Pairs of levels read gallery/probe.")
    title = f"Verification rates {first.meaning}, with {first.interval_kind}"
    yield Exhibit(
        "strata",
        findings.of_strata(strata),
        Plot(strata),
        [Table(title, strata.table, *RATES, Column("by", heading(first.by or "")), without=TECHNICAL, shown="folded")],
        caption=" ".join(caption),
        method=f"Adjusted rates are least-squares means {first.meaning}, with {first.interval_kind} in each block.",
    )


@exhibits_of.register
def _(means: Means) -> Iterator[Exhibit]:
    by = Column("by", heading(means.by or ""))
    yield Exhibit(
        "levels",
        findings.of_strata(Strata(None, (means,))),
        tables=[
            Table(f"{heading(means.factor)}: adjusted and observed rates", means.rows, by, *RATES, without=TECHNICAL)
        ],
        caption=MEANS_EXPLAINED.format(means.meaning, means.interval_kind),
    )
    columns = (by, Column("difference", show=points), *estimate("odds_ratio", show=_odds_ratio), P)
    table = Table("Differences and odds ratios", means.differences, *columns, without=TECHNICAL)
    yield Exhibit("differences", tables=[table], caption=DIFFERENCES_EXPLAINED)


def _odds_ratio(ratio: float) -> str:
    return f"{ratio:#.3g}" if ratio < 100 else f"{ratio:,.0f}"


@exhibits_of.register
def _(drawn: ContourMap) -> Iterator[Exhibit]:
    yield Exhibit(
        "map",
        findings.of_contour(drawn),
        Plot(drawn),
        [Table(f"Map of {drawn.covariate}", drawn.table, shown="download")],
        caption="The cross is both samples at the median. Blank areas have too few pairs.",
        is_narrow=True,
    )


@exhibits_of.register
def _(rates: WhatIf) -> Iterator[Exhibit]:
    table = Table("The rate under those conditions", rates.table, *RATES)
    yield Exhibit("rate", tables=[table], caption=WHAT_IF_EXPLAINED.format(rates.meaning), is_narrow=True)


@exhibits_of.register
def _(curve: EffectCurve) -> Iterator[Exhibit]:
    yield Exhibit(
        "curve",
        findings.of_curve(curve),
        Plot(curve),
        [Table(f"The rate along {curve.covariate}", curve.table, shown="download")],
        caption="All other conditions keep the study's mix. The bands are 95% intervals at each value.",
        is_narrow=True,
    )
