"""The searches that a rule will meet: a study's own, and those of people who are not enrolled."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Bools, Floats, Ints, sum_by
from ..intervals import RateEstimate, small_sample_factor


@dataclass(frozen=True, eq=False)
class Mix:
    """A study's searches, and then each that has a mate once more without it, weighted to a share with no mate."""

    searches: int  # the study's own
    non_mated_share: float
    subjects: Ints
    correct: Bools
    has_mate: Bools
    weights: Floats  # the largest is 1

    @classmethod
    def of(cls, subjects: Ints, correct: Bools, has_mate: Bools, non_mated_share: float | None) -> Self:
        """Without a share, only the study's own searches have any weight."""
        searches, removed = len(subjects), np.zeros(np.count_nonzero(has_mate), bool)
        subjects = np.concatenate([subjects, subjects[has_mate]])
        correct, has_mate = np.concatenate([correct, removed]), np.concatenate([has_mate, removed])
        if non_mated_share is None:
            non_mated_share, weights = 1 - len(removed) / searches, 1.0 * (np.arange(len(subjects)) < searches)
        else:
            weights = np.where(has_mate, (1 - non_mated_share) / len(removed), non_mated_share / searches)
        return cls(searches, non_mated_share, subjects, correct, has_mate, weights / weights.max())

    def share(self, chosen: Bools) -> float:
        return float(self.weights[chosen].sum() / self.weights.sum())

    def wrong_among(self, chosen: Bools, clustering: float = np.inf, top_matches: Ints | None = None) -> RateEstimate:
        """The share of these searches that fail.

        Its interval allows for one unseen unit of failures. That is all of a subject's searches, unless `clustering`
        says that fewer fail together and these searches do not show more. With each search's `top_matches`, it is
        the share in a gallery of other people.
        """
        subjects, weights, fails = self.subjects[chosen], self.weights[chosen], ~self.correct[chosen]
        if not (trials := float(weights.sum())):
            return RateEstimate(0, 0, 0, 1)
        errors, per_subject = float(weights[fails].sum()), max(np.square(sum_by(subjects, weights)).sum() / trials, 1)
        residuals = weights * (fails - errors / trials)
        independent = float(np.square(residuals).sum())
        by_subject = np.square(sum_by(subjects, residuals)).sum() * small_sample_factor(trials / per_subject)
        design_effect = max(by_subject / independent, 1) if independent else 1
        unit = min(max(design_effect, clustering), per_subject)
        variance = design_effect * independent
        if top_matches is not None:
            # Both galleries are samples, each with its own weak subjects and its own who attract strangers.
            by_match = max(np.square(sum_by(top_matches[chosen], residuals)).sum(), independent)
            variance = independent + 2 * (variance + by_match - 2 * independent)
        return RateEstimate(errors, trials, variance, unit)
