"""A first guess at what each file is, for the user to confirm or change."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..errors import InputError
from ..names import SCORE_WORDS, names_subject, words
from ..study.study import GBU_ORDER
from . import hints
from .content import Bundle, Content, Grid
from .file import PART, base_name, outer, stem
from .folder import Folder
from .formats import bee, packed, signature_sets
from .grids import is_matrix
from .labels import is_wide
from .list_columns import WhichColumn, find_listing
from .scores import listing_of
from .sheet import Sheet
from .spec import SPEC_FILE, CovariateFile, LabelFile, ScoreFile, StudySpec
from .values import is_number
from .vectors import looks_like_embeddings

Role = Literal["scores", "embeddings", "labels", "covariates"]

# No covariate table of numbers alone is this wide.
SURELY_A_MATRIX = 40


def with_file(spec: StudySpec, name: str, folder: Folder) -> StudySpec:
    """The study with one more file, or with all that an archive or a workbook holds."""
    if inner := spec_within(name, folder):
        return with_signature_sets(inner, folder)
    found = folder.peek(name)
    if not isinstance(found, Bundle):
        return paired(with_role(spec, name, role_of(found), found), folder)
    if not found.belong_together:
        return with_role(spec, name, "scores", None)
    for part in found.main:
        spec = with_file(spec, f"{name}{PART}{part}", folder)
    return spec


def spec_within(name: str, folder: Folder) -> StudySpec | None:
    """An archive's own study.toml, whose paths then lead into the archive."""
    bundle = folder.whole(name)
    if not isinstance(bundle, Bundle) or bundle.format != packed.ZIP:
        return None
    inside = [part for part in bundle.parts if part.rpartition("/")[2] == SPEC_FILE]
    if len(inside) != 1:
        return None
    spec = StudySpec.read(packed.member(bundle.file, inside[0]).path, SPEC_FILE)
    start = f"{name}{PART}{inside[0].removesuffix(SPEC_FILE)}"
    return spec.with_file_names({file: start + file.removeprefix("./") for file in spec.file_names})


def with_signature_sets(spec: StudySpec, folder: Folder) -> StudySpec:
    """A BEE matrix names its signature sets. They are looked for beside it, and nowhere else."""
    tables = {base_name(file.file): file for file in spec.covariates}
    found = []
    for file in spec.scores:
        with suppress(InputError):
            matrix = folder.peek(file.file)
            for name in matrix.described_in if isinstance(matrix, Grid) else ():
                beside = file.file.removesuffix(base_name(file.file)) + name
                if (
                    name
                    and name not in tables
                    and isinstance(table := folder.peek(beside), Sheet)
                    and table.format == signature_sets.FORMAT
                ):
                    found.append(tables.setdefault(name, CovariateFile(file=beside, partition=file.partition)))
    return spec.model_copy(update={"covariates": (*spec.covariates, *found)})


def role_of(content: Content) -> Role:
    if isinstance(content, Grid):
        is_binary = np.isin(np.nan_to_num(content.values[:20, :20]), (-1, 0, 1, bee.MATED, bee.NON_MATED)).all()
        is_mask = (
            content.format == bee.MASK
            or content.values.dtype == bool
            or (is_binary and hints.names_labels(content.name))
        )
        return "labels" if is_mask else "embeddings" if content.is_embeddings else "scores"
    if content.format == signature_sets.FORMAT:
        return "covariates"
    if looks_like_embeddings(content):
        return "embeddings"
    if _is_table_of_samples(content):
        return "covariates"
    try:
        if _is_labels(content):
            return "labels"
        listing = listing_of(content, ScoreFile(file=content.name))
    except WhichColumn:
        return "scores"
    if listing is None:
        return "scores" if _is_score_matrix(content) else "covariates"
    columns, sheet = listing.columns, listing.sheet
    if columns.probe is None and columns.label is None:  # a single column: scores, or the subjects of a matrix's rows
        return "scores" if sheet.holds_fractions(sheet.columns[0]) or hints.holds(sheet.name) else "covariates"
    # An id, a category and a number are a table of samples, in which no id comes twice.
    first = sheet.cells(sheet.columns[0])
    is_table = not listing.knows_sides and columns.label is None and len(set(first)) == len(first)
    return "covariates" if is_table and _is_named_like_a_table(sheet, columns.score) else "scores"


def _is_table_of_samples(sheet: Sheet) -> bool:
    """It has a column of subjects or starts with a sample's id, and has no column of scores."""
    headers = [set(words(name)) for name in sheet.header]
    if len(headers) > SURELY_A_MATRIX or any(said and said <= SCORE_WORDS for said in headers):
        return False
    first = sheet.columns[0]
    starts_with_ids = bool(headers[first]) and headers[first] <= hints.SAMPLE_WORDS - {"label"} and not is_matrix(sheet)
    is_unique = len(set(sheet.cells(first))) == len(sheet.cells(first))
    return any(map(names_subject, sheet.header[1:])) or (
        is_unique and (starts_with_ids or (names_subject(sheet.header[first]) and not is_matrix(sheet)))
    )


def _is_named_like_a_table(sheet: Sheet, number: int | None) -> bool:
    said = set(words(sheet.header[number or 0]))
    return "column" not in said and not said & (SCORE_WORDS | {"result", "value"})


def _is_labels(sheet: Sheet) -> bool:
    if not sheet.head:
        return False
    if is_wide(sheet):
        return all(
            float(cell.replace(",", ".")) in (-1, 0, 1)
            for column in sheet.columns[1:20]
            for cell in filter(is_number, sheet.cells(column))
        )
    listing = find_listing(sheet, LabelFile(file=sheet.name), scored=False)
    if listing is None or listing.columns.score is not None:
        return False
    others = set(listing.sheet.columns) - set(listing.columns.roles.values())
    if any(map(listing.sheet.holds_fractions, listing.sheet.columns)) or (others and listing.columns.label is None):
        return False
    is_named = hints.names_labels(sheet.name) or bool(hints.said_by(sheet.name) & {"pairs", "true"})
    return listing.columns.label is not None or listing.knows_sides or is_named


def _is_score_matrix(sheet: Sheet) -> bool:
    """A table of numbers is a matrix if its headers look like its row ids, and not like the names of covariates."""
    if not is_matrix(sheet):
        return False
    headers = [sheet.header[column] for column in sheet.columns[1:]]
    row_ids = sheet.cells(sheet.columns[0])
    like_ids = [is_number(name) or name in row_ids or re.search(r"\d", name) is not None for name in headers]
    return len(headers) >= SURELY_A_MATRIX or (len(headers) > 1 and all(like_ids))


def with_role(spec: StudySpec, name: str, role: Role, content: Content | None) -> StudySpec:
    """A file such as vendor_good.csv is the algorithm "vendor" on the partition "Good"."""
    title = stem(name) if PART not in name or "." in name.rpartition(PART)[2] else f"{stem(outer(name))} {stem(name)}"
    partitions = [word for word in words(title) if word in GBU_ORDER]
    partition = partitions[0].title() if len(partitions) == 1 else None
    if role == "covariates":
        return spec.model_copy(update={"covariates": (*spec.covariates, CovariateFile(file=name, partition=partition))})
    if role == "labels":
        return spec.model_copy(update={"labels": (*spec.labels, LabelFile(file=name, partition=partition))})
    algorithm = (hints.without(partition, title) if partition else title) or "scores"
    file = ScoreFile(file=name, algorithm=algorithm, partition=partition)
    if role == "embeddings":
        file = file.model_copy(update={"metric": "cosine"})
    elif content is not None and looks_like_embeddings(content):
        file = file.model_copy(update={"probes": "rows"})  # which says that it is a matrix after all
    elif content is not None:
        with suppress(WhichColumn):
            listing = listing_of(content, file)
            distance = content.distance if isinstance(content, Grid) else listing and listing.names_distance
            file = file.model_copy(update={"distance": distance})
    return spec.model_copy(update={"name": spec.name or algorithm, "scores": (*spec.scores, file)})


@dataclass(frozen=True)
class _Halves:
    """One way in which two files make one algorithm."""

    key: str
    half: Callable[[str], str | None]
    shared_name: Callable[[str], str]
    fits: Callable[[Content, ScoreFile], bool]


def _is_unlabelled_list(content: Content, file: ScoreFile) -> bool:
    listing = listing_of(content, file)
    return listing is not None and listing.columns.label is None


HALVES = (
    _Halves(
        "side",
        lambda name: hints.side(name, loosely=True),
        hints.without_side,
        lambda content, file: bool(file.metric) or looks_like_embeddings(content),
    ),
    _Halves("holds", hints.holds, hints.without_holds, _is_unlabelled_list),
)


def paired(spec: StudySpec, folder: Folder) -> StudySpec:
    """Files such as a_genuine and a_impostor, or probe_embeddings and gallery_embeddings, become one algorithm."""
    files = list(spec.scores)
    for way in HALVES:
        groups: dict[Any, dict[str, int]] = {}
        for index, file in enumerate(files):
            if half := getattr(file, way.key) or way.half(file.file):
                groups.setdefault((way.shared_name(file.algorithm or "") or "scores", file.partition), {})[half] = index
        for (algorithm, _), halves in groups.items():
            with suppress(InputError):
                is_open = not all(getattr(files[at], way.key) for at in halves.values())
                if (
                    len(halves) == 2
                    and is_open
                    and all(way.fits(folder.open(files[at].file), files[at]) for at in halves.values())
                ):
                    if spec.name in (files[at].algorithm for at in halves.values()):
                        spec = spec.model_copy(update={"name": algorithm})
                    for half, at in halves.items():
                        files[at] = files[at].model_copy(update={way.key: half, "algorithm": algorithm})
    return spec.model_copy(update={"scores": tuple(files)})
