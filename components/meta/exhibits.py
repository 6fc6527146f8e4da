"""The MRET curves, the probes' decisions, and the checks on tails and on the learned predictor."""

from collections.abc import Iterator

from ...analysis.intervals import PRACTICAL_FACTOR
from ...analysis.meta.deployment import LEARNED, LEARNED_ALONE
from ...analysis.meta.predictions import Predictions
from ...analysis.meta.probe_fits import ProbeFits
from ...analysis.meta.reliability import Reliability
from ...analysis.meta.tail_checks import GoodnessOfFit, TailSweep
from ...analysis.meta.trade_offs import MetaRecognition, TradeOff
from ..exhibit import Exhibit, Plot, exhibits_of, intervals_explained
from ..tables import Column, Table, estimate, points, rate, score
from ..wording import interval_name, target
from . import findings
from .titles import PREDICTORS, Outcomes, predictor_titles

MRET_EXPLAINED = (
    "Lower left is better, and the grey line marks equal errors. The simple rules are the raw top score, its T-norm "
    "(how many SDs it lies above the other scores) and its gap to the next."
)
TAIL_EXPLAINED = (
    "The distribution is fitted to the scores that follow the top one. A right match should be an outlier from them."
)
FIT_EXPLAINED = (
    "The median over all probes of the fitted share below each score of the tail. A perfect fit lies on the diagonal."
)
DIFFERENCES_EXPLAINED = (
    "The intervals of the differences are widened to hold all at once. Two EERs are practically the same if they are "
    f"shown to differ by less than a factor of {PRACTICAL_FACTOR}."
)
UNLIKE_EXPLAINED = "The predictor that sees other algorithms has more to go on, so it is set only against itself alone."
SWEEP_EXPLAINED = "The lowest point flatters itself, since it was picked on these same searches."
DECISION_EXPLAINED = "A search is trusted when the CDF of its tail's fit, at its top score, exceeds δ."
PREDICTOR_EXPLAINED = (
    "A search is trusted when a saved logistic regression gives it a chance above that predictor's cut-off. It has its "
    "own tail size and rank, and no decision point. A report's zip and JSON hold it, with the gallery's ids."
)
RULES_EXPLAINED = (
    "A cut-off is a chance, or for the fit a log H. A search with no mate is made by taking a search's mate out. The "
    "figures hold for searches like these, in a gallery of this size."
)
PROMISE_METHOD = (
    "Cut-offs are tested from strict to lenient on cross-validated values, until the one-sided upper bound of the "
    "share that fails, with subjects as the unit, exceeds the promised rate."
)
FEATURES_EXPLAINED = (
    "The predictor is learned again from each feature alone, and without each. Features that say much the same can "
    "stand in for one another, so a small rise does not make one useless."
)
REFERRAL_EXPLAINED = (
    "The upper bound has {} confidence at each point. A promise has its cut-off where that bound, followed to the "
    "left, rises above the promised rate."
)
CROSS_VALIDATED = "Every probability comes from a model that never saw the probe's subject."

EER = estimate("eer", "EER")
DIFFERENCE = estimate("difference", show=points)


def _chance(name: str, rank: int) -> Column:
    return Column(name, f"Chance that {Outcomes.at(rank).success}", rate)


@exhibits_of.register
def _(evaluated: MetaRecognition) -> Iterator[Exhibit]:
    settings, rows = evaluated.settings, evaluated.table
    curves = Table("MRET curves", evaluated.curves, shown="download")
    words, titles = Outcomes.at(settings.rank), predictor_titles(set(rows["predictor"]))
    names = [Column(name, show=titles.__getitem__) for name in ("predictor", "rival")]
    if len(evaluated.algorithms) > 1:
        yield Exhibit("all-mret", findings.of_algorithms(evaluated), Plot(evaluated), [curves])
        headers = Column("right", words.right.capitalize()), Column("wrong", words.wrong.capitalize())
        tables = [
            Table("Searches that succeed and fail", evaluated.outcomes, *headers),
            Table("Each predictor's EER", rows, *names, *EER, shown="folded", confidence=settings.confidence),
        ]
        caption = (
            f"A search succeeds if {words.success}, and a tie counts against it. A true accept is a success that is "
            "trusted, and a miss one that is doubted."
        )
        yield Exhibit("outcomes", tables=tables, caption=caption)
        finding = " ".join(f"{each.name}: {findings.of_rules(each)}" for each in evaluated.algorithms)
        yield _rules(evaluated, finding)
        return
    (trade_off,) = evaluated.algorithms
    method = (
        f"Whether a search's mate is within rank {settings.rank} is predicted from a "
        f"{PREDICTORS[settings.distribution]} fit to its best {trade_off.settings.tail} scores (Scheirer et al. "
        "2011), beside simple baselines and a logistic regression that is cross-validated by subject."
    )
    caption, finding = MRET_EXPLAINED, findings.of_trade_off(trade_off, settings.confidence)
    if trade_off.band is not None:
        caption += f" The band is the {interval_name(settings.confidence)} at each point of the thick curve."
    yield Exhibit("mret", finding, Plot(evaluated), [curves], caption=caption, method=method)

    by_eer = rows.sort_values("eer", kind="stable")
    tables = [Table("Each predictor's EER", by_eer, *names, *EER, confidence=settings.confidence)]
    caption, finding = intervals_explained(settings), ""
    if trade_off.intervals:
        differences, title = trade_off.intervals.differences, "Paired differences in EER"
        tables.append(Table(title, differences, *names, *DIFFERENCE, shown="folded", confidence=settings.confidence))
        caption, finding = f"{caption} {DIFFERENCES_EXPLAINED}", findings.of_best(trade_off, settings.confidence)
    if LEARNED_ALONE in trade_off.curves:
        caption += f" {UNLIKE_EXPLAINED}"
    yield Exhibit("best", finding, tables=tables, caption=caption, is_narrow=True)
    yield _at_decision_point(trade_off, settings.confidence)
    yield _rules(evaluated, findings.of_rules(trade_off))
    if trade_off.predictor:
        yield _features(evaluated)


def _rules(evaluated: MetaRecognition, finding: str) -> Exhibit:
    settings = evaluated.settings
    columns = (
        Column("predictor", show=PREDICTORS.__getitem__),
        Column("cut_off", "Cut-off", score),
        Column("referred_rate", "Go to a person", rate),
        Column("wrong_rate", "Trusted that fail", rate),
        Column("bound", "Upper bound", rate),
        *estimate("non_mated_trusted", "Trusted of those with no mate"),
        Column("searches_needed", show="{:,.0f}".format),
    )
    title, method = ("The promised error rate", PROMISE_METHOD) if settings.risk else ("What would be trusted", "")
    without = ["algorithm"] if len(evaluated.algorithms) == 1 else []
    table = Table(title, evaluated.rules, *columns, without=without, confidence=settings.confidence)
    return Exhibit("rules", finding, tables=[table], caption=RULES_EXPLAINED, method=method)


def _features(evaluated: MetaRecognition) -> Exhibit:
    rows, confidence = evaluated.features.drop(columns="algorithm"), evaluated.settings.confidence
    columns = (Column("eer_alone", "EER from it alone", rate), Column("eer_without", "EER without it", rate))
    table = Table("What carries the prediction", rows, *columns, *estimate("rise", show=points), confidence=confidence)
    return Exhibit("features", findings.of_features(rows), tables=[table], caption=FEATURES_EXPLAINED)


def _at_decision_point(trade_off: TradeOff, confidence: float) -> Exhibit:
    words, errors = Outcomes.at(trade_off.settings.rank), trade_off.errors(confidence).reset_index(drop=True)
    errors.insert(0, words.subject.replace(" ", "_"), [words.right.capitalize(), words.wrong.capitalize()])
    table = Table("At the decision point", errors, *estimate("misjudged", ends=""), confidence=confidence)
    finding = findings.of_decision(trade_off, confidence)
    return Exhibit("decision", finding, tables=[table], caption=DECISION_EXPLAINED, is_narrow=True)


@exhibits_of.register
def _(predictions: Predictions) -> Iterator[Exhibit]:
    chances = (_chance(name, predictions.rank) for name in (LEARNED, "probability"))
    columns = (Column("top_score", show=score), Column("log_hazard", "log H"), *chances)
    yield Exhibit(
        "hazards",
        findings.of_predictions(predictions),
        Plot(predictions),
        [Table("Probes", predictions.table, *columns, shown="folded")],
        method=PREDICTOR_EXPLAINED if predictions.predictor else DECISION_EXPLAINED,
        names_samples=True,
    )


@exhibits_of.register
def _(fits: ProbeFits) -> Iterator[Exhibit]:
    tails = Table("Tails", fits.table, shown="download")
    caption = TAIL_EXPLAINED if fits.probes[0].probability is None else ""
    yield Exhibit("tail", findings.of_probes(fits), Plot(fits), [tails], caption=caption, names_samples=True)


@exhibits_of.register
def _(sweep: TailSweep) -> Iterator[Exhibit]:
    title, caption = f"EER by the tail's size: {sweep.algorithm}, {PREDICTORS[sweep.distribution]}", SWEEP_EXPLAINED
    columns = (*EER, *estimate("difference", "The lowest less this", points), Column("outcome", "The lowest is"))
    table = Table(title, sweep.table, *columns, shown="folded", confidence=sweep.settings.confidence)
    if sweep.settings.bootstrap:
        caption = f"{caption} {intervals_explained(sweep.settings)} {DIFFERENCES_EXPLAINED}"
    yield Exhibit("sweep", findings.of_sweep(sweep), Plot(sweep), [table], caption=caption, is_narrow=True)


@exhibits_of.register
def _(fit: GoodnessOfFit) -> Iterator[Exhibit]:
    table = Table("Goodness of fit", fit.table, shown="download")
    yield Exhibit("goodness", findings.of_goodness(fit), Plot(fit), [table], caption=FIT_EXPLAINED, is_narrow=True)


@exhibits_of.register
def _(learned: Reliability) -> Iterator[Exhibit]:
    rank, interval = learned.settings.rank, interval_name(learned.settings.confidence)
    columns = (_chance(LEARNED, rank), Column("correct", Outcomes.at(rank).right.capitalize()))
    yield Exhibit(
        "to-check",
        findings.of_doubtful(learned),
        tables=[Table("Searches that a person should check", learned.doubtful, *columns)],
        caption=CROSS_VALIDATED,
        names_samples=True,
    )
    yield Exhibit(
        "referral",
        findings.of_referral(learned),
        Plot(learned, referral=True),
        [Table("Referral", learned.referral, shown="download")],
        caption=REFERRAL_EXPLAINED.format(target(learned.settings.confidence)),
        is_narrow=True,
    )
    yield Exhibit(
        "reliability",
        findings.of_reliability(learned),
        Plot(learned),
        [Table("Reliability", learned.bins, shown="download")],
        caption=f"On the diagonal, a probability means what it says. The bars are {interval}s.",
        is_narrow=True,
    )
