"""What an algorithm's searches look like, so that a saved predictor can tell scores that it does not know."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from pydantic import FiniteFloat

from ..settings import Settings
from ..study.scores import Scores
from .searches import mean_and_sd, some_searches, without_top

MOST_SEARCHES = 500  # of a partition
QUANTILES = (0.05, 0.5, 0.95)
# How far a typical search may lie outside those quantiles: its mean in SDs, and its SD as a factor.
MEAN_MARGIN, SD_FACTOR = 0.5, 1.5
GALLERY_FACTOR = 3
# How far a single search may lie outside them: its mean in widths of that range, and its SD as a factor.
FAR_MARGIN, FAR_FACTOR = 3, 4
# How much a gallery may grow before a promise about it is in doubt.
PROMISED_GROWTH = 1.1

Quantiles = tuple[FiniteFloat, FiniteFloat, FiniteFloat]


class ScoreProfile(Settings):
    """The size of the searches, and the scores below their top one. Those hardly depend on who has a mate."""

    algorithm: str
    distance: bool
    candidates: tuple[int, int]  # of a search: in the smallest partition, and in the largest
    mean: Quantiles  # over the searches, as similarities
    sd: Quantiles

    @classmethod
    def of(cls, partitions: Sequence[Scores]) -> Self:
        blocks = (search.scores for scores in partitions for search in some_searches(scores, MOST_SEARCHES))
        moments = np.hstack([mean_and_sd(block, without_top(block)) for block in blocks])
        moments = moments[:, np.isfinite(moments).all(axis=0)]
        mean, sd = np.quantile(moments, QUANTILES, axis=1).T if moments.size else np.zeros((2, len(QUANTILES)))
        sizes, first = [scores.candidates_per_probe for scores in partitions], partitions[0]
        return cls(
            algorithm=first.algorithm,
            distance=first.distance,
            candidates=(min(sizes), max(sizes)),
            mean=tuple(mean),
            sd=tuple(sd),
        )

    @property
    def typical(self) -> str:
        """The median search's mean and SD, in the scores' own units."""
        return f"{0 - self.mean[1] if self.distance else self.mean[1]:.4g} with an SD of {self.sd[1]:.3g}"

    def unlike_size(self, search: str, candidates: int) -> str:
        """Say so if a search has far more candidates than the profile's, or far fewer."""
        fewest, most = self.candidates
        if fewest / GALLERY_FACTOR <= candidates <= most * GALLERY_FACTOR:
            return ""
        known = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
        return f"{search} has {candidates:,} candidates, and it learned on {known}."

    def is_outgrown_by(self, candidates: int) -> bool:
        return candidates > PROMISED_GROWTH * self.candidates[1]

    def is_far_from(self, mean: Any, sd: Any) -> Any:
        """Whether a search with these moments, or each of several, is far outside all that the profile has seen."""
        (low, _, high), (narrow, typical, wide) = self.mean, self.sd
        margin = FAR_MARGIN * max(high - low, MEAN_MARGIN * typical)
        return (mean < low - margin) | (mean > high + margin) | (sd < narrow / FAR_FACTOR) | (sd > wide * FAR_FACTOR)

    def differences(self, scores: Scores) -> Iterator[str]:
        """Say in which ways these scores are unlike the profile's."""
        if reason := self.unlike_size(f"A search of {scores.label}", scores.candidates_per_probe):
            yield reason
        new, margin = self.of([scores]), MEAN_MARGIN * self.sd[1]
        has_like_mean = self.mean[0] - margin <= new.mean[1] <= self.mean[2] + margin
        has_like_sd = self.sd[0] / SD_FACTOR <= new.sd[1] <= self.sd[2] * SD_FACTOR
        if new.distance != self.distance:
            yield f"The scores of {scores.label} run the other way."
        elif not (has_like_mean and has_like_sd):
            yield f"In {scores.label} the candidates score about {new.typical}, and it learned on {self.typical}."
