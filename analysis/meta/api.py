"""The Python calls on which results to distrust."""

from collections.abc import Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..calling import Rate, SomeNames, called, documented
from ..declaring import as_tuple
from ..defaults import DEFAULT_CONFIDENCE, DEFAULT_DECISION, PREDICTOR_REPLICATES
from ..errors import check_type
from ..study.study import Study
from . import evaluation, predictions, tail_checks
from . import reliability as calibration
from .deciding import Decision, by_fit
from .learned import Predictor, read_if_named
from .predictions import Predictions
from .probe_fits import ProbeFits, fit_named
from .reliability import Reliability
from .settings import (
    GoodnessOfFitSettings,
    MetaSettings,
    PredictSettings,
    TailFitSettings,
    TailSettings,
    TailSweepSettings,
)
from .tail_checks import GoodnessOfFit, TailSweep
from .trade_offs import MetaRecognition


@documented(PredictSettings)
def predict(
    study: Study,
    tail: int | None = None,
    distribution: str = "weibull",
    *,
    rank: int | None = None,
    decision: float | None = None,
    bound: float | None = None,
    predictor: Predictor | str | Path | None = None,
    force: bool = False,
    algorithm: str | None = None,
    partition: str | None = None,
) -> Predictions:
    """Say for each probe whether its top match stands out enough to be trusted. No ground truth is used.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    Predictions
        A row for each probe.

    Examples
    --------
    >>> faces = scorelens.load_example("orl")
    >>> scorelens.predict(faces, algorithm="LRPCA").findings
    ['In 97 of 200 searches by LRPCA, the top score does not stand out enough from its tail to be trusted.']

    A learned predictor goes to the algorithm that it was learned on:

    >>> learned = scorelens.meta(faces, algorithm="LRPCA").predictor
    >>> scorelens.predict(faces, predictor=learned).table["algorithm"].unique().tolist()
    ['LRPCA']
    """
    predictor = read_if_named(predictor)
    return called(predictions.predict, PredictSettings, locals())


@documented(MetaSettings)
def meta(
    study: Study,
    tail: int | None = None,
    *,
    distribution: str = "weibull",
    rank: int = 1,
    decision: float = DEFAULT_DECISION,
    bound: float | None = None,
    bootstrap: int = 0,
    seed: int = 0,
    confidence: Rate = DEFAULT_CONFIDENCE,
    cohorts: bool = False,
    risk: Rate | None = None,
    non_mated_share: Rate | None = None,
    probe_covariates: SomeNames = None,
    alone: bool = False,
    algorithm: str | None = None,
    partition: str | None = None,
) -> MetaRecognition:
    """Measure how well failures can be predicted: the MRET curve and its EER for every predictor.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    MetaRecognition
        The curves, their EERs, what the `.rules` would trust, and the learned `.predictor`.

    Examples
    --------
    >>> evaluated = scorelens.meta(scorelens.load_example("orl"), algorithm="LRPCA", alone=True)
    >>> evaluated.table.set_index("predictor").eer[["weibull", "gap", "learned"]].round(3).to_dict()
    {'weibull': 0.235, 'gap': 0.158, 'learned': 0.098}

    At most 5% of the trusted matches may be wrong, where a tenth of the searches have no mate:

    >>> promised = scorelens.meta(scorelens.load_example("searches"), risk=0.05, non_mated_share=0.1)
    >>> promised.rules.loc[0, ["cut_off", "referred_rate", "bound"]].astype(float).round(2).to_dict()
    {'cut_off': 0.53, 'referred_rate': 0.18, 'bound': 0.05}
    """
    return called(evaluation.meta, MetaSettings, locals())


def load_predictor(path: str | PathLike[str]) -> Predictor:
    """Read a predictor that was saved, by this release or an earlier one.

    Parameters
    ----------
    path : str or path

    Returns
    -------
    Predictor
        Its `decide` judges one search at a time, or a batch.

    Examples
    --------
    >>> scorelens.meta(scorelens.load_example("searches"), risk=0.02).predictor.save("predictor.json")
    >>> scorelens.load_predictor("predictor.json").promise.risk
    0.02
    """
    return Predictor.read(path)


@documented(TailSettings)
def decide(
    scores: Any,
    gallery_ids: Any,
    tail: int | None = None,
    distribution: str = "weibull",
    *,
    rank: int = 1,
    decision: float = DEFAULT_DECISION,
    bound: float | None = None,
    distance: bool = False,
) -> Decision:
    """Say whether one search's top score stands out enough from its tail to be trusted. Nothing has to be learned.

    Parameters
    ----------
    scores : array-like
        The search's scores, with NaN for a failed comparison. A batch has a row for each search.
    gallery_ids : sequence
        The subject of each score. A subject that repeats has the best of its scores.
    {settings}
    distance : bool
        Whether lower scores are more alike.

    Returns
    -------
    Decision

    Examples
    --------
    >>> searches = [[0.31, 0.93, 0.28, 0.35, 0.22, 0.30], [0.31, 0.33, 0.28, 0.35, 0.22, 0.30]]
    >>> scorelens.decide(searches, ["ann", "bo", "cy", "di", "ed", "flo"]).trusted.tolist()
    [True, False]
    """
    check_type("distance", distance, bool | np.bool_, "True or False")
    settings = TailSettings.of(tail=tail, distribution=distribution, rank=rank, decision=decision, bound=bound)
    return by_fit(scores, gallery_ids, distance, settings)


@documented(TailSweepSettings)
def tail_sweep(
    study: Study,
    *,
    distribution: str = "weibull",
    rank: int = 1,
    bound: float | None = None,
    bootstrap: int = PREDICTOR_REPLICATES,
    seed: int = 0,
    confidence: Rate = DEFAULT_CONFIDENCE,
    algorithm: str | None = None,
    partition: str | None = None,
) -> TailSweep:
    """Give the EER of failure prediction at each tail size.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    TailSweep
        It names a best size only if the sizes are shown to differ.

    Examples
    --------
    >>> sweep = scorelens.tail_sweep(scorelens.load_example("orl"), algorithm="LRPCA")
    >>> sweep.table["tail"].tolist()
    [5, 7, 10, 15, 20]
    """
    return called(tail_checks.sweep, TailSweepSettings, locals())


@documented(GoodnessOfFitSettings)
def goodness_of_fit(
    study: Study,
    tail: int | None = None,
    *,
    rank: int = 1,
    bound: float | None = None,
    algorithm: str | None = None,
    partition: str | None = None,
) -> GoodnessOfFit:
    """Show how well each distribution fits the tails.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    GoodnessOfFit

    Examples
    --------
    >>> scorelens.goodness_of_fit(scorelens.load_example(), tail=20).table["predictor"].unique().tolist()
    ['weibull', 'reversed_weibull', 'gev', 'libmr']
    """
    return called(tail_checks.goodness_of_fit, GoodnessOfFitSettings, locals())


@documented(TailFitSettings)
def tail_fit(
    study: Study,
    probes: str | Sequence[str],
    tail: int | None = None,
    distribution: str = "weibull",
    *,
    rank: int = 1,
    decision: float = DEFAULT_DECISION,
    bound: float | None = None,
    algorithm: str | None = None,
    partition: str | None = None,
) -> ProbeFits:
    """Give some probes' tails with their fits and top scores, as in the paper's Fig. 4.

    Parameters
    ----------
    study : Study
    {settings}
    probes : str or sequence of str
        Their ids.

    Returns
    -------
    ProbeFits

    Examples
    --------
    >>> scorelens.tail_fit(scorelens.load_example(), "S01_3", tail=10).findings
    ['The top match, S01, scores 54.8. That lies beyond the decision point of 44.281.']
    """
    return called(partial(fit_named, as_tuple(probes)), TailFitSettings, locals())


def reliability(result: MetaRecognition) -> Reliability:
    """Assess the learned predictor: whether its probabilities mean what they say, and whom to hand to a person.

    Parameters
    ----------
    result : MetaRecognition
        What `meta` gave for one algorithm.

    Returns
    -------
    Reliability

    Examples
    --------
    >>> evaluated = scorelens.meta(scorelens.load_example("orl"), algorithm="LRPCA")
    >>> int(scorelens.reliability(evaluated).table["searches"].sum())
    200
    """
    check_type("result", result, MetaRecognition, "what meta gives")
    return calibration.reliability(result)
