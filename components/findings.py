"""One or two sentences for each figure, made from its numbers."""

import numpy as np
import pandas as pd

from ..analysis.covariates.contours import ContourMap
from ..analysis.covariates.curves import EffectCurve
from ..analysis.covariates.diagnostics import FINE, Diagnostics
from ..analysis.covariates.intervals import ALPHA
from ..analysis.covariates.means import Strata
from ..analysis.covariates.selection import KEPT, Selection
from ..analysis.covariates.side_by_side import CARRIES_OVER, SideBySide
from ..analysis.covariates.universality import DIFFERS, UNIVERSAL, Universality
from ..analysis.covariates.variation import UNEXPLAINED, Variation
from ..analysis.errors import counted, listed
from ..analysis.identification import Identification
from ..analysis.meta.mret import TradeOff
from ..analysis.meta.predictions import Predictions, ProbeFit
from ..analysis.meta.weibull import FITTED
from ..analysis.study.inspection import Inspection
from ..analysis.verification.distributions import Distributions
from ..analysis.verification.rates import Verification
from .wording import PREDICTORS, level_name, percent, spoken, target


def of_scores(histogram: Distributions, found: Inspection) -> str:
    cells = found.scores[found.scores["algorithm"] == histogram.algorithm]
    subjects = f", from {counted(found.subjects, 'subject')}" if found.subjects else ""
    return (
        f"There are {counted(int(cells['mated'].sum()), 'mated pair')} and "
        f"{counted(int(cells['non_mated'].sum()), 'non-mated pair')}"
        f"{subjects}. The less their scores overlap, the better the matcher."
    )


def of_verification(found: Verification) -> str:
    best = min(found.algorithms, key=lambda algorithm: algorithm.operating_points[0].fnmr)
    point = best.operating_points[0]
    sentence = (
        f"At a target FMR of {target(point.fmr_target)}, {best.name} verifies {percent(1 - point.fnmr)} of mated pairs"
    )
    if len(found.algorithms) > 1:
        return f"{sentence}, the most of the {len(found.algorithms)} algorithms."
    parts = ", ".join(f"{percent(1 - part.operating_points[0].fnmr)} in {part.name}" for part in best.partitions[:5])
    return f"{sentence}: {parts}." if parts else f"{sentence}."


def of_identification(found: Identification) -> str:
    best = max(found.algorithms, key=lambda ranking: ranking.cmc[0])
    return (
        f"{best.name} ranks the mate first in {best.correct[0]:,} of {counted(best.probes, 'search', 'searches')} "
        f"({percent(best.cmc[0])})."
    )


def of_strata(found: Strata) -> str:
    """The largest difference that the data support."""
    differences = []
    for means in found.means:
        rows = means.rows.to_dict("records")
        rates = (
            {(row["by"], row["level"]): row["rate"] for row in rows}
            if means.by
            else {(None, row["level"]): row["rate"] for row in rows}
        )
        for row in rows:
            by = row["by"] if means.by else None
            differences += [
                (row["rate"] - rates[by, lower], means.factor, by, row["level"], lower, row["rate"])
                for lower in row["exceeds"]
            ]
    if not differences:
        return "No level is verified significantly more often than another level of its factor."
    gap, factor, by, higher, lower, rate = max(differences, key=lambda difference: difference[0])
    factors = len({difference[1] for difference in differences})
    return (
        f"{factors} of {counted(len(found.means), 'factor')} {'makes' if factors == 1 else 'make'} a significant "
        f"difference. "
        f"The largest is {spoken(factor)}{f' in {by}' if by else ''}, where verification falls from {percent(rate, 0)} "
        f"({level_name(factor, higher)}) to {percent(rate - gap, 0)} ({level_name(factor, lower)})."
    )


def of_contour(found: ContourMap) -> str:
    row, column = np.unravel_index(np.nanargmax(found.odds_ratios), found.odds_ratios.shape)
    return (
        f"The fitted odds run from {_factor(float(np.nanmin(found.odds_ratios)))} to "
        f"{_factor(found.odds_ratios[row, column])} times those "
        f"at the median, and are highest at {spoken(found.axes[0])} {found.x[column]:.3g} and "
        f"{spoken(found.axes[1])} {found.y[row]:.3g}."
    )


def _factor(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.2g}"


def of_trade_off(found: TradeOff) -> str:
    curve = found.curves["weibull"]
    sentence = (
        f"The top match is wrong in {curve.failures:,} of "
        f"{counted(curve.failures + curve.successes, 'search', 'searches')}."
    )
    baselines = {
        name: other.eer for name, other in found.curves.items() if name != "weibull" and not np.isnan(other.eer)
    }
    if np.isnan(curve.eer) or not baselines:
        return sentence
    best = min(baselines, key=baselines.__getitem__)
    return (
        f"{sentence} The Weibull fit tells wrong from right with an equal error rate of {percent(curve.eer)}; "
        f"the best simple rule ({PREDICTORS[best]}) has {percent(baselines[best])}."
    )


def of_predictions(found: Predictions) -> str:
    doubted = int((~found.table["predicted_success"]).sum())
    return (
        f"{doubted:,} of {counted(len(found.table), 'top match', 'top matches')} do not stand out enough from the "
        f"other candidates to be trusted."
    )


def of_probe(found: ProbeFit) -> str:
    if found.status != FITTED:
        return (
            f"This probe has {found.status} in its tail, so no Weibull can be fitted and its top match is not trusted."
        )
    verdict = "lies beyond" if found.predicted_success else "does not reach"
    return (
        f"The top match, {found.top_match}, scores {found.top:.5g}. That {verdict} the decision point of "
        f"{found.decision_score:.5g}, so it is {'trusted' if found.predicted_success else 'not trusted'}."
    )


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
    covariates, random, rest = (
        percent(shares.get(kind, 0.0), 0) for kind in ("covariates", "random effects", UNEXPLAINED)
    )
    return (
        f"The fixed terms explain {covariates} of the variation and the random effects {random}, and {rest} "
        f"remains unexplained."
    )


def of_ranking(levels: pd.DataFrame) -> str:
    hardest, clear = levels.iloc[0], int((levels["effect_to"] < 0).sum())
    return (
        f"The hardest is {hardest['level']}, with {percent(hardest['observed'], 0)} of "
        f"{counted(hardest['pairs'], 'pair')} verified. "
        f"Clearly harder than average: {clear:,} of {len(levels):,}."
    )


def of_selection(found: Selection) -> str:
    kept = int((found.log["decision"] == KEPT).sum())
    return f"Kept: {kept} of {counted(len(found.log), 'term')} tried. Tick or untick any to overrule that."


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
