"""A fitted logistic regression: from a search's features to the chance that it succeeds."""

import math
from collections.abc import Mapping
from typing import Annotated

import numpy as np
from pydantic import Field, FiniteFloat
from scipy.special import expit

from ..arrays import Floats
from ..settings import Settings
from .searches import Columns

TRUSTED_ABOVE, NONE_TRUSTED = 0.5, 1.0
Share = Annotated[float, Field(ge=0, le=1)]


class Weight(Settings):
    feature: str
    mean: FiniteFloat  # which also stands in for a missing value
    slope: FiniteFloat


class Regression(Settings):
    intercept: FiniteFloat
    weights: tuple[Weight, ...]
    cut_off: Share = TRUSTED_ABOVE  # a search is trusted above it

    def chances(self, features: Columns) -> Floats:
        """Each search's chance of success. One without any score has none."""
        log_odds = np.full(len(features["top_score"]), self.intercept)
        for weight in self.weights:
            values = features[weight.feature]
            log_odds += weight.slope * np.where(np.isfinite(values), values - weight.mean, 0)
        return np.where(features["no_fit"] & ~np.isfinite(features["top_score"]), 0, expit(log_odds))

    def chance(self, features: Mapping[str, float]) -> float:
        """That of one search, which has scores."""
        log_odds = self.intercept
        for weight in self.weights:
            if math.isfinite(value := features[weight.feature]):
                log_odds += weight.slope * (value - weight.mean)
        return float(expit(log_odds))
