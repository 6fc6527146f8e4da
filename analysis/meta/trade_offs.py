"""Each predictor's MRET curve, and the counts at the decision point."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints
from ..errors import InputError
from ..result import Result, one_or_each
from ..wording import listed
from .curves import LOWER, Curve, EerIntervals, share_among
from .deployment import LEARNED, LEARNED_ALONE, Deployment
from .learned import Predictor
from .learning import MIN_EXAMPLES
from .predictions import Predictions
from .settings import MetaSettings, TailSettings


@dataclass(frozen=True, eq=False)
class TradeOff:
    """One algorithm's MRET curves."""

    name: str
    settings: TailSettings
    curves: dict[str, Curve]  # by predictor
    subjects: Ints  # of each probe
    deployment: Deployment
    intervals: EerIntervals | None = None
    band: Floats | None = None  # of the chosen distribution's curve

    @property
    def predictor(self) -> Predictor | None:
        """The one that is learned from all probes. Its curve is cross-validated."""
        return self.deployment.predictor

    @property
    def like_predictors(self) -> list[str]:
        """Those that see this algorithm's scores alone, and so can be compared."""
        return [name for name in self.curves if name != LEARNED or LEARNED_ALONE not in self.curves]

    def errors(self, confidence: float) -> pd.DataFrame:
        """The successes and the failures at the decision point, with the share of each that is misjudged."""
        correct, rows = self.chosen.correct, []
        trusted = self.chosen.places > self.chosen.place_of(self.settings.decision)
        for among in (correct, ~correct):
            counts = np.count_nonzero(among & trusted), np.count_nonzero(among & ~trusted)
            rows.append((*counts, *share_among(self.subjects, trusted != correct, among, confidence)))
        return pd.DataFrame(rows, ["successes", "failures"], ["trusted", "doubted", "misjudged", "lower", "upper"])

    @property
    def chosen(self) -> Curve:
        return self.curves[self.settings.distribution]

    @property
    def counts(self) -> dict[str, int]:
        """The paper's four cases, at the decision point."""
        curve, place = self.chosen, self.chosen.place_of(self.settings.decision)
        false_accepts, misses = int(curve.false_accepts[place]), int(curve.misses[place])
        return {
            "true_accepts": curve.successes - misses,
            "misses": misses,
            "false_accepts": false_accepts,
            "true_rejects": curve.failures - false_accepts,
        }

    def contents(self) -> dict[str, Any]:
        about = {
            "name": self.name,
            **dict(self.settings),
            "successes": self.chosen.successes,
            "failures": self.chosen.failures,
            **self.counts,
            "eer": {predictor: curve.eer for predictor, curve in self.curves.items()},
            "non_mated_share": self.deployment.mix.non_mated_share,
            "risk": self.deployment.settings.risk,
            "rules": self.deployment.rules,
            "features": self.deployment.learned.importance if self.deployment.learned else [],
        }
        if self.intervals:
            rows = self.intervals.against_lowest(self.like_predictors)
            best = [*rows["predictor"].head(1), *rows.loc[rows["outcome"] != LOWER, "rival"]]
            about |= {"eer_intervals": self.intervals.eers, "differences": self.intervals.differences, "best": best}
        return about


@dataclass(frozen=True, eq=False)
class MetaRecognition(Result):
    """How well each predictor tells the searches that succeed from those that fail.

    Attributes
    ----------
    table : pandas.DataFrame
        Each predictor's equal error rate (EER), with its interval if there were resamples. Where `learned` also sees
        other algorithms, `learned_alone` is the one to set beside the rest.
    predictions : Predictions
        Each probe's decision, its outcome and every predictor's value.

    Examples
    --------
    >>> evaluated = scorelens.meta(scorelens.load_example("orl"), algorithm="LRPCA")
    >>> round(evaluated.eer, 3)
    0.235
    >>> evaluated.outcomes[["right", "wrong", "misses", "false_accepts"]]
       right  wrong  misses  false_accepts
    0    183     17      81              1
    """

    algorithms: tuple[TradeOff, ...]
    predictions: Predictions
    settings: MetaSettings

    @property
    def table(self) -> pd.DataFrame:
        """Each predictor's equal error rate."""
        rows = []
        for trade_off in self.algorithms:
            for predictor, curve in trade_off.curves.items():
                interval = trade_off.intervals.eers.get(predictor, ()) if trade_off.intervals else ()
                ends = dict(zip(("eer_lower", "eer_upper"), interval, strict=False))
                rows.append({"algorithm": trade_off.name, "predictor": predictor, "eer": curve.eer, **ends})
        return pd.DataFrame(rows)

    @property
    def outcomes(self) -> pd.DataFrame:
        """The paper's Table I, and the four counts at the decision point."""
        return pd.DataFrame(
            {
                "algorithm": trade_off.name,
                "right": trade_off.chosen.successes,
                "wrong": trade_off.chosen.failures,
                "searches": len(trade_off.chosen.correct),
                "tail": trade_off.settings.tail,
                **trade_off.counts,
            }
            for trade_off in self.algorithms
        )

    @property
    def curves(self) -> pd.DataFrame:
        """Every point of each predictor's MRET curve."""
        keys = ("thresholds", "false_accepts", "misses", "mrfar", "mrmdr")
        return pd.concat(
            pd.DataFrame(
                {"algorithm": trade_off.name, "predictor": predictor, **{key: getattr(curve, key) for key in keys}}
            )
            for trade_off in self.algorithms
            for predictor, curve in trade_off.curves.items()
        )

    @property
    def rules(self) -> pd.DataFrame:
        """What the tail's fit and the learned predictor would trust, at the cut-offs that keep any promise.

        `referred_rate` is the share of searches that go to a person, `wrong_rate` the share of the trusted ones that
        fail, and `bound` its upper bound. `non_mated_trusted` is the share of searches with no mate that are trusted.
        Where the data cannot support the promise there is no `cut_off`, but a guess at the `searches_needed`.
        """
        return _by_algorithm({each.name: each.deployment.rules for each in self.algorithms})

    @property
    def features(self) -> pd.DataFrame:
        """Which features carry the learned prediction: its EER from each alone, and the `rise` in EER without each."""
        learned = {each.name: each.deployment.learned for each in self.algorithms}
        return _by_algorithm({name: own.importance for name, own in learned.items() if own})

    @property
    def predictor(self) -> Predictor:
        """The learned predictor, to save and to apply to searches without ground truth. It keeps any promise."""
        if len(self.algorithms) > 1:
            raise InputError(
                f"A predictor is for one algorithm. Choose one of {listed(each.name for each in self.algorithms)}."
            )
        if self.algorithms[0].predictor is None:
            raise InputError(too_few_to_learn(self.algorithms[0].name))
        return self.algorithms[0].predictor

    @property
    def eer(self) -> "float | pd.Series[float]":
        """The equal error rate with which the chosen distribution tells right top matches from wrong ones."""
        return one_or_each(self.algorithms, lambda trade_off: trade_off.chosen.eer)

    def deciding_at(self, decision: float) -> "MetaRecognition":
        """Give the same fits with another decision point.

        Parameters
        ----------
        decision : float
            The log H above which success is predicted.

        Examples
        --------
        >>> evaluated = scorelens.meta(scorelens.load_example())
        >>> [int(evaluated.deciding_at(point).outcomes.misses[0]) for point in (1, 3)]
        [0, 31]
        """
        return restated(self, self.settings.of(**{**dict(self.settings), "decision": decision}))

    def _contents(self) -> dict[str, Any]:
        return {"algorithms": [trade_off.contents() for trade_off in self.algorithms]}


def restated(evaluated: MetaRecognition, settings: MetaSettings) -> MetaRecognition:
    """The same fits, under settings that differ in the decision point or the risk."""
    decision, probes = settings.decision, evaluated.predictions.probes
    predictions = replace(
        evaluated.predictions,
        probes=probes.assign(predicted_success=probes["log_hazard"] > decision),
        settings={name: own.changed(decision=decision) for name, own in evaluated.predictions.settings.items()},
    )
    algorithms = tuple(
        replace(
            each,
            settings=each.settings.changed(decision=decision),
            deployment=replace(each.deployment, settings=settings),
        )
        for each in evaluated.algorithms
    )
    return replace(evaluated, algorithms=algorithms, predictions=predictions, settings=settings)


def _by_algorithm(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    if not tables:
        return pd.DataFrame({"algorithm": []})
    return pd.concat(tables, names=["algorithm"]).reset_index(level=0).reset_index(drop=True)


def too_few_to_learn(name: str) -> str:
    return (
        f"{name}: learning a predictor takes at least {MIN_EXAMPLES} searches that succeed and {MIN_EXAMPLES} that "
        "fail, of several subjects."
    )
