"""What was read, and how the scores and the covariates are distributed."""

from collections.abc import Iterator

from ...analysis.exploration.distributions import Distributions
from ...analysis.exploration.heat_map import HeatMap
from ...analysis.exploration.inspection import Inspection
from ...analysis.exploration.suspects import Suspects
from ...analysis.exploration.tabulation import Tabulation
from ..exhibit import Exhibit, Plot, exhibits_of
from ..tables import Column, Table, as_named, rate, score
from . import findings

CELLS_EXPLAINED = (
    "A mated pair is two samples of one subject. Each cell of probes × gallery is of exactly one kind, and only "
    "mated and non-mated pairs enter the rates: a sample compared with itself, and a pair's mirror, do not."
)
SCORES_EXPLAINED = (
    "The less the two kinds of score overlap, the better the matcher. Each curve's shares add up to 100%, and the two "
    "outer bins also hold the rare scores beyond them."
)
TILES_EXPLAINED = "A blank tile has no score: its comparisons failed, were not made, or are of a sample with itself."
CELLS = (
    *(Column(name, header) for name, header in findings.CELL_KINDS.items()),
    Column("failed_non_mated", "Failed non-mated"),
)


@exhibits_of.register
def _(histogram: Distributions) -> Iterator[Exhibit]:
    bins = Table("Score distributions", histogram.table, shown="download")
    yield Exhibit("scores", findings.of_scores(histogram), Plot(histogram), [bins], caption=SCORES_EXPLAINED)


@exhibits_of.register
def _(inspection: Inspection) -> Iterator[Exhibit]:
    empty = [
        str(name)
        for name, column in inspection.scores.items()
        if name not in ("mated", "non_mated") and not column.any()
    ]
    cells = Table("Cells", inspection.scores, *CELLS, without=empty)
    yield Exhibit("cells", tables=[cells], caption=CELLS_EXPLAINED, method=CELLS_EXPLAINED)
    if len(inspection.covariates):
        covariates = Table("All covariates", inspection.covariates, private=["values"])
        yield Exhibit("covariates", findings.of_missing(inspection), tables=[covariates])
    if inspection.joins:
        yield Exhibit(
            "joins",
            findings.of_joins(inspection),
            tables=[Table("The ids that did not join", inspection.unjoined, shown="folded")],
            title="How the tables joined",
            names_samples=True,
        )


@exhibits_of.register
def _(suspects: Suspects) -> Iterator[Exhibit]:
    sides = (
        (
            "Non-mated pairs that look most alike",
            suspects.non_mated,
            "Beats mated",
            findings.of_best_non_mated,
            "Such a pair may be one person under two ids, or twins.",
        ),
        (
            "Mated pairs that look least alike",
            suspects.mated,
            "Beaten by non-mated",
            findings.of_worst_mated,
            "A sample that keeps coming up here may be filed under the wrong subject, or be unusable.",
        ),
    )
    for title, pairs, share, finding, caption in sides:
        table = Table(title, pairs, Column("score", show=score), Column("share", share, rate))
        yield Exhibit(
            "suspects", finding(suspects), tables=[table], caption=caption, names_samples=True, is_narrow=True
        )


@exhibits_of.register
def _(tiles: HeatMap) -> Iterator[Exhibit]:
    table = Table("Tiles", tiles.table, shown="download")
    yield Exhibit(
        "matrix", findings.of_heat_map(tiles), Plot(tiles), [table], caption=TILES_EXPLAINED, names_samples=True
    )


@exhibits_of.register
def _(counts: Tabulation) -> Iterator[Exhibit]:
    table = Table("The counts", counts.table, *as_named(counts.table), shown="open" if counts.by else "folded")
    yield Exhibit("counts", findings.of_tabulation(counts), Plot(counts), [table])
