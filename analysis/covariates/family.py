"""The pair covariates that one covariate of the samples gives rise to, known by their names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ..names import words

MEMBER = re.compile(r"(?:probe|gallery|same)_(.+)|(.+)_(?:pair|diff|mean|min|max)|which_(.+)_both_have")
TIME_WORDS = {"age", "year", "month", "week", "day", "date", "time", "timestamp"}


@dataclass(frozen=True)
class Family:
    stem: str

    @classmethod
    def of(cls, column: str) -> "Family | None":
        match = MEMBER.fullmatch(column)
        return cls(match[1] or match[2] or match[3]) if match else None

    @classmethod
    def covariate_of(cls, column: str) -> str:
        """The covariate of the study that a column of pairs comes from."""
        family = cls.of(column)
        return family.stem if family else column

    @property
    def sides(self) -> tuple[str, str]:
        return f"probe_{self.stem}", f"gallery_{self.stem}"

    @property
    def extremes(self) -> tuple[str, str]:
        """What takes the place of the sides where a pair has no order."""
        return f"{self.stem}_min", f"{self.stem}_max"

    @property
    def pair(self) -> str:
        return f"{self.stem}_pair"

    @property
    def same(self) -> str:
        return f"same_{self.stem}"

    @property
    def diff(self) -> str:
        return f"{self.stem}_diff"

    @property
    def shared(self) -> str:
        """Of a non-mated pair: the level that both sides have, if they have the same."""
        return f"which_{self.stem}_both_have"

    @property
    def mean(self) -> str:
        """Of a non-mated pair."""
        return f"{self.stem}_mean"

    @property
    def is_time(self) -> bool:
        """Whether the difference between the two sides is likely to be an elapsed time."""
        return not TIME_WORDS.isdisjoint(words(self.stem))

    def parents(self, columns: Iterable[str]) -> tuple[str, str] | None:
        """The two columns from which the others follow, if both are at hand."""
        present = set(columns)
        return next((names for names in (self.sides, self.extremes) if present.issuperset(names)), None)


def families(columns: Iterable[str]) -> dict[Family, list[str]]:
    by_family: dict[Family, list[str]] = {}
    for column in columns:
        if family := Family.of(column):
            by_family.setdefault(family, []).append(column)
    return by_family


def pair_label(probe: str, gallery: str) -> str:
    """The gallery comes first, as in the paper."""
    return f"{gallery}/{probe}"
