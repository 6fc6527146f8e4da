"""What the scores themselves show: marks of failure, their direction, and which axis has the probes."""

import re
from dataclasses import replace

import numpy as np

from ...arrays import Bools, Floats
from ...errors import InputError
from ...names import words
from ...notes import Caveat
from ...study.direction import mated_pairs_score
from ...study.mapped import before_reading
from ...study.scores import Scores, blocks
from ...wording import counted
from ..read.sources import Source
from ..spec import NO_COLUMN, named
from . import hints
from .decisions import Keys, ScoreEntry
from .matrices import SUMMARIES

# OpenBR gives a failed template the largest float32, which its text files round down.
HUGE = 3.4e38
ALGORITHM_WORDS = {"system", "model", "matcher", "method", "network", "algo", "vendor"}
FEWEST_FLAT = 5  # equal scores in a row, that are no chance


def decide_marks(entry: ScoreEntry, source: Source) -> None:
    """A huge number marks a failed comparison. A row or column of any other one score may, but is left to the user."""
    if source.embeddings:
        return
    values = source.values.reshape(len(source.values), -1)
    is_by_columns = values.flags.f_contiguous  # so is a list, which is then read as one row
    marks, rows, columns = _survey(values.T if is_by_columns else values)
    if marks:
        statement = f"In {source.name}, the score {marks[0]:.3g} was taken as a failed comparison"
        entry.assume(statement, {"missing": ""}, missing=tuple(map(repr, marks)))
    if source.lines:
        return
    entry.has_failed_column = bool(rows and not columns if is_by_columns else columns and not rows)
    if flat := [score for score in rows + columns if abs(score) < HUGE]:
        statement = f"In {source.name}, {counted(len(flat), 'sample')} scored {flat[0]:g} against all others"
        entry.assume(f"{statement}, which was taken as a real score", {"missing": f"{flat[0]:g}"}, missing=())


def _survey(values: Floats) -> tuple[list[float], list[float], list[float]]:
    """In one pass: the huge scores, and the score of each row and of each column that has but one, or only NaN."""
    huge, rows, first = set(), [], np.array(values[0, : values.shape[1] if len(values) >= FEWEST_FLAT else 0])
    columns = np.arange(len(first))
    for span in blocks(*values.shape):
        before_reading(values)
        block = values[span]
        if max(-float(np.fmin.reduce(block, axis=None)), float(np.fmax.reduce(block, axis=None))) >= HUGE:
            huge |= {score for score in np.unique(block).tolist() if HUGE <= abs(score) < np.inf}
        likely = block[_are_same(block[:, :FEWEST_FLAT], block[:, :1]).all(axis=1)]
        if len(likely) and values.shape[1] >= FEWEST_FLAT:
            rows += likely[_are_same(likely, likely[:, :1]).all(axis=1), 0].tolist()
        columns = columns[_are_same(block[:, columns], first[columns]).all(axis=0)]
    return sorted(huge), rows, first[columns].tolist()


def _are_same(one: Floats, other: Floats) -> Bools:
    return np.where(np.isnan(one), np.isnan(other), one == other)


def check_no_totals(source: Source) -> None:
    last = source.ids[0][-1]
    if source.lines is None and re.fullmatch(SUMMARIES, last) and (source.embeddings or last not in source.ids[1]):
        raise InputError(f"The last row of {source.name} is '{last}', which sums up the others. Remove it.")


def with_direction(entry: ScoreEntry, source: Source) -> Source:
    """By the metric, the user's word, the format, or the column's name."""
    if source.embeddings:
        return replace(source, distance=source.embeddings.metric == "euclidean")
    entry.know(distance=entry.sheet.distance)
    return replace(source, distance=source.column in named(entry.file.distance_columns) or bool(entry.file.distance))


def check_direction(entry: ScoreEntry, source: Source, scores: Scores) -> None:
    mated, given = mated_pairs_score(scores), entry.given
    is_told = given.distance is not None or source.column in named(given.distance_columns) or entry.file.metric
    is_one_of_several = entry.file.names_algorithms_by_column
    name = f"'{source.column}' of {source.name}" if is_one_of_several else source.name
    lower: Keys = {"distance": True}
    higher: Keys = {"distance": False}
    if is_one_of_several:
        others = tuple(column for column in named(entry.file.distance_columns) if column != source.column)
        lower, higher = {"distance_columns": (*others, source.column)}, higher | {"distance_columns": others}
    if mated == "worse" and is_told:
        better = "lower" if scores.distance else "higher"
        statement = f"In {name}, mated pairs score worse than non-mated ones"
        entry.log.notes.append(Caveat(statement, advice=f"Is {better} really better?"))
    elif mated == "worse":
        raise entry.question(
            f"In {name}, mated pairs score {'higher' if scores.distance else 'lower'} than non-mated ones, so the "
            f"scores look like {'similarities' if scores.distance else 'distances'}. Or else the labels are reversed.",
            {"Lower is better": lower, "Higher is better": higher},
            proposed="" if scores.distance else "Lower is better",
        )
    elif mated is None and not is_told and not scores.distance:
        entry.assume(f"In {name}, higher scores were taken to be better, though the data do not show it", lower)


def decide_orientation(entry: ScoreEntry, source: Source, scores: Scores) -> Scores:
    """The probes are the rows. Where both axes have the same ids, little but a failed probe can contradict that."""
    if entry.file.layout != "matrix" or entry.file.probes:
        return scores
    corner = {word for name in named(entry.file.probe_column) for word in words(name)[:1]}
    is_named = corner & hints.PROBE_WORDS or entry.sheet.described_in or (entry.sheet.beside and source.has_ids)
    if is_named or scores.symmetric or (not source.has_ids and source.shape[0] != source.shape[1]):
        entry.know(probes="rows")
        return scores
    sign = "Its corner names the gallery. " if corner & hints.GALLERY_WORDS else ""
    has_same_ids = source.has_ids and set(source.ids[0]) == set(source.ids[1])
    if has_same_ids and entry.has_failed_column:
        sign = "One column has the same score throughout, as a failed probe has. "
    question = entry.question(
        f"In {source.name}, the probes may be the rows or the columns. {sign}Searches depend on which they are.",
        {"The rows": {"probes": "rows"}, "The columns": {"probes": "columns"}},
    )
    question.is_pressing = bool(sign)
    if has_same_ids or sign:
        entry.log.doubts.append(question)
    entry.assume(f"In {source.name}, the probes were taken to be the rows", {"probes": "columns"}, probes="rows")
    return replace(scores, search_question=str(question)) if sign else scores


def decide_repeats(entry: ScoreEntry, source: Source, scores: Scores) -> None:
    """A pair that is listed again is another trial, unless it is another algorithm's. Without ids, any may be."""
    if not source.lines or (scores.has_ids and not scores.repeats):
        return
    for column, cells in source.lines.covariates.items():
        may_name_algorithms = hints.is_made_of(str(column), {"name", "id"}, ALGORITHM_WORDS) and cells.nunique() > 1
        if may_name_algorithms and not entry.file.algorithm_column:
            raise entry.question(
                f"In {source.name}, '{column}' may name the algorithm of each line.",
                {"It does": {"algorithm_column": column}, "Each line is a trial": {"algorithm_column": NO_COLUMN}},
            )
    if scores.has_ids:
        statement = f"{source.name} lists {counted(scores.repeats, 'pair')} again"
        entry.log.notes.append(Caveat(statement, advice="Each line counts as a trial."))


def note_protocol(entry: ScoreEntry, source: Source) -> None:
    """Files of person re-identification come with rules for ranking that are not applied."""
    cameras = [name for name in entry.sheet.beside if any(word.startswith("cam") for word in words(name))]
    if cameras or (source.subjects and "-1" in source.subjects[1]):
        statement = f"{source.name} looks like a re-identification set, but that field's protocol is not applied"
        advice = "Mates from the probe's own camera count, and so does the junk label −1."
        entry.log.notes.append(Caveat(statement, advice=advice))
