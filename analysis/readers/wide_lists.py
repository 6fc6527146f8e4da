"""Lists in other shapes, such as several scores to a row, turned into a table with a row for each score."""

import re

import numpy as np
import pandas as pd

from ..names import DISTANCE_WORDS, SCORE_WORDS, words
from . import hints
from .content import Content, Grid
from .formats.columnar import sheet_of
from .grids import as_matrix, is_matrix
from .headers import numbers_rows
from .sheet import Sheet
from .values import is_number


def lengthened(content: Content) -> Sheet | None:
    """None for an array that is no list."""
    if isinstance(content, Grid):
        return _narrow_array(content)
    if (
        not content.head
        and len(content.columns) > 1
        and all(is_number(content.header[column]) for column in content.columns)
    ):
        return sheet_of(content.file, content.format, {"score": as_matrix(content).values[0]})
    is_from_numpy = len(content.columns) in (2, 3) and re.fullmatch(
        r"-?\d\.\d+e[+-]\d+", content.header[content.columns[0]]
    )
    if is_from_numpy and is_matrix(content):
        return _narrow_array(as_matrix(content)) or content
    return _mated_beside_non_mated(content) or _candidates(content) or content


def _narrow_array(grid: Grid) -> Sheet | None:
    """Whole numbers beside one column of fractions are labels or ids."""
    values = grid.values
    if values.shape[1] > 4 or len(values) <= values.shape[1] or grid.ids[0] is not None:
        return None
    is_whole = (np.round(values) == values).all(axis=0)
    columns = {
        f"column {place + 1}": values[:, place].astype(np.int64 if whole else values.dtype)
        for place, whole in enumerate(is_whole)
    }
    return sheet_of(grid.file, grid.format, columns) if np.count_nonzero(~is_whole) == 1 else None


def _mated_beside_non_mated(sheet: Sheet) -> Sheet | None:
    """Two columns, such as genuine and impostor. The shorter one ends in blanks."""
    kinds = {hints.holds(sheet.header[column]): column for column in sheet.columns if sheet.header[column]}
    if (
        kinds.keys() != {"mated", "non_mated"}
        or len(sheet.columns) > 3
        or not all(map(sheet.holds_numbers, kinds.values()))
    ):
        return None
    frame = sheet.read([], [kinds["mated"], kinds["non_mated"]])
    mated, non_mated = (column.loc[: column.last_valid_index()].to_numpy() for _, column in frame.items())
    labels = np.repeat([1, 0], [len(mated), len(non_mated)])
    return sheet_of(sheet.file, sheet.format, {"label": labels, "score": np.concatenate([mated, non_mated])})


def _candidates(sheet: Sheet) -> Sheet | None:
    """A probe, then candidate_1, score_1, candidate_2, score_2 and so on."""
    columns = [column for column in sheet.columns if not numbers_rows(sheet, column)]
    if len(columns) < 5 or len(columns) % 2 == 0:
        return None
    probe, *rest = columns
    ids: dict[int, int] = {}
    scores: dict[int, int] = {}
    for column in rest:
        rank = re.search(r"\d+", sheet.header[column])
        said = set(words(re.sub(r"\d+", " ", sheet.header[column]))) - {"rank", "top"}
        if rank is None:
            return None
        (scores if said and said <= SCORE_WORDS else ids)[int(rank[0])] = column
    if ids.keys() != scores.keys():
        return None
    frame = sheet.read([probe, *ids.values()], [scores[rank] for rank in ids])
    candidates, values = (
        frame[names].to_numpy().ravel() for names in (frame.columns[1 : len(ids) + 1], frame.columns[len(ids) + 1 :])
    )
    is_distance = bool(DISTANCE_WORDS & set(words(re.sub(r"\d", " ", sheet.header[scores[min(scores)]]))))
    lines = {
        "searchId": np.repeat(frame.iloc[:, 0].to_numpy(), len(ids)),
        "candidateRank": np.tile(list(ids), len(frame)),
        "isAssigned": (~(pd.Series(candidates).isin(["", "NA"]) & np.isnan(values))).astype(int).to_numpy(),
        "templateId": candidates,
        "distance" if is_distance else "score": values,
    }
    return sheet_of(sheet.file, sheet.format, lines)
