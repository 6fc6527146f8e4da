"""The distributions that a tail can be fitted with, and the size and the bound that the settings give it."""

from collections.abc import Callable, Sequence

import numpy as np

from ..errors import InputError, blaming
from ..study.scores import Scores
from .gev import GevFits
from .settings import TailSettings
from .tails import TailFits, Tails, tail_size
from .weibull import ReversedWeibullFits, WeibullFits

MEDIAN_SAMPLE = 500_000  # the median of twice as many scores is still exact

# Each fits tails, given the bound as a similarity.
DISTRIBUTIONS: dict[str, Callable[[Tails, float], TailFits]] = {
    "weibull": lambda tails, _: WeibullFits.of(tails),
    "reversed_weibull": ReversedWeibullFits.of,
    "gev": lambda tails, _: GevFits.of(tails),
    "libmr": lambda tails, _: WeibullFits.of(tails, rescaled=False),
}
BOUNDED = "reversed_weibull"


def size_of_tail(settings: TailSettings, scores: Scores) -> int:
    with blaming("rank"):
        if settings.rank >= max(scores.candidates_per_probe, 2):
            raise InputError(
                f"{scores.label} has {scores.candidates_per_probe:,} candidates, "
                f"so rank {settings.rank} leaves no tail."
            )
    return tail_size(settings.tail, scores.candidates_per_probe)


def fit_tails(settings: TailSettings, distance: bool, tails: Tails, distribution: str | None = None) -> TailFits:
    """Fit the settings' distribution, or the one named."""
    bound = np.nan if settings.bound is None else settings.bound
    return DISTRIBUTIONS[distribution or settings.distribution](tails, -bound if distance else bound)


def with_bound(settings: TailSettings, partitions: Sequence[Scores]) -> TailSettings:
    """The settings with the default bound, if they have none.

    It is a tenth further out than the best score is from the median, and so uses no identity.
    """
    if settings.bound is not None:
        return settings
    best, sample = -np.inf, []
    step = max(sum(scores.values.size for scores in partitions) // MEDIAN_SAMPLE, 1) | 1
    for search in (search for scores in partitions for search in scores.searches()):
        finite = search.scores[np.isfinite(search.scores)]
        best = max(best, float(finite.max(initial=-np.inf)))
        sample.append(finite[::step].copy())
    bound = best + 0.1 * (best - float(np.median(np.concatenate(sample)))) if best > -np.inf else 0.0
    if bound <= best:  # most scores are the best one
        bound = best + max(abs(best), 1.0)
    return settings.changed(bound=-bound if partitions[0].distance else bound)
