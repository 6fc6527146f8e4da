"""What failure prediction shows."""

import numpy as np

from ...analysis.meta.baselines import BASELINES
from ...analysis.meta.predictions import Predictions
from ...analysis.meta.probe_fits import ProbeFits
from ...analysis.meta.reliability import SURE, Reliability
from ...analysis.meta.tail_checks import GoodnessOfFit, TailSweep
from ...analysis.meta.tails import FITTED
from ...analysis.meta.trade_offs import MetaRecognition, TradeOff
from ...analysis.wording import counted, joined, listed
from ..wording import percent
from .titles import PREDICTORS

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def of_predictions(predictions: Predictions) -> str:
    doubted = int((~predictions.table["predicted_success"]).sum())
    return (
        f"{doubted:,} of {counted(len(predictions.table), 'top match', 'top matches')} do not stand out enough "
        "from the other candidates to be trusted."
    )


def of_trade_off(trade_off: TradeOff) -> str:
    curve, name = trade_off.chosen, PREDICTORS[trade_off.settings.distribution]
    wrong = (
        "top match is wrong" if trade_off.settings.rank == 1 else f"mate is not within rank {trade_off.settings.rank}"
    )
    sentence = f"The {wrong} in {curve.failures:,} of {counted(len(curve.correct), 'search', 'searches')}."
    baselines = {name: trade_off.curves[name].eer for name in BASELINES if not np.isnan(trade_off.curves[name].eer)}
    if np.isnan(curve.eer) or not baselines:
        return sentence
    best = min(baselines, key=baselines.__getitem__)
    return (
        f"{sentence} The {name} fit tells wrong from right with an equal error rate of {percent(curve.eer)}; the "
        f"best simple rule ({PREDICTORS[best]}) has {percent(baselines[best])}."
    )


def of_best(trade_off: TradeOff) -> str:
    if not trade_off.uncertainty or not trade_off.uncertainty.best:
        return "There are too few right or wrong top matches to compare the predictors."
    best, *rivals = (PREDICTORS[name] for name in trade_off.uncertainty.best)
    if rivals:
        return f"{best} has the lowest EER, but these data cannot tell it apart from {joined(rivals, 'or')}."
    return f"{best} is the best on these data: its EER is clearly below every other's."


def of_decision(trade_off: TradeOff) -> str:
    digits = np.exp(min(trade_off.settings.decision, 700)) / np.log(10)
    power = f"{-digits:.0f}".translate(SUPERSCRIPTS)
    rounded = "≈" if abs(digits - round(digits)) > 0.01 else "="
    delta = f"{rounded} 1 − 10{power}" if digits > 3 else f"= {1 - 10**-digits:.4g}"
    curve, place = trade_off.chosen, trade_off.chosen.place_of(trade_off.settings.decision)
    return (
        f"With δ {delta}, {percent(curve.mrfar[place])} of the wrong top matches are trusted and "
        f"{percent(curve.mrmdr[place])} of the right ones are doubted."
    )


def of_probes(fits: ProbeFits) -> str:
    if len(fits.probes) > 1:
        trusted = sum(probe.predicted_success for probe in fits.probes)
        return (
            f"Trusted: {trusted} of {len(fits.probes)}. "
            "It is not a curve's place or shape that decides, but how far its triangle lies beyond it."
        )
    (probe,) = fits.probes
    if probe.status != FITTED:
        return f"This probe has {probe.status} in its tail, so nothing can be fitted to it."
    verdict = "lies beyond" if probe.predicted_success else "does not reach"
    return (
        f"The top match, {probe.top_match}, scores {probe.top:.5g}. That {verdict} the decision point of "
        f"{probe.decision_score:.5g}."
    )


def of_sweep(sweep: TailSweep) -> str:
    if sweep.best_tail is None:
        return "There are too few right or wrong top matches to choose a tail size."
    if sweep.table["eer"].nunique() == 1:
        return f"Every tail size gives the same equal error rate here, {percent(sweep.table['eer'].iloc[0])}."
    return (
        f"A tail of {sweep.best_tail} does best here. When the size is chosen on other subjects, the error is "
        f"{percent(sweep.cross_validated_error)}."
    )


def of_goodness(goodness: GoodnessOfFit) -> str:
    gaps = (
        (goodness.table["fitted_rate"] - goodness.table["observed"])
        .abs()
        .groupby(goodness.table["predictor"])
        .max()
        .dropna()
    )
    if gaps.empty:
        return "No probe has a tail that can be fitted."
    return (
        f"The {PREDICTORS[str(gaps.idxmin())]} fits closest, within {100 * gaps.min():.0f} points of the diagonal. "
        "A close fit need not predict failures best."
    )


def of_referral(reliability: Reliability) -> str:
    rates = reliability.referral.set_index("referred_rate")["right_rate"]
    return (
        f"If a person takes the least certain 10% of searches, {percent(rates[0.1])} of the rest are right, "
        f"against {percent(rates[0.0])} of all."
    )


def of_doubtful(reliability: Reliability) -> str:
    listed_wrong, everything = int((~reliability.doubtful["correct"]).sum()), reliability.referral.iloc[0]
    return (
        f"The predictor is under {SURE:.0%} sure of {len(reliability.doubtful):,} of the "
        f"{everything['remaining']:,.0f} searches. "
        f"Checking those would catch {listed_wrong:,} of the {everything['wrong']:,.0f} that are wrong."
    )


def of_reliability(reliability: Reliability) -> str:
    bins = reliability.bins
    gap = np.average((bins["observed"] - bins["predicted_rate"]).abs(), weights=bins["searches"])
    return f"On average the predicted chance is within {100 * gap:.1f} points of how often the top match was right."


def of_algorithms(evaluated: MetaRecognition) -> str:
    return f"Equal error rates: {listed(f'{each.name} {percent(each.chosen.eer)}' for each in evaluated.algorithms)}."
