"""A list of scored pairs in delimited text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd

from ..arrays import Bools, Ints, Texts, factorize
from ..errors import InputError, listed, unknown
from ..names import DISTANCE_WORDS, ID_WORDS, SCORE_WORDS, SUBJECT_WORDS, words
from ..study.sources import Lines, Source
from .sheet import Sheet
from .spec import ScoreFile
from .values import is_number, typed

PROBE_WORDS = {"probe", "query", "test", "com", "verif", "verification", "search"}
GALLERY_WORDS = {
    "gallery",
    "target",
    "ref",
    "reference",
    "enrol",
    "enroll",
    "enrolment",
    "enrollment",
    "model",
    "candidate",
}
SAMPLE_WORDS = ID_WORDS | {
    "file",
    "filename",
    "path",
    "image",
    "img",
    "sample",
    "templ",
    "template",
    "key",
    "utt",
    "segment",
    "bio",
}
LABEL_WORDS = {
    "label",
    "lab",
    "mated",
    "mate",
    "genuine",
    "target",
    "same",
    "match",
    "truth",
    "key",
    "type",
    "class",
    "y",
}
MATED = {"1", "1.0", "true", "yes", "target", "tgt", "genuine", "mated", "mate", "same", "match"}
NON_MATED = {
    "0",
    "0.0",
    "-1",
    "false",
    "no",
    "nontarget",
    "imp",
    "impostor",
    "imposter",
    "nonmated",
    "nonmate",
    "different",
    "nonmatch",
}


@dataclass(frozen=True)
class ListColumns:
    """The positions of a list's special columns. Any other is a covariate of the pair."""

    probe: int
    gallery: int
    score: int
    label: int | None
    probe_subject: int | None
    gallery_subject: int | None
    algorithm: int | None
    partition: int | None


def find_columns(sheet: Sheet, file: ScoreFile) -> tuple[Sheet, ListColumns] | None:
    """The columns of a pair list, or None if the sheet is not one."""
    texts = [column for column in sheet.columns if not sheet.holds_numbers(column)]
    first = sheet.cells(sheet.columns[0])
    if len(sheet.columns) == 3 and len(first) > 3 and len(set(first)) < len(first):
        # The rows of a matrix would not repeat an id, so numbers in the first two columns are ids.
        texts += [
            column
            for column in sheet.columns[:2]
            if column not in texts and all(map(str.isdecimal, sheet.cells(column)))
        ]
    if len(texts) >= 2 and any(is_number(sheet.header[column]) for column in sheet.columns):
        sheet = sheet.without_header()

    def find(given: str | None, fits: Callable[[int, set[str]], bool]) -> int | None:
        if given and given not in sheet.header:
            raise InputError(f"{sheet.name}: {unknown('column', given, sheet.header)}")
        matches = [column for column in sheet.columns[:200] if fits(column, set(words(sheet.header[column])))]
        return sheet.header.index(given) if given else matches[0] if len(matches) == 1 else None

    def side(given: str | None, names: set[str]) -> tuple[int | None, int | None]:
        subject = find(
            None,
            lambda _, said: (
                bool(said & names and said & SUBJECT_WORDS) and said <= names | SUBJECT_WORDS | SAMPLE_WORDS
            ),
        )
        sample = find(
            given, lambda column, said: column != label and bool(said & names) and said <= names | SAMPLE_WORDS
        )
        return subject if sample is None else sample, subject

    label = find(file.label_column, lambda column, said: _holds_labels(sheet.cells(column), said))
    (probe, probe_subject), (gallery, gallery_subject) = (
        side(file.probe_column, PROBE_WORDS),
        side(file.gallery_column, GALLERY_WORDS),
    )
    score = find(file.score_column, lambda _, said: bool(said) and said <= SCORE_WORDS)
    rest = [column for column in sheet.columns if column not in (label, probe, gallery, probe_subject, gallery_subject)]
    if probe is None and gallery is None and len(rest) == 3 and (score is not None or len(set(texts) & set(rest)) == 2):
        # Two ids and a number, under names that say nothing: the probe comes first.
        score = next(column for column in rest if column not in texts) if score is None else score
        probe, gallery = (column for column in rest if column != score)
    if probe is None or gallery is None:
        return None
    if score is None:
        numbers = [column for column in rest if column not in texts and sheet.header[column]]
        named = [column for column in numbers if SCORE_WORDS & set(words(sheet.header[column]))]
        if len(named or numbers) != 1:
            options = listed(sheet.header[column] for column in named or numbers) or "it has no column of numbers"
            raise InputError(
                f"It is not clear which column of {sheet.name} holds the scores ({options}). "
                f"Choose it on the Files page, or as score_column in a study.toml."
            )
        score = (named or numbers)[0]
    if None in (probe_subject, gallery_subject):
        probe_subject = gallery_subject = None
    algorithm = find(None, lambda _, said: said == {"algorithm"})
    partition = find(None, lambda _, said: said == {"partition"})
    return sheet, ListColumns(probe, gallery, score, label, probe_subject, gallery_subject, algorithm, partition)


def _holds_labels(cells: list[str], header_words: set[str]) -> bool:
    values = set(map(_label_key, cells))
    speaks_for_itself = bool(values & {"nontarget", "impostor", "imposter", "nonmated", "genuine", "target", "mated"})
    is_named = bool(header_words & LABEL_WORDS) and header_words <= LABEL_WORDS | SUBJECT_WORDS | {
        "is",
        "ground",
        "true",
    }
    return bool(values) and values <= MATED | NON_MATED and (speaks_for_itself or is_named)


def names_distance(sheet: Sheet, columns: ListColumns) -> bool | None:
    return bool(DISTANCE_WORDS & set(words(sheet.header[columns.score]))) or None


def says_mated(label: str) -> bool:
    return _label_key(label) in MATED


def _label_key(cell: str) -> str:
    return cell if cell == "-1" else cell.casefold().replace("-", "").replace("_", "").replace(" ", "")


def read_pair_list(sheet: Sheet, columns: ListColumns, notes: list[str]) -> Iterator[Source]:
    """One source for each algorithm and partition that the list names."""
    texts = [column for column in sheet.columns if column != columns.score]
    frame = sheet.read(texts, [columns.score])
    names = dict(zip([*texts, columns.score], frame.columns, strict=True))
    special = {field.name: names.get(getattr(columns, field.name)) for field in fields(columns)}
    for role, name in special.items():
        if name and role != "score" and (frame[name] == "").any():
            raise InputError(
                f"Pair {int((frame[name] == '').argmax()) + 1:,} of {sheet.name} has nothing under '{name}'."
            )
    covariates = {}
    for column in texts:
        if names[column] not in special.values() and sheet.header[column]:
            values, remarks = typed(frame[names[column]], sheet.locale)
            notes += [f"{sheet.name}: {remark}" for remark in remarks]
            if values is not None:
                covariates[names[column]] = values
    roles = pd.DataFrame({role: frame[name] for role, name in special.items() if name})
    extras = pd.DataFrame(covariates, index=frame.index)
    is_distance = names_distance(sheet, columns)
    splits = [role for role in ("algorithm", "partition") if role in roles]
    for key, part in roles.groupby(splits, sort=False) if splits else [((), roles)]:
        source = _source(sheet.name, part, extras.loc[part.index].reset_index(drop=True))
        named = dict(zip(splits, map(str, key), strict=True))
        yield replace(source, distance=is_distance, algorithm=named.get("algorithm"), partition=named.get("partition"))


def _source(name: str, part: pd.DataFrame, covariates: pd.DataFrame) -> Source:
    rows, probe_ids, probe_subjects = _samples(name, part, "probe")
    columns, gallery_ids, gallery_subjects = _samples(name, part, "gallery")
    lines = Lines(rows, columns, _labels(name, part["label"]) if "label" in part else None, covariates)
    return Source(name, part["score"].to_numpy(), probe_ids, gallery_ids, True, lines, probe_subjects, gallery_subjects)


def _samples(name: str, part: pd.DataFrame, side: str) -> tuple[Ints, Texts, Texts | None]:
    codes, ids = factorize(part[side])
    if f"{side}_subject" not in part:
        return codes, ids.to_numpy(dtype=object), None
    subject_codes, subjects = factorize(part[f"{side}_subject"])
    owners = np.empty(len(ids), np.intp)
    owners[codes] = subject_codes
    if (wrong := np.flatnonzero(owners[codes] != subject_codes)).size:
        raise InputError(f"In {name}, the {side} '{ids[codes[wrong[0]]]}' belongs to more than one subject.")
    return codes, ids.to_numpy(dtype=object), subjects.to_numpy(dtype=object)[owners]


def _labels(name: str, column: "pd.Series[str]") -> Bools:
    codes, found = factorize(column)
    for cell in found:
        if _label_key(cell) not in MATED | NON_MATED:
            raise InputError(
                f"In {name}, the label '{cell}' says neither mated (1, target) nor non-mated (0, nontarget)."
            )
    mated: Bools = np.array([says_mated(cell) for cell in found])[codes]
    return mated
