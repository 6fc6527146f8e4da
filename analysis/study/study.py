"""The study itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..arrays import Texts
from ..errors import InputError, unknown
from ..notes import Assumption, Caveat
from ..result import SUBSET, SYNTHETIC
from ..wording import counted, listed
from .covariates import Covariates
from .filters import Filter
from .scores import WHOLE_STUDY, Scores

GBU_ORDER = ("good", "bad", "ugly")


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    name: str
    scores: tuple[Scores, ...]  # one for each algorithm and partition
    subjects: Texts
    covariates: Covariates
    # False for a labelled pair list whose ids say nothing of whose samples they are.
    knows_subjects: bool = True
    synthetic: bool = False
    formula: str | None = None
    fusions: tuple[str, ...] = ()  # the algorithms that were made from the others
    filters: tuple[Filter, ...] = ()  # which made it from a larger study
    origin: tuple[Any, Path] | None = None  # the spec and the folder that give this study again, if there are such
    notes: tuple[str, ...] = ()  # on how it was read

    def __post_init__(self) -> None:
        _check_distinct(self.scores)

    @property
    def algorithms(self) -> list[str]:
        return list(dict.fromkeys(scores.algorithm for scores in self.scores))

    @property
    def partitions(self) -> list[str]:
        return in_partition_order(list(dict.fromkeys(scores.partition for scores in self.scores)))

    def select(self, algorithm: str | None = None, partition: str | None = None) -> dict[str, list[Scores]]:
        """Each chosen algorithm's scores, by partition."""
        if algorithm is not None and algorithm not in self.algorithms:
            raise unknown("algorithm", algorithm, self.algorithms)
        if partition is not None and partition not in self.partitions:
            raise unknown("partition", partition, self.partitions)
        chosen: dict[str, list[Scores]] = {name: [] for name in self.algorithms}
        for scores in sorted(self.scores, key=lambda scores: self.partitions.index(scores.partition)):
            if algorithm in (None, scores.algorithm) and partition in (None, scores.partition):
                chosen[scores.algorithm].append(scores)
        if not any(chosen.values()):
            raise InputError(f"The algorithm '{algorithm}' has no scores in the partition '{partition}'.")
        return {name: found for name, found in chosen.items() if found}

    def first(self, algorithm: str | None, partition: str | None) -> tuple[str, list[Scores], list[str]]:
        """For an analysis of one algorithm: its name, its partitions, and the notes to start with."""
        chosen = self.select(algorithm, partition)
        name, partitions = next(iter(chosen.items()))
        several = [f"The study has several algorithms ({listed(chosen)}). This is the first, {name}."] * (
            len(chosen) > 1
        )
        return name, partitions, [*self.origin_notes, *several]

    @property
    def has_ids(self) -> bool:
        return all(scores.has_ids for scores in self.scores)

    def require_ids(self, purpose: str) -> None:
        if not self.has_ids:
            raise InputError(f"{purpose} needs to know which samples were compared, and these scores came without ids.")

    def require_subjects(self, purpose: str) -> None:
        self.require_ids(purpose)
        if not self.knows_subjects:
            raise InputError(
                f"{purpose} needs to know whose each sample is, and the list says only which pairs are mated. "
                "Give a covariate table with a subject column, or a subject pattern (--subject-pattern, or "
                "subject_pattern=)."
            )

    @property
    def caveats(self) -> tuple[Caveat, ...]:
        """What was assumed or lost in reading it."""
        return tuple(note for note in self.notes if isinstance(note, Caveat))

    @property
    def assumptions(self) -> list[Assumption]:
        """What was taken for granted in reading it, each with the option that overrules it."""
        return [note for note in self.notes if isinstance(note, Assumption)]

    @property
    def origin_notes(self) -> tuple[str, ...]:
        """What every result must say about where its data came from, and how they were read."""
        subset = f"{SUBSET} {' and '.join(map(str, self.filters))}."
        return (SYNTHETIC,) * self.synthetic + (subset,) * bool(self.filters) + self.caveats

    def __repr__(self) -> str:
        parts = (counted(len(self.algorithms), "algorithm"), counted(len(self.partitions), "partition"))
        return f"<Study '{self.name}': {', '.join(parts)}>"


def in_partition_order(names: list[str]) -> list[str]:
    if all(name.casefold() in GBU_ORDER for name in names):
        return sorted(names, key=lambda name: GBU_ORDER.index(name.casefold()))
    return names


def _check_distinct(scores: Sequence[Scores]) -> None:
    seen: set[tuple[str, str]] = set()
    directions: dict[str, bool] = {}
    for found in scores:
        if (found.algorithm, found.partition) in seen:
            where = "" if found.partition == WHOLE_STUDY else f" in the partition '{found.partition}'"
            raise InputError(
                f"Two files hold the algorithm '{found.algorithm}'{where}. Name another algorithm or partition for one."
            )
        seen.add((found.algorithm, found.partition))
        if directions.setdefault(found.algorithm, found.distance) != found.distance:
            raise InputError(
                f"The algorithm '{found.algorithm}' has distances in one partition and similarities in another."
            )
