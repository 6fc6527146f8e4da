"""The curves of error against discard, and each measure's gain."""

from collections.abc import Iterator

from ...analysis.quality.discards import Discards
from ..exhibit import Exhibit, Plot, exhibits_of, intervals_explained
from ..tables import Table, estimate
from . import findings

GAIN_EXPLAINED = (
    "The gain is how much of the way from random (0%) to ideal (100%) a curve gets, while up to 20% are discarded."
)
COLUMNS = (
    *estimate("fnmr", "FNMR"),
    *estimate("fnmr_after", "After discarding 20%"),
    *estimate("gain", show="{:.0%}".format),
)


@exhibits_of.register
def _(discards: Discards) -> Iterator[Exhibit]:
    confidence = discards.settings.confidence
    unused = [] if discards.table["without_value"].any() else ["without_value"]
    joint = " Those of the gains hold jointly." if discards.settings.bootstrap and len(discards.table) > 1 else ""
    order = (
        f"Mated pairs are discarded from the {'highest' if discards.settings.lower_is_better else 'lowest'} value of a "
        "measure on, a pair being as good as its worse sample. The threshold stays where it is."
    )
    yield Exhibit(
        "discard",
        findings.of_discards(discards),
        Plot(discards),
        [Table("Error against discard", discards.curves, shown="download")],
        caption=f"{order} A useless measure follows the random line, and a perfect one the ideal.",
        method=f"{order} {GAIN_EXPLAINED}",
    )
    yield Exhibit(
        "quality",
        tables=[
            Table("Which measures predict failure", discards.table, *COLUMNS, without=unused, confidence=confidence)
        ],
        caption=f"{GAIN_EXPLAINED} {intervals_explained(discards.settings)}{joint}",
        notes=discards.notes,
    )
