"""What the error rates by group show."""

import math

from ...analysis.groups.curves import GroupCurves
from ...analysis.groups.results import CrossRates, GroupRates
from ...analysis.intervals import FEW_SUBJECTS, PRACTICAL_FACTOR, practical_gap
from ...analysis.wording import joined
from ..stating import stated_from
from ..wording import interval_name, target


def of_rate(rates: GroupRates, kind: str) -> str:
    """Name the two groups that differ most clearly or, where none is shown to, the range and how wide a gap may be."""
    pairs, confidence = rates.differences[rates.differences["measure"] == kind], rates.settings.confidence
    rows = rates.rows.dropna(subset=kind).set_index("group")
    if pairs.empty:
        return f"Under two of the groups have pairs for an {kind.upper()}, so there is nothing to compare."
    compared = rows[rows.index.isin([*pairs["higher"], *pairs["lower"]])]
    errors = f"Wrong {'rejections' if kind == 'fnmr' else 'acceptances'} ({kind.upper()})"
    among = f", among groups of at least {FEW_SUBJECTS} subjects" if len(compared) < len(rows) else ""
    widest, clearest = (
        rates.inequity.set_index(["measure", "summary"])["value_upper"][kind, "max_over_min"],
        pairs.iloc[0],
    )

    def of(group: str, level: float | None = None) -> str:
        return stated_from(rows.loc[group], kind, level, f"for {group}")

    low, high = str(compared[kind].idxmin()), str(compared[kind].idxmax())
    is_small = rows[kind][low] > 0 and (widest - 1) * rows[kind][low] < practical_gap(*compared[kind])
    if clearest["differs"]:
        least = (
            f": at least {as_ratio(clearest['ratio_lower'])} times as high" if clearest["ratio_lower"] > 1.01 else ""
        )
        sentences = [
            f"{errors} are {of(clearest['higher'], confidence)}, against {of(clearest['lower'])}.",
            f"That is more than chance explains{least}.",
        ]
        if len(rows) > 2:
            shown = pairs["differs"].sum()
            which = "only gap that is" if shown == 1 else f"clearest of {shown:,} gaps that are"
            sentences.append(f"It is the {which} shown{among}.")
        if rows[kind][high] > rows[kind][clearest["higher"]]:
            sentences.append(f"The highest observed rate is {of(high)}.")
        if is_small:
            sentences.append(f"No gap is above a factor of {PRACTICAL_FACTOR:g}.")
        return " ".join(sentences)
    if low == high:
        least_sure = compared.sort_values(f"{kind}_upper") if rates.settings.bootstrap else compared
        sentence = f"{errors} are {stated_from(least_sure.iloc[-1], kind, confidence, 'in every group')}{among}."
    else:
        sentence = f"{errors} run from {of(low, confidence)} to {of(high)}{among}."
    if math.isnan(widest):
        return sentence
    if is_small:
        return f"{sentence} These groups are alike: any gap is below a factor of {PRACTICAL_FACTOR:g}."
    room = "over 100" if widest > 100 else f"up to {as_ratio(widest)}"
    return f"{sentence} These data cannot tell whether the groups differ: one's rate may be {room} times another's."


def as_ratio(value: float) -> str:
    return "∞" if math.isinf(value) else f"{value:,.{2 if value < 100 else 0}f}"


def of_inequity(rates: GroupRates) -> str:
    ratios, parts = rates.inequity[rates.inequity["summary"] == "max_over_min"].dropna(subset="value"), []
    for kind, _, value, lower, upper in ratios.to_numpy():
        ends = (
            ""
            if math.isnan(lower)
            else f" ({interval_name(rates.settings.confidence)} {as_ratio(lower)} to {as_ratio(upper)})"
        )
        parts.append(f"the highest observed {kind.upper()} is {as_ratio(value)} times the lowest{ends}")
    return f"Among the groups that are summed up, {', and '.join(parts)}." if parts else ""


def target_of(own: GroupCurves) -> str:
    kind, rate = own.target
    return f"an {kind.upper()} of {target(float(f'{rate:.3g}'))}"


def of_curves(own: GroupCurves) -> str:
    """Give the range of the EERs and of the thresholds. Whether groups differ is for the rates' own test to say."""
    if len(own.groups) < 2 or len(rows := own.rows.dropna(subset=["eer", "threshold"])) < 2:
        return ""
    large, among = rows[~(rows["subjects"] < FEW_SUBJECTS)], ""
    if 1 < len(large) < len(rows):
        rows, among = large, f", among groups of at least {FEW_SUBJECTS} subjects"
    (_, low), (_, high) = rows.sort_values("eer").iloc[[0, -1]].iterrows()
    lowest = stated_from(low, "eer", own.settings.confidence, f"for {low['group']}")
    ends = rows.sort_values("threshold").iloc[[0, -1]][["threshold", "group"]].to_numpy()
    thresholds = " to ".join(f"{threshold:.5g} for {group}" for threshold, group in ends)
    return (
        f"The observed EER runs from {lowest} to {stated_from(high, 'eer', None, 'for ' + high['group'])}{among}. "
        f"For {target_of(own)} in these data, their own thresholds would run from {thresholds}."
    )


def of_between(between: CrossRates) -> str:
    pooled, confidence = between.pooled, between.settings.confidence
    if len(pooled) < 2:
        return f"All non-mated pairs lie {pooled['pairs'][0]}."
    rates = [stated_from(row, "fmr", None if place else confidence, row["pairs"]) for place, row in pooled.iterrows()]
    return f"Non-mated pairs are accepted at {joined(rates, 'and at')}."
