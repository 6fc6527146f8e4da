"""Error rates at chosen thresholds, and measures that need none, over all partitions and within each."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..resampling import Interval, Resampling
from ..result import Result, with_ends
from ..study.scores import mated_scores
from ..study.study import Study
from .ladder import Ladder
from .partitioned import by_partition, nested_contents
from .separation import Separation
from .targets import Costs, Targets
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
    ladder: Ladder
    thresholds: Floats  # the ladder's, in the algorithm's own units
    operating_points: tuple[OperatingPoint, ...]
    separation: Separation
    uncertainty: Uncertainty | None
    partitions: tuple["Accuracy", ...] = ()

    @property
    def summary(self) -> dict[str, Any]:
        eer = {"eer": self.ladder.eer, "eer_interval": self.uncertainty and self.uncertainty.eer}
        return {"mated": self.ladder.mated, "non_mated": self.ladder.non_mated, **eer, **asdict(self.separation)}

    def contents(self) -> dict[str, Any]:
        return {
            "name": self.name,
            **self.summary,
            "operating_points": [asdict(point) for point in self.operating_points],
        }


@dataclass(frozen=True, eq=False)
class Verification(Result):
    algorithms: tuple[Accuracy, ...]
    costs: Costs
    set_on: str | None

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
            pd.DataFrame({**about, "threshold": part.thresholds, **{key: getattr(part.ladder, key) for key in keys}})
            for about, part in by_partition(self.algorithms)
        )

    def sections(self) -> list[tuple[list[str], pd.DataFrame]]:
        return [([], self.points), ([], self.summaries)]

    def contents(self) -> dict[str, Any]:
        return {"algorithms": nested_contents(self.algorithms), "costs": asdict(self.costs)}


def verify(
    study: Study,
    targets: Targets,
    resampling: Resampling,
    costs: Costs,
    algorithm: str | None = None,
    partition: str | None = None,
) -> Verification:
    if resampling.replicates:
        study.require_subjects("The bootstrap")
    algorithms, notes = [], list(study.origin_notes)
    for name, partitions in study.select(algorithm, partition).items():
        thresholds = Thresholds.of(study, partitions, targets, tally=True)
        algorithms.append(
            accuracy(name, thresholds, costs, uncertainties(thresholds, resampling) if resampling.replicates else None)
        )
        notes += thresholds.notes
    return Verification(tuple(algorithms), costs, targets.set_on, notes=tuple(dict.fromkeys(notes)))


def accuracy(name: str, thresholds: Thresholds, costs: Costs, doubts: list[Uncertainty] | None) -> Accuracy:
    counts, partitions = thresholds.counts, thresholds.partitions

    def measured(name: str, ladder: Ladder, chosen: slice, doubt: Uncertainty | None) -> Accuracy:
        mated = np.sort(mated_scores(partitions[chosen]))
        separation = Separation.of(mated, counts.tallies[chosen], costs)
        own_units = partitions[0].thresholds_at(ladder.thresholds)
        return Accuracy(
            name, partitions[0].distance, ladder, own_units, _points(thresholds, ladder, doubt), separation, doubt
        )

    within = (
        measured(scores.partition, ladder, slice(place, place + 1), doubts[place + 1] if doubts else None)
        for place, (scores, ladder) in enumerate(
            zip(partitions, counts.parts, strict=True) if len(partitions) > 1 else ()
        )
    )
    return replace(measured(name, counts.total, slice(None), doubts[0] if doubts else None), partitions=tuple(within))


def _points(thresholds: Thresholds, ladder: Ladder, doubt: Uncertainty | None) -> tuple[OperatingPoint, ...]:
    rungs = np.searchsorted(ladder.thresholds, thresholds.values)
    return tuple(
        OperatingPoint(
            fmr_target=wish if kind == "fmr" else np.nan,
            fnmr_target=wish if kind == "fnmr" else np.nan,
            threshold=float(thresholds.in_own_units[index]),
            false_matches=int(ladder.false_matches[rung]),
            false_non_matches=int(ladder.false_non_matches[rung]),
            fmr=float(ladder.fmr[rung]),
            fmr_interval=doubt.fmr[index] if doubt else None,
            fnmr=float(ladder.fnmr[rung]),
            fnmr_interval=doubt.fnmr[index] if doubt else None,
        )
        for index, ((kind, wish), rung) in enumerate(zip(thresholds.targets.wishes, rungs, strict=True))
    )
