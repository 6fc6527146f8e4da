"""The study itself."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..arrays import Texts
from ..errors import InputError, Lacking, blaming, check_type, unknown
from ..notes import SYNTHETIC, Assumption, Caveat, Provenance
from ..wording import counted, listed
from .covariates import Covariates
from .filters import Filter
from .scores import WHOLE_STUDY, Scores

GBU_ORDER = ("good", "bad", "ugly")
MAX_ALGORITHMS, MAX_PARTITIONS, MAX_SCORE_SETS = 100, 500, 2_000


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
        for setting, name, known in (
            ("algorithm", algorithm, self.algorithms),
            ("partition", partition, self.partitions),
        ):
            with blaming(setting):
                check_type(setting, name, str | None, "a name")
                if name is not None and name not in known:
                    raise unknown(setting, name, known)
        chosen: dict[str, list[Scores]] = {name: [] for name in self.algorithms}
        for scores in sorted(self.scores, key=lambda scores: self.partitions.index(scores.partition)):
            if algorithm in (None, scores.algorithm) and partition in (None, scores.partition):
                chosen[scores.algorithm].append(scores)
        if not any(chosen.values()):
            raise InputError(f"The algorithm '{algorithm}' has no scores in the partition '{partition}'.")
        return {name: partitions for name, partitions in chosen.items() if partitions}

    def first(self, algorithm: str | None, partition: str | None) -> tuple[str, list[Scores], list[str]]:
        """For an analysis of one algorithm: its name, its partitions, and the notes to start with."""
        chosen = self.select(algorithm, partition)
        name, partitions = next(iter(chosen.items()))
        notes = list(self.origin_notes)
        if len(chosen) > 1:
            notes.append(f"The study has several algorithms ({listed(chosen)}). This is the first, {name}.")
        return name, partitions, notes

    @property
    def has_ids(self) -> bool:
        return all(scores.has_ids for scores in self.scores)

    def require_ids(self, purpose: str) -> None:
        if not self.has_ids:
            raise Lacking(f"{purpose} needs to know which samples were compared, and these scores came without ids.")

    def require_subjects(self, purpose: str) -> None:
        self.require_ids(purpose)
        if not self.knows_subjects:
            raise Lacking(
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
        provenance = [SYNTHETIC] if self.synthetic else []
        if conditions := " and ".join(map(str, self.filters)):
            provenance.append(Provenance.labelled(conditions, f"This is the subset where {conditions}"))
        return (*provenance, *self.caveats)

    def __repr__(self) -> str:
        parts = (counted(len(self.algorithms), "algorithm"), counted(len(self.partitions), "partition"))
        return f"<Study '{self.name}': {', '.join(parts)}>"


def check_study(given: object) -> None:
    check_type("study", given, Study, "a study, as load gives it")


def check_counts(holder: str, algorithms: int, partitions: int, score_sets: int) -> None:
    """Refuse more than a study may have. A score set is one algorithm's scores in one partition."""
    for count, limit, noun, advice in (
        (algorithms, MAX_ALGORITHMS, "algorithms", "Check what names the algorithms, or make several studies."),
        (partitions, MAX_PARTITIONS, "partitions", "For so many groups, use a covariate."),
        (score_sets, MAX_SCORE_SETS, "combinations of an algorithm and a partition", "Make several studies."),
    ):
        if count > limit:
            raise InputError(f"{holder} has {count:,} {noun}, and the limit is {limit:,}. {advice}")


def check_names(names: Iterable[tuple[str | None, str | None]]) -> None:
    """`check_counts` for a study with these pairs of an algorithm and a partition."""
    pairs = set(names)
    check_counts("The study", len({name for name, _ in pairs}), len({name for _, name in pairs}), len(pairs))


def in_partition_order(names: list[str]) -> list[str]:
    if all(name.casefold() in GBU_ORDER for name in names):
        return sorted(names, key=lambda name: GBU_ORDER.index(name.casefold()))
    return names


def _check_distinct(scores: Sequence[Scores]) -> None:
    seen: set[tuple[str, str]] = set()
    directions: dict[str, bool] = {}
    for part in scores:
        if (part.algorithm, part.partition) in seen:
            where = "" if part.partition == WHOLE_STUDY else f" in the partition '{part.partition}'"
            raise InputError(
                f"Two files hold the algorithm '{part.algorithm}'{where}. Name another algorithm or partition for one."
            )
        seen.add((part.algorithm, part.partition))
        if directions.setdefault(part.algorithm, part.distance) != part.distance:
            raise InputError(
                f"The algorithm '{part.algorithm}' has distances in one partition and similarities in another."
            )
