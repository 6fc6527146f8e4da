"""Adaptive Gauss-Hermite quadrature over a single random factor, with nodes placed by Laplace's approximation."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.special import roots_hermitenorm

from ..arrays import Floats
from . import kernels
from .algebra import gram
from .laplace import LaplacePoint
from .problem import Binomial

# A subject with only successes has a lopsided posterior, whose edge sharpens as the SD grows.
FEWEST_NODES, NODES_PER_SD, MOST_NODES = 9, 16, 201
BLOCK_VALUES = 2**14
MAX_LOG_ODDS = 300  # of each of two parts, so that their odds multiply without overflow


@cache
def _rule(count: int) -> tuple[Floats, Floats]:
    """Nodes, and the logarithms of their weights over the normal density. Those that weigh nothing are left out."""
    nodes, weights = roots_hermitenorm(count)
    keep = weights > 1e-100
    return nodes[keep], np.log(weights[keep] / np.sqrt(2 * np.pi)) + nodes[keep] ** 2 / 2


class QuadraturePoint(LaplacePoint):
    """The loss at one value of the parameters. Its derivatives are posterior means over the same nodes."""

    def _differentiate(self) -> None:
        problem, layout = self.problem, self.problem.layout
        if self.unsettled > 1e-3:
            self._find_modes(self.modes, 1e-3)
        self.unsettled = 0.0  # the nodes need only lie near the modes
        nodes, log_weights = _rule(min(FEWEST_NODES + 2 * round(NODES_PER_SD * abs(self.sd[0]) / 2), MOST_NODES))
        spread = np.sqrt(layout.copies / self.precision.diagonal)
        self.nodes = self.modes[:, None] + spread[:, None] * nodes

        fixed, effects = (values.clip(-MAX_LOG_ODDS, MAX_LOG_ODDS) for values in (self.fixed, self.sd[0] * self.nodes))
        losses = (
            -layout.per_effect(fixed, problem.events)[:, None] - layout.per_effect(problem.events)[:, None] * effects
        )
        for rows, odds in self._odds_at_nodes(fixed, effects):
            kernels.scatter(losses, layout.effects[rows], problem.trials[rows], np.log1p(odds, out=odds))
        logs = log_weights - losses / layout.copies[:, None] - self.nodes**2 / 2
        largest = logs.max(axis=1, keepdims=True)
        self.posterior = np.exp(logs - largest)
        totals = self.posterior.sum(axis=1)
        self.posterior /= totals[:, None]

        # Each row's posterior means of its rate, and of its rate times the node.
        weights, levels = np.stack([self.posterior, self.posterior * self.nodes]), layout.effects[:, 0]
        means = np.empty((len(fixed), 2))
        for rows, odds in self._odds_at_nodes(fixed, effects):
            kernels.weigh_rates(means[rows], layout.effects[rows], weights, odds)
        residuals = problem.events - problem.trials * means[:, 0]
        sd_slope = problem.trials @ means[:, 1] - problem.events @ weights[1].sum(axis=1).take(levels)
        prior_loss, prior_slope = problem.prior(self.parameters[: problem.width])
        self.loss = -float(layout.copies @ (np.log(totals * spread) + largest[:, 0]))
        self.value = self.loss + prior_loss
        self.gradient = np.append(prior_slope - residuals @ problem.x, sd_slope)

    def hessian(self) -> Floats:
        """The Hessian by Louis's identity: the posterior mean of the curvature, less the covariance of the score."""
        problem, layout, width = self.problem, self.problem.layout, self.problem.width
        moments = np.zeros((3, len(self.fixed)))
        mean_scores = np.zeros((layout.leading, width + 1))
        hessian = np.zeros((width + 1, width + 1))
        for node, share in zip(self.nodes.T.copy(), self.posterior.T.copy(), strict=True):
            rows = Binomial(layout.per_row(self.sd * node, self.fixed), problem.events, problem.trials)
            moments += [rows.weights * layout.per_row(share * node**power) for power in range(3)]
            totals = layout.per_effect(rows.residuals)
            scores = np.column_stack([layout.per_effect(problem.x, rows.residuals), node * totals])
            mean_scores += share[:, None] * scores
            hessian -= gram(scores, share / layout.copies)
        cross = moments[1] @ problem.x
        curvature = np.block(
            [[gram(problem.x, moments[0]) + problem.prior_precision, cross[:, None]], [cross, moments[2].sum()]]
        )
        return np.asarray(hessian + curvature + gram(mean_scores, 1 / layout.copies))

    def _odds_at_nodes(self, fixed: Floats, effects: Floats) -> Iterator[tuple[slice, Floats]]:
        """Each row's odds at each node, in blocks that stay in the cache. Odds multiply, which spares exponentials."""
        fixed_odds, effect_odds, step = np.exp(fixed), np.exp(effects), BLOCK_VALUES // effects.shape[1]
        for rows in (slice(start, start + step) for start in range(0, len(fixed), step)):
            odds = effect_odds.take(self.problem.layout.effects[rows, 0], axis=0)
            kernels.scale_rows(odds, odds, fixed_odds[rows])
            yield rows, odds
