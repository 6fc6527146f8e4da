"""Numbers and names as they are shown to people."""

import math

from ..analysis.covariates.family import Family

NO_VALUE = "–"
MEASURES = {
    "fmr": "FMR",
    "fnmr": "FNMR",
    "eer": "EER",
    "rank1": "Rank-1",
    "max_over_min": "Highest ÷ lowest",
    "max_over_geometric_mean": "Highest ÷ geometric mean",
    "gini": "Gini",
}


def percent(rate: float, digits: int = 1) -> str:
    """With as many more digits as it takes to tell a rate from 0% and from 100%."""
    if math.isnan(rate):
        return NO_VALUE
    nearest_end = min(rate, 1 - rate)
    if nearest_end > 0:
        digits = min(max(digits, -math.floor(math.log10(nearest_end)) - 2), 6)
    return f"{rate:.{digits}%}"


def target(rate: float) -> str:
    return f"{rate * 100:.10f}".rstrip("0").rstrip(".") + "%"


def interval_name(confidence: float) -> str:
    """As in "95% interval"."""
    return f"{target(confidence)} interval"


def shortened(label: str, letters: int) -> str:
    return label if len(label) <= letters else f"{label[: letters - 1]}…"


def spoken(column: str) -> str:
    """expression_pair is "expression", and same_location is "same location"."""
    family = Family.of(column)
    return (family.stem if family and column == family.pair else column).replace("_", " ")


def heading(column: str) -> str:
    words = spoken(column)
    return words[:1].upper() + words[1:]


def level_name(column: str, level: str) -> str:
    return {"True": "Yes", "False": "No"}.get(level, level) if column.startswith("same_") else level
