"""What failure prediction shows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ...analysis.meta.baselines import BASELINES
from ...analysis.meta.curves import ALIKE, LOWER, UNDECIDED
from ...analysis.meta.learned import TRUSTED_ABOVE
from ...analysis.meta.predictions import Predictions
from ...analysis.meta.probe_fits import ProbeFits
from ...analysis.meta.reliability import SURE, Reliability
from ...analysis.meta.tail_checks import GoodnessOfFit, TailSweep
from ...analysis.meta.tails import FITTED
from ...analysis.meta.trade_offs import LEARNED, LEARNED_ALONE, MetaRecognition, TradeOff
from ...analysis.wording import counted, joined
from ..wording import interval_name, percent
from .titles import PREDICTORS, Outcomes

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
REFERRED_SHARE = 0.1


def _searches(count: float) -> str:
    return counted(int(count), "search", "searches")


def _with_interval(rate: float, ends: Iterable[float], confidence: float) -> str:
    """As in "8.2% (95% interval 5.0% to 13.1%)", or the rate alone if it has no interval."""
    known = [percent(end) for end in ends if not np.isnan(end)]
    return f"{percent(rate)} ({interval_name(confidence)} {' to '.join(known)})" if known else percent(rate)


def _of_row(row: Any, rate: str, confidence: float, prefix: str = "") -> str:
    """A table's rate with its interval."""
    return _with_interval(row[rate], (row[f"{prefix}lower"], row[f"{prefix}upper"]), confidence)


def _eer(trade_off: TradeOff, predictor: str, confidence: float) -> str:
    ends = trade_off.intervals.eers.get(predictor, ()) if trade_off.intervals else ()
    return _with_interval(trade_off.curves[predictor].eer, ends, confidence)


def of_predictions(predictions: Predictions) -> str:
    sentences = []
    for name, rows in predictions.table.groupby("algorithm", sort=False):
        doubted = f"{(~rows['predicted_success']).sum():,} of {_searches(len(rows))} by {name}"
        if predictions.predictor:
            sentences.append(
                f"The saved predictor ({predictions.predictor}) doubts {doubted}: it gives them a chance of at most "
                f"{TRUSTED_ABOVE:.0%} that {Outcomes.at(predictions.rank).success}."
            )
        else:
            sentences.append(f"In {doubted}, the top score does not stand out enough from its tail to be trusted.")
    return " ".join(sentences)


def of_trade_off(trade_off: TradeOff, confidence: float) -> str:
    curve, chosen, words = trade_off.chosen, trade_off.settings.distribution, Outcomes.at(trade_off.settings.rank)
    sentence = f"The {words.subject} is {words.wrong} in {curve.failures:,} of {_searches(len(curve.correct))}."
    baselines = pd.Series({name: trade_off.curves[name].eer for name in BASELINES}).dropna()
    if np.isnan(curve.eer) or baselines.empty:
        return sentence
    lowest = str(baselines.idxmin())
    return (
        f"{sentence} At telling those from the rest, the {PREDICTORS[chosen]} fit has an equal error rate of "
        f"{_eer(trade_off, chosen, confidence)}. The lowest of the simple rules, {PREDICTORS[lowest]}, has "
        f"{_eer(trade_off, lowest, confidence)}."
    )


def _against_rivals(rivals: "pd.Series[str]", outcomes: "pd.Series[str]") -> list[str]:
    """What is shown of the lowest EER beside the others, with a sentence for each outcome."""
    wording = {
        LOWER: ("It is shown to be lower than that of {}.", "and"),
        ALIKE: ("It is practically the same as that of {}.", "and"),
        UNDECIDED: ("These data cannot tell it from that of {}.", "or"),
    }
    return [
        sentence.format(joined(list(rivals[outcomes == outcome]), conjunction))
        for outcome, (sentence, conjunction) in wording.items()
        if (outcomes == outcome).any()
    ]


def of_best(trade_off: TradeOff, confidence: float) -> str:
    assert trade_off.intervals
    if (rows := trade_off.intervals.against_lowest(trade_off.like_predictors)).empty:
        return "Too few searches fail, or too few succeed, to compare the predictors."
    others = trade_off.predictor.others if trade_off.predictor else ()
    lowest, like = rows["predictor"].iloc[0], f"From the scores of {trade_off.name} alone, " if others else ""
    if (rows["outcome"] == LOWER).any():
        sentences = [f"{like}{PREDICTORS[lowest]} has the lowest EER, {_eer(trade_off, lowest, confidence)}."]
        sentences += _against_rivals(rows["rival"].map(PREDICTORS), rows["outcome"])
    else:
        span = f"{percent(trade_off.curves[lowest].eer)} to {percent(trade_off.curves[rows['rival'].iloc[-1]].eer)}"
        sentences = [f"{like}{'the' if like else 'The'} predictors' EERs run from {span}.", _no_difference(rows)]
    if others:
        sentences.append(_of_other_algorithms(trade_off, joined(list(others)), confidence))
    return " ".join(sentences)


def _no_difference(differences: pd.DataFrame) -> str:
    if (differences["outcome"].dropna() == ALIKE).all():
        return "They are practically the same."
    return "These data cannot tell which is best."


def _of_other_algorithms(trade_off: TradeOff, others: str, confidence: float) -> str:
    assert trade_off.intervals
    rows = trade_off.intervals.against_lowest([LEARNED, LEARNED_ALONE])
    sentence = f"Given the scores of {others} too, the learned predictor has {_eer(trade_off, LEARNED, confidence)}"
    alone = f"its {percent(trade_off.curves[LEARNED_ALONE].eer)} alone"
    if rows.empty or rows["outcome"].iloc[0] == UNDECIDED:
        return f"{sentence}, which these data cannot tell from {alone}."
    if rows["outcome"].iloc[0] == ALIKE:
        return f"{sentence}, which is practically the same as {alone}."
    side = "lower" if rows["predictor"].iloc[0] == LEARNED else "higher"
    return f"{sentence}, which is shown to be {side} than {alone}."


def of_decision(trade_off: TradeOff, confidence: float) -> str:
    digits = np.exp(min(trade_off.settings.decision, 700)) / np.log(10)
    power = f"{-digits:.0f}".translate(SUPERSCRIPTS)
    rounded = "≈" if abs(digits - round(digits)) > 0.01 else "="
    delta = f"{rounded} 1 − 10{power}" if digits > 3 else f"= {1 - 10**-digits:.4g}"
    errors, words, parts = trade_off.errors(confidence), Outcomes.at(trade_off.settings.rank), []
    for outcome, verb in (("failures", "trusted"), ("successes", "doubted")):
        row = errors.loc[outcome]
        if total := row["trusted"] + row["doubted"]:
            share = _of_row(row, "misjudged", confidence)
            parts.append(f"Of the {getattr(words, outcome)}, {row[verb]:,.0f} in {total:,.0f} are {verb}: {share}.")
    return " ".join([f"The decision point is δ {delta}.", *parts])


def of_probes(fits: ProbeFits) -> str:
    first = fits.probes[0]
    if len(fits.probes) > 1:
        trusted = f"Trusted: {sum(probe.predicted_success for probe in fits.probes)} of {len(fits.probes)}"
        if first.probability is not None:
            return f"{trusted}, by the saved predictor."
        return f"{trusted}. It is not a curve's place or shape that decides, but how far its triangle lies beyond it."
    top = f"The top match, {first.top_match}, scores {first.top:.5g}." if first.top_match else "It has no score."
    if first.probability is not None:
        verdict = "trusts" if first.predicted_success else "doubts"
        return f"{top} The saved predictor {verdict} this search, with a chance of {percent(first.probability)}."
    if first.status != FITTED:
        return f"This probe has {first.status} in its tail, so nothing can be fitted to it."
    verdict = "lies beyond" if first.predicted_success else "does not pass"
    return f"{top} That {verdict} the decision point of {first.decision_score:.5g}."


def of_sweep(sweep: TailSweep) -> str:
    rows = sweep.table.dropna(subset="eer")
    if len(rows) < 2:
        cause = "candidates" if len(sweep.table) < 2 else "searches that succeed, or that fail,"
        return f"There are too few {cause} to compare tail sizes."
    if sweep.best_tail is None:
        lowest, highest = percent(rows["eer"].min()), percent(rows["eer"].max())
        span = f"is {lowest} at each" if lowest == highest else f"runs from {lowest} to {highest}"
        sentences = [f"Over tails of {rows['tail'].min()} to {rows['tail'].max()}, the equal error rate {span}."]
        sentences.append(_no_difference(rows) if "outcome" in rows else "Without resamples they are not compared.")
    else:
        best = rows[rows["tail"] == sweep.best_tail].iloc[0]
        eer = _of_row(best, "eer", sweep.settings.confidence, "eer_")
        sentences = [f"Of the tail sizes, {sweep.best_tail} has the lowest equal error rate, {eer}."]
        sentences += _against_rivals(rows["tail"].astype(str), rows["outcome"])
    return (
        f"{' '.join(sentences)} When the size and the decision point are chosen on other subjects, the two error "
        f"rates average {percent(sweep.cross_validated_error)}."
    )


def of_goodness(goodness: GoodnessOfFit) -> str:
    table = goodness.table
    gaps = (table["fitted_rate"] - table["expected"]).abs().groupby(table["predictor"]).max().dropna().sort_values()
    if gaps.empty:
        return "No probe has a tail that can be fitted."
    each = joined([f"{100 * gap:.1f} points for the {PREDICTORS[str(name)]}" for name, gap in gaps.items()])
    return f"The largest gap from a perfect fit is {each}. A close fit need not predict failures best."


def of_referral(reliability: Reliability) -> str:
    rows, settings = reliability.referral.set_index("referred_rate"), reliability.settings
    after, before = (_of_row(row, "right_rate", settings.confidence) for row in (rows.loc[REFERRED_SHARE], rows.loc[0]))
    return (
        f"If a person takes the least certain {REFERRED_SHARE:.0%} of searches, {Outcomes.at(settings.rank).success} "
        f"in {after} of the rest, against {before} of all."
    )


def of_doubtful(reliability: Reliability) -> str:
    caught, whole = int((~reliability.doubtful["correct"]).sum()), reliability.referral.iloc[0]
    return (
        f"The predictor gives {len(reliability.doubtful):,} of the {_searches(whole['remaining'])} a chance under "
        f"{SURE:.0%}. Those include {caught:,} of the {whole['wrong']:,.0f} "
        f"{Outcomes.at(reliability.settings.rank).failures}."
    )


def of_reliability(reliability: Reliability) -> str:
    bins = reliability.bins
    gap = np.average((bins["observed"] - bins["predicted_rate"]).abs(), weights=bins["searches"])
    outside = int((~bins["predicted_rate"].between(bins["lower"], bins["upper"])).sum())
    return (
        f"The predicted chance and the share of searches that succeed differ by {100 * gap:.1f} points on average. "
        f"In {outside} of {counted(len(bins), 'bin')} the chance lies outside the share's "
        f"{interval_name(reliability.settings.confidence)}."
    )


def of_algorithms(evaluated: MetaRecognition) -> str:
    chosen, confidence = evaluated.settings.distribution, evaluated.settings.confidence
    rates = "; ".join(
        f"{each.name}, {_eer(each, chosen, confidence)}" if not np.isnan(each.chosen.eer) else f"{each.name}, none"
        for each in evaluated.algorithms
    )
    return (
        f"The {PREDICTORS[chosen]} fit tells each algorithm's failed searches from its others with these equal error "
        f"rates: {rates}. They do not say which algorithm is more accurate."
    )
