"""Each algorithm's plain verification rate at each level of one covariate of the pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError, unknown
from ..resampling import Resampling
from ..result import Result
from ..study.study import Study
from ..verification.intervals import share_interval
from ..verification.targets import Targets
from ..verification.thresholds import equivalent_fmr
from .pairs import OWN_COLUMNS, RESPONSE, SUBJECT, mated_pairs

MAX_LEVELS = 25


@dataclass(frozen=True, eq=False)
class ObservedRates(Result):
    by: str
    rows: pd.DataFrame  # the algorithm that verifies most comes first, and its worst level

    @property
    def table(self) -> pd.DataFrame:
        return self.rows

    def sections(self) -> list[tuple[list[str], pd.DataFrame]]:
        return [([f"Verification rate by {self.by}"], self.rows)]

    def contents(self) -> dict[str, Any]:
        return {"by": self.by, "rows": self.rows}


@dataclass(frozen=True, eq=False)
class Conditions:
    """Several algorithms' mated pairs, each judged at its own threshold."""

    frames: dict[str, pd.DataFrame]  # the algorithm that verifies most comes first
    names: list[str]  # of the covariates that all have, the one that tells most about that algorithm first
    notes: tuple[str, ...]

    @classmethod
    def of(cls, study: Study, targets: Targets, algorithms: Sequence[str], partition: str | None) -> "Conditions":
        frames = {}
        for name in algorithms or study.select(None, partition):
            fmr = equivalent_fmr(study, study.select(name, partition)[name], targets)
            frame = mated_pairs(study, fmr, name, partition).frame
            frames[name] = frame.dropna(subset="score") if targets.failures == "drop" else frame
        frames = dict(sorted(frames.items(), key=lambda item: -item[1][RESPONSE].mean()))
        best = next(iter(frames.values()))
        names = [
            name
            for name, column in best.items()
            if name not in OWN_COLUMNS and column.dtype.kind in "Ob" and 1 < column.nunique() <= MAX_LEVELS
            if all(name in frame for frame in frames.values())
        ]
        return cls(frames, sorted(map(str, names), key=lambda name: -_evidence(best, name)), study.origin_notes)

    def rates(self, by: str | None, resampling: Resampling) -> ObservedRates:
        if not self.names:
            raise InputError(f"The pairs have no covariate with 2 to {MAX_LEVELS} levels.")
        if (by := by or self.names[0]) not in self.names:
            raise unknown("category of the pairs", by, self.names)
        tables = {name: _rates(frame.dropna(subset=by), by, resampling) for name, frame in self.frames.items()}
        rows = pd.concat(tables, names=["algorithm"]).reset_index(0).reset_index(drop=True)
        return ObservedRates(by, rows, notes=self.notes)


def _evidence(frame: pd.DataFrame, name: str) -> float:
    """Chi-square, less BIC's price for each level."""
    groups, rate = frame.groupby(name)[RESPONSE], frame[RESPONSE].mean()
    spread = (groups.size() * (groups.mean() - rate) ** 2).sum() / max(rate * (1 - rate), 1e-12)
    return float(spread - groups.ngroups * np.log(len(frame)))


def _rates(frame: pd.DataFrame, by: str, resampling: Resampling) -> pd.DataFrame:
    counts = frame.groupby([by, SUBJECT])[RESPONSE].agg(["sum", "size"]).unstack(fill_value=0)
    verified, pairs = counts["sum"].to_numpy(float), counts["size"].to_numpy(float)
    rows = pd.DataFrame({"level": counts.index.astype(str), "rate": verified.sum(axis=1) / pairs.sum(axis=1)})

    def resampled(draws: Floats) -> list[Floats]:
        with np.errstate(invalid="ignore"):
            return [verified @ draws / (pairs @ draws)]

    if resampling.replicates:
        (replicates,) = resampling.run(len(pairs.T), resampled)
        subjects = (np.repeat(np.arange(len(own)), own.astype(int)) for own in pairs)
        ends = map(share_interval, replicates, verified.sum(axis=1), subjects)
        rows[["lower", "upper"]] = np.array(list(ends), float)
    sizes = {"verified": verified.sum(axis=1), "pairs": pairs.sum(axis=1), "subjects": (pairs > 0).sum(axis=1)}
    return rows.assign(**{name: size.astype(int) for name, size in sizes.items()}).sort_values("rate", kind="stable")
