"""What else is asked of a model: its terms, where its variation comes from, whether it holds, and what carries over."""

from collections.abc import Iterator

from ...analysis.covariates.diagnostics import Diagnostics
from ...analysis.covariates.proposal import Proposal
from ...analysis.covariates.random_effects import RandomEffects
from ...analysis.covariates.selection import Selection
from ...analysis.covariates.side_by_side import PartitionTable, SideBySide
from ...analysis.covariates.universality import Universality
from ...analysis.covariates.variation import Variation
from ..exhibit import Exhibit, Plot, exhibits_of
from ..tables import Column, P, Table, estimate, p_value, rate, two_places
from . import findings
from .vocabulary import VERIFICATION

HARDEST = 10
SELECTION_EXPLAINED = (
    "Subject, setting and image covariates are tried in turn, then their interactions. A term is kept if it is "
    "significant, allowing for how many are tried in its block, and moves a verification rate by at least 2 points."
)
SDS_EXPLAINED = "An SD says how much the levels differ in log-odds, with the conditions allowed for."
RATIOS_EXPLAINED = (
    "The ratio is the whole model's SD over the size of the partition's mean log-odds, as in the paper's Table 3. It "
    "only rescales one SD. Whether subjects or places dominate in a partition shows in the SDs, each fitted to "
    "that partition alone."
)
UNIVERSALITY_EXPLAINED = (
    "The move is how far a covariate's effect differs between partitions, in points of the verification rate. It is "
    "universal only if that is shown to be under 2 points, and undetermined if the data cannot tell."
)
TERMS_EXPLAINED = (
    "A term carries over if it is significant for each, some two levels differ the same way in all, and none "
    "clearly the opposite way."
)
SDS = (*estimate("sd", "SD", "{:.4f}".format), Column("variance_se", "SE of the variance"))
MOVES = (P, *(Column(name, show=VERIFICATION.move) for name in ("move", "move_at_most")))


@exhibits_of.register
def _(proposal: Proposal) -> Iterator[Exhibit]:
    skipped = Table("Columns that it skips", proposal.table)
    yield Exhibit("proposal", f"The proposed model is {proposal.formula}.", tables=[skipped])


@exhibits_of.register
def _(selection: Selection) -> Iterator[Exhibit]:
    yield Exhibit(
        "selection",
        findings.of_selection(selection),
        tables=[Table("Terms chosen step by step", selection.log, *MOVES)],
        caption=SELECTION_EXPLAINED,
        method=SELECTION_EXPLAINED,
    )


@exhibits_of.register
def _(shares: Variation) -> Iterator[Exhibit]:
    yield Exhibit(
        "variation",
        findings.of_variation(shares),
        Plot(shares),
        [Table("Shares of the variation", shares.table, Column("share", show=rate), shown="folded")],
        caption="On the log-odds scale. Each block of covariates gets what it adds to those above it.",
    )


@exhibits_of.register
def _(effects: RandomEffects) -> Iterator[Exhibit]:
    table = Table("Random effects", effects.sds, *SDS, confidence=effects.confidence)
    yield Exhibit("sds", tables=[table], caption=SDS_EXPLAINED)
    if len(effects.by_partition):
        columns = (Column("mean_log_odds", "Mean log-odds", two_places), Column("ratio", show=two_places), *SDS)
        table = Table("Within each partition", effects.by_partition, *columns, confidence=effects.confidence)
        yield Exhibit("by-partition", tables=[table], caption=RATIOS_EXPLAINED, notes=effects.notes)
    yield from ranking(effects, effects.levels["grouping"].iloc[0])


def ranking(effects: RandomEffects, grouping: str) -> Iterator[Exhibit]:
    levels = effects.levels[effects.levels["grouping"] == grouping].drop(columns="grouping")
    finding = findings.of_ranking(levels, grouping)
    if not levels["effect"].any():
        yield Exhibit("ranking", finding, title="The hardest")
        return
    yield Exhibit(
        "ranking",
        finding,
        Plot(effects, grouping=grouping),
        [Table("Effects of all levels", effects.levels, shown="download")],
        caption="Below zero is harder than the conditions explain. Levels with few pairs are drawn towards zero.",
        names_samples=True,
        is_narrow=True,
    )
    columns = (*estimate("effect", show=two_places), Column("observed", show=rate))
    table = Table("The lowest estimates", levels.head(HARDEST), *columns, confidence=effects.confidence)
    yield Exhibit("hardest", tables=[table], names_samples=True, is_narrow=True)


@exhibits_of.register
def _(checks: Diagnostics) -> Iterator[Exhibit]:
    yield Exhibit("checks", findings.of_diagnostics(checks), tables=[Table("Can this fit be trusted?", checks.checks)])
    yield Exhibit(
        "calibration",
        plot=Plot(checks),
        tables=[Table("Calibration", checks.calibration, shown="download")],
        caption="Pairs are grouped by their predicted rate. A good model puts every group on the line.",
        is_narrow=True,
    )
    yield Exhibit(
        "residuals",
        plot=Plot(checks, residuals=True),
        tables=[Table("Residuals", checks.residuals, shown="download")],
        caption="A curve or a run of points outside the band would show something that the model misses.",
        is_narrow=True,
    )
    if len(checks.thin_cells):
        caption = "Merging levels, or dropping an interaction, gives them more pairs."
        yield Exhibit("thin-cells", tables=[Table("Thin cells", checks.thin_cells)], caption=caption, is_narrow=True)
    if len(checks.confounded):
        table = Table("Covariates that go together", checks.confounded, Column("correlation", show=two_places))
        caption = "At a correlation of 1, one follows from the other."
        yield Exhibit("confounded", tables=[table], caption=caption, is_narrow=True)


@exhibits_of.register
def _(verdicts: Universality) -> Iterator[Exhibit]:
    table = Table("Which covariates act alike in all", verdicts.table, *MOVES)
    yield Exhibit("universality", findings.of_universality(verdicts), tables=[table], caption=UNIVERSALITY_EXPLAINED)


@exhibits_of.register
def _(rates: PartitionTable) -> Iterator[Exhibit]:
    columns = (Column(f"{name}_rate", name, rate) for name in rates.partitions)
    table = Table("Observed verification rates", rates.table, *columns)
    yield Exhibit("partitions", tables=[table], caption="Each algorithm has one threshold for all partitions.")


@exhibits_of.register
def _(models: SideBySide) -> Iterator[Exhibit]:
    if models.strata:
        yield Exhibit(
            "strata",
            plot=Plot(models),
            tables=[Table("Means of each model", models.strata.table, shown="download")],
            caption="The same model, fitted to each, with model-based intervals that hold jointly in each block.",
        )
    columns = (Column(f"p: {name}", f"p: {name}", p_value) for name in models.names)
    table = Table("Which effects carry over", models.table, *columns)
    yield Exhibit("carry-over", findings.of_side_by_side(models), tables=[table], caption=TERMS_EXPLAINED)
