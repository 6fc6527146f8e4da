"""Each group as if it were a study of its own: its error curve, its EER and the threshold that it would need."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from ..progress import tracked
from ..result import Result, with_ends
from ..study.pair_selection import PairSelection
from ..study.scores import mated_subjects
from ..study.study import Study
from ..verification.rates import Accuracy, verify
from ..verification.settings import VerifySettings
from .settings import GroupsSettings

MOST_RESAMPLES = 200  # for each group. They give only a variance
HIGHEST_TARGET = 1 - 1e-12  # for a threshold that accepts every pair


@dataclass(frozen=True, eq=False)
class GroupCurves(Result):
    """Each group's error rates at thresholds of its own.

    Attributes
    ----------
    table, rows : pandas.DataFrame
        A row for each group that has both kinds of pair: its `eer`, the `threshold` at which it would meet the target
        by itself, and its `fmr` and `fnmr` there.
    target : tuple
        Such as ("fmr", 0.001). For a fixed threshold, it is the FMR of all pairs there.

    Examples
    --------
    >>> own = scorelens.groups(scorelens.load_example(), "gender", fmr=0.01, bootstrap=0).curves
    >>> own.table["threshold"].tolist()
    [38.4, 38.7]
    >>> own.figure().layout.title.text
    'Detection error trade-off of matrix by gender (synthetic data)'
    """

    algorithm: str
    by: str
    target: tuple[str, float]
    groups: tuple[Accuracy, ...]  # whose last operating point is at the shared threshold
    rows: pd.DataFrame
    settings: GroupsSettings


def group_curves(
    study: Study,
    by: str,
    groups: Mapping[str, list[PairSelection]],
    shared: tuple[float, float],
    settings: GroupsSettings,
) -> GroupCurves:
    """`shared` is the threshold of all groups, and the FMR of all pairs there."""
    kind, value = target = ("fmr", min(shared[1], HIGHEST_TARGET)) if settings.threshold else settings.requested[0]
    own = VerifySettings.of(
        **{kind: value},
        threshold=[shared[0]] if np.isfinite(shared[0]) else None,
        failures=settings.failures,
        bootstrap=min(settings.bootstrap, MOST_RESAMPLES),
        seed=settings.seed,
        confidence=settings.confidence,
    )
    curves, rows = [], []
    for name, parts in tracked(groups.items(), "Measuring each group by itself"):
        scores = tuple(filter(None, (part.taken() for part in parts)))
        if not any(each.cells.mated for each in scores) or not any(each.cells.non_mated for each in scores):
            continue
        (accuracy,) = verify(replace(study, scores=scores), own).algorithms
        curves.append(replace(accuracy, name=name, partitions=()))
        point = asdict(accuracy.operating_points[0])
        at_target = {key: point[key] for key in ("threshold", "fmr", "fmr_interval", "fnmr", "fnmr_interval")}
        subjects = len(np.unique(mated_subjects(scores))) if study.knows_subjects else np.nan
        eer = {"eer": accuracy.counts.eer, "eer_interval": accuracy.eer_interval}
        rows.append(with_ends({"group": name, "subjects": subjects} | eer | at_target))
    algorithm = next(iter(groups.values()))[0].scores.algorithm
    return GroupCurves(algorithm, by, target, tuple(curves), pd.DataFrame(rows), settings, notes=study.origin_notes)
