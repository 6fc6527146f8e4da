"""What the learned probability is good for: whether it means what it says, and whom to hand to a person."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Bools
from ..result import Figure, Result
from ..wording import listed
from .curves import share_among
from .settings import MetaSettings
from .trade_offs import LEARNED, MetaRecognition

EDGES = (0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
SURE = 0.9
REFERRED = np.arange(61) / 100


@dataclass(frozen=True, eq=False)
class Reliability(Result):
    """Whether the learned probability means what it says, and what it gains to have a person check some searches.

    Attributes
    ----------
    table : pandas.DataFrame
        The searches in bins of their probability, with the share of each that succeeds.
    referral : pandas.DataFrame
        The share that succeeds among the searches that are left, as more of the least certain go to a person.
    doubtful : pandas.DataFrame
        The searches with a probability under 90%, the least certain first.

    Examples
    --------
    >>> evaluated = scorelens.meta(scorelens.load_example("orl"), algorithm="LRPCA")
    >>> scorelens.reliability(evaluated).doubtful[["probe", "top_match", "correct"]].head(2)
           probe top_match  correct
    0  s32/7.pgm       s20    False
    1  s22/4.pgm       s32    False
    """

    MAIN = "bins"

    bins: pd.DataFrame
    referral: pd.DataFrame
    doubtful: pd.DataFrame
    settings: MetaSettings

    def figure(self, referral: bool = False) -> Figure:
        """Draw the reliability diagram.

        Parameters
        ----------
        referral : bool
            Draw instead the accuracy that is left after the least certain searches go to a person.

        Examples
        --------
        >>> evaluated = scorelens.meta(scorelens.load_example("orl"), algorithm="LRPCA")
        >>> scorelens.reliability(evaluated).figure(referral=True).layout.title.text
        'Accuracy when a person takes the least certain'
        """
        return self._draw(referral=referral)

    def _contents(self) -> dict[str, Any]:
        return {"rows": self.bins, "referral": self.referral, "doubtful": self.doubtful}


def reliability(evaluated: MetaRecognition) -> Reliability:
    """Assess the cross-validated probabilities of one algorithm."""
    predictor, settings = evaluated.predictor, evaluated.settings
    probes = evaluated.predictions.table.assign(subject=evaluated.algorithms[0].subjects)
    probes = probes.sort_values(LEARNED, kind="stable")
    chances, correct, subjects = (probes[name].to_numpy() for name in (LEARNED, "correct", "subject"))

    def right_among(chosen: Bools) -> tuple[float, float, float]:
        return share_among(subjects, correct, chosen, settings.confidence)

    bins, referral, places = [], [], np.searchsorted(EDGES, chances)
    for place in np.unique(places):
        inside = places == place
        rate, *ends = right_among(inside)
        bins.append((chances[inside].mean(), rate, inside.sum(), *ends))
    for share in REFERRED:
        kept = np.arange(len(correct)) >= int(share * len(correct))
        ideal = min(correct.sum() / kept.sum(), 1)
        referral.append((share, kept.sum(), np.sum(kept & ~correct), *right_among(kept), ideal))
    doubtful = probes.loc[chances < SURE, ["partition", "probe", "top_match", LEARNED, "correct"]]
    notes = evaluated.origin_notes
    if predictor.others:
        notes.append(f"These probabilities also use the scores of {listed(predictor.others)}.")
    return Reliability(
        pd.DataFrame(bins, columns=["predicted_rate", "observed", "searches", "lower", "upper"]),
        pd.DataFrame(
            referral, columns=["referred_rate", "remaining", "wrong", "right_rate", "lower", "upper", "ideal_rate"]
        ),
        doubtful.reset_index(drop=True),
        settings,
        notes=notes,
    )
