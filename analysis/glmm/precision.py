"""H = I + ΛZ'WZΛ, the precision of the standardised random effects, factorised by blocks.

Λ is the diagonal of the effects' SDs. Nothing here divides by an SD, so a variance of zero needs no special case.
"""

import numpy as np
from scipy.linalg import lapack

from ..arrays import Floats, sum_by
from ..lazy import cached_property
from . import kernels
from .algebra import gram
from .layout import Layout

ROUGH_PIVOT = 1e-4


class Precision:
    def __init__(self, layout: Layout, sd: Floats, weights: Floats) -> None:
        self.layout, self.sd, self.weights = layout, sd, weights
        self.leading_sd, self.other_sd = sd[0], sd[layout.leading :]
        self.copies = layout.copies[: layout.leading]
        self.level_weight, self.slot_weight, dense = layout.blocks(weights)
        self.diagonal = self.copies + self.leading_sd**2 * self.level_weight
        # A leading effect's variance given the others, and how far it gives way when one of them moves.
        self.level_variance = self.leading_sd**2 / self.diagonal
        self.slot_slope = self.level_variance.take(layout.slot_level) * self.slot_weight
        self.other_information = self._eliminate(dense, self.slot_slope, self.slot_weight)
        self.scales = layout.pattern.outer(self.other_sd)
        self.schur = layout.pattern.inverted(self.scales * self.other_information, layout.copies[layout.leading :])
        self.other_covariance = self.scales * self.schur.packed
        self.log_det = float(self.copies @ np.log(self.diagonal / self.copies)) + self.schur.log_det

    @property
    def largest_weight(self) -> float:
        """The information on the best-known effect."""
        layout, pattern = self.layout, self.layout.pattern
        others = sum_by(pattern.members, self.other_information.take(pattern.diagonal), layout.others)
        return float((np.concatenate([self.level_weight, others]) / layout.copies).max())

    def solve(self, right: Floats) -> Floats:
        """H⁻¹ @ right, for a vector or a matrix."""
        layout = self.layout
        other_sd, diagonal = _along_rows(self.other_sd, right), _along_rows(self.diagonal, right)
        leading = right[: layout.leading] / diagonal
        pull = np.zeros((layout.others, *right.shape[1:]))
        kernels.sparse_product(pull, layout.slot_other, layout.slot_level, self.slot_weight, leading)
        others = self.schur.solve(right[layout.leading :] - self.leading_sd * other_sd * pull)
        push = np.zeros(leading.shape)
        kernels.sparse_product(push, layout.slot_level, layout.slot_other, self.slot_weight, other_sd * others)
        return np.concatenate([leading - self.leading_sd * push / diagonal, others])

    def project(self, x: Floats, rough: bool = False) -> tuple[Floats, Floats]:
        """X'V⁻¹X and H⁻¹ΛZ'WX, where V = W⁻¹ + ZΛ²Z' is the covariance of the working response.

        A `rough` X'V⁻¹X need only steer a search, and is computed in single precision where that leaves enough digits.
        """
        totals = self.sd[:, None] * self.layout.per_effect(x, self.weights)
        taken = self.solve(totals)
        explained = totals.T @ taken
        if rough:
            products = gram(x, self.weights, np.float32)
            factor, failed = lapack.dpotrf(products - explained, lower=True)
            if not failed and np.all(factor.diagonal() ** 2 > ROUGH_PIVOT * products.diagonal()):
                return products - explained, taken
        return gram(x, self.weights) - explained, taken

    def absorb(self, x: Floats) -> tuple[Floats, Floats]:
        """What the random effects leave of each column of X, and the standardised effects that take the rest."""
        sd = _along_rows(self.sd, x)
        taken = self.solve(sd * self.layout.per_effect(x, self.weights))
        return self.layout.per_row(-sd * taken, added_to=x), taken

    def leverage(self) -> Floats:
        """d log|H| / d weight for each row: the variance of its random part, zᵢ'ΛH⁻¹Λzᵢ."""
        layout, covariance = self.layout, self.other_covariance
        slot_products, level_products = self._covariance_products
        table = np.concatenate(
            [
                self.level_variance * (self.copies + self.level_variance * level_products),
                covariance.take(layout.slot_diagonal) - 2 * self.level_variance.take(layout.slot_level) * slot_products,
                2 * covariance,
            ]
        )
        leverage = np.zeros(len(self.weights))
        kernels.gather(leverage, layout.entries, table)
        return leverage

    def effect_variances(self) -> Floats:
        """The variance of each random effect in log-odds, given the data and the coefficients."""
        leading = self.level_variance * (1 + self.level_variance * self._covariance_products[1])
        pattern, others = self.layout.pattern, np.zeros(self.layout.others)
        others[pattern.members] = self.other_covariance.take(pattern.diagonal)
        return np.concatenate([leading, others])

    def half_log_det_slopes(self) -> Floats:
        """d ½log|H| / d SD for each effect, with the weights held fixed."""
        _, level_products = self._covariance_products
        leading = self.leading_sd * self.copies * (self.level_weight - level_products / self.diagonal) / self.diagonal
        others = self.layout.pattern.times(self.other_information * self.schur.packed, self.other_sd)
        return np.concatenate([leading, others])

    def squared_covariance_form(self, x: Floats, weights: Floats) -> Floats:
        """V'(P ∘ P)V for V = diag(weights) X and P = ZΛH⁻¹ΛZ', without forming P.

        Pᵢⱼ is the level's variance where two rows share a leading level, plus bᵢ'Qbⱼ, where Q is the others' covariance
        and b is a row's other effects minus its level's slopes. Its square has the three parts summed here.
        """
        layout = self.layout
        levels, slots, dense = layout.blocks(x, weights)
        scaled = self.level_variance[:, None] * levels
        form: Floats = scaled.T @ scaled
        if not layout.others:
            return form
        take_half = (slots, np.arange(len(slots), dtype=kernels.Index), layout.slot_level, -self.slot_slope / 2, levels)
        kernels.sparse_product(*take_half)
        squares = self._eliminate(dense, 2 * self.slot_slope, slots)
        kernels.sparse_product(*take_half)
        slots *= np.sqrt(2 * self.level_variance).take(layout.slot_level)[:, None]
        form += slots.T @ self._times_covariance(slots)
        squares *= self.scales[:, None]
        return form + self.schur.trace_form(squares)

    def _eliminate(self, dense: Floats, slopes: Floats, slots: Floats) -> Floats:
        """The others' symmetric block once each leading level's share is taken out of it."""
        layout = self.layout
        kernels.add_outer_products(dense, layout.spans, layout.slot_row, layout.slot_column, -slopes, slots)
        return layout.pattern.symmetrised(dense)

    def _times_covariance(self, slots: Floats) -> Floats:
        layout, products = self.layout, np.zeros(slots.shape)
        places = (layout.spans, layout.slot_row, layout.slot_column)
        kernels.multiply_within_spans(products, *places, self.other_covariance, slots)
        return products

    @cached_property
    def _covariance_products(self) -> tuple[Floats, Floats]:
        """Qc at each slot and c'Qc for each leading level, where c is the level's slot weights."""
        at_slots = self._times_covariance(self.slot_weight)
        at_levels = np.zeros(self.layout.leading)
        kernels.scatter(at_levels, self.layout.slot_level[:, None], self.slot_weight, at_slots)
        return at_slots, at_levels


def _along_rows(values: Floats, like: Floats) -> Floats:
    return values if like.ndim == 1 else values[:, None]
