"""What a comparison finds, and its verdict."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Bools
from ..intervals import PRACTICAL_FACTOR, PRACTICAL_GAP
from ..result import Result
from ..verification.rates import Verification
from ..wording import exactly, joined
from .settings import CompareSettings

# A difference is shown, any difference is shown to be of no practical weight, or the data cannot tell.
DIFFERENT, ALIKE, UNDECIDED = "different", "alike", "undecided"
MEASURES = {"fnmr": "FNMR", "fmr": "FMR", "eer": "EER", "rank1": "rank-1 accuracy"}


@dataclass(frozen=True, eq=False)
class Disagreement(Result):
    """Each mated pair's two scores and decisions.

    Attributes
    ----------
    table : pandas.DataFrame
        The mated pairs that only one of the two algorithms accepts.
    pairs : pandas.DataFrame
        All the mated pairs that both have.
    counts : dict
        How many `both`, `only_first`, `only_second` and `neither` accept.

    Examples
    --------
    >>> comparison = scorelens.compare(scorelens.load_example("orl"), bootstrap=0)
    >>> sum(comparison.comparisons[0].disagreement.counts.values())
    900
    """

    names: tuple[str, str]
    distances: tuple[bool, bool]
    thresholds: tuple[float, float]
    pairs: pd.DataFrame
    searches: dict[str, int] | None  # which of the two ranks the mate first

    @property
    def table(self) -> pd.DataFrame:
        return self.pairs[self.pairs["first_accepts"] != self.pairs["second_accepts"]].reset_index(drop=True)

    @property
    def counts(self) -> dict[str, int]:
        return agreement(self.pairs["first_accepts"].to_numpy(), self.pairs["second_accepts"].to_numpy())


def _named(measures: list[str]) -> str:
    return joined([MEASURES[measure] for measure in measures])


def _points(gap: float) -> str:
    return f"{np.format_float_positional(100 * gap, 3, fractional=False, trim='-')} points"


def agreement(first: Bools, second: Bools) -> dict[str, int]:
    """Count the trials that both get right, only one, or neither."""
    kinds = {
        "both": first & second,
        "only_first": first & ~second,
        "only_second": ~first & second,
        "neither": ~(first | second),
    }
    return {name: int(is_so.sum()) for name, is_so in kinds.items()}


@dataclass(frozen=True, eq=False)
class PairedComparison:
    """Two algorithms on the pairs that both have.

    Attributes
    ----------
    differences : pandas.DataFrame
        A row for each measure: the two rates, the first less the second with its interval, which is `better`, and the
        `outcome`: "different", "alike" or "undecided".
    thresholds : tuple of float or None
        Each one's, in its own units. Lists of best candidates have none.
    disagreement : Disagreement or None
        The mated pairs' scores and decisions.
    verdict : str
        What the differences show.

    Examples
    --------
    >>> (pair,) = scorelens.compare(scorelens.load_example("orl"), bootstrap=200).comparisons
    >>> pair.first, pair.second, list(pair.winners)
    ('PCA', 'LRPCA', ['PCA'])
    """

    first: str
    second: str
    thresholds: tuple[float, float] | None
    differences: pd.DataFrame
    disagreement: Disagreement | None
    searches: dict[str, int] | None  # which of the two ranks the mate first

    @property
    def winners(self) -> dict[str, list[str]]:
        """The measures on which each is clearly better."""
        clear = self.differences.dropna(subset="better")
        return {str(name): rows["measure"].tolist() for name, rows in clear.groupby("better", sort=False)}

    @property
    def has_own_thresholds(self) -> bool:
        return self.thresholds is not None and self.thresholds[0] != self.thresholds[1]

    @property
    def verdict(self) -> str:
        both, rows = f"{self.first} and {self.second}", self.differences
        if rows["outcome"].isna().all():
            return f"Without intervals, nothing can be said of whether {both} really differ."
        sentences = [self._of_winners()] if self.winners else []
        if alike := rows["measure"][rows["outcome"] == ALIKE].tolist():
            bounds = [
                f"{100 * PRACTICAL_GAP:g} points" if measure == "rank1" else f"a factor of {PRACTICAL_FACTOR:g}"
                for measure in alike
            ]
            sentences.append(
                f"{'They' if sentences else both} are alike in {_named(alike)}: any difference is below "
                f"{joined(list(dict.fromkeys(bounds)), 'or')}."
            )
        if len(undecided := rows[rows["outcome"] == UNDECIDED]):
            reaches = undecided[["difference_lower", "difference_upper"]].abs().max(axis=1)
            room = [
                f"{_points(reach)} in {MEASURES[name]}"
                for name, reach in zip(undecided["measure"], reaches, strict=True)
            ]
            sentences.append(
                f"{'On the rest they' if sentences else both} cannot be told apart on these data, which leave room "
                f"for a difference of up to {joined(room)}."
            )
        if self.thresholds and self.has_own_thresholds and not self.winners:
            sentences.append(
                f"Their thresholds differ ({joined(list(map(exactly, self.thresholds)))}), so at one fixed threshold "
                "their error rates may be far apart."
            )
        return " ".join(sentences)

    def _of_winners(self) -> str:
        won = {name: _named(measures) for name, measures in self.winners.items()}
        if len(won) == 2:
            return (
                f"Neither is better throughout: {self.first} has the better {won[self.first]}, and {self.second} "
                f"the better {won[self.second]}."
            )
        ((winner, measures),) = won.items()
        return f"{winner} is better than {self.first if winner == self.second else self.second} in {measures}."

    def contents(self) -> dict[str, Any]:
        counts = {
            "differences": self.differences,
            "mated_pairs": self.disagreement and self.disagreement.counts,
            "searches": self.searches,
        }
        return {
            "first": self.first,
            "second": self.second,
            "thresholds": self.thresholds,
            "verdict": self.verdict,
            **counts,
        }


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    """Each two algorithms' paired differences. All their intervals hold jointly.

    Attributes
    ----------
    table : pandas.DataFrame
        The `differences` of all the comparisons.
    comparisons : tuple of PairedComparison
        One for each two algorithms.
    rates : Verification
        Each algorithm's error rates, on all its own pairs.
    verdict : str
        Which algorithm is better.

    Examples
    --------
    >>> scorelens.compare(scorelens.load_example("orl"), bootstrap=200).verdict[:32]
    'PCA is better than LRPCA in FNMR'
    """

    rates: Verification  # of each algorithm, on all its own pairs
    comparisons: tuple[PairedComparison, ...]
    settings: CompareSettings

    @property
    def table(self) -> pd.DataFrame:
        frames = {(pair.first, pair.second): pair.differences for pair in self.comparisons}
        return pd.concat(frames, names=["first", "second"]).reset_index(level=[0, 1]).reset_index(drop=True)

    @property
    def duels(self) -> tuple[PairedComparison, ...]:
        """Another name for `comparisons`."""
        return self.comparisons

    @property
    def verdict(self) -> str:
        """Which algorithm is better."""
        if len(self.comparisons) == 1:
            return self.comparisons[0].verdict
        for name in (algorithm.name for algorithm in self.rates.algorithms):
            if all(list(pair.winners) == [name] for pair in self.comparisons if name in (pair.first, pair.second)):
                return f"{name} is better than each of the others on some measure, and is not shown to be worse on any."
        if self.table["outcome"].isna().all():
            return "Without intervals, nothing can be said of whether the algorithms really differ."
        return "No algorithm is shown to be better than all the others."

    def _contents(self) -> dict[str, Any]:
        return {
            "comparisons": [pair.contents() for pair in self.comparisons],
            "algorithms": self.rates.to_dict()["algorithms"],
        }
