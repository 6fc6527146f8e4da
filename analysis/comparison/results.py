"""What a comparison finds, and its verdict."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..arrays import Bools
from ..result import Result
from ..verification.rates import Verification
from ..wording import joined
from .settings import CompareSettings


@dataclass(frozen=True, eq=False)
class Disagreement(Result):
    """Each mated pair's two scores and decisions."""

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


def agreement(first: Bools, second: Bools) -> dict[str, int]:
    kinds = {
        "both": first & second,
        "only_first": first & ~second,
        "only_second": ~first & second,
        "neither": ~(first | second),
    }
    return {name: int(is_so.sum()) for name, is_so in kinds.items()}


@dataclass(frozen=True, eq=False)
class PairedComparison:
    first: str
    second: str
    differences: pd.DataFrame
    disagreement: Disagreement | None
    searches: dict[str, int] | None  # which of the two ranks the mate first

    @property
    def winners(self) -> dict[str, list[str]]:
        """The measures on which each is clearly better."""
        clear = self.differences.dropna(subset="better")
        return {str(name): rows["measure"].tolist() for name, rows in clear.groupby("better", sort=False)}

    @property
    def verdict(self) -> str:
        words = {"fnmr": "FNMR", "fmr": "FMR", "eer": "EER", "rank1": "rank-1 accuracy"}
        won = {name: joined([words[measure] for measure in measures]) for name, measures in self.winners.items()}
        if self.differences["difference_lower"].isna().all():
            return f"Without intervals, nothing can be said of whether {self.first} and {self.second} really differ."
        if not won:
            return f"{self.first} and {self.second} cannot be told apart on these data."
        if len(won) == 2:
            return (
                f"Neither is better throughout: {self.first} has the better {won[self.first]}, and {self.second} "
                f"the better {won[self.second]}."
            )
        ((winner, measures),) = won.items()
        rest = " On the rest they cannot be told apart." if self.differences["better"].isna().any() else ""
        return f"{winner} is better than {self.first if winner == self.second else self.second} in {measures}.{rest}"

    def contents(self) -> dict[str, Any]:
        counts = {
            "differences": self.differences,
            "mated_pairs": self.disagreement and self.disagreement.counts,
            "searches": self.searches,
        }
        return {"first": self.first, "second": self.second, "verdict": self.verdict, **counts}


@dataclass(frozen=True, eq=False)
class Comparison(Result):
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
        """Which algorithm is better, in one sentence."""
        if len(self.comparisons) == 1:
            return self.comparisons[0].verdict
        for name in (algorithm.name for algorithm in self.rates.algorithms):
            if all(list(pair.winners) == [name] for pair in self.comparisons if name in (pair.first, pair.second)):
                return f"{name} is better than each of the others, and on no measure worse."
        return "No algorithm is clearly better than all the others."

    def _contents(self) -> dict[str, Any]:
        return {
            "comparisons": [pair.contents() for pair in self.comparisons],
            "algorithms": self.rates.to_dict()["algorithms"],
        }
