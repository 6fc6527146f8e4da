"""What the learned probability is good for: whether it means what it says, and whom to hand to a person."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..result import Figure, Result
from .trade_offs import LEARNED, MetaRecognition

EDGES = (0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
SURE = 0.9
REFERRED = np.arange(61) / 100


@dataclass(frozen=True, eq=False)
class Reliability(Result):
    MAIN = "bins"

    bins: pd.DataFrame
    referral: pd.DataFrame
    doubtful: pd.DataFrame  # the searches for a person to check, the least certain first
    rank: int  # within which a mate counts as found

    def figure(self, referral: bool = False) -> Figure:
        """Draw the reliability diagram or, with `referral`, the accuracy that is left after referring doubts."""
        return self._draw(referral=referral)

    def _contents(self) -> dict[str, Any]:
        return {"rows": self.bins, "referral": self.referral, "doubtful": self.doubtful}


def reliability(evaluated: MetaRecognition) -> Reliability:
    """Assess the cross-validated probabilities of one algorithm."""
    from statsmodels.stats.proportion import proportion_confint

    probes = evaluated.predictions.table.loc[lambda table: table["algorithm"] == evaluated.predictor.algorithm]
    groups = probes.groupby(np.searchsorted(EDGES, probes[LEARNED]))
    bins = pd.DataFrame(
        {"predicted_rate": groups[LEARNED].mean(), "observed": groups["correct"].mean(), "searches": groups.size()}
    )
    bins["lower"], bins["upper"] = proportion_confint(groups["correct"].sum(), bins["searches"], method="wilson")

    probes = probes.sort_values(LEARNED, kind="stable")
    correct = probes["correct"].to_numpy()
    doubtful = probes.loc[probes[LEARNED] < SURE, ["partition", "probe", "top_match", LEARNED, "correct"]]
    referred = (REFERRED * len(correct)).astype(int)
    kept, right = len(correct) - referred, np.cumsum(correct[::-1])[::-1][referred]
    referral = {
        "referred_rate": REFERRED,
        "remaining": kept,
        "wrong": kept - right,
        "right_rate": right / kept,
        "ideal_rate": np.minimum(correct.sum() / kept, 1),
    }
    return Reliability(
        bins.reset_index(drop=True),
        pd.DataFrame(referral),
        doubtful.reset_index(drop=True),
        evaluated.settings.rank,
        notes=evaluated.origin_notes,
    )
