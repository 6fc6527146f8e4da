"""The verdict with its differences, where two algorithms disagree, and each one's rates by condition."""

import math
from collections.abc import Iterator

from ...analysis.comparison.conditions import ObservedRates
from ...analysis.comparison.results import Comparison, Disagreement
from ...analysis.intervals import PRACTICAL_FACTOR, PRACTICAL_GAP
from ..exhibit import Exhibit, Plot, exhibits_of, intervals_explained
from ..tables import Column, Table, estimate, is_shown, points, rate, score, small_rate
from ..wording import MEASURES
from . import findings

DIFFERENCES_EXPLAINED = (
    "Each two algorithms are measured on the pairs that both have, and on the same resamples. "
    "One is called better where the interval of the difference leaves out zero. They are alike where it shows the "
    f"difference to be below a factor of {PRACTICAL_FACTOR:g} in an error rate, or {100 * PRACTICAL_GAP:g} points at "
    "rank 1."
)
CONDITIONS_EXPLAINED = (
    "The rates by condition are observed ones, at the thresholds as they were set, and allow for no other condition. "
    "A lead is over the algorithm that verifies most, and the leads' intervals hold jointly."
)


@exhibits_of.register
def _(comparison: Comparison) -> Iterator[Exhibit]:
    everything = Table("Paired differences", comparison.table, shown="download")
    yield Exhibit(
        "verdict", comparison.verdict, Plot(comparison), [everything], method=DIFFERENCES_EXPLAINED, is_narrow=True
    )
    settings, is_one_of_several = comparison.settings, len(comparison.comparisons) > 1
    for pair in comparison.comparisons:
        table = Table(
            f"{pair.first} less {pair.second}",
            pair.differences,
            Column("measure", show=MEASURES.__getitem__),
            Column("first_rate", pair.first, _any_rate),
            Column("second_rate", pair.second, _any_rate),
            *estimate("difference", show=_gap),
            confidence=settings.confidence,
        )
        caption = [findings.of_thresholds(pair), DIFFERENCES_EXPLAINED, intervals_explained(settings)]
        if settings.bootstrap and len(comparison.table) > 1:
            caption.append("They hold jointly for all measures and algorithms.")
        finding = pair.verdict if is_one_of_several else ""
        yield Exhibit("differences", finding, tables=[table], caption=" ".join(caption).strip())


def _any_rate(value: float) -> str:
    return small_rate(value) if value < 0.01 else rate(value)


def _gap(gap: float) -> str:
    """FMRs may differ by far less than a hundredth of a point."""
    return (
        f"{100 * gap:+.{1 - math.floor(math.log10(abs(100 * gap)))}f} points"
        if 1e-12 < abs(gap) < 1e-3
        else points(gap)
    )


@exhibits_of.register
def _(disagreement: Disagreement) -> Iterator[Exhibit]:
    scores = (Column("first_score", show=score), Column("second_score", show=score))
    listing = Table("The mated pairs that only one accepts", disagreement.table, *scores, shown="folded")
    finding = findings.of_disagreement(disagreement)
    yield Exhibit("disagreement", finding, Plot(disagreement), [listing], names_samples=True)


@exhibits_of.register
def _(rates: ObservedRates) -> Iterator[Exhibit]:
    columns = (*estimate("rate", ends=""), *estimate("lead", show=points), Column("ahead_of_best", show=is_shown))
    title, confidence = f"Verification rate by {rates.by}", rates.settings.confidence
    yield Exhibit(
        "conditions-compared",
        findings.of_conditions(rates),
        Plot(rates),
        [Table(title, rates.table, *columns, shown="folded", confidence=confidence)],
        caption=f"{CONDITIONS_EXPLAINED} {intervals_explained(rates.settings)}",
        method=CONDITIONS_EXPLAINED,
        height=min(150 + 16 * len(rates.table), 700),
    )
