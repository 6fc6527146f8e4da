"""What a covariate model shows."""

import numpy as np
import pandas as pd

from ...analysis.covariates.contours import ContourMap
from ...analysis.covariates.curves import EffectCurve
from ...analysis.covariates.diagnostics import FINE, Diagnostics
from ...analysis.covariates.means import Strata
from ...analysis.covariates.selection import KEPT, Selection
from ...analysis.covariates.side_by_side import CARRIES_OVER, SideBySide
from ...analysis.covariates.universality import DIFFERS, UNIVERSAL, Universality
from ...analysis.covariates.variation import RANDOM, UNEXPLAINED, Variation
from ...analysis.resampling import ALPHA
from ...analysis.wording import counted, joined, listed
from ..wording import level_name, percent, spoken

MOST_NAMED = 6


def of_strata(found: Strata) -> str:
    """Which factors matter, and the largest difference that the data support."""
    differences = []
    for means in found.means:
        rows = [(row["by"] if means.by else None, row) for row in means.rows.to_dict("records")]
        rates = {(by, row["level"]): row["rate"] for by, row in rows}
        differences += [
            (row["rate"] - rates[by, lower], means.factor, by, row["level"], lower, row["rate"])
            for by, row in rows
            for lower in row["exceeds"]
        ]
    names = [means.factor for means in found.means]
    if not differences:
        return f"With the other conditions held equal, no significant difference is shown for {_named(names, 'or')}."
    gap, factor, by, higher, lower, rate = max(differences, key=lambda difference: difference[0])
    telling = [name for name in names if any(difference[1] == name for difference in differences)]
    rest = [name for name in names if name not in telling]
    return (
        f"With the other conditions held equal, verification differs significantly by {_named(telling, 'and')}. "
        + f"No difference is shown for {_named(rest, 'or')}. " * bool(rest)
        + f"The widest gap is in {spoken(factor)}{f', in {by}' if by else ''}: "
        f"from {percent(rate, 0)} ({level_name(factor, higher)}) to {percent(rate - gap, 0)} "
        f"({level_name(factor, lower)})."
    )


def _named(columns: list[str], conjunction: str) -> str:
    names = list(map(spoken, columns))
    return listed(names, MOST_NAMED) if len(names) > MOST_NAMED else joined(names, conjunction)


def of_contour(found: ContourMap) -> str:
    row, column = np.unravel_index(np.nanargmax(found.odds_ratios), found.odds_ratios.shape)
    return (
        f"The fitted odds run from {_factor(float(np.nanmin(found.odds_ratios)))} to "
        f"{_factor(found.odds_ratios[row, column])} times those at the median, and are highest at "
        f"{spoken(found.axes[0])} {found.x[column]:.3g} and {spoken(found.axes[1])} {found.y[row]:.3g}."
    )


def _factor(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.2g}"


def of_tests(tests: pd.DataFrame) -> str:
    if tests["p"].isna().all():
        return "The model has no term to test."
    clearest = tests.sort_values(["p", "f"], ascending=[True, False])["term"].iloc[0]
    return (
        f"Significant at 5%: {int((tests['p'] < ALPHA).sum())} of {counted(len(tests), 'term')}. "
        f"The clearest is {clearest}."
    )


def of_curve(found: EffectCurve) -> str:
    curves = [rows for _, rows in found.table.dropna(subset="rate").groupby("partition", dropna=False)]
    if not curves:
        return "This effect is not estimable: other terms of the model already say the same."
    widest = max(curves, key=lambda rows: rows["rate"].max() - rows["rate"].min()).sort_values("rate")
    low, high = widest.iloc[0], widest.iloc[-1]
    where = f" in {low['partition']}" if isinstance(low["partition"], str) else ""
    return (
        f"Verification{where} runs from {percent(low['rate'], 0)} at {low['value']:.3g} to "
        f"{percent(high['rate'], 0)} at {high['value']:.3g}."
    )


def of_variation(found: Variation) -> str:
    shares = found.table.groupby("kind")["share"].sum()
    covariates, random, rest = (percent(shares.get(kind, 0.0), 0) for kind in ("covariates", RANDOM, UNEXPLAINED))
    return (
        f"The fixed terms explain {covariates} of the variation and the random effects {random}, "
        f"and {rest} remains unexplained."
    )


def of_ranking(levels: pd.DataFrame) -> str:
    hardest, clear = levels.iloc[0], int((levels["effect_upper"] < 0).sum())
    return (
        f"The hardest is {hardest['level']}, with {percent(hardest['observed'], 0)} of "
        f"{counted(hardest['pairs'], 'pair')} verified. Clearly harder than average: {clear:,} of {len(levels):,}."
    )


def of_selection(found: Selection) -> str:
    kept = int((found.log["decision"] == KEPT).sum())
    return f"Kept: {kept} of {counted(len(found.log), 'term')} tried."


def of_diagnostics(found: Diagnostics) -> str:
    doubtful = found.checks.loc[found.checks["verdict"] != FINE, "check"].str.lower()
    return f"Worth a look: {listed(doubtful)}." if len(doubtful) else f"All {len(found.checks)} checks pass."


def of_universality(found: Universality) -> str:
    verdicts = found.table.groupby("verdict")["term"].agg(list)
    differing = (
        f"These act differently by partition: {listed(verdicts[DIFFERS], 4)}."
        if DIFFERS in verdicts
        else "None is shown to differ by partition."
    )
    return f"{differing} Shown to be universal: {len(verdicts.get(UNIVERSAL, []))} of {len(found.table)}."


def of_side_by_side(found: SideBySide) -> str:
    return (
        f"Carried over to all: {int((found.table['verdict'] == CARRIES_OVER).sum())} of "
        f"{counted(len(found.table), 'term')}."
    )
