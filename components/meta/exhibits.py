"""The MRET curves, the probes' decisions, and the checks on tails and on the learned predictor."""

from collections.abc import Iterator

import pandas as pd

from ...analysis.meta.predictions import Predictions
from ...analysis.meta.probe_fits import ProbeFits
from ...analysis.meta.reliability import Reliability
from ...analysis.meta.tail_checks import GoodnessOfFit, TailSweep
from ...analysis.meta.trade_offs import LEARNED, MetaRecognition
from ..exhibit import Exhibit, Plot, exhibits_of, intervals_explained
from ..tables import Column, Table, estimate, points, rate, score
from . import findings
from .titles import PREDICTORS

MRET_EXPLAINED = (
    "Lower left is better; the grey line marks equal errors, and any band is the chosen distribution's 95% "
    "interval. The simple rules are the raw top score, its T-norm (how many SDs it lies above the other scores) "
    "and its gap to the next."
)
OUTCOMES_EXPLAINED = (
    "A true accept is a right match that is trusted, and a miss one that is doubted. "
    "A tie with the mate counts as wrong."
)
TAIL_EXPLAINED = (
    "The distribution is fitted to the scores that follow the top one. A right match should be an outlier from them."
)
FIT_EXPLAINED = (
    "The median over all probes of the fitted share below each quantile of the tail. "
    "A perfect fit lies on the diagonal."
)
SWEEP_EXPLAINED = "The lowest point flatters itself, since it was picked on these same searches."
DECISION_EXPLAINED = "A top match is trusted when the CDF of its tail's fit exceeds δ."
CROSS_VALIDATED = "Every probability comes from a model that never saw the probe's subject."

PREDICTOR = Column("predictor", show=PREDICTORS.__getitem__)
EER = estimate("eer", "EER")
CHANCES = (Column(LEARNED, "Chance that it is right", rate), Column("probability", "Chance that it is right", rate))


@exhibits_of.register
def _(evaluated: MetaRecognition) -> Iterator[Exhibit]:
    curves = Table("MRET curves", evaluated.curves, shown="download")
    if len(evaluated.algorithms) > 1:
        yield Exhibit("all-mret", findings.of_algorithms(evaluated), Plot(evaluated), [curves])
        tables = [Table("Right and wrong searches", evaluated.outcomes)]
        tables.append(Table("Each predictor's EER", evaluated.table, PREDICTOR, *EER, shown="folded"))
        yield Exhibit("outcomes", tables=tables, caption=OUTCOMES_EXPLAINED)
        return
    (trade_off,) = evaluated.algorithms
    settings, counts = trade_off.settings, trade_off.counts
    method = (
        f"Whether a search's mate is within rank {settings.rank} is predicted from a "
        f"{PREDICTORS[settings.distribution]} fit to its best {settings.tail} scores (Scheirer et al. "
        "2011), beside simple baselines and a logistic regression that is cross-validated by subject."
    )
    yield Exhibit(
        "mret", findings.of_trade_off(trade_off), Plot(evaluated), [curves], caption=MRET_EXPLAINED, method=method
    )
    tables = [Table("Which predictor is best", evaluated.table.sort_values("eer", kind="stable"), PREDICTOR, *EER)]
    if trade_off.uncertainty:
        columns = (PREDICTOR, Column("rival", show=PREDICTORS.__getitem__), *estimate("difference", show=points))
        tables.append(Table("Paired differences in EER", trade_off.uncertainty.differences, *columns, shown="folded"))
    finding = findings.of_best(trade_off) if evaluated.settings.bootstrap else ""
    yield Exhibit("best", finding, tables=tables, caption=intervals_explained(evaluated.settings), is_narrow=True)
    cases = {
        "top_match": ["Right", "Wrong"],
        "trusted": [counts["true_accepts"], counts["false_accepts"]],
        "doubted": [counts["misses"], counts["true_rejects"]],
    }
    table = Table("At the decision point", pd.DataFrame(cases))
    yield Exhibit(
        "decision", findings.of_decision(trade_off), tables=[table], caption=DECISION_EXPLAINED, is_narrow=True
    )


@exhibits_of.register
def _(predictions: Predictions) -> Iterator[Exhibit]:
    columns = (Column("top_score", show=score), Column("log_hazard", "log H"), *CHANCES)
    yield Exhibit(
        "hazards",
        findings.of_predictions(predictions),
        Plot(predictions),
        [Table("Probes", predictions.table, *columns, shown="folded")],
        method=DECISION_EXPLAINED,
        names_samples=True,
    )


@exhibits_of.register
def _(fits: ProbeFits) -> Iterator[Exhibit]:
    tails = Table("Tails", fits.table, shown="download")
    yield Exhibit("tail", findings.of_probes(fits), Plot(fits), [tails], caption=TAIL_EXPLAINED, names_samples=True)


@exhibits_of.register
def _(sweep: TailSweep) -> Iterator[Exhibit]:
    title = f"EER by the tail's size: {sweep.algorithm}, {PREDICTORS[sweep.distribution]}"
    table = Table(title, sweep.table, *EER, shown="folded")
    yield Exhibit("sweep", findings.of_sweep(sweep), Plot(sweep), [table], caption=SWEEP_EXPLAINED, is_narrow=True)


@exhibits_of.register
def _(fit: GoodnessOfFit) -> Iterator[Exhibit]:
    table = Table("Goodness of fit", fit.table, shown="download")
    yield Exhibit("goodness", findings.of_goodness(fit), Plot(fit), [table], caption=FIT_EXPLAINED, is_narrow=True)


@exhibits_of.register
def _(learned: Reliability) -> Iterator[Exhibit]:
    within = f" A search counts as right if its mate is within rank {learned.rank}." if learned.rank > 1 else ""
    yield Exhibit(
        "to-check",
        findings.of_doubtful(learned),
        tables=[Table("Searches that a person should check", learned.doubtful, *CHANCES)],
        caption=CROSS_VALIDATED + within,
        names_samples=True,
    )
    referral = Table("Referral", learned.referral, shown="download")
    yield Exhibit("referral", findings.of_referral(learned), Plot(learned, referral=True), [referral], is_narrow=True)
    yield Exhibit(
        "reliability",
        findings.of_reliability(learned),
        Plot(learned),
        [Table("Reliability", learned.bins, shown="download")],
        caption="On the diagonal, a probability means what it says. The bars are 95% intervals.",
        is_narrow=True,
    )
