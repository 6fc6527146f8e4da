"""What the learned probability is good for: whether it means what it says, and whom to hand to a person."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..intervals import RateEstimate
from ..result import Figure, Result
from ..wording import listed
from .deployment import LEARNED, Deployment
from .promises import CutOffs, upper_bound
from .settings import MetaSettings
from .trade_offs import MetaRecognition

EDGES = (0.1, 0.3, 0.5, 0.7, 0.9, 0.99)
SURE = 0.9
REFERRAL_COLUMNS = [
    "referred_rate",
    "remaining",
    "wrong",
    "right_rate",
    "lower",
    "upper",
    "ideal_rate",
    "cut_off",
    "bound",
]


@dataclass(frozen=True, eq=False)
class Reliability(Result):
    """Whether the learned probability means what it says, and what it gains to have a person check some searches.

    Attributes
    ----------
    table : pandas.DataFrame
        The searches in bins of their probability, with the share of each that succeeds.
    referral : pandas.DataFrame
        The share that succeeds among the searches that are left, as more of the least certain go to a person, and the
        upper `bound` of the share that fails. Both this and `table` are for the evaluation's share with no mate.
    doubtful : pandas.DataFrame
        The searches with a probability under 90%, or under a promise's cut-off, the least certain first.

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
    sure: float  # the probability up to which a search is doubtful
    deployment: Deployment

    @property
    def settings(self) -> MetaSettings:
        """Those of the evaluation."""
        return self.deployment.settings

    def figure(self, referral: bool = False) -> Figure:
        """Draw the reliability diagram.

        Parameters
        ----------
        referral : bool
            Draw instead the errors that are left, and their bound, after the least certain searches go to a person.

        Examples
        --------
        >>> evaluated = scorelens.meta(scorelens.load_example("orl"), algorithm="LRPCA")
        >>> scorelens.reliability(evaluated).figure(referral=True).layout.title.text
        'Errors when a person takes the least certain'
        """
        return self._draw(referral=referral)

    def _contents(self) -> dict[str, Any]:
        return {"rows": self.bins, "referral": self.referral, "doubtful": self.doubtful}


def reliability(evaluated: MetaRecognition) -> Reliability:
    """Assess the cross-validated probabilities of one algorithm."""
    predictor, settings, deployment = evaluated.predictor, evaluated.settings, evaluated.algorithms[0].deployment
    mix, chances = deployment.mix, deployment.values(LEARNED)
    bins, places = [], np.where(mix.weights > 0, np.searchsorted(EDGES, np.nan_to_num(chances)), -1)
    for place in np.unique(places[places >= 0]):
        inside = places == place
        rate, *ends = _right_rate(mix.wrong_among(inside), settings)
        predicted = np.average(np.nan_to_num(chances[inside]), weights=mix.weights[inside])
        bins.append((predicted, rate, inside.sum(), *ends, mix.share(inside)))
    tried, referral, right = CutOffs(mix, chances), [], mix.share(mix.correct)
    for cut_off, wrong in zip(tried.cut_offs[::-1], tried.wrong[::-1], strict=True):
        kept = (chances > cut_off) & (mix.weights > 0)
        counts, ideal = (kept.sum(), np.sum(kept & ~mix.correct)), min(right / mix.share(kept), 1)
        bound = upper_bound(wrong, settings.confidence)
        referral.append((mix.share(~kept), *counts, *_right_rate(wrong, settings), ideal, cut_off, bound))
    probes = evaluated.predictions.table.sort_values(LEARNED, kind="stable")
    sure = predictor.cut_off if predictor.promise else SURE
    doubtful = probes.loc[probes[LEARNED] <= sure, ["partition", "probe", "top_match", LEARNED, "correct"]]
    notes = evaluated.origin_notes
    if predictor.others:
        notes.append(f"These probabilities also use the scores of {listed(predictor.others)}.")
    return Reliability(
        pd.DataFrame(bins, columns=["predicted_rate", "observed", "searches", "lower", "upper", "share"]),
        pd.DataFrame(referral, columns=REFERRAL_COLUMNS),
        doubtful.reset_index(drop=True),
        sure,
        deployment,
        notes=notes,
    )


def _right_rate(wrong: RateEstimate, settings: MetaSettings) -> tuple[float, float, float]:
    lower, upper = wrong.interval(settings.confidence)
    return 1 - wrong.rate, 1 - upper, 1 - lower
