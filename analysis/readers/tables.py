"""A table of covariates."""

import re
from functools import partial

import pandas as pd

from ..errors import InputError, unknown
from ..study.assembly.table import Table
from . import hints, limits
from .content import Content, Grid
from .file import base_name, stem
from .formats import signature_sets
from .headers import with_header_settled
from .sheet import Sheet
from .spec import CovariateFile
from .values import Locale, Type, is_missing, proposed_type, typed

MOST_JUDGED = 10_000  # distinct values
# Kaldi names a table for its two columns: utt2dur, spk2gender.
KALDI_NAME = re.compile(r"(?:^|[._-])(utt|spk|reco|seg)2([a-z_]+)(?:\.\w+)?$")


def table_sheet(content: Content, file: CovariateFile) -> tuple[Sheet, list[str]]:
    """The sheet, and the names of its columns."""
    if isinstance(content, Grid):
        raise InputError(f"{content.name} is a matrix of numbers, and covariates need a table with named columns.")
    limits.check_columns(content.name, len(content.columns), limits.MAX_TABLE_COLUMNS)
    kaldi = KALDI_NAME.search(base_name(content.name).removesuffix(".gz")) if len(content.columns) == 2 else None
    sheet = with_header_settled(content, False if kaldi and file.header is None else file.header)
    names = list(map(sheet.title, sheet.columns))
    if sheet is not content and len(names) == 2:
        names = list(kaldi.groups()) if kaldi else ["id", stem(content.name)]
    return sheet, names


def read_table(content: Content, file: CovariateFile) -> Table:
    sheet, names = table_sheet(content, file)
    for name in file.types.keys() - set(names):
        raise InputError(f"{sheet.name}: {unknown('column', name, names)}")
    return table_of(
        sheet.name, sheet.read(sheet.columns).set_axis(names, axis=1), sheet.locale, file, default_types(sheet)
    )


def default_types(sheet: Sheet) -> dict[str, Type]:
    return dict.fromkeys(signature_sets.STORAGE_COLUMNS, "unused") if sheet.format == signature_sets.FORMAT else {}


def table_of(name: str, cells: pd.DataFrame, locale: Locale, file: CovariateFile, defaults: dict[str, Type]) -> Table:
    typing = partial(typed, locale=locale, types=defaults | file.types)
    side = None if file.side == "both" else file.side or hints.side(name)
    return Table(name, cells, file.id, file.subject, typing, side, file.join, file.partition)


def proposed_types(content: Content, file: CovariateFile) -> dict[str, Type | None]:
    """None for a column that can be read in two ways."""
    sheet, names = table_sheet(content, file)
    found = {
        name: proposed_type([cell for cell in column.unique()[:MOST_JUDGED] if not is_missing(cell)], sheet.locale)
        for name, (_, column) in zip(names, sheet.read(sheet.columns).items(), strict=True)
    }
    return found | {name: kind for name, kind in default_types(sheet).items() if name in found}
