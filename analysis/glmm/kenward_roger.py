"""The small-sample adjustment of Kenward and Roger (1997), with the observed information of the variances as in SAS."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ..arrays import Bools, Floats
from .algebra import invert
from .linear import LinearModel
from .precision import Precision


@dataclass(frozen=True, eq=False)
class KenwardRoger:
    covariance: Floats  # of the coefficients, adjusted
    plain_covariance: Floats  # Φ
    slopes: Floats  # ∂Φ/∂θ for each variance above zero
    variance_covariance: Floats  # W
    variance_errors: Floats
    residual_df: int

    @classmethod
    def of(cls, model: LinearModel, active: Bools, residual_df: int) -> "KenwardRoger":
        """The adjustment for the `active` variances, those above zero.

        With B = Z'V⁻¹X, everything follows from BₖᵀBₖ and BₖᵀZₖ'V⁻¹ZₗBₗ.
        """
        phi, sd, count = model.covariance, model.sd[:, None], int(active.sum())
        members = model.problem.membership[active].astype(bool)
        squares = [model.pulls[member].T @ model.pulls[member] for member in members]
        # Z'V⁻¹Z = Λ⁻¹(I − H⁻¹)Λ⁻¹
        scaled = [model.pulls * member[:, None] / sd for member in members]
        carried = [(columns - model.precision.solve(columns)) / sd for columns in scaled]
        expected, inner = _squared_norms(model, active), np.zeros((count, count, *phi.shape))
        for k, m in product(range(count), repeat=2):
            between = model.pulls[members[k]].T @ carried[m][members[k]]
            through = squares[k] @ phi @ squares[m]
            inner[k, m] = between - through
            expected[k, m] += np.vdot(phi, through - 2 * between)
        observed = 2 * model.average_information()[0][active][:, active] - expected
        try:
            variance_covariance = 2 * invert(observed)[0]
        except np.linalg.LinAlgError:  # variances that the data cannot tell apart
            variance_covariance = 2 * np.linalg.pinv(expected, 1e-6, hermitian=True)
        errors = np.full(len(active), np.nan)
        errors[active] = np.sqrt(np.abs(variance_covariance.diagonal()))
        covariance = phi + 2 * phi @ np.tensordot(variance_covariance, inner) @ phi
        slopes = np.reshape([phi @ square @ phi for square in squares], (count, *phi.shape))
        return cls(covariance, phi, slopes, variance_covariance, errors, residual_df)

    def degrees_of_freedom(self, rows: Floats) -> Floats:
        """The degrees of freedom of each row's t statistic."""
        with np.errstate(divide="ignore", invalid="ignore"):
            shares = np.vecdot(rows @ self.slopes, rows) / np.vecdot(rows @ self.plain_covariance, rows)
            return self._bounded(2 / np.sum(self.variance_covariance @ shares * shares, axis=0))

    def scale_and_df(self, rows: Floats) -> tuple[float, float]:
        """What to multiply the Wald F of a joint test by, and its denominator degrees of freedom."""
        size = len(rows)
        shares = np.linalg.solve(rows @ self.plain_covariance @ rows.T, rows @ self.slopes @ rows.T)
        traces = np.trace(shares, axis1=1, axis2=2)
        a1, a2 = (
            traces @ self.variance_covariance @ traces,
            np.einsum("km,kij,mji->", self.variance_covariance, shares, shares),
        )
        if size == 1 or a2 < 1e-12:
            return 1.0, float(self.degrees_of_freedom(rows[:1])[0])
        b, g = (a1 + 6 * a2) / (2 * size), ((size + 1) * a1 - (size + 4) * a2) / ((size + 2) * a2)
        c1, c2, c3 = b * np.array([g, size - g, size + 2 - g]) / (3 * size + 2 * (1 - g))
        inverse_mean = 1 - a2 / size
        rho = (1 + c1) * inverse_mean**2 / (size * (1 - c2) ** 2 * (1 - c3))
        df = 4 + (size + 2) / (size * rho - 1)
        return float(df * inverse_mean / (df - 2)), float(self._bounded(df))

    def _bounded(self, df: Floats) -> Floats:
        return np.fmax(np.fmin(df, self.residual_df), 1)


def _squared_norms(model: LinearModel, active: Bools) -> Floats:
    """‖Zₖ'V⁻¹Zₘ‖², which is minus the derivative of tr(Zₖ'V⁻¹Zₖ) in the m-th variance."""
    membership, traces = model.problem.membership, model.traces(model.precision)
    norms = np.zeros((len(active), len(active)))
    for component in np.flatnonzero(active):
        step = 1e-4 * membership[component].sum() / traces[component]
        near, far = (
            model.traces(
                Precision(model.problem.layout, np.sqrt(model.sd**2 + size * membership[component]), model.rows.weights)
            )
            for size in (step, 2 * step)
        )
        norms[component] = (3 * traces - 4 * near + far) / (2 * step)
    return np.asarray((norms + norms.T)[active][:, active] / 2)
