"""A non-negative weight for each algorithm, learned from searches whose mate is known."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from ..arrays import Bools, Floats
from .rules import Rule

RIVALS = 8  # of each algorithm's best non-mated cells; no other can come out on top
MAX_PROBES = 1_500
# A weak pull towards equal weights settles what the data leave open.
PRIOR_SD = 5.0


@dataclass(frozen=True, eq=False)
class Shortlists:
    """For each probe, the cells that decide its rank 1: each algorithm's best mate and best rivals."""

    values: Floats  # algorithms × probes × cells, NaN where a place is empty
    mated: Bools

    @classmethod
    def of(cls, values: Floats, mated: Bools) -> "Shortlists":
        spare = max(RIVALS - mated.shape[1], 0)
        values, mated = (
            np.pad(values, ((0, 0), (0, 0), (0, spare)), constant_values=np.nan),
            np.pad(mated, ((0, 0), (0, spare))),
        )
        ranked = np.fmax(values, -np.inf)
        mates = np.where(mated, ranked, -np.inf).argmax(axis=2)[..., None]
        rivals = np.argpartition(np.where(mated, -np.inf, ranked), -RIVALS, axis=2)[..., -RIVALS:]
        places = np.sort(np.hstack([*mates, *rivals]), axis=1)
        repeated = np.diff(places, axis=1, prepend=-1) == 0
        return cls(
            np.where(repeated, np.nan, np.take_along_axis(values, places[None], axis=2)),
            np.take_along_axis(mated, places, axis=1),
        )

    def ranked_first(self, rule: Rule, log_weights: Floats) -> int:
        """`log_weights` has a column for each probe."""
        fused = np.fmax(rule.combine(self.values, log_weights[..., None]), -np.inf)
        mate, rival = (np.max(fused, axis=1, where=cells, initial=-np.inf) for cells in (self.mated, ~self.mated))
        return int(np.sum(mate > rival))


def learn_log_weights(rule: Rule, lists: Shortlists, probes: Bools) -> Floats:
    """Those under which the mates are likeliest to come first, if each cell's chance grows with its fused score."""
    scored = ~np.isnan(lists.values).all(axis=0)
    usable = np.flatnonzero(probes & (lists.mated & scored).any(axis=1))
    usable = usable[:: len(usable) // MAX_PROBES + 1]
    values, mated = lists.values[:, usable], lists.mated[usable]

    def loss(parameters: Floats) -> float:
        sharpness, log_weights = np.exp(parameters[0]), parameters[1:]
        fused = sharpness * np.fmax(rule.combine(values, log_weights[:, None, None]), -np.inf)
        chances = np.exp(logsumexp(np.where(mated, fused, -np.inf), axis=1) - logsumexp(fused, axis=1))
        # The floor keeps hopeless searches from ruling the weights, as they would in a plain likelihood.
        return float(np.sum(parameters**2) / (2 * PRIOR_SD**2) - np.sum(np.log(chances + 0.1)))

    found = minimize(loss, np.zeros(len(values) + 1), method="L-BFGS-B", bounds=[(-20, 20)] * (len(values) + 1)).x[1:]
    return np.asarray(found - logsumexp(found))
