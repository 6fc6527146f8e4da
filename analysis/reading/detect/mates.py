"""Which pairs are mated, where the files leave that open."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints, is_among, positions_in
from ...errors import InputError
from ...notes import Caveat
from ...study.mapped import cells_at
from ...study.scores import WHOLE_STUDY, Scores
from ...study.symmetry import Symmetry, find_symmetry
from ...wording import counted, listed
from ..read.classify import Cells
from ..read.labels import KeyPairs, by_line, by_pair, masked
from ..read.matrices import scored
from ..read.sources import Source, numbered
from ..read.tables import Table
from ..spec import used_columns
from .decisions import Keys, Question, ScoreEntry
from .implied import implied_subjects
from .lists import assume_order

SAMPLE_SIDE, FEWEST_JUDGED = 200, 8
GROUP_PATTERN = r"^(.+)[_/\\-][^_/\\-]+$"


def with_labels(entry: ScoreEntry, source: Source, labels: Source | None, knows_sides: bool) -> Source:
    """The scores with their labels. `knows_sides` is whether those say which id of a pair is the probe."""
    if entry.may_be_turned and not knows_sides:
        assume_order(entry)
    if labels is None:
        return scored(source)
    if labels.lines is None:
        mask = labels.turned() if entry.file.probes == "columns" and not source.embeddings else labels
        return masked(_with_ids_for_a_mask(entry, source, mask), mask)
    if source.lines and not source.has_ids and source.shape == (1, 1):
        statement = f"The lines of {labels.name} were taken to be in the order of {source.name}"
        entry.assume(statement, {"probe_column": ...})
        return by_line(source, labels)
    pairs = KeyPairs.of(source, labels)
    if labels.has_ids and not pairs.has_score.all():
        # They may name their sides in opposite orders. Then the one that does not know its own is turned.
        turns_scores = entry.may_be_turned and knows_sides
        turned = KeyPairs.of(source.turned(), labels) if turns_scores else KeyPairs.of(source, labels.turned())
        if turned.has_score.sum() > pairs.has_score.sum():
            pairs, file = turned, entry.file
            if turns_scores:
                entry.file = file.changed(probe_column=file.gallery_column, gallery_column=file.probe_column)
    return by_pair(pairs, entry.log.notes)


def _with_ids_for_a_mask(entry: ScoreEntry, source: Source, mask: Source) -> Source:
    """Equal row and column numbers then say nothing, unless all samples were compared with all."""
    if source.has_ids != mask.has_ids:
        entry.assume(f"The cells of {mask.name} were taken to be in the order of {source.name}", {"labels": ...})
    if source.has_ids or source.subjects or source.embeddings or source.shape != mask.shape or source.ids[1][0] != "0":
        return source
    start = "" if source.partition == WHOLE_STUDY else f"{source.partition} "
    made = (numbered(source.shape[0], f"{start}probe "), numbered(source.shape[1], f"{start}gallery "))
    is_one_set = find_symmetry(source.values, positions_in(*source.ids)) is not Symmetry.NONE
    return source if is_one_set else replace(source, ids=mask.ids if mask.has_ids else made, has_ids=True)


def with_implied_subjects(entry: ScoreEntry, source: Source) -> Source:
    """Labels that no grouping into subjects explains, such as a retrieval's relevance, belong to each pair."""
    if (subjects := implied_subjects(source)) is None:
        return source.listed() if source.truth else source
    statement = f"The subjects of {source.name} are those that the labels imply"
    if alone := int(((subjects[0] == source.ids[0]) & ~is_among(*subjects)).sum()):
        statement += f", and each probe with no mate ({alone:,}) is one of its own"
    entry.assume(statement, {"subject_pattern": ...}, f"such as '{subjects[1][0]}'")
    return replace(source, subjects=subjects)


def with_whole_gallery(entry: ScoreEntry, source: Source, tables: Sequence[Table]) -> Source:
    """A list of candidates names only those that some search returned. A table of samples names the others."""
    if not tables or source.subjects or source.truth or source.mated is not None or not _is_shortlist(source):
        return source
    listed_ids, gallery = pd.Index(np.concatenate(source.ids), dtype="str").unique(), source.ids[1]
    for table in tables:
        is_of_gallery = table.file.side == "gallery"
        may_hold_gallery = table.file.side != "probes" and entry.file.all_mated is None
        if not table.applies_to(source) or not (is_of_gallery or may_hold_gallery):
            continue
        rows = table.rows_of(listed_ids)
        others = table.keys[~is_among(table.keys, table.keys.iloc[rows[rows >= 0]]) & (table.keys != "")].unique()
        gallery = pd.unique(np.concatenate([gallery, np.asarray(others, object)]))
        if is_of_gallery:
            entry.know(all_mated=False)
        elif len(others):
            statement = f"{counted(len(others), 'sample')} of {table.name} that no search returned"
            entry.assume(f"{statement} were taken to be in the gallery", {"all_mated": False}, all_mated=False)
    return replace(source, ids=(source.ids[0], gallery))


def _is_shortlist(source: Source) -> bool:
    """Whether a list has ranks, or else ten candidates or more for each probe but far from the whole gallery."""
    if source.lines is None:
        return False
    lengths = np.bincount(source.lines.rows)
    return source.lines.ranked or bool(10 <= lengths.max() == np.median(lengths) < source.shape[1] * 0.9 - 1)


def note_shortlist(entry: ScoreEntry, source: Source) -> None:
    """A list without ranks may still hold only each search's best candidates. Their order gives that away."""
    if source.lines and not source.lines.ranked and _is_shortlist(source):
        scores, is_same_probe = -source.values if source.distance else source.values, np.diff(source.lines.rows) == 0
        if is_same_probe.any() and not (is_same_probe & (scores[1:] > scores[:-1])).any():
            statement = f"{source.name} has only some of each probe's candidates, in the order of their scores"
            advice = "If those are the best of a search, error rates from them are not those of all pairs."
            entry.log.notes.append(Caveat(statement, advice=advice))


def decide_missed_mates(entry: ScoreEntry, source: Source, scores: Scores) -> None:
    """A probe whose mate no search returned either has none, or was missed."""
    if entry.file.all_mated is not None or not source.lines or source.truth or not source.has_ids:
        return
    is_search = source.lines.ranked or (_is_shortlist(source) and not scores.symmetric and scores.is_search)
    if is_search and scores.cells.mated and (alone := int((~scores.has_mate).sum())):
        raise entry.question(
            f"{source.name} lists only the best candidates, and for {counted(alone, 'probe')} no search returned a "
            "mate. Does every probe have one in the gallery? If only some do, add the true pairs or a table of the "
            "whole gallery.",
            {"Every probe has a mate": {"all_mated": True}, "Those probes have none": {"all_mated": False}},
        )


def decide_diagonal(entry: ScoreEntry, cells: Cells) -> None:
    """Whether the same id on both sides is a sample compared with itself, or a mated pair."""
    source, lines = cells.source, cells.source.lines
    has_truth = cells.has_subjects or source.truth is not None or source.mated is not None
    if not source.has_ids and not has_truth:
        _check_mates_can_be_on_the_diagonal(entry, source)
    if source.embeddings and source.embeddings.probes is source.embeddings.gallery:
        entry.file = entry.file.changed(diagonal="self")
    if entry.file.diagonal == "none" and (cells.twins >= 0).any():
        raise InputError(f"{source.name} has the same id on both sides, so its diagonal is 'self' or 'mated'.")
    if entry.file.diagonal or (cells.twins < 0).all():
        return
    names_samples = _ids_name_samples(cells)
    if lines and (cells.merged_columns != lines.rows).all():  # no line has one id twice, so no count depends on it
        entry.know(diagonal="self" if names_samples else "mated")
        return
    is_symmetric = cells.mirrors is not None if lines else cells.symmetry is not Symmetry.NONE
    if names_samples and is_symmetric:
        entry.know(diagonal="self")
    elif names_samples and source.has_ids:
        statement = f"In {source.name}, the same id on both sides was taken as a sample compared with itself"
        entry.assume(statement, {"diagonal": "mated"}, diagonal="self")
    elif sign := "is symmetric" if is_symmetric else _sign_of_self(source, cells.twins, names_samples):
        raise _self_or_mated(entry, source, sign, names_samples)
    elif has_truth or lines:
        entry.know(diagonal="mated")
    elif source.has_ids:
        statement = f"In {source.name}, the same id on both sides was taken as a mated pair"
        entry.assume(statement, {"diagonal": "self"}, diagonal="mated")
    else:
        statement = f"{source.name} has no ids, and its mated pairs were taken to be on the diagonal"
        entry.assume(statement, {"diagonal": "self"}, diagonal="mated")


def _self_or_mated(entry: ScoreEntry, source: Source, sign: str, names_samples: bool) -> Question:
    text = f"{source.name} {sign}, so its diagonal may hold either mated pairs or samples compared with themselves."
    selves: Keys = {"diagonal": "self"}
    if not names_samples:
        text += " The latter need their subjects, from a covariate table or a pattern in the ids."
        selves["subject_pattern"] = GROUP_PATTERN if _ids_fall_into_groups(source) else ...
    return entry.question(text, {"Mated pairs": {"diagonal": "mated"}, "Samples compared with themselves": selves})


def _check_mates_can_be_on_the_diagonal(entry: ScoreEntry, source: Source) -> None:
    """Ask about scores that have no ids, unless they are square and nothing that came with them went unused."""
    sheet, (rows, columns) = entry.sheet, source.shape
    answers: dict[str, Keys]
    if source.lines:
        answers = {"It has only mated pairs": {"holds": "mated"}, "Only non-mated pairs": {"holds": "non_mated"}}
        raise entry.question(
            f"{source.name} has scores, but neither ids nor labels. Add a file of labels in the same order, or the "
            "mated and the non-mated scores as two files with names such as a_genuine.txt and a_impostor.txt.",
            {"Name its column of labels": {"label_column": ...}, **answers},
        )
    spare = {name: array for name, array in sheet.beside.items() if name not in used_columns(entry.file)}
    likely = [
        name for name, array in spare.items() if array is not None and rows in array.shape and _is_discrete(array)
    ]
    if source.embeddings:
        if likely:
            answers = {name: {"subject": name} for name in likely}
            raise entry.question(f"{source.name} has no subjects, unless {listed(likely)} holds them.", answers)
    elif rows != columns:
        answers = {"Its first column has the ids": {"probe_column": sheet.columns[0]}}
        raise entry.question(
            f"{source.name} has {rows:,} rows and {columns:,} columns but no ids, so its mated pairs are unknown. "
            "Add a table of the probes and one of the gallery in that order, or a mask.",
            {
                "Its rows are embeddings": {"metric": "cosine"},
                **answers,
                "Its rows are new searches": {"diagonal": "none"},
            },
        )
    elif not entry.file.diagonal:
        answers = {"The mates are on the diagonal": {"diagonal": "mated"}}
        if sheet.described_in:
            advice = f"Add its signature sets ({' and '.join(sheet.described_in)}), or its mask as labels."
            raise entry.question(f"{source.name} has no ids. {advice}", answers)
        if spare:
            answers = {"Name the variables": {"probe_subject_column": ..., "gallery_subject_column": ...}, **answers}
        if unused := [*likely, *(name for name, array in spare.items() if array is None), *entry.log.unjoined]:
            doubt = f"{listed(unused)} may tell its mated pairs, but could not be used."
            raise entry.question(f"{source.name} has no ids. {doubt}", answers)


def _is_discrete(array: np.ndarray) -> bool:
    return array.dtype.kind != "f" or bool((np.round(array[:100]) == array[:100]).all())


def _ids_name_samples(cells: Cells) -> bool:
    """Whether some subject goes by more than one id."""
    lines, probes, gallery = cells.source.lines, cells.probes.subjects, cells.gallery.subjects
    if lines and lines.mated is not None and (probes[lines.rows] != gallery[lines.columns])[lines.mated].any():
        return True
    return len(np.union1d(probes, gallery)) < len(pd.unique(np.concatenate(cells.source.ids)))


def _ids_fall_into_groups(source: Source) -> bool:
    groups = pd.Series(source.ids[0], dtype="str").str.extract(GROUP_PATTERN)[0]
    return bool(groups.notna().all() and 1 < groups.nunique() < len(groups))


def _sign_of_self(source: Source, twins: Ints, has_groups: bool) -> str:
    """Why the diagonal looks like samples compared with themselves, as in a symmetric matrix that was normalised."""
    if (twins < 0).any() or len(twins) != source.shape[0] or len(twins) < FEWEST_JUDGED:
        return ""
    cells = _sample(source, twins)
    diagonal, ranks = np.diag(cells), pd.DataFrame(cells).rank(axis=1, pct=True).to_numpy()
    if max(np.mean(np.diag(ranks) == end(ranks, axis=1)) for end in (np.fmax.reduce, np.fmin.reduce)) < 0.95:
        return ""
    above = np.triu_indices(len(cells), 1)
    likeness = pd.Series(ranks[above]).corr(pd.Series(ranks.T[above])) if np.nanstd(ranks[above]) else 0
    if likeness > max(0.6, 4 / np.sqrt(len(above[0]))):
        return "is nearly symmetric and has its best scores on the diagonal"
    if (np.abs(diagonal) < 1e-6).all() or (np.abs(diagonal - 1) < 1e-6).all():
        return "has a perfect score in each cell of the diagonal"
    is_grouped = has_groups or _ids_fall_into_groups(source)
    return "has several samples of a subject, and its best scores on the diagonal" if is_grouped else ""


def _sample(source: Source, twins: Ints) -> Floats:
    """Some samples against themselves and each other."""
    rows = np.unique(np.linspace(0, len(twins) - 1, SAMPLE_SIDE).astype(int))
    if (lines := source.lines) is None:
        columns = np.argsort(twins)[rows]
        return cells_at(source.values, rows.repeat(len(rows)), np.tile(columns, len(rows))).reshape(len(rows), -1)
    places, cells = np.full(len(twins), -1), np.full((len(rows) + 1, len(rows) + 1), np.nan)
    places[rows] = np.arange(len(rows))
    cells[places[lines.rows], places[twins[lines.columns]]] = source.values
    return cells[:-1, :-1]
