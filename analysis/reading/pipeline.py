"""The one way from files to a study, for the page, the commands and Python.

Some decisions need data that only earlier ones make readable: the direction of the scores shows once the subjects are
joined. So the steps take turns. `detect` completes each file's keys, and `read` then does as they say.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..progress import tracked
from ..study.scores import Scores
from ..study.study import Study, check_names
from ..wording import listed
from .detect import joins, lists, mates, naming, parts, positions, slips
from .detect import scores as evidence
from .detect.column_types import decide_types
from .detect.decisions import Entry, Log, ScoreEntry, TableEntry
from .detect.opening import note_comments, open_entry
from .detect.options import check_options_apply, with_options
from .detect.recognisers import decide_layout
from .formats.folder import Folder
from .read.classify import Cells, classify
from .read.covariates import join
from .read.lists import read_list
from .read.matrices import read_embeddings, read_mask, read_matrix, without_marks
from .read.sources import Source
from .read.stacking import stacked
from .read.subjects import all_ids, find_subjects
from .read.tables import Table, positioned, told_apart
from .spec import ROLES, Files, Place, Role, named, used_columns


@dataclass(eq=False)
class Reading:
    """One attempt. If it ends in a question or an error, `entries` still has what was decided until then."""

    spec: Files
    folder: Folder
    entries: dict[Place, Entry[Any]] = field(default_factory=dict)
    log: Log = field(default_factory=Log)
    unused: dict[str, parts.UnusedPart] = field(default_factory=dict)  # the parts of files, by name

    def of(self, role: Role) -> list[Entry[Any]]:
        return [entry for place, entry in self.entries.items() if place[0] == role]

    def study(self) -> Study:
        self._decide_files()
        read: list[tuple[ScoreEntry, Source]] = []
        for group in tracked(naming.grouped(self.of("scores")), "Reading the files"):
            read += self._read(group)
            check_names((source.algorithm, source.partition) for _, source in read)
        entries = [entry for entry, _ in read]
        sources, tables = self._with_ids(entries, [source for _, source in read])
        sources = self._with_labels(entries, sources)
        return self._joined(entries, sources, tables)

    def _decide_files(self) -> None:
        self.spec = parts.expanded(self.spec, self.folder)
        if not self.spec.scores:
            advice = "Add a score matrix, a list of scored pairs or embeddings."
            if guessed := [table.file for table in self.spec.covariates if table.optional]:
                advice += f" If one of {listed(guessed)} holds them, give it by that name, or say so on the Files page."
            raise InputError(f"The study has no scores. {advice}")
        for place, file in self.spec.entries.items():
            parts.check_one_part(place, file, self.folder)
        for place, file in with_options(self.spec, self.folder).items():
            self.entries[place] = open_entry(place, file, self.folder, self.log)
        scores, labels, tables = map(self.of, ROLES)
        for entry in tables:
            joins.prepare_table(entry)
        for entry in (*scores, *labels):
            has_subjects = entry in scores and (labels or tables or entry.file.subject_pattern)
            decide_layout(entry, has_other_truth=bool(has_subjects))
        check_options_apply(self.spec, scores, tables)
        naming.name_algorithms(scores)
        # What a list's own columns name is counted when they are read.
        whole = [entry.file for entry in scores if entry.file.layout != "list"]
        check_names((file.algorithm, file.partition) for file in whole)
        naming.name_partitions([*labels, *tables], scores)
        for entry in scores:
            naming.choose_labels(entry, scores, labels)
            if key := next((key for key in labels if key.file.file == entry.file.labels), None):
                lists.decide_trial_ids(entry, key)
        for entry in (*scores, *labels):
            if entry.file.layout in ("list", "embeddings"):
                decide_types(entry)

    def _read(self, group: list[ScoreEntry]) -> list[tuple[ScoreEntry, Source]]:
        """The sources of one algorithm's files, each with the first of those."""
        pieces: dict[tuple[str, str], list[Source]] = {}
        for entry, source in self._sources(group):
            evidence.check_no_totals(source)
            evidence.decide_marks(entry, source)
            source = without_marks(source, entry.file.missing)
            pieces.setdefault(naming.of_source(entry, source), []).append(source)
        first, read = group[0], []
        for (algorithm, partition), own in pieces.items():
            whole = replace(naming.as_one(group, own), algorithm=algorithm, partition=partition)
            read.append((first, evidence.with_direction(first, whole)))
        return read

    def _sources(self, group: list[ScoreEntry]) -> list[tuple[ScoreEntry, Source]]:
        """What these files hold, each with its own file. Two sets of embeddings give one source."""
        if group[0].file.layout == "embeddings":
            return [(group[0], read_embeddings([(entry.sheet, entry.file) for entry in group], self.log.notes))]
        sources = []
        for entry in group:
            if entry.file.layout == "matrix":
                sources.append((entry, read_matrix(entry.sheet, entry.file)))
            else:
                sources += [(entry, source) for source in read_list(entry.sheet, entry.file, self.log.notes)]
        return sources

    def _with_ids(self, entries: list[ScoreEntry], sources: list[Source]) -> tuple[list[Source], dict[Place, Table]]:
        """Matrices without ids take them from tables in their order."""
        for entry, source in zip(entries, sources, strict=True):
            positions.decide_positions(entry, source, self.of("covariates"))
        ordered = [entry for entry in self.of("covariates") if entry.file.join in ("position", "row_number")]
        tables = list(map(_typed, ordered))
        for index, source in enumerate(sources):
            sources[index], tables = positioned(source, tables)
        if spare := [table for table in tables if table.placed is None and not named(table.file.id)]:
            raise InputError(f"{spare[0].name} is to join by position, but there is no matrix for it to describe.")
        return sources, {entry.place: table for entry, table in zip(ordered, tables, strict=True)}

    def _with_labels(self, entries: list[ScoreEntry], sources: list[Source]) -> list[Source]:
        notes, labels = self.log.notes, {entry.file.file: entry for entry in self.of("labels")}
        keys = {
            name: read_mask(entry.sheet, entry.file)
            if entry.file.layout == "matrix"
            else stacked(list(read_list(entry.sheet, entry.file, notes)))
            for name, entry in labels.items()
        }
        if spare := [key for name, key in labels.items() if name not in {entry.file.labels for entry in entries}]:
            raise InputError(f"{spare[0].name} is for none of the scores. Choose its partition, or remove it.")
        labelled = []
        for entry, source in zip(entries, sources, strict=True):
            name = entry.file.labels or ""
            knows_sides = name in labels and not labels[name].may_be_turned
            labelled.append(mates.with_labels(entry, source, keys.get(name), knows_sides))
        return labelled

    def _joined(self, entries: list[ScoreEntry], sources: list[Source], tables: dict[Place, Table]) -> Study:
        notes, others = self.log.notes, [entry for entry in self.of("covariates") if entry.place not in tables]
        ids = all_ids([source for source in sources if source.has_ids])[1]
        for entry in others:
            joins.join_to_samples(entry, ids)
            if entry.file.describes == "samples" and entry.file.id:
                tables[entry.place] = _typed(entry)
        for entry in self.of("covariates"):
            joins.check_subjects_are_given(entry)
        of_samples = list(tables.values())
        has_subjects = any(named(table.file.subject) for table in of_samples)
        for index, (entry, source) in enumerate(zip(entries, sources, strict=True)):
            sources[index] = mates.with_whole_gallery(entry, source, of_samples)
            if not (source.subjects or entry.file.subject_pattern or has_subjects):
                sources[index] = mates.with_implied_subjects(entry, sources[index])
        sources = told_apart(sources, of_samples)
        samples = find_subjects(sources, [entry.file.subject_pattern for entry in entries], of_samples, notes)
        for entry in others:
            if entry.place not in tables and joins.join_to_either(entry, samples, ids):
                tables[entry.place] = _typed(entry)
        covariates = join(samples, sources, [tables[place] for place in sorted(tables)], notes)
        scores = []
        for entry, source, axes in zip(entries, sources, samples.axes, strict=True):
            is_given = bool(source.subjects or entry.file.subject_pattern or has_subjects)
            scores.append(self._classified(entry, Cells(source, *axes, is_given)))
        notes += slips.probable_slips(samples, covariates)
        self._account_for_the_rest()
        knows_subjects = all(
            each.has_ids
            and np.array_equal(each.probes.subjects[each.mated.probes], each.gallery.subjects[each.mated.gallery])
            for each in scores
        )
        subjects, name = samples.subjects.to_numpy(dtype=object), entries[0].file.algorithm or ""
        return Study(name, tuple(scores), subjects, covariates, knows_subjects, notes=tuple(dict.fromkeys(notes)))

    def _classified(self, entry: ScoreEntry, cells: Cells) -> Scores:
        mates.decide_diagonal(entry, cells)
        source, scores = cells.source, classify(cells, entry.file, bool(self.spec.accept_equal))
        evidence.check_direction(entry, source, scores)
        mates.note_shortlist(entry, source)
        mates.decide_missed_mates(entry, source, scores)
        evidence.decide_repeats(entry, source, scores)
        evidence.note_protocol(entry, source)
        return evidence.decide_orientation(entry, source, scores)

    def _account_for_the_rest(self) -> None:
        for entry in self.entries.values():
            note_comments(entry)
            used = set(used_columns(entry.file))
            if unused := [name for name in entry.file.unused_columns if name not in used]:
                self.log.notes.append(f"{entry.name}: not used: {listed(map(repr, unused), 20)}.")
        self.unused = parts.unused_parts(self.spec, list(self.entries.values()), self.folder)
        if self.unused:
            self.log.notes.append(f"Not used: {listed((part.title for part in self.unused.values()), 20)}.")


def _typed(entry: TableEntry) -> Table:
    """A table whose join is decided, with a type for each of its other columns."""
    decide_types(entry)
    return Table(entry.sheet, entry.file)
