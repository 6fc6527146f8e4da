"""Files that say which pairs are mated: masks, trials keys and lists of true pairs."""

import numpy as np

from ..arrays import Bools
from ..errors import InputError
from ..study.assembly.labels import Key, Labels, Mask
from ..study.scores import blocks
from ..wording import listed
from .content import Content, Grid
from .formats import bee
from .grids import as_matrix, is_matrix
from .headers import numbers_rows
from .list_columns import find_listing
from .pair_list import read_rows
from .sheet import Sheet
from .spec import LabelFile
from .values import is_number


def is_wide(sheet: Sheet) -> bool:
    """Numbers in more columns than a key has."""
    is_named_key = (
        len(sheet.columns) == 4
        and numbers_rows(sheet, sheet.columns[0])
        and len(sheet.head) > 4
        and not is_number(sheet.header[-1])
    )
    return is_matrix(sheet) and len(sheet.columns) > 3 and not is_named_key


def read_labels(content: Content, file: LabelFile) -> Labels:
    if isinstance(content, Sheet):
        if not is_wide(content) and (listing := find_listing(content, file, scored=False)):
            rows = read_rows(listing)
            probes, gallery, mated = (rows.roles.get(role) for role in ("probe", "gallery", "label"))
            labels = None if mated is None else mated.to_numpy(bool)
            return Key(content.name, probes, gallery, labels, rows.covariates, listing.knows_sides)
        if not is_matrix(content):
            raise InputError(
                f"{content.name} is no mask, trials key or list of true pairs. Its columns are: "
                f"{listed(content.header)}. "
                "If it has the subject of each sample, add it as covariates."
            )
    return _mask(as_matrix(content, file.header))


def _mask(grid: Grid) -> Mask:
    """BEE's bytes, or 1 for mated, 0 or −1 for non-mated and a blank for a cell to leave out."""
    is_bee = grid.format == bee.MASK or (grid.values.dtype == np.uint8 and grid.values.max() > 1)
    mated, compared = [], np.empty(grid.values.shape, bool)
    for rows in blocks(*grid.values.shape):
        block = grid.values[rows]
        is_mated: Bools = block == (bee.MATED if is_bee else 1)
        compared[rows] = is_mated | ((block == bee.NON_MATED) if is_bee else (block == 0) | (block == -1))
        unknown = ~compared[rows] & ((block != bee.IGNORED) if is_bee else ~np.isnan(block))
        if unknown.any():
            row, column = np.argwhere(unknown)[0]
            raise InputError(
                f"{grid.name} is no mask: row {rows.start + row + 1:,}, column {column + 1:,} holds "
                f"{block[row, column]:g}, which says neither mated nor non-mated."
            )
        mated.append(np.argwhere(is_mated) + np.array([rows.start, 0]))
    cells = np.concatenate(mated)
    return Mask(grid.name, cells[:, 0], cells[:, 1], compared, grid.ids)
