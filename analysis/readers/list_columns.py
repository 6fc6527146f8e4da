"""Which column of a list holds what."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from itertools import combinations

from ..errors import InputError, unknown
from ..names import DISTANCE_WORDS, SCORE_WORDS, SUBJECT_WORDS, vocabulary, words
from ..wording import listed
from . import hints
from .headers import has_pandas_header, with_header_settled
from .sheet import Sheet
from .spec import ListFile
from .values import is_number

LABEL_WORDS = vocabulary(
    "label labels lab mated mate genuine target targettype same issame match truth key type class y"
)
MATED = vocabulary("1 1.0 true yes target tgt genuine mated mate same match")
NON_MATED = vocabulary("0 0.0 -1 -1.0 false no nontarget imp impostor imposter nonmated nonmate different nonmatch")
PLAIN_LABELS = vocabulary("nontarget impostor imposter nonmated genuine target mated")
WIDEST_LIST = 200
NO_COLUMN = "(none)"

# Headers that programs write, in lower case. Where a role has several, the first that is there counts.
KNOWN_LAYOUTS: tuple[dict[str, tuple[str, ...]], ...] = (
    # NIST FRVT 1:1 and 1:N
    {"probe": ("veriftempl",), "gallery": ("enrolltempl",), "score": ("simscore",), "error": ("returncode",)},
    {
        "probe": ("searchid",),
        "gallery": ("templateid",),
        "score": ("score", "distance"),
        "error": ("searchretcode",),
        "rank": ("candidaterank",),
        "assigned": ("isassigned",),
        "decision": ("decision",),
    },
    # bob
    {
        "probe": ("probe_template_id", "probe_key", "probe_reference_id"),
        "gallery": ("bio_ref_template_id", "bio_ref_reference_id", "bio_ref_key", "bio_ref_subject_id"),
        "score": ("score",),
        "probe_subject": ("probe_subject_id",),
        "gallery_subject": ("bio_ref_subject_id",),
        "attack": ("probe_attack_type",),
    },
    # NIST SRE
    {"probe": ("segmentid",), "gallery": ("modelid",), "score": ("llr",), "label": ("targettype",)},
)


class WhichColumn(InputError):
    """The file is a list, but some of its columns have yet to be chosen."""


@dataclass(frozen=True)
class ListColumns:
    """The positions of a list's special columns. Any other is a covariate of the pair."""

    probe: int | None = None
    gallery: int | None = None
    score: int | None = None
    label: int | None = None
    probe_subject: int | None = None
    gallery_subject: int | None = None
    algorithm: int | None = None
    partition: int | None = None
    rank: int | None = None
    error: int | None = None  # not 0 where the comparison failed
    assigned: int | None = None  # 0 where a line only fills up a list of candidates
    attack: int | None = None
    decision: int | None = None  # the matcher's own, which is no label and no covariate

    @property
    def roles(self) -> dict[str, int]:
        return {role.name: column for role in fields(self) if (column := getattr(self, role.name)) is not None}

    def swapped(self) -> "ListColumns":
        return replace(
            self,
            probe=self.gallery,
            gallery=self.probe,
            probe_subject=self.gallery_subject,
            gallery_subject=self.probe_subject,
        )


@dataclass(frozen=True)
class Listing:
    sheet: Sheet
    columns: ListColumns
    knows_sides: bool = True  # False where nothing says which of two ids is the probe

    @property
    def may_label_decisions(self) -> bool:
        return self.columns.label is not None and "match" in words(self.sheet.header[self.columns.label])

    @property
    def names_distance(self) -> bool | None:
        score = self.columns.score
        return (score is not None and bool(DISTANCE_WORDS & set(words(self.sheet.header[score])))) or None


def label_key(cell: str) -> str:
    return cell if cell.startswith("-1") else cell.casefold().replace("-", "").replace("_", "").replace(" ", "")


def find_listing(sheet: Sheet, file: ListFile, scored: bool = True) -> Listing | None:
    """None if the sheet is no list. One that is not `scored` is a trials key or a list of true pairs."""
    if len(sheet.columns) > WIDEST_LIST:
        return None
    ids = _id_columns(sheet)
    if file.header is None and _starts_with_data(sheet, ids):
        sheet = sheet.without_header()
    elif len(ids) > 1 or len(sheet.columns) < 3 or file.header is not None or not scored:
        sheet = with_header_settled(sheet, file.header)
    chosen = {role: _named(sheet, getattr(file, f"{role}_column")) for role in ("probe", "gallery", "score", "label")}
    chosen = {role: column for role, column in chosen.items() if column is not None}
    columns = replace(_known_layout(sheet, scored) or _by_headers(sheet), **chosen)
    if file.label_column == NO_COLUMN:
        columns = replace(columns, label=None, decision=columns.label)
    if columns.probe is None and columns.gallery is None:
        columns = _numbered_sides(sheet, columns)
    listing = Listing(sheet, columns)
    if columns.probe is None and columns.gallery is None:
        found = _by_position(sheet, columns, ids, scored)
        if found is None:
            return None
        listing = found
    elif columns.probe is None or columns.gallery is None:
        # One side is known. The other is the only id that is left.
        left = [column for column in ids if column not in columns.roles.values() and sheet.header[column]]
        if len(left) != 1 or (columns.score is None and not chosen.keys() & {"probe", "gallery"}):
            return None
        listing = Listing(sheet, replace(columns, **{"probe" if columns.probe is None else "gallery": left[0]}))
    if scored and listing.columns.score is None:
        listing = replace(listing, columns=replace(listing.columns, score=_only_score(listing)))
    _check_distinct(listing)
    if file.probes == "columns" and not listing.knows_sides:
        return Listing(sheet, listing.columns.swapped())
    return replace(listing, knows_sides=listing.knows_sides or file.probes == "rows")


def _id_columns(sheet: Sheet) -> list[int]:
    """The rows of a matrix would not repeat an id, so whole numbers that repeat in a narrow table are ids."""
    texts = [column for column in sheet.columns if not sheet.holds_numbers(column)]
    starts = [sheet.cells(column) for column in sheet.columns[:2]]
    is_long = 3 <= len(sheet.columns) <= 5 and len(sheet.head) > len(sheet.columns)
    if is_long and (len(set(starts[0])) < len(starts[0]) or (texts and texts[0] != sheet.columns[0])):
        whole = [column for column in sheet.columns[:-1] if all(map(str.isdecimal, sheet.cells(column)))]
        return sorted({*texts, *whole})
    return texts


def _starts_with_data(sheet: Sheet, ids: list[int]) -> bool:
    return (
        len(ids) > 1
        and not has_pandas_header(sheet)
        and any(is_number(sheet.header[column]) for column in sheet.columns)
    )


def _named(sheet: Sheet, name: str | None) -> int | None:
    name = None if name == NO_COLUMN else name
    if name and name not in sheet.header:
        raise InputError(f"{sheet.name}: {unknown('column', name, sheet.header)}")
    return sheet.header.index(name) if name else None


def _known_layout(sheet: Sheet, scored: bool) -> ListColumns | None:
    header = [name.casefold() for name in sheet.header]
    for layout in KNOWN_LAYOUTS:
        found = {role: header.index(name) for role, names in layout.items() for name in names[::-1] if name in header}
        if found.keys() >= {"probe", "gallery", "score" if scored else "probe"}:
            return replace(_by_headers(sheet), **{"label": None, **found})
    return None


def _by_headers(sheet: Sheet) -> ListColumns:
    def only(fits: Callable[[int, set[str]], bool]) -> int | None:
        matches = [column for column in sheet.columns if fits(column, set(words(sheet.header[column])))]
        return matches[0] if len(matches) == 1 else None

    def side(names: set[str]) -> tuple[int | None, int | None]:
        subject = only(
            lambda _, said: (
                bool(said & names and said & SUBJECT_WORDS) and said <= names | SUBJECT_WORDS | hints.SAMPLE_WORDS
            )
        )
        sample = only(
            lambda column, said: column != label and bool(said & names) and said <= names | hints.SAMPLE_WORDS
        )
        return subject if sample is None else sample, subject

    label = only(lambda column, said: _holds_labels(sheet.cells(column), said))
    (probe, probe_subject), (gallery, gallery_subject) = side(hints.PROBE_WORDS), side(hints.GALLERY_WORDS)
    has_subjects = probe_subject is not None and gallery_subject is not None
    return ListColumns(
        probe,
        gallery,
        only(lambda _, said: bool(said - {"y"}) and said <= SCORE_WORDS | {"y"}),
        label,
        probe_subject if has_subjects else None,
        gallery_subject if has_subjects else None,
        algorithm=only(lambda _, said: said == {"algorithm"}),
        partition=only(lambda _, said: said == {"partition"}),
        rank=only(lambda _, said: said - {"candidate"} == {"rank"}),
    )


def _holds_labels(cells: list[str], header_words: set[str]) -> bool:
    values = set(map(label_key, cells))
    is_named = bool(header_words & LABEL_WORDS) and header_words <= LABEL_WORDS | SUBJECT_WORDS | {
        "is",
        "ground",
        "true",
    }
    return bool(values) and values <= MATED | NON_MATED and (bool(values & PLAIN_LABELS) or is_named)


def _by_position(sheet: Sheet, columns: ListColumns, ids: list[int], scored: bool) -> Listing | None:
    """For headers that say nothing, or none."""
    rest = [column for column in sheet.columns if column not in columns.roles.values() and sheet.header[column]]
    is_bare = sheet.header[sheet.columns[0]].startswith("column ") or has_pandas_header(sheet)
    wants_score = scored and columns.score is None
    if columns.label is None and (is_bare or not scored) and len(rest) - wants_score in (1, 3):
        binary = [column for column in rest if _is_binary(sheet, column)]
        # bob's 4 columns start with subjects, which may be 0 and 1 but are then not followed by two ids of text.
        binary = [c for c in binary if c != rest[0] or len(rest) < 4 or not any(map(sheet.holds_numbers, rest[1:3]))]
        if binary and (binary[-1] in (rest[0], rest[-1]) or _follows_two_ids(sheet, rest, binary[-1])):
            columns = replace(columns, label=binary[-1])
            rest.remove(binary[-1])
    if wants_score:
        numbers = [column for column in rest if column not in ids]
        if len(numbers) != 1:
            return None
        columns = replace(columns, score=numbers[0])
        rest.remove(numbers[0])
    if not rest or (columns.label is not None and scored and not is_bare and len(rest) != 2):
        if len(names := [sheet.header[column] for column in rest if column in ids]) > 1 and any(
            len(set(sheet.cells(column))) > 10 for column in rest if column in ids
        ):
            raise WhichColumn(
                f"It is not clear which columns of {sheet.name} hold the probe and the gallery ({listed(names)}). "
                "Choose them on the Files page, or as probe_column and gallery_column in a study.toml."
            )
        return Listing(sheet, columns) if scored or columns.label is not None else None
    if len(rest) == 2 and (not wants_score or set(rest) <= set(ids)):
        # Kaldi's key has the enrolled side first.
        is_kaldi = is_bare and columns.label == sheet.columns[-1] and sheet.cells(columns.label)[0].endswith("target")
        found = replace(columns, probe=rest[0], gallery=rest[1])
        return Listing(sheet, found.swapped() if is_kaldi else found, is_kaldi)
    if is_bare and scored and len(rest) in (3, 4) and columns.score == sheet.columns[-1]:
        # bob: the claimed subject, in 5 columns the model, the real subject, the probe, the score
        subjects = {"gallery_subject": rest[0], "probe_subject": rest[-2]}
        return Listing(sheet, replace(columns, gallery=rest[-3], probe=rest[-1], **subjects))
    return None


def _follows_two_ids(sheet: Sheet, rest: list[int], column: int) -> bool:
    """As SpeechBrain's label does. In bob's 4 columns, equal subjects would not go with a 1."""
    rows = [row for row in sheet.head if len(row) == len(sheet.header)]
    return rest.index(column) == 2 and all(
        label_key(row[column]) in MATED for row in rows if row[rest[0]] == row[rest[1]]
    )


def _numbered_sides(sheet: Sheet, columns: ListColumns) -> ListColumns:
    """Such as image1 and image2, with subject_a and subject_b."""
    found: dict[bool, list[int]] = {}
    header = [name.casefold() for name in sheet.header]
    for column, name in enumerate(header):
        match = re.fullmatch(r"(.*[^\d])1|(.*[\W_])a", name)
        other = match and name[:-1] + ("2" if match[1] else "b")
        said = set(words(name[:-1]))
        if other in header and said and said <= hints.SAMPLE_WORDS | SUBJECT_WORDS:
            found.setdefault(bool(said & SUBJECT_WORDS), [column, header.index(other or "")])
    if not found:
        return columns
    (probe, gallery), subjects = found.get(False) or found[True], found.get(True, [None, None])
    return replace(columns, probe=probe, gallery=gallery, probe_subject=subjects[0], gallery_subject=subjects[1])


def _check_distinct(listing: Listing) -> None:
    roles = [
        (role, column)
        for role, column in listing.columns.roles.items()
        if role in ("probe", "gallery", "score", "label")
    ]
    for (one, column), (other, same) in combinations(roles, 2):
        if column == same:
            raise InputError(
                f"In {listing.sheet.name}, '{listing.sheet.header[column]}' cannot be both the {one} and the "
                f"{other} column."
            )


def _is_binary(sheet: Sheet, column: int) -> bool:
    cells = sheet.cells(column)
    return bool(cells) and set(map(label_key, cells)) <= MATED | NON_MATED


def _only_score(listing: Listing) -> int:
    sheet, taken = listing.sheet, listing.columns.roles.values()
    numbers = [
        column
        for column in sheet.columns
        if column not in taken and sheet.holds_numbers(column) and sheet.header[column]
    ]
    named = [column for column in numbers if SCORE_WORDS & set(words(sheet.header[column]))]
    if len(named or numbers) != 1:
        options = listed(sheet.header[column] for column in named or numbers) or "it has no column of numbers"
        raise WhichColumn(
            f"It is not clear which column of {sheet.name} holds the scores ({options}). "
            "Choose it on the Files page, or as score_column in a study.toml."
        )
    return (named or numbers)[0]
