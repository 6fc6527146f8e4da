"""What the error rates by group show."""

from ...analysis.groups.rates import CrossRates, GroupRates
from ...analysis.verification.intervals import FEW_SUBJECTS
from ..wording import percent


def of_rate(found: GroupRates, rate: str) -> str:
    rows = found.rows.dropna(subset=rate)
    large = rows[rows["subjects"] >= FEW_SUBJECTS]
    among = f", among groups of at least {FEW_SUBJECTS} subjects" * (1 < len(large) < len(rows))
    errors = f"Wrong {'rejections' if rate == 'fnmr' else 'acceptances'} ({rate.upper()})"
    rows = large if len(large) > 1 else rows
    if len(rows) < 2:
        return f"Only {len(rows)} of the groups has pairs for an {rate.upper()}."
    low, high = rows.iloc[rows[rate].argmin()], rows.iloc[rows[rate].argmax()]
    digits = 1 if low[rate] >= 0.01 else 3
    if low[rate] == high[rate]:
        return f"{errors} are {percent(low[rate], digits)} throughout{among}."
    sentence = (
        f"{errors} run from {percent(low[rate], digits)} ({low['group']}) to {percent(high[rate], digits)} "
        f"({high['group']}){among}."
    )
    lower = found.inequity.set_index(["measure", "summary"])["value_lower"][rate, "max_over_min"]
    return sentence + (
        " That is more than chance explains." if lower > 1 else " Chance could explain that." if lower <= 1 else ""
    )


def of_inequity(found: GroupRates) -> str:
    ratios = found.inequity[found.inequity["summary"] == "max_over_min"].dropna(subset="value")
    parts = [
        f"the highest {kind.upper()} is {value:.2f} times the lowest"
        for kind, value in zip(ratios["measure"], ratios["value"], strict=True)
    ]
    return f"Among the groups that are summed up, {', and '.join(parts)}." if parts else ""


def of_between(found: CrossRates) -> str:
    cells = found.cells
    within = cells["probe_group"] == cells["gallery_group"]
    rates = [
        percent(part["false_matches"].sum() / part["non_mated"].sum(), 3)
        for part in (cells[within], cells[~within])
        if len(part)
    ]
    if len(rates) < 2:
        return f"All non-mated pairs lie {'within' if within.any() else 'between'} groups."
    return f"Strangers are accepted at {rates[0]} within a group, and at {rates[1]} between groups."
