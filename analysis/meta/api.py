"""The Python calls on which results to distrust."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..calling import called, documented
from ..declaring import as_tuple
from ..defaults import DEFAULT_DECISION
from ..errors import check_type
from ..study.study import Study
from . import evaluation, predictions, tail_checks
from . import reliability as calibration
from .learned import Predictor
from .predictions import Predictions
from .probe_fits import ProbeFits, fit_named
from .reliability import Reliability
from .settings import GoodnessOfFitSettings, MetaSettings, PredictSettings, TailSweepSettings
from .tail_checks import GoodnessOfFit, TailSweep
from .trade_offs import MetaRecognition


@documented(PredictSettings)
def predict(
    study: Study,
    tail: int | None = None,
    distribution: str = "weibull",
    *,
    rank: int = 1,
    decision: float = DEFAULT_DECISION,
    bound: float | None = None,
    predictor: Predictor | str | Path | None = None,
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
    """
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
    cohorts: bool = False,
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
    """
    return called(evaluation.meta, MetaSettings, locals())


@documented(TailSweepSettings)
def tail_sweep(
    study: Study,
    *,
    tail: int | None = None,
    distribution: str = "weibull",
    rank: int = 1,
    decision: float = DEFAULT_DECISION,
    bound: float | None = None,
    seed: int = 0,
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
    """
    return called(tail_checks.sweep, TailSweepSettings, locals())


@documented(GoodnessOfFitSettings)
def goodness_of_fit(
    study: Study,
    tail: int | None = None,
    *,
    distribution: str = "weibull",
    rank: int = 1,
    decision: float = DEFAULT_DECISION,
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
    """
    return called(tail_checks.goodness_of_fit, GoodnessOfFitSettings, locals())


@documented(GoodnessOfFitSettings)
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
    """
    return called(partial(fit_named, as_tuple(probes)), GoodnessOfFitSettings, locals())


def reliability(result: MetaRecognition) -> Reliability:
    """Give the learned predictor's reliability diagram and, as `.referral`, what referring doubts gains."""
    check_type("result", result, MetaRecognition, "what meta gives")
    return calibration.reliability(result)
