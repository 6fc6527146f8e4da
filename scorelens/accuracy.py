"""The Python calls on how accurate a study's algorithms are."""

from collections.abc import Sequence

import numpy as np

from .analysis.comparison import compare as comparison
from .analysis.comparison.results import Comparison
from .analysis.covariates.observed import Conditions, ObservedRates
from .analysis.defaults import DEFAULT_FMR, RATE_REPLICATES
from .analysis.groups.rates import GroupRates, group_rates
from .analysis.quality import Discards, error_against_discard
from .analysis.resampling import Resampling
from .analysis.searches import identification
from .analysis.searches.open_set import DEFAULT_FPIR, OpenSetTargets
from .analysis.study.study import Study
from .analysis.verification import rates
from .analysis.verification.targets import Costs, Targets
from .analysis.wording import as_rate
from .output import Output

Numbers = float | Sequence[float] | None


def verify(
    study: Study,
    fmr: Numbers = None,
    bootstrap: int = 0,
    seed: int = 0,
    *,
    fnmr: Numbers = None,
    threshold: Numbers = None,
    set_on: str | None = None,
    failures: str = "reject",
    prior: float = Costs.prior,
    costs: tuple[float, float] = (Costs.miss, Costs.false_match),
    algorithm: str | None = None,
    partition: str | None = None,
) -> Output[rates.Verification]:
    """The error rates at each target FMR, target FNMR and fixed threshold, and the EER, AUC, d′ and minimum DCF.

    With no target, the FMR is 0.001. `set_on` names the partition on which targets are met. `prior` and `costs` (of a
    miss, and of a false match) are the detection cost function's.
    """
    targets = _targets(fmr, fnmr, threshold, set_on, failures)
    return Output(rates.verify(study, targets, Resampling(bootstrap, seed), Costs(prior, *costs), algorithm, partition))


def identify(
    study: Study,
    ties: str = "against",
    *,
    fpir: Numbers = None,
    threshold: Numbers = None,
    rank: int = 1,
    without_mates: bool = False,
    bootstrap: int = 0,
    seed: int = 0,
    algorithm: str | None = None,
    partition: str | None = None,
) -> Output[identification.Identification]:
    """The cumulative match characteristic and, as `.open_set`, the FNIR at each target FPIR and fixed threshold.

    The FPIR needs probes that have no mate. `without_mates` searches every probe with its mate taken out as well.
    """
    wishes = _rates(fpir) or (() if _numbers(threshold) else DEFAULT_FPIR)
    targets = OpenSetTargets(wishes, _numbers(threshold), rank, without_mates)
    return Output(identification.identify(study, ties, algorithm, partition, targets, Resampling(bootstrap, seed)))


def compare(
    study: Study,
    fmr: float = DEFAULT_FMR,
    bootstrap: int = RATE_REPLICATES,
    seed: int = 0,
    *,
    algorithms: Sequence[str] = (),
    set_on: str | None = None,
    failures: str = "reject",
    partition: str | None = None,
) -> Output[Comparison]:
    """Paired differences in FNMR, EER and rank-1 between each two algorithms, with a verdict."""
    targets = _targets(fmr, None, None, set_on, failures)
    return Output(comparison.compare(study, targets, Resampling(bootstrap, seed), _names(algorithms), partition))


def conditions(
    study: Study,
    by: str | None = None,
    fmr: float = DEFAULT_FMR,
    bootstrap: int = RATE_REPLICATES,
    seed: int = 0,
    *,
    algorithms: Sequence[str] = (),
    set_on: str | None = None,
    failures: str = "reject",
    partition: str | None = None,
) -> Output[ObservedRates]:
    """Each algorithm's verification rate by a category of the pairs, such as "pose_pair", or by the most telling."""
    found = Conditions.of(study, _targets(fmr, None, None, set_on, failures), _names(algorithms), partition)
    return Output(found.rates(by, Resampling(bootstrap, seed)))


def groups(
    study: Study,
    by: str | Sequence[str],
    fmr: float | None = None,
    bootstrap: int = RATE_REPLICATES,
    seed: int = 0,
    *,
    threshold: float | None = None,
    set_on: str | None = None,
    failures: str = "reject",
    algorithm: str | None = None,
    partition: str | None = None,
) -> Output[GroupRates]:
    """FMR and FNMR by one covariate or two crossed, at one threshold. `.inequity` sums up how much they differ."""
    targets = _targets(fmr, None, threshold, set_on, failures)
    return Output(group_rates(study, _names(by), targets, Resampling(bootstrap, seed), algorithm, partition))


def quality(
    study: Study,
    by: str | Sequence[str] = (),
    fmr: float | None = None,
    bootstrap: int = RATE_REPLICATES,
    seed: int = 0,
    *,
    lower_is_better: bool = False,
    threshold: float | None = None,
    set_on: str | None = None,
    failures: str = "reject",
    algorithm: str | None = None,
    partition: str | None = None,
) -> Output[Discards]:
    """Error against discard for these numeric covariates, or for all."""
    targets, resampling = _targets(fmr, None, threshold, set_on, failures), Resampling(bootstrap, seed)
    return Output(error_against_discard(study, _names(by), lower_is_better, targets, resampling, algorithm, partition))


def _targets(fmr: Numbers, fnmr: Numbers, threshold: Numbers, set_on: str | None, failures: str) -> Targets:
    wishes = _rates(fmr), _rates(fnmr), _numbers(threshold)
    return Targets(*(wishes if any(wishes) else ((DEFAULT_FMR,), (), ())), set_on, failures)


def _numbers(given: Numbers) -> tuple[float, ...]:
    return () if given is None else tuple(np.atleast_1d(np.asarray(given, float)).tolist())


def _rates(given: Numbers) -> tuple[float, ...]:
    """Each may also be a percentage, such as "1%"."""
    return () if given is None else tuple(map(as_rate, np.atleast_1d(given).tolist()))


def _names(given: str | Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
