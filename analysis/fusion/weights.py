"""A non-negative weight for each algorithm, learned from searches whose mate is known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from ..arrays import Bools, Floats, Ints
from ..meta.settings import TailSettings
from .inputs import Inputs
from .rules import Rule

RIVALS = 8  # of each algorithm's best non-mated cells; no other can come out on top
MAX_PROBES = 1_500
# A weak pull towards equal weights settles what the data leave open.
PRIOR_SD = 5.0
# It keeps hopeless searches from ruling the weights, as they would in a plain likelihood.
CHANCE_FLOOR = 0.1
LOG_SHARPNESS, LEADS = (-1, 1, 3, 6, 9), (1, 3, 6)


@dataclass(frozen=True, eq=False)
class Shortlists:
    """For each probe, the cells that decide its rank 1: each algorithm's best mate and best rivals."""

    values: Floats  # algorithms × probes × cells, NaN where a place is empty
    mated: Bools

    @classmethod
    def of(cls, partitions: Sequence[Inputs], rules: Sequence[Rule], settings: TailSettings) -> list["Shortlists"]:
        """The shortlists under each rule. Rules keep the order of a search's scores, so all have the same cells."""
        values, mated = [], []
        for inputs in partitions:
            for block in inputs.aligned(settings):
                mates, by_id = inputs.mated(block), block.by_id
                places = by_id[_deciding_places(block.cells.take(by_id, axis=2), mates.take(by_id, axis=1))]
                repeated = np.diff(places, axis=1, prepend=-1) == 0
                values.append([np.where(repeated, np.nan, block.normalised(rule, places)) for rule in rules])
                mated.append(np.take_along_axis(mates, places, axis=1))
        return [cls(own, np.concatenate(mated)) for own in np.concatenate(values, axis=2)]

    def ranked_first(self, rule: Rule, log_weights: Floats) -> int:
        """How many probes have their mate first. `log_weights` has a column for each probe."""
        fused = np.fmax(rule.combine(self.values, log_weights[..., None]), -np.inf)
        mate, rival = (np.max(fused, axis=1, where=cells, initial=-np.inf) for cells in (self.mated, ~self.mated))
        return int(np.sum(mate > rival))


def _deciding_places(cells: Floats, mated: Bools) -> Ints:
    """The places of those cells, rising. A small gallery's are repeated, so that all shortlists are equally long."""
    ranked, count = np.fmax(cells, -np.inf), min(RIVALS, mated.shape[1])
    mates = np.where(mated, ranked, -np.inf).argmax(axis=2)[..., None]
    rivals = np.argpartition(np.where(mated, -np.inf, ranked), -count, axis=2)[..., -1 - np.arange(RIVALS) % count]
    return np.sort(np.hstack([*mates, *rivals]), axis=1)


def learn_log_weights(rule: Rule, lists: Shortlists, probes: Bools) -> Floats:
    """The weights under which mates are likeliest to come first, if a cell's chance grows with its fused score."""
    scored = ~np.isnan(lists.values).all(axis=0)
    usable = np.flatnonzero(probes & (lists.mated & scored).any(axis=1))
    usable = usable[:: len(usable) // MAX_PROBES + 1]
    (offsets, addends), mated = rule.addends(lists.values[:, usable]), lists.mated[usable]
    addends = addends.reshape(len(addends), -1)

    def fused_by(log_weights: Floats) -> tuple[Floats, Floats]:
        sums = (np.exp(log_weights) @ addends).reshape(mated.shape)
        return np.fmax(rule.total(offsets, sums), -np.inf), sums

    def loss(parameters: Floats, fused: Floats) -> tuple[float, Floats]:
        """Its value, and its slope in each fused score."""
        shares = softmax(np.exp(parameters[0]) * fused, axis=1)
        chances = np.vecdot(shares, mated)[:, None]
        slopes = np.exp(parameters[0]) * shares * (chances - mated) / (chances + CHANCE_FLOOR)
        return float(np.sum(parameters**2) / (2 * PRIOR_SD**2) - np.sum(np.log(chances + CHANCE_FLOOR))), slopes

    def with_gradient(parameters: Floats) -> tuple[float, Floats]:
        fused, sums = fused_by(parameters[1:])
        value, slopes = loss(parameters, fused)
        in_sums = slopes / np.where(sums > 0, sums, 1) if rule.in_logs else slopes
        in_sharpness = np.sum(slopes * np.where(np.isfinite(fused), fused, 0))
        return value, parameters / PRIOR_SD**2 + np.append(
            in_sharpness, np.exp(parameters[1:]) * (addends @ in_sums.ravel())
        )

    # The loss has several minima, so the search starts from the best of a grid.
    leads = [np.zeros(len(addends)), *(lead * (row - row.mean()) for row in np.eye(len(addends)) for lead in LEADS)]
    grid = []
    for lead in leads:
        fused, starts = fused_by(lead)[0], (np.append(sharpness, lead) for sharpness in LOG_SHARPNESS)
        grid += [(loss(start, fused)[0], start) for start in starts]
    start = min(grid, key=lambda point: point[0])[1]
    bounds = [(-20, 20)] * len(start)
    optimum = minimize(with_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}).x[1:]
    return np.asarray(optimum - logsumexp(optimum))
