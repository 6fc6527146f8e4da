"""The ranks, and the open-set rates."""

from collections.abc import Iterator

from ...analysis.searches.identification import TABLE_RANKS, Identification
from ..exhibit import Exhibit, Plot, exhibits_of, intervals_explained
from ..tables import THRESHOLD, Column, Table, estimate, rate
from ..wording import target
from . import findings

OPEN_SET_EXPLAINED = (
    "FPIR is the share of searches with no mate that return any candidate above the threshold. FNIR is the share of "
    "searches with a mate that do not return it above the threshold and within the rank."
)
GROUPS_EXPLAINED = (
    "A search is in the group of its probe, and is of the whole gallery. All groups share the thresholds. The FPIR "
    "also depends on how many of the gallery are of the probe's group."
)
RANKS = (
    Column("rank1_correct", "Rank-1 correct"),
    *estimate("rank1_rate", "Rank-1 rate", ends="rank1_"),
    *(Column(f"rank{rank}_rate", f"Rank-{rank} rate", rate) for rank in TABLE_RANKS),
)
OPEN_SET = (
    Column("fpir_target", "Target FPIR", target),
    THRESHOLD,
    *estimate("fpir", "FPIR"),
    *estimate("fnir", "FNIR"),
)


@exhibits_of.register
def _(ranks: Identification) -> Iterator[Exhibit]:
    has_open_set, confidence = not ranks.open_set.empty, ranks.settings.confidence
    yield Exhibit(
        "cmc",
        findings.of_identification(ranks),
        Plot(ranks),
        [Table("CMC", ranks.curves, shown="download")],
        method=f"In a search, a subject has the best of its scores, and a tie counts {ranks.settings.ties} the mate.",
        is_narrow=has_open_set,
    )
    if has_open_set:
        curves = Table("Open-set curves", ranks.open_set_curves, shown="download")
        plot = Plot(ranks, open_set=True)
        yield Exhibit(
            "open-set", findings.of_open_set(ranks), plot, [curves], caption="Lower is better.", is_narrow=True
        )
    table = Table("Ranks", ranks.table, *RANKS, confidence=confidence)
    yield Exhibit("ranks", tables=[table], caption=intervals_explained(ranks.settings), notes=ranks.notes)
    if has_open_set:
        points = Table("Open set", ranks.open_set, *OPEN_SET, confidence=confidence)
        yield Exhibit("open-points", tables=[points], caption=OPEN_SET_EXPLAINED)
    if ranks.algorithms[0].groups:
        # The two error rates need the room.
        hidden = ("rank1_rate", "rank1_lower", "false_positives", "misses") if has_open_set else ()
        columns = (*RANKS, *OPEN_SET, Column("without_mate", "With no mate"))
        table = Table(f"Searches by {ranks.settings.by}", ranks.groups, *columns, without=hidden, confidence=confidence)
        plot = Plot(ranks, open_set=has_open_set, by_group=True)
        yield Exhibit("search-groups", findings.of_groups(ranks), plot, [table], caption=GROUPS_EXPLAINED)
