"""Lists that put several scores on one row, turned into a row for each."""

import re

import numpy as np
import pandas as pd

from ..names import SCORE_WORDS, words
from . import hints
from .formats.columnar import sheet_of
from .sheet import Sheet


def lengthened(sheet: Sheet) -> Sheet:
    return _mated_beside_non_mated(sheet) or _candidates(sheet) or sheet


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
    if len(sheet.columns) < 5 or len(sheet.columns) % 2 == 0:
        return None
    probe, *rest = sheet.columns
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
    columns = {
        "searchId": np.repeat(frame.iloc[:, 0].to_numpy(), len(ids)),
        "candidateRank": np.tile(list(ids), len(frame)),
        "isAssigned": (~(pd.Series(candidates).isin(["", "NA"]) & np.isnan(values))).astype(int).to_numpy(),
        "templateId": candidates,
        "score": values,
    }
    return sheet_of(sheet.file, sheet.format, columns)
