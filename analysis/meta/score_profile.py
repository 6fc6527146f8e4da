"""What an algorithm's searches look like, so that a saved predictor can tell scores that it does not know."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from pydantic import FiniteFloat

from ..arrays import Floats
from ..settings import Settings
from ..study.scores import Scores, blocks
from .searches import mean_and_sd, without_top

MOST_SEARCHES = 500  # of a partition
QUANTILES = (0.05, 0.5, 0.95)
# How far a typical search may lie outside those quantiles: its mean in SDs, and its SD as a factor.
MEAN_MARGIN, SD_FACTOR = 0.5, 1.5
GALLERY_FACTOR = 3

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
        moments = np.hstack([block for scores in partitions for block in _moments(scores)])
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

    def differences(self, scores: Scores) -> Iterator[str]:
        """Say in which ways these scores are unlike the profile's."""
        new, size, (fewest, most) = self.of([scores]), scores.candidates_per_probe, self.candidates
        if not fewest / GALLERY_FACTOR <= size <= most * GALLERY_FACTOR:
            known = f"{most:,}" if fewest == most else f"{fewest:,} to {most:,}"
            yield f"A search of {scores.label} has {size:,} candidates, and it learned on {known}."
        margin = MEAN_MARGIN * self.sd[1]
        has_like_mean = self.mean[0] - margin <= new.mean[1] <= self.mean[2] + margin
        has_like_sd = self.sd[0] / SD_FACTOR <= new.sd[1] <= self.sd[2] * SD_FACTOR
        if new.distance != self.distance:
            yield f"The scores of {scores.label} run the other way."
        elif not (has_like_mean and has_like_sd):
            yield f"In {scores.label} the candidates score about {new.typical}, and it learned on {self.typical}."


def _moments(scores: Scores) -> Iterator[Floats]:
    """The means and the SDs of some searches, which are chosen by their ids so that their order changes nothing."""
    step = -(-len(scores.probes) // MOST_SEARCHES)
    rows = np.sort(np.argsort(scores.probes.ids)[::step])
    for block in blocks(len(rows), scores.search_width):
        candidates = scores.search(rows[block]).scores
        yield np.array(mean_and_sd(candidates, without_top(candidates)))
