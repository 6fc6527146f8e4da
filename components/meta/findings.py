"""What failure prediction shows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ...analysis.meta.baselines import BASELINES
from ...analysis.meta.curves import ALIKE, LOWER, UNDECIDED
from ...analysis.meta.deployment import LEARNED, LEARNED_ALONE, NEWCOMERS
from ...analysis.meta.learned import as_percent
from ...analysis.meta.predictions import Predictions
from ...analysis.meta.probe_fits import ProbeFits
from ...analysis.meta.reliability import Reliability
from ...analysis.meta.tail_checks import GoodnessOfFit, TailSweep
from ...analysis.meta.tails import FITTED
from ...analysis.meta.trade_offs import MetaRecognition, TradeOff
from ...analysis.wording import counted, joined
from ..wording import interval_name, percent, target
from .titles import PREDICTORS, Outcomes

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
REFERRED_SHARE = 0.1
NON_MATED = "non_mated_trusted"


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
                f"The saved predictor ({predictions.predictor}) doubts {doubted}: it asks for a chance above "
                f"{percent(predictions.predictor.cut_off)} that {Outcomes.at(predictions.rank).success}."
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


def _delta(log_hazard: float) -> str:
    digits = np.exp(min(log_hazard, 700)) / np.log(10)
    power = f"{-digits:.0f}".translate(SUPERSCRIPTS)
    rounded = "≈" if abs(digits - round(digits)) > 0.01 else "="
    return f"δ {rounded} 1 − 10{power}" if digits > 3 else f"δ = {1 - 10**-digits:.4g}"


def of_decision(trade_off: TradeOff, confidence: float) -> str:
    errors, words, parts = trade_off.errors(confidence), Outcomes.at(trade_off.settings.rank), []
    for outcome, verb in (("failures", "trusted"), ("successes", "doubted")):
        row = errors.loc[outcome]
        if total := row["trusted"] + row["doubted"]:
            share = _of_row(row, "misjudged", confidence)
            parts.append(f"Of the {getattr(words, outcome)}, {row[verb]:,.0f} in {total:,.0f} are {verb}: {share}.")
    return " ".join([f"The decision point is {_delta(trade_off.settings.decision)}.", *parts])


def of_rules(trade_off: TradeOff) -> str:
    settings, mix = trade_off.deployment.settings, trade_off.deployment.mix
    share = f"{as_percent(mix.non_mated_share)} of searches have no mate"
    where = f"Where {share if mix.non_mated_share else 'every search has a mate'}"
    rules = [rule for rule in trade_off.deployment.rules.to_dict("records") if rule["predictor"] != NEWCOMERS]
    if settings.risk is None:
        failing = (
            f"{percent(rules[0]['wrong_rate'])} of those fail" if rules[0]["referred_rate"] < 1 else "so none fail"
        )
        trusted = percent(1 - rules[0]["referred_rate"])
        sentences = [f"{where}, {_rule_name(rules[0])} trusts {trusted} of the searches, and {failing}."]
    else:
        sentences = [
            f"{where}, at most {target(settings.risk)} of the trusted searches may fail, with "
            f"{target(settings.confidence)} confidence.",
            *(_of_promise(rule, mix.searches) for rule in rules),
        ]
    shares = [
        f"{_rule_name(rule)} would trust {_of_row(rule, NON_MATED, settings.confidence, f'{NON_MATED}_')}"
        for rule in rules
        if not np.isnan(rule["cut_off"])
    ]
    if shares:
        sentences.append(f"Of searches for people who are not enrolled, {', and '.join(shares)}.")
    return " ".join(sentences)


def _rule_name(rule: Any) -> str:
    return "the learned predictor" if rule["predictor"] == LEARNED else f"the {PREDICTORS[rule['predictor']]} fit"


def _of_promise(rule: Any, searches: int) -> str:
    name, cut_off, needed = _rule_name(rule), rule["cut_off"], rule["searches_needed"]
    if not np.isnan(cut_off):
        is_chance = rule["predictor"] == LEARNED
        above = f"a chance of {percent(cut_off)}" if is_chance else f"a log H of {cut_off:.4g} ({_delta(cut_off)})"
        return (
            f"T{name[1:]} keeps that promise by trusting above {above}: {percent(rule['referred_rate'])} of searches "
            f"go to a person, and the bound is {percent(rule['bound'], 2)}."
        )
    refusal = f"These {_searches(searches)} cannot support that promise for {name}"
    if np.isnan(needed):
        return f"{refusal}. Even its surest ones seem to fail too often, so more are unlikely to help."
    return f"{refusal}. It would take about {needed:,.0f} like them."


def of_features(features: pd.DataFrame) -> str:
    if features["rise"].isna().any():
        return "Too few of the study's own searches fail, or too few succeed, to tell which features carry it."
    best, most = features.iloc[features["eer_alone"].argmin()], features.iloc[0]
    whole = most["eer_without"] - most["rise"]
    sentence = (
        f"All features together give an EER of {percent(whole)}. The lowest from one alone is "
        f"{percent(best['eer_alone'])}, from {_in_sentence(best['feature'])}."
    )
    if "rise_lower" not in features:
        return sentence
    if needed := features.loc[features["rise_lower"] > 0, "feature"].map(_in_sentence).tolist():
        return f"{sentence} The predictor is shown to do worse without {joined(needed, 'or')}."
    return f"{sentence} These data do not show that the predictor does worse without any one of them."


def _in_sentence(feature: str) -> str:
    return f"t{feature[1:]}"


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
    rows, settings, mix = reliability.referral, reliability.settings, reliability.deployment.mix
    row = rows.iloc[(rows["referred_rate"] - REFERRED_SHARE).abs().argmin()]
    return (
        f"If a person takes the least certain {row['referred_rate']:.0%} of searches, "
        f"{Outcomes.at(settings.rank).success} in {_of_row(row, 'right_rate', settings.confidence)} of the rest, "
        f"against {percent(mix.share(mix.correct))} of all."
    )


def of_doubtful(reliability: Reliability) -> str:
    caught, mix = int((~reliability.doubtful["correct"]).sum()), reliability.deployment.mix
    failures = np.count_nonzero(~mix.correct[: mix.searches])
    return (
        f"The predictor gives {len(reliability.doubtful):,} of the {_searches(mix.searches)} a chance under "
        f"{as_percent(reliability.sure)}. Those include {caught:,} of the {failures:,} "
        f"{Outcomes.at(reliability.settings.rank).failures}."
    )


def of_reliability(reliability: Reliability) -> str:
    bins = reliability.bins
    gap = np.average((bins["observed"] - bins["predicted_rate"]).abs(), weights=bins["share"])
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
