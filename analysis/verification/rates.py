"""Error rates at chosen thresholds, and measures that need none, over all partitions and within each."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..intervals import Interval, RateEstimate
from ..progress import tracked
from ..result import Figure, Result, one_or_each, with_ends
from ..study.scores import WHOLE_STUDY, mated_scores
from ..study.study import Study
from .error_counts import ErrorCounts
from .partitioned import by_partition, nested_contents
from .separation import Separation
from .settings import VerifySettings
from .thresholds import Thresholds
from .uncertainty import Uncertainty, uncertainties


@dataclass(frozen=True)
class OperatingPoint:
    """The errors at one threshold. A target that was not given is NaN."""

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
    thresholds: Floats  # those of the counts, in the algorithm's own units
    operating_points: tuple[OperatingPoint, ...]
    separation: Separation
    eer_interval: Interval | None
    band: pd.DataFrame | None  # the interval of the FNMR at each of some FMRs
    scope: str = WHOLE_STUDY
    partitions: tuple["Accuracy", ...] = ()

    @property
    def summary(self) -> dict[str, Any]:
        eer = {"eer": self.counts.eer, "eer_interval": self.eer_interval}
        return {"mated": self.counts.mated, "non_mated": self.counts.non_mated, **eer, **asdict(self.separation)}

    def contents(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **self.summary,
            "operating_points": [asdict(point) for point in self.operating_points],
        }


@dataclass(frozen=True, eq=False)
class Verification(Result):
    """The error rates of one-to-one comparison.

    A headline number is a float for one algorithm, and a Series by name for several. With `set_on`, it leaves out the
    partition that set the thresholds.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each algorithm, partition and operating point: the columns of `points` and of `summaries`.
    points : pandas.DataFrame
        The threshold, the error counts, the FMR and the FNMR. With resamples, a rate has a `_lower` and an `_upper`.
    summaries : pandas.DataFrame
        The numbers of pairs, the EER, AUC, d′ and minimum DCF.
    curves : pandas.DataFrame
        The exact points of the detection error trade-off.
    eer, auc, threshold, fmr, fnmr : float or pandas.Series
        The last three are of the first operating point.

    Examples
    --------
    >>> rates = scorelens.verify(scorelens.load_example(), fmr=0.01)
    >>> round(rates.fnmr, 3), round(rates.eer, 3)
    (0.183, 0.054)
    """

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
    selected = study.select(settings.algorithm, settings.partition)
    for name, partitions in tracked(selected.items(), "Measuring each algorithm"):
        thresholds = Thresholds.of(study, partitions, settings, tally=True)
        accuracy = _accuracy(name, thresholds, settings)
        if thresholds.elsewhere and settings.partition is None:
            # The partition that set the thresholds keeps its own row.
            parts = accuracy.partitions or (replace(accuracy, name=thresholds.partitions[0].partition),)
            parts += (_accuracy(str(settings.set_on), thresholds.elsewhere, settings),)
            in_order = tuple(sorted(parts, key=lambda part: study.partitions.index(part.name)))
            accuracy = replace(accuracy, scope=f"{WHOLE_STUDY} but {settings.set_on}", partitions=in_order)
        algorithms.append(accuracy)
        notes += thresholds.notes
    return Verification(tuple(algorithms), settings, notes=notes)


def _accuracy(name: str, thresholds: Thresholds, settings: VerifySettings) -> Accuracy:
    partitions, tallies = thresholds.partitions, thresholds.counts.tallies
    resampled = iter(uncertainties(thresholds, settings) if settings.bootstrap else ())

    def measured(name: str, counts: ErrorCounts, chosen: slice) -> Accuracy:
        uncertainty = next(resampled, None)
        return Accuracy(
            name,
            partitions[0].distance,
            counts,
            partitions[0].thresholds_at(counts.thresholds),
            _points(thresholds, counts, uncertainty, settings.confidence),
            Separation.of(np.sort(mated_scores(partitions[chosen])), tallies[chosen], settings),
            _interval(uncertainty.eer(), settings.confidence) if uncertainty else None,
            uncertainty.band(settings.confidence) if uncertainty else None,
        )

    whole = measured(name, thresholds.counts.total, slice(None))
    if len(partitions) == 1:
        return whole
    within = (
        measured(scores.partition, thresholds.counts.parts[place], slice(place, place + 1))
        for place, scores in enumerate(tracked(partitions, "Measuring each partition"))
    )
    return replace(whole, partitions=tuple(within))


def _points(
    thresholds: Thresholds, counts: ErrorCounts, uncertainty: Uncertainty | None, confidence: float
) -> tuple[OperatingPoint, ...]:
    indices = np.searchsorted(counts.thresholds, thresholds.values)
    return tuple(
        OperatingPoint(
            fmr_target=target if kind == "fmr" else np.nan,
            fnmr_target=target if kind == "fnmr" else np.nan,
            threshold=float(thresholds.in_own_units[point]),
            false_matches=int(counts.false_matches[index]),
            false_non_matches=int(counts.false_non_matches[index]),
            fmr=float(counts.fmr[index]),
            fmr_interval=_interval(uncertainty.fmr(point), confidence) if uncertainty else None,
            fnmr=float(counts.fnmr[index]),
            fnmr_interval=_interval(uncertainty.fnmr(point), confidence) if uncertainty else None,
        )
        for point, ((kind, target), index) in enumerate(zip(thresholds.targets.requested, indices, strict=True))
    )


def _interval(estimate: RateEstimate, confidence: float) -> Interval | None:
    return estimate.interval(confidence) if estimate.trials else None
