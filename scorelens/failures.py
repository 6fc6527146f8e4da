"""The Python calls on which results to distrust, and on fusion."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from .analysis.defaults import DEFAULT_DECISION, DEFAULT_DISTRIBUTION
from .analysis.fusion.spec import FusionSpec
from .analysis.meta import predictions, tail_checks
from .analysis.meta.evaluation import Evaluation
from .analysis.meta.evaluation import meta as evaluate
from .analysis.meta.learned import Predictor
from .analysis.meta.reliability import Reliability
from .analysis.meta.reliability import reliability as assess
from .analysis.meta.settings import TailSettings
from .analysis.meta.trade_offs import MetaRecognition
from .analysis.study.study import Study
from .output import Output


def predict(
    study: Study,
    tail: int | None = None,
    distribution: str = DEFAULT_DISTRIBUTION,
    *,
    rank: int = 1,
    decision: float = DEFAULT_DECISION,
    bound: float | None = None,
    predictor: Predictor | str | Path | None = None,
    algorithm: str | None = None,
    partition: str | None = None,
) -> Output[predictions.Predictions]:
    """For each probe, whether its top match stands out enough to be trusted. No ground truth is used.

    `decision` is the log H above which it does. A learned `predictor`, or its file, decides in its place.
    """
    learned = Predictor.read(predictor) if isinstance(predictor, str | Path) else predictor
    settings = TailSettings(tail, distribution, rank, decision, bound)
    return Output(predictions.predict(study, settings, algorithm, partition, learned))


def meta(
    study: Study,
    tail: int | None = None,
    *,
    bootstrap: int = 0,
    seed: int = 0,
    cohorts: bool = False,
    alone: bool = False,
    algorithm: str | None = None,
    partition: str | None = None,
    **options: Any,
) -> Output[MetaRecognition]:
    """MRET curves and their EERs for every predictor. `.predictor` is the learned one.

    `options` are `distribution`, `rank`, `decision` and `bound`, as for `predict`.
    """
    evaluation = Evaluation(bootstrap, seed, cohorts, alone)
    return Output(evaluate(study, TailSettings(tail, **options), evaluation, algorithm, partition))


def reliability(result: Output[MetaRecognition]) -> Output[Reliability]:
    """The learned predictor's reliability diagram and, as `.referral`, the accuracy left after referring doubts."""
    return Output(assess(result.result))


def tail_sweep(
    study: Study, *, seed: int = 0, algorithm: str | None = None, partition: str | None = None, **options: Any
) -> Output[tail_checks.TailSweep]:
    """The EER at each tail size, for the first algorithm unless one is named."""
    return Output(tail_checks.sweep(study, TailSettings(**options), seed, algorithm, partition))


def goodness_of_fit(
    study: Study, tail: int | None = None, *, algorithm: str | None = None, partition: str | None = None
) -> Output[tail_checks.GoodnessOfFit]:
    """How well each distribution fits the tails, for the first algorithm unless one is named."""
    return Output(tail_checks.goodness_of_fit(study, TailSettings(tail), algorithm, partition))


def fuse(
    study: Study,
    rule: str = "auto",
    *,
    algorithms: Sequence[str] = (),
    tail: int | None = None,
    weights: Literal["learned", "equal"] = "learned",
) -> Study:
    """A study with the fused algorithm alone. Its notes give the weights."""
    from .analysis.fusion import fuse as fusion  # which brings in SciPy's optimisers

    spec = FusionSpec.checked("the options", rule=rule, algorithms=tuple(algorithms), tail=tail, weights=weights)
    return fusion.fuse(study, spec)[0]
