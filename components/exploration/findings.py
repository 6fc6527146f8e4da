"""What a first look at the data shows."""

from ...analysis.exploration.distributions import Distributions
from ...analysis.exploration.heat_map import HeatMap
from ...analysis.exploration.inspection import Inspection
from ...analysis.exploration.suspects import Suspects
from ...analysis.exploration.tabulation import Tabulation
from ...analysis.wording import counted, listed
from ..wording import percent

CELL_KINDS = {
    "mated": "Mated",
    "non_mated": "Non-mated",
    "self_comparisons": "Self-comparisons",
    "mirrors": "Mirrors",
    "not_compared": "Not compared",
}


def of_scores(histogram: Distributions) -> str:
    subjects = f", from {counted(histogram.subjects, 'subject')}" if histogram.subjects else ""
    return (
        f"There are {counted(histogram.mated, 'mated pair')} and {counted(histogram.non_mated, 'non-mated pair')}"
        f"{subjects}. The less their scores overlap, the better the matcher."
    )


def of_best_non_mated(suspects: Suspects) -> str:
    if suspects.non_mated["share"].isna().all():
        return ""
    first = suspects.non_mated.iloc[0]
    return f"{first['probe']} with {first['gallery']} scores better than {percent(first['share'])} of the mated pairs."


def of_worst_mated(suspects: Suspects) -> str:
    if suspects.mated["share"].isna().all():
        return ""
    first = suspects.mated.iloc[0]
    return (
        f"{first['probe']} with {first['gallery']} scores worse than {percent(first['share'])} of the non-mated pairs."
    )


def of_heat_map(tiles: HeatMap) -> str:
    sides = (tiles.probes, tiles.gallery)
    probes, gallery = (
        f"{len(side.samples):,} of {side.size:,}" if len(side.samples) < side.size else f"{side.size:,}"
        for side in sides
    )
    tile = (
        "one comparison"
        if tiles.probes.step == tiles.gallery.step == 1
        else f"the best of {tiles.probes.step:,} × {tiles.gallery.step:,} comparisons"
    )
    return f"{probes} probes against {gallery} gallery samples. Each tile is {tile}."


def of_tabulation(tabulation: Tabulation) -> str:
    totals = tabulation.counts.sum(axis=1)
    sentence = (
        f"Of {counted(int(totals.sum()), tabulation.unit)}, the most ({totals.max():,}) have {tabulation.covariate} "
        f"{totals.idxmax()}."
    )
    empty = int((tabulation.counts[totals > 0] == 0).to_numpy().sum())
    return (
        f"{sentence} {counted(empty, 'combination')} with {tabulation.by} never {'occurs' if empty == 1 else 'occur'}."
        if empty
        else sentence
    )


def of_missing(inspection: Inspection) -> str:
    gaps = inspection.covariates[inspection.covariates["missing"] > 0]
    names = listed(f"{name} ({missing:,})" for name, missing in zip(gaps["name"], gaps["missing"], strict=True))
    return (
        f"Values are missing in {names}. A model leaves out the pairs that lack one it uses."
        if names
        else "No value is missing."
    )


def of_joins(inspection: Inspection) -> str:
    problems = inspection.unjoined["problem"].value_counts()
    return (
        " ".join(f"{counted(int(count), 'id')}: {problem}." for problem, count in problems.items())
        or "Every id joined."
    )
