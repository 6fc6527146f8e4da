"""The study itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from ..arrays import Texts, factorize
from ..errors import InputError, unknown
from ..result import SUBSET, SYNTHETIC
from ..wording import counted, listed
from .assembly.classify import classify
from .assembly.from_array import source_from_array
from .assembly.joining import join
from .assembly.keys import by_stem, told_apart, with_whole_gallery
from .assembly.table import Table
from .covariates import Band, Covariates
from .filters import Filter
from .scores import Axis, Scores
from .sources import WHOLE_STUDY, Diagonal, Source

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
    notes: tuple[str, ...] = ()

    @classmethod
    def assemble(
        cls,
        name: str,
        sources: Sequence[Source],
        tables: Sequence[Table] = (),
        bands: Sequence[Band] = (),
        **about: Any,
    ) -> "Study":
        ids = factorize(
            np.concatenate([side for source in sources for side in (source.probe_ids, source.gallery_ids)])
        )[1]
        tables = [by_stem(table, ids) for table in tables]
        sources, tables = told_apart([with_whole_gallery(source, tables) for source in sources], tables)
        joined = join(sources, tables, bands)
        scores = tuple(
            classify(source, Axis(source.probe_ids, probes), Axis(source.gallery_ids, gallery), ids_name_samples)
            for source, (probes, gallery, ids_name_samples) in zip(sources, joined.subject_codes, strict=True)
        )
        _check_distinct(scores)
        knows_subjects = all(source.lines is None or source.lines.has_ids for source in sources) and all(
            np.array_equal(found.probes.subjects[found.mated.probes], found.gallery.subjects[found.mated.gallery])
            for found in scores
        )
        return cls(name, scores, joined.subjects, joined.covariates, knows_subjects, notes=joined.notes, **about)

    @classmethod
    def from_matrix(
        cls,
        array: Any,
        probe_subjects: Sequence[Any] | None = None,
        gallery_subjects: Sequence[Any] | None = None,
        *,
        probe_ids: Sequence[Any] | None = None,
        gallery_ids: Sequence[Any] | None = None,
        covariates: pd.DataFrame | None = None,
        distance: bool | None = None,
        diagonal: Diagonal | None = None,
        algorithm: str = "scores",
    ) -> "Study":
        """A study of one matrix with a row for each probe. The array is not copied, and may be a memory map."""
        if diagonal not in (None, *get_args(Diagonal)):
            raise unknown("kind of diagonal", str(diagonal), get_args(Diagonal))
        source = source_from_array("the array", array, (probe_subjects, gallery_subjects), (probe_ids, gallery_ids))
        source = replace(source, distance=distance, diagonal=diagonal, algorithm=algorithm)
        return cls.assemble(algorithm, [source], [] if covariates is None else [Table.of_frame(covariates)])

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
    def origin_notes(self) -> tuple[str, ...]:
        """What every result must say about where its data came from."""
        subset = f"{SUBSET} {' and '.join(map(str, self.filters))}."
        return (SYNTHETIC,) * self.synthetic + (subset,) * bool(self.filters)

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
