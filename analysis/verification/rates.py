"""Error rates at target FMRs, for each algorithm over all partitions and within each."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError, counted
from ..resampling import check_replicates
from ..result import Result
from ..study.pair_list import PairList
from ..study.scores import Scores
from ..study.sources import WHOLE_STUDY
from ..study.study import Study
from .decisions import allowed_false_matches
from .intervals import fnmr_intervals
from .ladder import Ladder, climb

# With fewer false matches than this, the threshold rests on a handful of scores.
FEW_FALSE_MATCHES = 10


@dataclass(frozen=True)
class OperatingPoint:
    fmr_target: float
    threshold: float  # in the algorithm's own units
    false_matches: int
    false_non_matches: int
    fmr: float
    fnmr: float
    fnmr_interval: tuple[float, float] | None


@dataclass(frozen=True, eq=False)
class Accuracy:
    """Of an algorithm, or of one of its partitions at the algorithm's thresholds."""

    name: str
    ladder: Ladder
    thresholds: Floats  # the ladder's, in the algorithm's own units
    operating_points: tuple[OperatingPoint, ...]
    partitions: tuple["Accuracy", ...] = ()

    def contents(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "mated": self.ladder.mated,
            "non_mated": self.ladder.non_mated,
            "eer": self.ladder.eer,
            "operating_points": [asdict(point) for point in self.operating_points],
        }


@dataclass(frozen=True, eq=False)
class Verification(Result):
    algorithms: tuple[Accuracy, ...]

    @property
    def table(self) -> pd.DataFrame:
        rows = []
        for name, partition, part in self._parts():
            for point in map(asdict, part.operating_points):
                interval = dict(zip(("fnmr_lower", "fnmr_upper"), point.pop("fnmr_interval") or (), strict=False))
                counts = {"mated": part.ladder.mated, "non_mated": part.ladder.non_mated, "eer": part.ladder.eer}
                rows.append({"algorithm": name, "partition": partition, **point, **interval, **counts})
        return pd.DataFrame(rows)

    @property
    def curves(self) -> pd.DataFrame:
        """The exact points of the detection error trade-off."""
        return pd.concat(
            pd.DataFrame(
                {
                    "algorithm": name,
                    "partition": partition,
                    "threshold": part.thresholds,
                    **{key: getattr(part.ladder, key) for key in ("false_matches", "false_non_matches", "fmr", "fnmr")},
                }
            )
            for name, partition, part in self._parts()
        )

    def _parts(self) -> Iterator[tuple[str, str, Accuracy]]:
        for algorithm in self.algorithms:
            yield algorithm.name, WHOLE_STUDY, algorithm
            yield from ((algorithm.name, part.name, part) for part in algorithm.partitions)

    def contents(self) -> dict[str, Any]:
        return {
            "algorithms": [
                {**algorithm.contents(), "partitions": [part.contents() for part in algorithm.partitions]}
                for algorithm in self.algorithms
            ]
        }


def verify(
    study: Study,
    targets: Sequence[float],
    replicates: int = 0,
    seed: int = 0,
    algorithm: str | None = None,
    partition: str | None = None,
) -> Verification:
    if not targets:
        raise InputError("Give at least one target FMR.")
    if replicates:
        check_replicates(replicates, seed)
        study.require_subjects("The bootstrap")
    algorithms, notes = [], list(study.origin_notes)
    for name, partitions in study.select(algorithm, partition).items():
        total, parts = climb(partitions, targets)
        intervals = (
            fnmr_intervals(partitions, total, targets, len(study.subjects), replicates, seed) if replicates else None
        )
        chosen = [(target, total.thresholds[total.rung_for(target)]) for target in targets]
        within = tuple(
            _accuracy(scores.partition, scores, part, chosen) for scores, part in zip(partitions, parts, strict=True)
        )
        overall = _accuracy(name, partitions[0], total, chosen, intervals)
        algorithms.append(replace(overall, partitions=within if len(within) > 1 else ()))
        notes += threshold_notes(partitions, total, targets)
    return Verification(tuple(algorithms), notes=tuple(dict.fromkeys(notes)))


def _accuracy(
    name: str,
    scores: Scores,
    ladder: Ladder,
    chosen: list[tuple[float, float]],
    intervals: list[tuple[float, float]] | None = None,
) -> Accuracy:
    """`chosen` holds each target with its threshold."""
    thresholds = scores.in_own_units(ladder.thresholds)
    rungs = np.searchsorted(ladder.thresholds, [threshold for _, threshold in chosen])
    points = tuple(
        OperatingPoint(
            fmr_target=float(target),
            threshold=float(thresholds[rung]),
            false_matches=int(ladder.false_matches[rung]),
            false_non_matches=int(ladder.false_non_matches[rung]),
            fmr=float(ladder.fmr[rung]),
            fnmr=float(ladder.fnmr[rung]),
            fnmr_interval=intervals[index] if intervals else None,
        )
        for index, ((target, _), rung) in enumerate(zip(chosen, rungs, strict=True))
    )
    return Accuracy(name, ladder, thresholds, points)


def threshold_notes(partitions: Sequence[Scores], ladder: Ladder, targets: Sequence[float]) -> list[str]:
    notes, pairs = [], counted(ladder.non_mated, "non-mated pair")
    for target in targets:
        allowed = allowed_false_matches(target, ladder.non_mated)
        if target and not allowed:
            notes.append(
                f"{pairs} are too few to support a target FMR of {target:g}. The threshold admits none of them."
            )
        elif target and allowed < FEW_FALSE_MATCHES:
            notes.append(
                f"At a target FMR of {target:g} the threshold rests on only {allowed} of {pairs}, so it is uncertain."
            )
    if any(isinstance(scores, PairList) and scores.ranked for scores in partitions):
        notes.append("The list has only each search's best candidates, so these rates are not those of all pairs.")
    failed_mated, failed_non_mated = int(ladder.false_non_matches[0]), int(ladder.non_mated - ladder.false_matches[0])
    if failed_mated or failed_non_mated:
        notes.append(
            f"{partitions[0].algorithm}: {failed_mated:,} mated and {failed_non_mated:,} non-mated comparisons "
            f"have no score. "
            "They count as rejections."
        )
    return notes
