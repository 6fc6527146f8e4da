"""Each group's error rates, the FMR between groups, and how unequal the groups are."""

from collections.abc import Iterator

from ...analysis.groups.curves import GroupCurves
from ...analysis.groups.results import CrossRates, GroupRates
from ...analysis.wording import exactly
from ..exhibit import Exhibit, Plot, exhibits, exhibits_of, intervals_explained
from ..tables import ERRORS, Column, Table, estimate, is_shown
from ..wording import MEASURES, spoken
from . import findings

METHOD = (
    "One threshold serves all groups. These are observed rates, in which groups may differ through other conditions."
)
ROWS_EXPLAINED = "A pair is in a group when both its samples are, or the one side that the covariate names."
INEQUITY_EXPLAINED = (
    "Equal groups give ratios of 1 and a Gini of 0. Chance alone raises each, so look at where the interval starts. "
    "The intervals err on the wide side."
)
RATIOS_EXPLAINED = (
    "The intervals of the ratios hold jointly for all the groups. They take the threshold as it stands, since all "
    "groups share it."
)
CURVES_EXPLAINED = (
    "A curve is of the pairs within one group, and its mark is at the shared threshold. Marks that lie apart on one "
    "curve call for different thresholds. Where the curves lie apart, no thresholds make the groups equal. "
    "The table has each group's rates at the threshold that it would need."
)
MOST_RATIOS, MOST_CURVES = 150, 8


def _ratio(value: float) -> str:
    return f"{value:.3f}" if value < 10 else findings.as_ratio(value)


RATIOS = (Column("measure", show=MEASURES.__getitem__), *estimate("ratio", show=_ratio))
INEQUITY = (
    Column("measure", show=MEASURES.__getitem__),
    Column("summary", show=MEASURES.__getitem__),
    *estimate("value", show=_ratio),
)


@exhibits_of.register
def _(rates: GroupRates) -> Iterator[Exhibit]:
    by = " and ".join(map(spoken, rates.by))
    confidence = rates.settings.confidence
    title = f"{rates.algorithm} by {by}, at the one threshold {exactly(rates.threshold)}"
    for kind in ("fnmr", "fmr"):
        yield Exhibit(
            f"group-{kind}",
            f"By {by}: {findings.of_rate(rates, kind)}",
            Plot(rates, rate=kind),
            [Table(title, rates.rows, shown="download")],
            caption="The dotted line is the rate over all pairs. A bar may run off the edge.",
            is_narrow=True,
            height=min(110 + 26 * len(rates.rows), 700),
        )
    ratios = Table(
        f"Each two groups of {by}",
        rates.differences,
        *RATIOS,
        Column("differs", show=is_shown),
        shown="folded",
        confidence=confidence,
    )
    if len(rates.differences) > MOST_RATIOS:
        ratios.shown = "download"
    yield Exhibit(
        "groups",
        tables=[Table(title, rates.rows, *ERRORS, confidence=confidence), ratios],
        caption=f"{ROWS_EXPLAINED} {intervals_explained(rates.settings)} {RATIOS_EXPLAINED}",
        method=f"{METHOD} {RATIOS_EXPLAINED}",
        notes=rates.notes,
    )
    if rates.between and len(rates.between.cells):
        yield from exhibits(rates.between)
    inequity = Table(f"How unequal the groups of {by} are", rates.inequity, *INEQUITY, confidence=confidence)
    yield Exhibit(
        "inequity", findings.of_inequity(rates), tables=[inequity], caption=INEQUITY_EXPLAINED, is_narrow=True
    )
    if rates.curves.groups:
        yield from exhibits(rates.curves)


@exhibits_of.register
def _(own: GroupCurves) -> Iterator[Exhibit]:
    title = f"Each group of {own.by} at a threshold of its own, for {findings.target_of(own)}"
    table = Table(
        title,
        own.rows,
        Column("threshold", "Own threshold", exactly),
        *estimate("eer", "EER"),
        *ERRORS,
        confidence=own.settings.confidence,
    )
    caption = CURVES_EXPLAINED
    if len(own.groups) > MOST_CURVES:
        caption += f" Only the {MOST_CURVES} largest groups are drawn."
    yield Exhibit("group-det", findings.of_curves(own), Plot(own) if own.groups else None, [table], caption=caption)


@exhibits_of.register
def _(between: CrossRates) -> Iterator[Exhibit]:
    title, confidence = f"FMR within and between groups of {between.by}", between.settings.confidence
    pooled = Table(title, between.pooled, *ERRORS, shown="folded", confidence=confidence)
    yield Exhibit(
        "between",
        findings.of_between(between),
        Plot(between),
        [Table(f"FMR between groups of {between.by}", between.table, shown="download"), pooled],
        caption="A grey cell has no false match, and a blank one no pair.",
        is_narrow=True,
    )
