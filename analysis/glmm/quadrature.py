"""Adaptive Gauss-Hermite quadrature over a single random factor, with nodes placed by Laplace's approximation."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from scipy.special import roots_hermitenorm

from ..arrays import Floats
from .laplace import LaplacePoint
from .precision import gram
from .problem import Binomial

# A subject with only successes has a lopsided posterior, whose edge sharpens as the SD grows.
FEWEST_NODES, NODES_PER_SD, MOST_NODES = 9, 16, 201
BLOCK_VALUES = 2**15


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

        losses = np.zeros(self.nodes.shape)
        for block, rows in self._rows_at_nodes():
            losses[:, block] = layout.per_effect(rows.row_losses)
        logs = log_weights - losses / layout.copies[:, None] - self.nodes**2 / 2
        largest = logs.max(axis=1, keepdims=True)
        self.posterior = np.exp(logs - largest)
        totals = self.posterior.sum(axis=1)
        self.posterior /= totals[:, None]

        residuals, sd_slope = np.zeros(len(self.fixed)), 0.0
        for block, rows in self._rows_at_nodes():
            weighted = rows.residuals * self._by_row(self.posterior[:, block])
            residuals += weighted.sum(axis=1)
            sd_slope -= np.vdot(layout.per_effect(weighted), self.nodes[:, block])
        prior_loss, prior_slope = problem.prior(self.parameters[: problem.width])
        self.loss = -float(layout.copies @ (np.log(totals * spread) + largest[:, 0]))
        self.value = self.loss + prior_loss
        self.gradient = np.append(prior_slope - residuals @ problem.x, sd_slope)

    def hessian(self) -> Floats:
        """Louis's identity: the posterior mean of the curvature, less the posterior covariance of the score."""
        problem, layout, width = self.problem, self.problem.layout, self.problem.width
        moments = np.zeros((3, len(self.fixed)))
        mean_scores = np.zeros((layout.leading, width + 1))
        hessian = np.zeros((width + 1, width + 1))
        for block, rows in self._rows_at_nodes():
            weights, nodes = rows.weights * self._by_row(self.posterior[:, block]), self._by_row(self.nodes[:, block])
            moments += [np.sum(weights * nodes**power, axis=1) for power in range(3)]
            for residuals, node, share in zip(
                rows.residuals.T.copy(), self.nodes.T[block], self.posterior.T[block], strict=True
            ):
                scores = np.column_stack([layout.per_effect(problem.x, residuals), node * layout.per_effect(residuals)])
                mean_scores += share[:, None] * scores
                hessian -= gram(scores, share / layout.copies)
        cross = moments[1] @ problem.x
        curvature = np.block(
            [[gram(problem.x, moments[0]) + problem.prior_precision, cross[:, None]], [cross, moments[2].sum()]]
        )
        return np.asarray(hessian + curvature + gram(mean_scores, 1 / layout.copies))

    def _rows_at_nodes(self) -> Iterator[tuple[slice, Binomial]]:
        """A few nodes at a time, so that memory does not grow with their number."""
        step = max(BLOCK_VALUES // len(self.fixed), 1)
        for start in range(0, self.nodes.shape[1], step):
            block = slice(start, start + step)
            log_odds = self._by_row(self.sd[0] * self.nodes[:, block]) + self.fixed[:, None]
            yield block, Binomial(log_odds, self.problem.events, self.problem.trials)

    def _by_row(self, by_level: Floats) -> Floats:
        return by_level.take(self.problem.layout.effects[:, 0], axis=0)
