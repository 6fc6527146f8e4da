"""Error rates at chosen thresholds, and measures that need none, over all partitions and within each."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..resampling import Interval
from ..result import Figure, Result, one_or_each, with_ends
from ..study.scores import mated_scores
from ..study.study import Study
from .error_counts import ErrorCounts
from .partitioned import by_partition, nested_contents
from .separation import Separation
from .settings import VerifySettings
from .thresholds import Thresholds
from .uncertainty import Uncertainty, uncertainties


@dataclass(frozen=True)
class OperatingPoint:
    fmr_target: float
    fnmr_target: float
    threshold: float  # in the algorithm's own units
    false_matches: int
    false_non_matches: int
    fmr: float
    fmr_interval: Interval | None
    fnmr: float
    fnmr_interval: Interval | None


@dataclass(frozen=True, eq=False)
class Accuracy:
    """Of an algorithm, or of one of its partitions at the algorithm's thresholds."""

    name: str
    distance: bool
    counts: ErrorCounts
    thresholds: Floats  # the ladder's, in the algorithm's own units
    operating_points: tuple[OperatingPoint, ...]
    separation: Separation
    uncertainty: Uncertainty | None
    partitions: tuple["Accuracy", ...] = ()

    @property
    def summary(self) -> dict[str, Any]:
        eer = {"eer": self.counts.eer, "eer_interval": self.uncertainty and self.uncertainty.eer}
        return {"mated": self.counts.mated, "non_mated": self.counts.non_mated, **eer, **asdict(self.separation)}

    def contents(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **self.summary,
            "operating_points": [asdict(point) for point in self.operating_points],
        }


@dataclass(frozen=True, eq=False)
class Verification(Result):
    algorithms: tuple[Accuracy, ...]
    settings: VerifySettings

    @property
    def table(self) -> pd.DataFrame:
        return self.points.merge(self.summaries, on=["algorithm", "partition"])

    @property
    def points(self) -> pd.DataFrame:
        return pd.DataFrame(
            about | with_ends(asdict(point))
            for about, part in by_partition(self.algorithms)
            for point in part.operating_points
        )

    @property
    def summaries(self) -> pd.DataFrame:
        return pd.DataFrame(about | with_ends(part.summary) for about, part in by_partition(self.algorithms))

    @property
    def curves(self) -> pd.DataFrame:
        """The exact points of the detection error trade-off."""
        keys = ("false_matches", "false_non_matches", "fmr", "fnmr")
        return pd.concat(
            pd.DataFrame({**about, "threshold": part.thresholds, **{key: getattr(part.counts, key) for key in keys}})
            for about, part in by_partition(self.algorithms)
        )

    @property
    def eer(self) -> "float | pd.Series[float]":
        """The equal error rate."""
        return one_or_each(self.algorithms, lambda accuracy: accuracy.counts.eer)

    @property
    def auc(self) -> "float | pd.Series[float]":
        """The area under the ROC curve."""
        return one_or_each(self.algorithms, lambda accuracy: accuracy.separation.auc)

    @property
    def threshold(self) -> "float | pd.Series[float]":
        """The threshold of the first operating point."""
        return one_or_each(self.algorithms, lambda accuracy: accuracy.operating_points[0].threshold)

    @property
    def fmr(self) -> "float | pd.Series[float]":
        """The false match rate at the first operating point."""
        return one_or_each(self.algorithms, lambda accuracy: accuracy.operating_points[0].fmr)

    @property
    def fnmr(self) -> "float | pd.Series[float]":
        """The false non-match rate at the first operating point."""
        return one_or_each(self.algorithms, lambda accuracy: accuracy.operating_points[0].fnmr)

    def figure(self, scale: Literal["probit", "log", "roc", "threshold"] = "probit") -> Figure:
        """Draw the detection error trade-off on probit or log axes, the ROC, or both rates by the threshold."""
        return self._draw(scale=scale)

    def _contents(self) -> dict[str, Any]:
        costs = dict(zip(("prior", "miss", "false_match"), (self.settings.prior, *self.settings.costs), strict=True))
        return {"algorithms": nested_contents(self.algorithms), "costs": costs}


def verify(study: Study, settings: VerifySettings) -> Verification:
    if settings.bootstrap:
        study.require_subjects("The bootstrap")
    algorithms, notes = [], list(study.origin_notes)
    for name, partitions in study.select(settings.algorithm, settings.partition).items():
        thresholds = Thresholds.of(study, partitions, settings, tally=True)
        algorithms.append(_accuracy(name, thresholds, settings))
        notes += thresholds.notes
    return Verification(tuple(algorithms), settings, notes=notes)


def _accuracy(name: str, thresholds: Thresholds, settings: VerifySettings) -> Accuracy:
    counts, partitions = thresholds.counts, thresholds.partitions
    doubts = uncertainties(thresholds, settings) if settings.bootstrap else None

    def measured(name: str, ladder: ErrorCounts, chosen: slice, place: int) -> Accuracy:
        doubt = doubts[place] if doubts else None
        separation = Separation.of(np.sort(mated_scores(partitions[chosen])), counts.tallies[chosen], settings)
        own_units, points = partitions[0].thresholds_at(ladder.thresholds), _points(thresholds, ladder, doubt)
        return Accuracy(name, partitions[0].distance, ladder, own_units, points, separation, doubt)

    whole = measured(name, counts.total, slice(None), 0)
    if len(partitions) == 1:
        return whole
    within = (
        measured(scores.partition, counts.parts[place], slice(place, place + 1), place + 1)
        for place, scores in enumerate(partitions)
    )
    return replace(whole, partitions=tuple(within))


def _points(thresholds: Thresholds, ladder: ErrorCounts, doubt: Uncertainty | None) -> tuple[OperatingPoint, ...]:
    rungs = np.searchsorted(ladder.thresholds, thresholds.values)
    return tuple(
        OperatingPoint(
            fmr_target=target if kind == "fmr" else np.nan,
            fnmr_target=target if kind == "fnmr" else np.nan,
            threshold=float(thresholds.in_own_units[index]),
            false_matches=int(ladder.false_matches[rung]),
            false_non_matches=int(ladder.false_non_matches[rung]),
            fmr=float(ladder.fmr[rung]),
            fmr_interval=doubt.fmr[index] if doubt else None,
            fnmr=float(ladder.fnmr[rung]),
            fnmr_interval=doubt.fnmr[index] if doubt else None,
        )
        for index, ((kind, target), rung) in enumerate(zip(thresholds.targets.requested, rungs, strict=True))
    )
