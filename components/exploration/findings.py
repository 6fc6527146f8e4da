"""What a first look at the data shows."""

from ...analysis.exploration.distributions import Distributions
from ...analysis.exploration.heat_map import HeatMap
from ...analysis.exploration.inspection import Inspection
from ...analysis.exploration.suspects import Suspects
from ...analysis.exploration.tabulation import MISSING, OTHERS, Tabulation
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
    sentence = (
        f"{histogram.algorithm} has {counted(histogram.mated, 'mated pair')} and "
        f"{counted(histogram.non_mated, 'non-mated pair')}{subjects}."
    )
    if failed := histogram.mated + histogram.non_mated - int(histogram.bins.iloc[:, 1:].to_numpy().sum()):
        sentence += f" The plot leaves out {counted(failed, 'failed comparison')}."
    return sentence


def of_best_non_mated(suspects: Suspects) -> str:
    if suspects.non_mated["share"].isna().all():
        return ""
    first = suspects.non_mated.iloc[0]
    if not first["share"]:
        return "No non-mated pair scores better than even the worst mated pair."
    return f"{first['probe']} with {first['gallery']} scores better than {percent(first['share'])} of the mated pairs."


def of_worst_mated(suspects: Suspects) -> str:
    if suspects.mated["share"].isna().all():
        return ""
    first = suspects.mated.iloc[0]
    if not first["share"]:
        return "No mated pair scores worse than even the best non-mated pair."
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
        else f"the best of up to {tiles.probes.step:,} × {tiles.gallery.step:,} comparisons"
    )
    return f"{probes} probes against {gallery} gallery samples of {tiles.label}. Each tile is {tile}."


def of_tabulation(tabulation: Tabulation) -> str:
    """Name the commonest value. Rare values that were put together are none, and nor is a missing one."""
    counts, covariate = tabulation.counts, tabulation.covariate
    totals = counts.sum(axis=1)
    whole, values = counted(int(totals.sum()), tabulation.unit), totals.drop([MISSING, OTHERS], errors="ignore")
    if not values.any():
        return f"Of {whole}, none has a value of {covariate}."
    commonest, kind = values.index[values == values.max()], "range" if tabulation.is_binned else "value"
    if len(commonest) == 1:
        sentences = [f"Of {whole}, the commonest {kind} of {covariate} is {commonest[0]}, with {values.max():,}."]
    else:
        sentences = [
            f"Of {whole}, the commonest {kind}s of {covariate} are {listed(commonest, 5)}, with {values.max():,} each."
        ]
    if MISSING in totals:
        sentences.append(f"It is missing for {totals[MISSING]:,}.")
    crossed = counts.drop(index=MISSING, columns=MISSING, errors="ignore")
    empty = int((crossed.loc[crossed.any(axis=1), crossed.any()] == 0).to_numpy().sum())
    if empty:
        verb = "occurs" if empty == 1 else "occur"
        sentences.append(f"{counted(empty, 'combination')} with {tabulation.by} never {verb}.")
    return " ".join(sentences)


def of_missing(inspection: Inspection) -> str:
    gaps = inspection.covariates[inspection.covariates["missing"] > 0]
    names = listed(f"{name} ({missing:,})" for name, missing in zip(gaps["name"], gaps["missing"], strict=True))
    return (
        f"Values are missing in {names}. A model leaves out the pairs that lack one it uses."
        if names
        else "No value is missing."
    )


def of_joins(inspection: Inspection) -> str:
    return " ".join([*inspection.joins, "Every id joined."] if inspection.unjoined.empty else inspection.joins)
