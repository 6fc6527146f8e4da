"""The pairs that limits are judged on: all of them, and those of each group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..errors import InputError, blaming
from ..groups.group_pairs import GroupPairs, PairPool
from ..groups.grouping import Grouping
from ..groups.settings import CROSSED
from ..lazy import cached_property
from ..progress import tracked
from ..study.columns import column_of
from ..study.pair_selection import PairSelection
from ..study.scores import Scores
from ..study.study import Study
from ..verification.thresholds import Thresholds
from .settings import CheckSettings


@dataclass(frozen=True, eq=False)
class Scope:
    by: str | None
    group: str | None
    parts: list[PairSelection]
    pairs: GroupPairs


@dataclass(frozen=True, eq=False)
class Scopes:
    """An algorithm's pairs as a whole, and in every group. A group without pairs is kept, since it must not pass."""

    pool: PairPool
    overall: Scope
    groups: list[Scope]

    @classmethod
    def of(cls, groupings: Sequence[Grouping], thresholds: Thresholds, most_lenient: float) -> "Scopes":
        pool = PairPool.of(thresholds, most_lenient, max((len(each.levels) for each in groupings), default=1))
        groups = []
        for grouping in groupings:
            for index in tracked(grouping.possible(pool.partitions), "Counting each group's errors"):
                parts = grouping.parts(index, pool.partitions)
                groups.append(Scope(CROSSED.join(grouping.names), grouping.labels[index], parts, pool.within(parts)))
        return cls(pool, Scope(None, None, [], pool.whole), groups)

    def limited(self, measure: str, settings: CheckSettings) -> list[Scope]:
        """Give those in which a limit on this rate must hold."""
        return [self.overall, *self.groups] if settings.holds_in_groups(measure) else [self.overall]

    @cached_property
    def is_crossed(self) -> bool:
        """Whether most subjects were compared with each other. A list of trials gives each only a few others."""
        false_matches = self.overall.pairs.false_matches
        pairs, subjects = false_matches.pairs, false_matches.subjects
        return bool(len(pairs.left) or pairs.listed.nnz > subjects * (subjects - 1) / 2)

    def ungrouped(self) -> Iterator[tuple[str, int]]:
        """Give each covariate whose groups leave out some mated pairs, with their number."""
        for by in dict.fromkeys(str(scope.by) for scope in self.groups):
            grouped = sum(len(scope.pairs.mated.scores) for scope in self.groups if scope.by == by)
            if outside := len(self.overall.pairs.mated.scores) - grouped:
                yield by, outside


def groupings_of(study: Study, partitions: Sequence[Scores], settings: CheckSettings) -> list[Grouping]:
    groupings = {}
    with blaming("by"):
        for name in settings.by:
            names = name.split(CROSSED)
            for covariate in (column_of(study, each) for each in names):
                if covariate.values.nunique() < 2:
                    raise InputError(f"'{covariate.name}' has under two values here, so it gives no groups to judge.")
            grouping = Grouping.of(study, names, partitions)
            groupings[grouping.names] = grouping
    return list(groupings.values())
