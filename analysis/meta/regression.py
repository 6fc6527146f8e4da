"""A fitted logistic regression: from a search's features to the chance that it succeeds."""

from typing import Annotated

import numpy as np
from pydantic import ConfigDict, Field, FiniteFloat
from scipy.special import expit

from ..arrays import Floats
from ..errors import InputError
from ..lazy import cached_property
from ..settings import Settings
from .searches import Columns

TRUSTED_ABOVE, NONE_TRUSTED = 0.5, 1.0
Share = Annotated[float, Field(ge=0, le=1)]


class Weight(Settings):
    feature: str
    mean: FiniteFloat  # which also stands in for a missing value
    slope: FiniteFloat


class Regression(Settings):
    model_config = ConfigDict(ignored_types=(cached_property,))

    intercept: FiniteFloat
    weights: Annotated[tuple[Weight, ...], Field(min_length=1)]
    cut_off: Share = TRUSTED_ABOVE  # a search is trusted above it

    @cached_property
    def _means_and_slopes(self) -> Floats:
        return np.array([[weight.mean for weight in self.weights], [weight.slope for weight in self.weights]])

    def chances(self, features: Columns) -> Floats:
        """Each search's chance of success. One without any score has none."""
        try:
            values = np.array([features[weight.feature] for weight in self.weights], float).T.copy()
        except (KeyError, ValueError):
            raise InputError("The predictor has features that scorelens does not compute. Learn it again.") from None
        means, slopes = self._means_and_slopes
        # Summed along each row, so that the other searches do not change even the last digit.
        chances = expit(self.intercept + (np.where(np.isfinite(values), values - means, 0) * slopes).sum(axis=1))
        return np.where(features["no_fit"] & ~np.isfinite(features["top_score"]), 0, chances)
