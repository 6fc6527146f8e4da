"""What a covariate model shows. Each claim that a term matters, or does not, is a row of its tests."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...analysis.covariates.contours import ContourMap
from ...analysis.covariates.curves import EffectCurve, WhatIf
from ...analysis.covariates.diagnostics import FINE, Diagnostics
from ...analysis.covariates.family import Family
from ...analysis.covariates.means import Means, Strata
from ...analysis.covariates.selection import KEPT, Selection
from ...analysis.covariates.side_by_side import CARRIES_OVER, SideBySide
from ...analysis.covariates.universality import DIFFERS, UNDETERMINED, UNIVERSAL, Universality
from ...analysis.covariates.variation import RANDOM, UNEXPLAINED, Variation
from ...analysis.covariates.verdicts import MATTERS, NEGLIGIBLE, NEGLIGIBLE_RATIO, UNKNOWN, UNTESTED
from ...analysis.wording import counted, joined, listed
from ..wording import level_name, percent, spoken, target
from .vocabulary import Vocabulary, vocabulary

MOST_NAMED = 6
SHOWN_SMALL = (NEGLIGIBLE, NEGLIGIBLE_RATIO)
NOTHING_TESTED = "The model gives no test, so nothing can be concluded from it: see its notes."

Row = dict[Any, Any]


def of_strata(strata: Strata) -> str:
    """Which factors matter, those with the widest gap first, and the largest difference that the data show."""
    by_gap = sorted(strata.means, key=lambda means: -_gap(means, _largest_difference(means)))
    tests = pd.concat([means.tests for means in by_gap]).drop_duplicates("term")
    words = vocabulary(by_gap[0])
    sentences = _conclusions(tests, 1 - by_gap[0].confidence, words)
    if rows := _largest_difference(means := by_gap[0]):
        where = f", in {rows[0]['by']}" if means.by else ""
        levels = [f"{words.with_interval(row)} for {level_name(means.factor, row['level'])}" for row in rows]
        sentences.append(
            f"The largest clear difference is in {spoken(means.factor)}{where}: the {words.rate} {means.meaning} is "
            f"{joined(levels)}."
        )
    return " ".join(sentences)


def _largest_difference(means: Means) -> tuple[Row, Row] | None:
    """The higher and the lower row of the widest gap between two levels of which one exceeds the other."""
    rows = {(row["by"] if means.by else None, row["level"]): row for row in means.rows.to_dict("records")}
    gaps = ((row, rows[by, lower]) for (by, _), row in rows.items() for lower in row["exceeds"])
    return max(gaps, key=partial(_gap, means), default=None)


def _gap(means: Means, rows: tuple[Row, Row] | None) -> float:
    """Two FMRs are as far apart as their intervals, since that of a level with no false match is mostly the prior's."""
    if rows and means.of_false_matches:
        return float(rows[0]["lower"] / rows[1]["upper"])
    return float(rows[0]["rate"] - rows[1]["rate"]) if rows else 0.0


def _conclusions(tests: pd.DataFrame, alpha: float, words: Vocabulary) -> list[str]:
    """A sentence for each verdict. A covariate that acts in an interaction is not also called idle."""
    if (tests["verdict"] == UNTESTED).all():
        return [NOTHING_TESTED]
    is_alone, matters = tests["variables"].map(len) == 1, tests["verdict"] == MATTERS
    acting = [variable for variables in tests.loc[matters, "variables"] for variable in variables]
    idle = tests[is_alone & tests["variables"].map(lambda variables: variables[0] not in acting)]
    measure, little = words.measure, f"{words.measure[0].upper()}{words.measure[1:]} moves by {words.little}"
    clauses = {
        f"With the other conditions held equal, {measure} differs by {{}}.": (tests[matters & is_alone], "and"),
        "An interaction is shown for {}.": (tests[matters & ~is_alone], "and"),
        "With so many terms tested, chance could still explain {}.": (
            tests[matters & (tests["p_holm"] >= alpha)],
            "or",
        ),
        f"{little} with {{}}.": (idle[idle["verdict"].isin(SHOWN_SMALL)], "and with"),
        f"The data cannot tell whether {measure} differs by {{}}.": (idle[idle["verdict"] == UNKNOWN], "or"),
        "There is no test of {}.": (idle[idle["verdict"] == UNTESTED], "or"),
    }
    return [form.format(_named(rows, word)) for form, (rows, word) in clauses.items() if len(rows)]


def _named(tests: pd.DataFrame, conjunction: str) -> str:
    names = [" × ".join(map(_variable, variables)) for variables in tests["variables"]]
    return listed(names, MOST_NAMED) if len(names) > MOST_NAMED else joined(names, conjunction)


def _variable(columns: list[str]) -> str:
    """A surface in both sides of a covariate goes by the covariate's name."""
    covariates = dict.fromkeys(map(Family.covariate_of, columns))
    return " with ".join(map(spoken, columns if len(columns) == 1 else covariates))


def of_tests(tests: pd.DataFrame, alpha: float, words: Vocabulary) -> str:
    if tests.empty:
        return "The model has no term to test."
    if (tests["verdict"] == UNTESTED).all():
        return NOTHING_TESTED
    counts = tests["verdict"].value_counts()
    sentences = [f"Significant at {target(alpha)}: {counts.get(MATTERS, 0)} of {counted(len(tests), 'term')}."]
    if MATTERS in counts:
        sentences.append(f"The clearest is {tests.sort_values(['p', 'f'], ascending=[True, False])['term'].iloc[0]}.")
    if small := tests["verdict"].isin(SHOWN_SMALL).sum():
        sentences.append(f"Shown to move the {words.rate} by {words.little}: {small}.")
    if UNKNOWN in counts:
        sentences.append(f"For {counts[UNKNOWN]} the data cannot tell.")
    return " ".join(sentences)


def of_contour(drawn: ContourMap) -> str:
    """Where the odds most surely differ from those at the median. The fitted peak itself is too uncertain to name."""
    points, places, odds = drawn.table, [], f"the odds of {vocabulary(drawn).odds_of}"
    surest = {
        "higher": points.nlargest(1, "lower").query("lower > 1"),
        "lower": points.nsmallest(1, "upper").query("upper < 1"),
    }
    for word, rows in surest.items():
        for point in rows.to_dict("records"):
            where = " and ".join(f"{spoken(axis)} {point[axis]:.3g}" for axis in drawn.axes)
            ratio, lower, upper = (_factor(point[name]) for name in ("odds_ratio", "lower", "upper"))
            places.append(f"{word} around {where} (×{ratio}, from ×{lower} to ×{upper})")
    if not places:
        return (
            f"The data cannot tell whether {odds} anywhere differ from those at the median {spoken(drawn.covariate)}."
        )
    return f"Against both samples at the median, {odds} are clearly {', and '.join(places)}."


def _factor(ratio: Any) -> str:
    return f"{ratio:,.0f}" if ratio >= 10 else np.format_float_positional(ratio, 2, fractional=False, trim="-")


def of_what_if(rates: WhatIf) -> str:
    sentences, words = [], vocabulary(rates)
    for row in rates.rows.to_dict("records"):
        start = _the_rate(row, words)
        if np.isnan(row["rate"]):
            sentences.append(f"{start} is not estimable.")
        elif row["extrapolated"]:
            sentences.append(f"{start} {rates.meaning} is extrapolated as {words.with_interval(row)}.")
        else:
            observed = f"{words.said(row['observed'])} of the {counted(row['pairs'], 'such pair')} {words.ended}"
            sentences.append(f"{start} {rates.meaning} is {words.with_interval(row)}, and {observed}.")
    return " ".join(sentences)


def _the_rate(row: Row, words: Vocabulary) -> str:
    return f"In {row['partition']}, the {words.rate}" if isinstance(row["partition"], str) else f"The {words.rate}"


def of_curve(curve: EffectCurve) -> str:
    curves = [rows for _, rows in curve.table.dropna(subset="rate").groupby("partition", dropna=False)]
    if not curves:
        return "This effect is not estimable: other terms of the model already say the same."
    words = vocabulary(curve)
    sentences = _conclusions(curve.tests, 1 - curve.confidence, words)
    if (curve.tests["verdict"] == MATTERS).any():
        first, *_, last = max(curves, key=lambda rows: np.ptp(rows["rate"])).to_dict("records")
        ends = [f"{words.with_interval(row)} at {row['value']:.3g}" for row in (first, last)]
        sentences.append(f"{_the_rate(first, words)} {curve.meaning} is {joined(ends)}.")
    return " ".join(sentences)


def of_variation(variation: Variation) -> str:
    shares = variation.table.groupby("kind")["share"].sum()
    covariates, random, rest = (percent(shares.get(kind, 0.0), 0) for kind in ("covariates", RANDOM, UNEXPLAINED))
    return (
        f"On the log-odds scale, the fixed terms explain about {covariates} of the variation and the random effects "
        f"{random}, and {rest} remains unexplained."
    )


def of_ranking(levels: pd.DataFrame, grouping: str) -> str:
    clear = levels[levels["effect_upper"] < 0]
    if not levels["effect"].any():
        return f"The variance of {spoken(grouping)} is estimated as zero, so none is harder than another."
    if clear.empty:
        return f"None of the {len(levels):,} is clearly harder than average."
    hardest = clear.iloc[0]
    return (
        f"Clearly harder than average: {len(clear):,} of {len(levels):,}. The lowest estimate is that of "
        f"{hardest['level']}, with {percent(hardest['observed'], 0)} of {counted(hardest['pairs'], 'pair')} verified."
    )


def of_selection(selection: Selection) -> str:
    kept = int((selection.log["decision"] == KEPT).sum())
    return f"Kept: {kept} of {counted(len(selection.log), 'term')} tried."


def of_diagnostics(diagnostics: Diagnostics) -> str:
    checks = diagnostics.checks
    doubtful = checks.loc[checks["verdict"] != FINE, "check"].str.lower()
    return f"Worth a look: {listed(doubtful)}." if len(doubtful) else f"All {len(checks)} checks pass."


def of_universality(universality: Universality) -> str:
    terms = universality.table.groupby("verdict")["term"].agg(list)
    differing = "None is shown to differ by partition."
    if DIFFERS in terms:
        differing = f"These act differently by partition: {listed(terms[DIFFERS], 4)}."
    sentence = f"{differing} Shown to be universal: {len(terms.get(UNIVERSAL, []))} of {len(universality.table)}."
    return f"{sentence} For {len(terms[UNDETERMINED])} the data cannot tell." if UNDETERMINED in terms else sentence


def of_side_by_side(models: SideBySide) -> str:
    carried = int((models.table["verdict"] == CARRIES_OVER).sum())
    return f"Shown to carry over to all: {carried} of {counted(len(models.table), 'term')}."
