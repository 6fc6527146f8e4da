"""One or two sentences for each figure, made from its numbers."""

import numpy as np

from ..analysis.covariates.contours import ContourMap
from ..analysis.covariates.means import Strata
from ..analysis.errors import counted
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
