"""The verdict with its differences, where two algorithms disagree, and each one's rates by condition."""

from collections.abc import Iterator

from ...analysis.comparison.conditions import ObservedRates
from ...analysis.comparison.results import Comparison, Disagreement
from ..exhibit import Exhibit, Plot, exhibits_of, intervals_explained
from ..tables import Column, Table, estimate, points, rate, score
from ..wording import MEASURES
from . import findings

DIFFERENCES_EXPLAINED = (
    "Each two algorithms are measured on the pairs that both have, and on the same resamples. "
    "One is called better where the interval of the difference leaves out zero."
)
CONDITIONS_EXPLAINED = "The rates by condition are plain ones, which allow for no other condition."


@exhibits_of.register
def _(comparison: Comparison) -> Iterator[Exhibit]:
    everything = Table("Paired differences", comparison.table, shown="download")
    yield Exhibit(
        "verdict", comparison.verdict, Plot(comparison), [everything], method=DIFFERENCES_EXPLAINED, is_narrow=True
    )
    for pair in comparison.comparisons:
        table = Table(
            f"{pair.first} less {pair.second}",
            pair.differences,
            Column("measure", show=MEASURES.__getitem__),
            Column("first_rate", pair.first, rate),
            Column("second_rate", pair.second, rate),
            *estimate("difference", show=points),
        )
        caption = f"{DIFFERENCES_EXPLAINED} {intervals_explained(comparison.settings)}"
        yield Exhibit(
            "differences", pair.verdict if len(comparison.comparisons) > 1 else "", tables=[table], caption=caption
        )


@exhibits_of.register
def _(disagreement: Disagreement) -> Iterator[Exhibit]:
    scores = (Column("first_score", show=score), Column("second_score", show=score))
    listing = Table("The mated pairs that only one accepts", disagreement.table, *scores, shown="folded")
    finding = findings.of_disagreement(disagreement)
    yield Exhibit("disagreement", finding, Plot(disagreement), [listing], names_samples=True)


@exhibits_of.register
def _(rates: ObservedRates) -> Iterator[Exhibit]:
    yield Exhibit(
        "conditions-compared",
        findings.of_conditions(rates),
        Plot(rates),
        [Table(f"Verification rate by {rates.by}", rates.table, *estimate("rate", ends=""), shown="folded")],
        caption=f"{CONDITIONS_EXPLAINED} {intervals_explained(rates.settings)}",
        method=CONDITIONS_EXPLAINED,
        height=min(150 + 16 * len(rates.table), 700),
    )
