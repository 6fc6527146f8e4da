"""A model as the estimators see it: arrays only, so that it travels to a worker cheaply."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..lazy import cached_property
from . import kernels
from .layout import Layout


@dataclass(frozen=True, eq=False)
class Problem:
    """The data and the prior. The parameters are the coefficients of `x`, then an SD for each variance component."""

    x: Floats
    events: Floats
    trials: Floats
    layout: Layout
    components: int
    # The loss gains ½ β'Pβ − β'p: a normal prior with precision P.
    prior_precision: Floats
    prior_pull: Floats

    @property
    def width(self) -> int:
        return int(self.x.shape[1])

    def effect_sds(self, parameters: Floats) -> Floats:
        """The SD of each effect. A grouping with NO_COMPONENT takes the zero at the end."""
        return np.concatenate([parameters[self.width :], [0.0]]).take(self.layout.component)

    @cached_property
    def membership(self) -> Floats:
        """Components × effects: one where the effect has that variance."""
        return np.asarray(self.layout.component == np.arange(self.components)[:, None], float)

    def prior(self, coefficients: Floats) -> tuple[float, Floats]:
        """The prior's part of the loss, and its gradient."""
        pressed = self.prior_precision @ coefficients
        return float(coefficients @ (pressed / 2 - self.prior_pull)), pressed - self.prior_pull


class Binomial:
    """The rows' negative log-likelihood and its derivatives."""

    def __init__(self, log_odds: Floats, events: Floats, trials: Floats) -> None:
        odds_below_one = np.abs(log_odds)
        np.exp(np.negative(odds_below_one, out=odds_below_one), out=odds_below_one)
        # Four arrays and not one of four rows: the allocator reuses smaller ones, and maps larger ones afresh.
        terms = tuple(np.empty(len(log_odds)) for _ in range(4))
        kernels.binomial_terms(log_odds, odds_below_one, events, trials, *terms)
        self.log_odds = log_odds
        self.residuals, self.weights, self.skew, self.row_losses = terms
        self.row_losses += np.multiply(np.log1p(odds_below_one, out=odds_below_one), trials, out=odds_below_one)
