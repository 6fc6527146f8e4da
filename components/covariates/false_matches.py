"""What only a model of false matches shows: the map of groups, and who has far more than expected."""

from collections.abc import Iterator

from ...analysis.covariates.false_matches.frequent import FAR_MORE, FrequentMatches
from ...analysis.covariates.false_matches.group_map import GroupMap
from ...analysis.wording import counted
from ..exhibit import Exhibit, Plot, exhibits_of
from ..tables import Column, Table, estimate, rate, small_rate
from ..wording import interval_name, percent, spoken
from .vocabulary import FALSE_MATCHES, model_fmr, times

SUBJECTS_EXPLAINED = (
    f"Listed are those with at least {FAR_MORE} times the false matches that their covariates predict, and more than "
    "chance would give anyone if all were alike. A false match counts for both its subjects."
)
PAIRS_EXPLAINED = (
    "Look at their samples: these are often twins, one person under two ids, or a wrong label. The predicted rate is "
    "the model's for the pairs that matched."
)
FEW_PAIRS = "Two subjects who were compared only once or twice cannot stand out."


@exhibits_of.register
def _(groups: GroupMap) -> Iterator[Exhibit]:
    columns = (*estimate("rate", "Adjusted FMR", model_fmr, ends=""), Column("observed", show=small_rate))
    title = f"Adjusted FMR between groups of {groups.covariate}"
    yield Exhibit(
        "group-map",
        of_group_map(groups),
        Plot(groups),
        [Table(title, groups.table, *columns, shown="folded", confidence=groups.confidence)],
        caption=(
            "Each two groups have a rate of their own here, with the model's other conditions held equal. The table's "
            f"{interval_name(groups.confidence)}s hold jointly. Grey cells have no false match, and blank ones no pair."
        ),
    )


def of_group_map(groups: GroupMap) -> str:
    """The cells that are most surely high and low, if their joint intervals tell them apart."""
    rows = groups.table.dropna(subset="rate")
    if not rows["lower"].max() > rows["upper"].min():
        return f"No two cells of the map of {spoken(groups.covariate)} have intervals that lie apart."
    high, low = (
        f"{FALSE_MATCHES.with_interval(row.to_dict())} for {row['probe_group']} against {row['gallery_group']}"
        for row in (rows.iloc[rows["lower"].argmax()], rows.iloc[rows["upper"].argmin()])
    )
    return f"By {spoken(groups.covariate)}, the adjusted FMR is {high}, and {low}."


@exhibits_of.register
def _(frequent: FrequentMatches) -> Iterator[Exhibit]:
    share, total = (
        Column("share", "Share of all", rate),
        counted(frequent.false_matches, "false match", "false matches"),
    )
    finding = "No subject is shown to have far more false matches than the covariates explain."
    if count := len(frequent.subjects):
        finding = (
            f"Subjects with far more false matches than their covariates explain: {count:,} of "
            f"{frequent.subject_count:,}. They are in {percent(frequent.share_of_subjects)} of the {total}."
        )
    columns = (Column("expected", show="{:,.1f}".format), Column("ratio", show=times), share)
    yield _listing("frequent-subjects", finding, Table("Subjects", frequent.subjects, *columns), SUBJECTS_EXPLAINED)
    finding = "No two subjects are shown to match each other far more often than their covariates explain."
    if count := len(frequent.subject_pairs):
        finding = (
            f"Pairs of subjects who match each other far more often than their covariates explain: {count:,}. "
            f"They make {percent(frequent.share_of_subject_pairs)} of the {total}."
        )
    table = Table("Pairs of subjects", frequent.subject_pairs, Column("predicted", show=model_fmr), share)
    yield _listing("frequent-pairs", finding, table, f"{PAIRS_EXPLAINED} {FEW_PAIRS}", FEW_PAIRS)


def _listing(name: str, finding: str, table: Table, caption: str, unlisted: str = "") -> Exhibit:
    title = f"{table.title} with many false matches"
    if table.frame.empty:
        return Exhibit(name, finding, title=title, caption=unlisted)
    return Exhibit(name, finding, tables=[table], title=title, caption=caption, names_samples=True)
