"""The covariate model: its adjusted rates, its tests, its maps and the fit itself."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from ...analysis.covariates.contours import ContourMap
from ...analysis.covariates.curves import EffectCurve, WhatIf
from ...analysis.covariates.false_matches.fit import FalseMatchFit
from ...analysis.covariates.fit import Fit
from ...analysis.covariates.fitting import OPTIMISTIC
from ...analysis.covariates.means import Means, Strata
from ...analysis.covariates.proposal import StandsFor
from ...analysis.covariates.rate_model import RateModel
from ...analysis.covariates.settings import METHODS
from ...analysis.covariates.summary import ModelSummary
from ..exhibit import Exhibit, Plot, exhibits, exhibits_of
from ..tables import Column, P, Table, degrees_of_freedom, estimate, p_value, points, two_places
from ..verification.exhibits import thresholds_explained
from ..wording import heading, interval_name
from . import false_matches, findings, further_exhibits  # noqa: F401  (which register their own)
from .further_exhibits import SDS
from .vocabulary import vocabulary

WHISKERS_EXPLAINED = (
    "The bars hold at this study's own levels of the random effects besides the subject. The thin whiskers allow for "
    "new ones: they decide which bars are heavy, and sentences and tables give them."
)
TESTS_EXPLAINED = (
    "Each row tests that a term has no effect, with all others allowed for. A small p speaks against that, and Holm's "
    "allows for the number of terms. Where none is shown, the move is the most that the data leave room for."
)
FEW_PLACES = (
    "For a covariate of a few places, such as indoors or outdoors, a Wald p is too small. "
    "Pseudo-likelihood allows for that."
)
LEAVING_OUT = (
    "Pairs that share a subject are not independent, so the uncertainty comes from leaving out one subject at a time, "
    "with all its pairs."
)
AVERAGE_EXPLAINED = "The average rate also takes in how subjects and places differ. "
MEANS_EXPLAINED = (
    "The {rate} is that {meaning}, with the other conditions held equal and {intervals}. {average}The observed rate is "
    "the plain share of pairs, with nothing held equal."
)
DIFFERENCES_EXPLAINED = (
    "An odds ratio above 1 means a higher rate at the first level. Its intervals hold jointly within a partition, "
    "and decide what is significant if the factor's own test is; p is the model's, for one comparison alone."
)
WHAT_IF_EXPLAINED = (
    "The {rate} is that {meaning}. {average}The observed rate is that of the pairs with these levels and with numbers "
    "near these, with nothing held equal."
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
    Column("p_holm", "p (Holm)", p_value),
)


def rates_table(title: str, rates: pd.DataFrame, of: Means | WhatIf, by: str | None = None, **more: Any) -> Table:
    """Adjusted rates, with the wider interval where there are two. Their CSV file has both."""
    is_wide, words = "wide_lower" in rates and rates["wide_lower"].notna().any(), vocabulary(of)
    columns = (
        *estimate("rate", "FMR" if of.of_false_matches else "", words.adjusted, ends="wide_" if is_wide else ""),
        Column("average_rate", show=words.adjusted),
        Column("observed", show=words.observed),
        Column("by", heading(by or "")),
    )
    without = (
        *TECHNICAL,
        *(("lower", "upper") if is_wide else ()),
        *(("average_rate",) if of.of_false_matches else ()),
    )
    return Table(title, rates, *columns, without=without, confidence=of.confidence, **more)


@exhibits_of.register
def _(summary: ModelSummary) -> Iterator[Exhibit]:
    model, tests = exhibits(summary.fit)
    shown: list[str] = []
    if summary.strata:
        (rates,) = exhibits(summary.strata)
        shown = [*(note for note in summary.notes if isinstance(note, StandsFor)), *rates.notes]
        yield replace(rates, notes=shown)
    yield tests
    for part in (summary.group_map, *summary.maps, summary.frequent, summary.selection):
        yield from exhibits(part) if part else ()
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
            Table("Random effects", fit.random_table, *SDS, shown="folded", confidence=fit.confidence),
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
    yield _tests(fit, kind, f"{TESTS_EXPLAINED} {FEW_PLACES}" if few_places else TESTS_EXPLAINED)


@exhibits_of.register
def _(fit: FalseMatchFit) -> Iterator[Exhibit]:
    yield Exhibit(
        "model",
        tables=[Table(f"Coefficients ({fit.size})", fit.table, *STATISTICS, shown="folded")],
        title="The model",
        code=str(fit.formula),
        method=f"Whether each of {fit.size} matches is modelled by a logistic regression, {fit.formula}. {LEAVING_OUT}",
    )
    yield _tests(fit, "F tests", f"{TESTS_EXPLAINED} {LEAVING_OUT}")


def _tests(fit: RateModel, kind: str, caption: str) -> Exhibit:
    words = vocabulary(fit)
    columns = (*STATISTICS, Column("move_at_most", show=words.move))
    return Exhibit(
        "tests",
        findings.of_tests(fit.verdicts, fit.alpha, words),
        tables=[Table(f"Which terms matter (type III {kind})", fit.verdicts.drop(columns="variables"), *columns)],
        caption=caption,
        notes=[OPTIMISTIC] if fit.formula.is_selected else [],
    )


@exhibits_of.register
def _(strata: Strata) -> Iterator[Exhibit]:
    first = strata.means[0]
    words = vocabulary(first)
    caption = [
        f"Each point is the {words.rate} with all other conditions at this study's own mix, with "
        f"{first.interval_kind} in each block."
    ]
    if first.rows["wide_lower"].notna().any():
        caption.append(WHISKERS_EXPLAINED)
    if any(means.factor.endswith("_pair") for means in strata.means):
        caption.append("Pairs of levels read gallery/probe.")
    title = f"{words.axis}s {first.meaning}, with {first.interval_kind}"
    means = "predicted probabilities" if first.of_false_matches else "least-squares means"
    yield Exhibit(
        "strata",
        findings.of_strata(strata),
        Plot(strata),
        [rates_table(title, strata.table, first, first.by, shown="folded")],
        caption=" ".join(caption),
        method=f"Adjusted rates are {means} {first.meaning}, with {first.interval_kind} in each block.",
    )


@exhibits_of.register
def _(means: Means) -> Iterator[Exhibit]:
    by = Column("by", heading(means.by or ""))
    yield Exhibit(
        "levels",
        findings.of_strata(Strata(None, (means,))),
        tables=[rates_table(f"{heading(means.factor)}: adjusted and observed rates", means.rows, means, means.by)],
        caption=_explained(MEANS_EXPLAINED, means, intervals=means.interval_kind),
    )
    columns = (by, Column("difference", show=points), *estimate("odds_ratio", show=_odds_ratio), P)
    without = (*TECHNICAL, "difference") if means.of_false_matches else TECHNICAL  # which in points would be all zeros
    table = Table(
        "Differences and odds ratios", means.differences, *columns, without=without, confidence=means.confidence
    )
    yield Exhibit("differences", tables=[table], caption=DIFFERENCES_EXPLAINED)


def _explained(caption: str, rates: Means | WhatIf, **more: str) -> str:
    average = "" if rates.of_false_matches else AVERAGE_EXPLAINED
    return caption.format(rate=vocabulary(rates).rate, meaning=rates.meaning, average=average, **more)


def _odds_ratio(ratio: float) -> str:
    return f"{ratio:#.3g}" if ratio < 100 else f"{ratio:,.0f}"


@exhibits_of.register
def _(drawn: ContourMap) -> Iterator[Exhibit]:
    yield Exhibit(
        "map",
        findings.of_contour(drawn),
        Plot(drawn),
        [Table(f"Map of {drawn.covariate}", drawn.table, shown="download")],
        caption=(
            "The cross is both samples at the median. The map is faded where the data cannot tell the odds from those "
            f"there, by {interval_name(drawn.confidence)}s that hold for all points at once. Blank areas have too few "
            "pairs."
        ),
        is_narrow=True,
    )


@exhibits_of.register
def _(rates: WhatIf) -> Iterator[Exhibit]:
    table, caption = (
        rates_table("The rate under those conditions", rates.table, rates),
        _explained(WHAT_IF_EXPLAINED, rates),
    )
    yield Exhibit("rate", findings.of_what_if(rates), tables=[table], caption=caption)


@exhibits_of.register
def _(curve: EffectCurve) -> Iterator[Exhibit]:
    yield Exhibit(
        "curve",
        findings.of_curve(curve),
        Plot(curve),
        [Table(f"The rate along {curve.covariate}", curve.table, shown="download")],
        caption=f"The other conditions keep their mix. The band is a {interval_name(curve.confidence)} at each value.",
    )
