"""Which algorithm and partition each file holds, and which labels are whose, by the files' names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...names import words
from ...study.scores import WHOLE_STUDY
from ...study.study import GBU_ORDER
from ...wording import joined
from ..formats.file import PART, base_name, outer, stem
from ..read.sources import Source
from ..read.stacking import stacked
from ..spec import FileSpec, LabelFile, named
from . import hints
from .decisions import Entry, ScoreEntry

Names = dict[ScoreEntry, str]


def name_algorithms(scores: Sequence[ScoreEntry]) -> None:
    """A file is an algorithm of its name, unless the names show it to be one part of an algorithm."""
    titles = {entry: _title(entry, scores) for entry in scores}
    lists = [
        entry for entry in scores if entry.file.layout in ("list", "one_row") and not named(entry.file.label_column)
    ]
    holds = {entry: entry.file.holds or hints.holds(titles[entry]) for entry in lists}
    for entry, algorithm in _siblings(titles, holds, [hints.NON_MATED, hints.MATED]).items():
        entry.know(holds=holds[entry])
        titles[entry] = algorithm
    vectors = [entry for entry in scores if entry.file.layout == "embeddings"]
    sides = {entry: entry.file.side or hints.side(titles[entry], loosely=True) for entry in vectors}
    for entry, algorithm in _siblings(titles, sides, hints.PROBE_WORDS | hints.GALLERY_WORDS).items():
        entry.know(side=sides[entry])
        titles[entry] = algorithm
    unnamed = [entry for entry in scores if not entry.file.algorithm and not entry.file.partition]
    partitions = {entry: _partition(titles[entry]) for entry in unnamed}
    for entry, algorithm in _siblings(titles, partitions, GBU_ORDER).items():
        statement = f"By its name, {entry.name} was taken as the partition {partitions[entry]} of {algorithm}"
        entry.assume(statement, {"algorithm": ...}, partition=partitions[entry], algorithm=algorithm)
    for entry, title in titles.items():
        entry.know(algorithm=title)


def _siblings(titles: Names, marks: Mapping[ScoreEntry, str | None], patterns: Iterable[str]) -> Names:
    """The files that differ from another only by a mark such as "genuine" or "good", with the name that they share."""
    pattern, marked = "|".join(patterns), [entry for entry in marks if marks[entry]]
    shared = {entry: entry.file.algorithm or hints.without(pattern, titles[entry]) or "scores" for entry in marked}
    pairs = permutations(marked, 2)
    return {one: shared[one] for one, other in pairs if shared[one] == shared[other] and marks[one] != marks[other]}


def _title(entry: ScoreEntry, scores: Sequence[ScoreEntry]) -> str:
    """Files of one name in several folders are named for their folders too, and sheets for their workbook."""
    name = entry.file.file
    holder, _, part = name.rpartition(PART)
    if holder and "." not in base_name(part):
        is_alone = sum(outer(other.file.file) == outer(name) for other in scores) == 1
        return stem(holder) if is_alone else f"{stem(holder)} {base_name(part)}"
    namesakes = [other.file.file for other in scores if stem(other.file.file) == stem(name)]
    if len({Path(other.replace(PART, "/")).parent for other in namesakes}) > 1:
        return f"{Path(name.replace(PART, '/')).absolute().parent.name}/{stem(name)}"
    return stem(name)


def _partition(name: str) -> str | None:
    partitions = [word for word in words(name) if word in GBU_ORDER]
    return partitions[0].title() if len(partitions) == 1 else None


def name_partitions(others: Sequence[Entry[FileSpec]], scores: Sequence[ScoreEntry]) -> None:
    """A mask or a table such as good.mask is of that partition, if the scores have one."""
    partitions = {entry.file.partition for entry in scores}
    for entry in others:
        if (partition := _partition(stem(entry.name))) and partition in partitions:
            entry.know(partition=partition)


def choose_labels(entry: ScoreEntry, scores: Sequence[ScoreEntry], labels: Sequence[Entry[LabelFile]]) -> None:
    """Of the labels that no scores name, those of its partition, else those of none."""
    free = [each for each in labels if each.file.file not in {other.given.labels for other in scores}]
    fitting = [each for each in free if each.file.partition == entry.file.partition]
    fitting = fitting or [each for each in free if None in (each.file.partition, entry.file.partition)]
    if len(fitting) > 1 and not entry.file.labels:
        raise entry.question(
            f"Either {joined([each.name for each in fitting], 'or')} could hold the labels of {entry.name}.",
            {each.name: {"labels": each.file.file} for each in fitting},
        )
    entry.know(labels=fitting[0].file.file if fitting else None)


def grouped(scores: Sequence[ScoreEntry]) -> list[list[ScoreEntry]]:
    """The files of each algorithm and partition, with the mated scores or the probes first."""
    groups: dict[object, list[ScoreEntry]] = {}
    for entry in scores:
        groups.setdefault((entry.file.algorithm, entry.file.partition), []).append(entry)
    for group in groups.values():
        group.sort(key=lambda entry: entry.file.holds == "non_mated" or entry.file.side == "gallery")
        first, sides = group[0], [entry.file.side for entry in group]
        if len(kinds := {entry.file.holds for entry in group}) == 1 and None not in kinds:
            raise InputError(
                f"{first.name} holds only {str(first.file.holds).replace('_', '-')} scores. Add the others, under the "
                "same algorithm and partition."
            )
        if any(entry.file.layout == "embeddings" for entry in group) and sides not in ([None], ["probes", "gallery"]):
            raise InputError(
                f"The algorithm '{first.file.algorithm}' needs one file of embeddings, to compare all against all, or "
                "one of the probes and one of the gallery."
            )
    return list(groups.values())


def of_source(entry: ScoreEntry, source: Source) -> tuple[str, str]:
    """Its algorithm and partition. Those that a list's own columns give come before the file's."""
    algorithm = source.algorithm or str(entry.file.algorithm)
    if entry.file.names_algorithms_by_column:
        algorithm = f"{source.algorithm or entry.given.algorithm or ''} {source.column}".lstrip()
    partition = entry.file.partition if source.partition == WHOLE_STUDY else source.partition
    return algorithm, partition or WHOLE_STUDY


def as_one(group: Sequence[ScoreEntry], pieces: Sequence[Source]) -> Source:
    """Files are one algorithm's only if each has pairs of its own."""
    whole, first = stacked(pieces), group[0]
    if len(pieces) == 1 or first.file.holds:
        return whole
    assert whole.lines
    cells = whole.lines.rows.astype(np.int64) * whole.shape[1] + whole.lines.columns
    distinct = sum(len(np.unique(own)) for own in np.split(cells, np.cumsum([own.values.size for own in pieces])[:-1]))
    names = joined([piece.name for piece in pieces])
    if (whole.has_ids and distinct > 1.1 * len(np.unique(cells))) or not (whole.has_ids or first.given.algorithm):
        raise group[-1].question(
            f"{names} are all named for the algorithm '{first.file.algorithm}', but may score the same pairs.",
            {"Name another algorithm": {"algorithm": ...}, "Name another partition": {"partition": ...}},
        )
    if not first.given.algorithm:
        first.assume(f"By their names, {names} were taken as parts of one algorithm", {"algorithm": ...})
    return replace(whole, name=names)
