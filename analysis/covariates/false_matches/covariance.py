"""How uncertain the coefficients are, given that each of its two subjects links a pair to other pairs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import eigh
from scipy.special import expit

from ...arrays import Floats
from ...glmm.estimate import Estimate
from ...lazy import cached_property
from ...progress import tracked
from .cells import SubjectPairs

VALUES_AT_ONCE = 2**22


@dataclass(frozen=True, eq=False)
class BySubject:
    """A logistic fit to the pairs, split into each subject's part."""

    estimate: Estimate  # that takes the pairs as independent
    pairs: SubjectPairs
    matches: Any  # sparse: each subject's false matches in each row of the fit

    @cached_property
    def rates(self) -> Floats:
        """Of each row."""
        return np.asarray(expit(self.estimate.problem.x @ self.estimate.parameters))

    @cached_property
    def observed(self) -> Floats:
        return np.asarray(self.matches.sum(axis=1))

    @cached_property
    def expected(self) -> Floats:
        return np.asarray(self.pairs.totals(self.rates))

    def covariance(self) -> Floats:
        """That from leaving out subjects, but in no direction below that for subjects who all vary alike.

        The first is too small by chance for a level of few subjects. The second learns from all subjects.
        """
        floor, steps = self._of_exchangeable_subjects(), self.steps_without_each()
        # Each pair is left out twice, once with each subject, and so the variance of independent pairs is there twice.
        ratios, directions = eigh(steps.T @ steps - self.estimate.covariance, floor)
        basis = floor @ directions
        return np.asarray((basis * np.maximum(ratios, 1)) @ basis.T)

    def steps_without_each(self) -> Floats:
        """How far leaving out each subject, with all its pairs, moves the coefficients: one Newton step."""
        problem, weights = self.estimate.problem, self.rates * (1 - self.rates)
        scores = self.matches @ problem.x - self.pairs.totals(self.rates[:, None] * problem.x)
        rooted = np.sqrt(weights)[:, None] * problem.x
        # Where one subject alone has a level, a trace of its pairs must stay to fix that coefficient.
        information = np.linalg.inv(self.estimate.covariance) * (1 + 1e-5)
        steps, at_once = np.zeros_like(scores), max(VALUES_AT_ONCE // problem.width**2, 1)
        present = np.flatnonzero(self.expected > 0)
        for start in tracked(range(0, len(present), at_once), "Leaving out each subject"):
            chosen = present[start : start + at_once]
            remaining = information - _information(self.pairs.loadings[chosen], self.pairs.patterns, rooted)
            steps[chosen] = np.linalg.solve(remaining, scores[chosen, :, None])[..., 0]
        return np.asarray(steps)

    def _of_exchangeable_subjects(self) -> Floats:
        """If each subject multiplies the odds of its pairs by a factor of its own, with one variance for all."""
        excess = np.sum((self.observed - self.expected) ** 2 - self.expected) / np.sum(self.expected**2)
        independent = self.estimate.covariance
        pulls = self.pairs.totals((self.rates * (1 - self.rates))[:, None] * self.estimate.problem.x) @ independent
        return np.asarray(independent + max(excess, 0) * pulls.T @ pulls)


def _information(loadings: Any, patterns: Any, rooted: Floats) -> Floats:
    """Each subject's share of X'WX, from the rows of √W·X."""
    used, width = np.flatnonzero(np.bincount(loadings.indices)), rooted.shape[1]
    of_patterns = np.empty((len(used), width, width))
    for place, (start, stop) in enumerate(zip(patterns.indptr[used], patterns.indptr[used + 1], strict=True)):
        rows = rooted.take(patterns.indices[start:stop], axis=0)
        np.matmul(rows.T * patterns.data[start:stop], rows, out=of_patterns[place])
    return np.asarray(loadings[:, used] @ of_patterns.reshape(len(used), -1)).reshape(-1, width, width)
