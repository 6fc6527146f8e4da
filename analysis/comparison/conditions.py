"""Each algorithm's plain verification rate at each level of one covariate of the pairs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..covariates.family import Family
from ..covariates.pairs import OWN_COLUMNS, PARTITION, RESPONSE, SUBJECT, mated_pairs
from ..covariates.settings import PairsSettings
from ..errors import InputError, spelled, unknown
from ..intervals import PairedDifference, jointly, rate_interval
from ..lazy import cached_property
from ..parallel import Runner
from ..result import Result
from ..shared_settings import Targets
from ..study.scores import pair_key
from ..study.study import Study
from ..wording import counted
from .settings import ComparedAlgorithms, ConditionsSettings

MAX_LEVELS = 25
READABLE_LEVELS = 12
NO_ORDER = "A pair's two samples have no order, since all were compared with all."


@dataclass(frozen=True, eq=False)
class ObservedRates(Result):
    """Each algorithm's observed verification rate at each level of a covariate, at the thresholds as they were set.

    Attributes
    ----------
    table, rows : pandas.DataFrame
        A row for each algorithm and level, with the `rate` and its interval. With several algorithms, `lead` is the
        rate less that of the `best` one, and `ahead_of_best` says where its interval lies above zero. Those intervals
        hold jointly.
    by : str
        The covariate.
    best : str
        The algorithm that verifies most over all levels.

    Examples
    --------
    >>> rates = scorelens.conditions(scorelens.load_example(), "gender", fmr=0.01)
    >>> rates.best, int(rates.table["verified"].sum())
    ('matrix', 196)
    """

    KEYS = ("by", "best", "rows")

    by: str
    best: str
    rows: pd.DataFrame  # for each algorithm, from the best one's worst level on
    categories: list[str]  # all that the pairs can be split by
    settings: ConditionsSettings


def conditions(study: Study, settings: ConditionsSettings, runner: Runner | None = None) -> ObservedRates:
    recall = (runner or Runner()).memory.recall
    return recall(Conditions.rates, recall(Conditions.of, study, settings.part(ComparedAlgorithms)), settings)


@dataclass(frozen=True, eq=False)
class Conditions:
    """The mated pairs that several algorithms all have, each judged at its own threshold."""

    pairs: pd.DataFrame
    verified: pd.DataFrame  # a column for each algorithm
    notes: tuple[str, ...]

    @classmethod
    def of(cls, study: Study, settings: ComparedAlgorithms) -> "Conditions":
        names = settings.algorithms or study.select(None, settings.partition)
        chosen = {name: study.select(name, settings.partition)[name] for name in names}
        if any(scores.ranked for partitions in chosen.values() for scores in partitions):
            raise InputError(
                "A list of best candidates lacks the mates that it missed, so it gives no rates by condition."
            )
        unordered = [name for name, partitions in chosen.items() if any(scores.symmetric for scores in partitions)]
        frames, notes = {}, list(study.origin_notes)
        for name in chosen:
            own = PairsSettings.of(**dict(settings.part(Targets)), algorithm=name, partition=settings.partition)
            frame = (mated := mated_pairs(study, own)).frame
            frames[name] = frame.set_axis(_keys(frame, bool(unordered))) if len(chosen) > 1 else frame
            notes += mated.notes
        verified = pd.concat({name: frame[RESPONSE] for name, frame in frames.items()}, axis=1, join="inner")
        if verified.empty:
            raise InputError("No mated pair has a score from every algorithm.")
        if len(verified) < max(map(len, frames.values())):
            notes.append(f"These rates are of the {counted(len(verified), 'mated pair')} that every algorithm has.")
        if unordered:
            notes.append(NO_ORDER)
        pairs = frames[(unordered or list(chosen))[0]].loc[verified.index]
        return cls(pairs.reset_index(drop=True), verified.reset_index(drop=True), tuple(dict.fromkeys(notes)))

    @cached_property
    def best(self) -> str:
        return str(self.verified.sum().idxmax())

    @cached_property
    def names(self) -> list[str]:
        """Of the covariates. First comes the one that tells most about the best algorithm in a few levels."""
        levels = {
            str(name): column.nunique()
            for name, column in self.pairs.items()
            if name not in OWN_COLUMNS and column.dtype.kind in "Ob"
        }
        usable = (name for name, count in levels.items() if 1 < count <= MAX_LEVELS)
        return sorted(usable, key=lambda name: (levels[name] > READABLE_LEVELS, -self._informativeness(name)))

    def rates(self, settings: ConditionsSettings) -> ObservedRates:
        if not self.names:
            raise InputError(
                f"The pairs have no covariate with 2 to {MAX_LEVELS} levels. A number can be cut into bands."
            )
        by = spelled(
            settings.by or self.names[0], [*self.names, *(name.removesuffix(Family("").pair) for name in self.names)]
        )
        if by not in self.names and Family(by).pair not in self.names:
            raise unknown("category of the pairs", by, self.names)
        by = by if by in self.names else Family(by).pair
        groups = self.verified.groupby([self.pairs[by], self.pairs[SUBJECT]])
        sizes, sums = groups.size().unstack(fill_value=0), groups.sum()
        verified = np.stack([sums[name].unstack(fill_value=0).to_numpy(float) for name in sums.columns])
        best = self.verified.columns.tolist().index(self.best)
        order = np.argsort(verified[best].sum(axis=1) / sizes.to_numpy().sum(axis=1), kind="stable")
        names = pd.MultiIndex.from_product([sums.columns, sizes.index[order].astype(str)], names=["algorithm", "level"])
        rows = _rates(verified[:, order], sizes.to_numpy(float)[order], best, settings).set_axis(names).reset_index()
        notes = list(self.notes)
        if missing := int(self.pairs[by].isna().sum()):
            notes.append(f"Left out, since {by} is missing: {missing:,} of {len(self.pairs):,} pairs.")
        return ObservedRates(by, self.best, rows, self.names, settings, notes=notes)

    def _informativeness(self, name: str) -> float:
        """Chi-square, less BIC's price for each level."""
        outcomes = self.verified[self.best]
        groups, rate = outcomes.groupby(self.pairs[name]), outcomes.mean()
        spread = (groups.size() * (groups.mean() - rate) ** 2).sum() / max(rate * (1 - rate), 1e-12)
        return float(spread - groups.ngroups * np.log(len(outcomes)))


def _keys(frame: pd.DataFrame, unordered: bool) -> pd.MultiIndex:
    one, other = pair_key(frame["probe"].to_numpy(object), frame["gallery"].to_numpy(object), unordered)
    keys = pd.DataFrame({PARTITION: frame[PARTITION].to_numpy(object), "one": one, "other": other})
    return pd.MultiIndex.from_frame(keys.assign(repeat=keys.groupby(list(keys.columns), sort=False).cumcount()))


def _rates(verified: Floats, pairs: Floats, best: int, settings: ConditionsSettings) -> pd.DataFrame:
    """From counts by algorithm, level and subject. `pairs` are the same for every algorithm."""
    joint, rows = jointly(settings.confidence, (len(verified) - 1) * len(pairs)), []
    for algorithm, level in np.ndindex(verified.shape[:2]):
        own, sizes = verified[algorithm, level], pairs[level]
        row = {"rate": own.sum() / sizes.sum(), "verified": int(own.sum()), "pairs": int(sizes.sum())}
        row["subjects"] = np.count_nonzero(sizes)
        if settings.bootstrap:
            row["lower"], row["upper"] = rate_interval(own, sizes, settings.confidence)
            row["ahead_of_best"] = False
            if algorithm != best:
                lead = PairedDifference.of_subjects(own, verified[best, level], sizes)
                row["lead"], (row["lead_lower"], row["lead_upper"]) = lead.gap / lead.trials, lead.interval(joint)
                row["ahead_of_best"] = row["lead_lower"] > 0
        rows.append(row)
    columns = ["rate", "lower", "upper", "verified", "pairs", "subjects", "lead", "lead_lower", "lead_upper"]
    return pd.DataFrame(rows).filter([*columns, "ahead_of_best"])
