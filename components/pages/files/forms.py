"""The form of one file, and that of the study as a whole. A field that is left empty shows what was detected."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
from dash import html

from ....analysis.errors import InputError
from ....analysis.reading.formats.file import PART
from ....analysis.reading.formats.folder import Folder
from ....analysis.reading.formats.sheet import Bundle
from ....analysis.reading.spec import (
    LABEL_LAYOUTS,
    NO_COLUMN,
    SCORE_LAYOUTS,
    SIDES,
    FileSpec,
    Place,
    ScoreFile,
    used_columns,
)
from ....analysis.study_file import StudySpec
from ....analysis.wording import listed
from ....server.loading import FileAsRead
from ...tables import Table, as_named
from ...widgets import card, folded, options, table
from .edits import BLANK, TYPE, field_value

ROLES = {"scores": "Scores", "labels": "Labels", "covariates": "Covariates"}
LAYOUTS = {
    "matrix": "A matrix",
    "list": "A list of pairs",
    "embeddings": "Embeddings",
    "candidates": "Candidates, side by side",
    "two_columns": "Mated beside non-mated",
    "one_row": "One row of scores",
    "lfw": "LFW's pairs",
}
TYPES = {
    "number": "Number",
    "decimal_comma": "Number, as 1.234,5",
    "category": "Category",
    "date": "Date",
    "day_first": "Date, day first",
    "month_first": "Date, month first",
    "unused": "Not used",
}
MOST_CHOICES, MOST_TYPED = 500, 100
TEXT, COLUMN, COLUMNS, VALUES = "text", "column", "columns", "values"

# Each key's label, and its kind of field or its choices.
FIELDS: dict[str, tuple[str, str | Mapping[str, str]]] = {
    "algorithm": ("Algorithm", TEXT),
    "partition": ("Partition", TEXT),
    "layout": ("Its form", LAYOUTS),
    "distance": ("Better scores are", {"false": "Higher", "true": "Lower"}),
    "distance_columns": ("Columns where lower is better", COLUMNS),
    "probes": ("Probes are the", {"rows": "Rows", "columns": "Columns"}),
    "probe_column": ("Probe column", COLUMNS),
    "gallery_column": ("Gallery column", COLUMNS),
    "score_column": ("Score columns", COLUMNS),
    "label_column": ("Label column", COLUMN),
    "mated_label": ("Mated label", VALUES),
    "non_mated_label": ("Non-mated label", VALUES),
    "attack_label": ("Attack label", VALUES),
    "probe_subject_column": ("Probe's subject", COLUMN),
    "gallery_subject_column": ("Gallery's subject", COLUMN),
    "algorithm_column": ("Algorithm column", COLUMN),
    "partition_column": ("Partition column", COLUMN),
    "rank_column": ("Rank column", COLUMN),
    "holds": ("Its pairs are", {"mated": "All mated", "non_mated": "All non-mated"}),
    "all_mated": ("Probes whose mate was not returned", {"true": "Have one, and missed it", "false": "Have none"}),
    "metric": ("Compare by", {"cosine": "Cosine", "euclidean": "Euclidean"}),
    "feature_columns": ("Feature columns", COLUMNS),
    "id": ("Id column", COLUMN),
    "subject": ("Subject column", COLUMN),
    "join": ("Joins by", {"id": "Id", "stem": "File stem", "position": "Position", "row_number": "Row numbers"}),
    "side": ("Describes", {"probes": "The probes", "gallery": "The gallery", "both": "Both sides"}),
    "diagonal": (
        "The same id on both sides is",
        {"self": "A sample compared with itself", "mated": "A mated pair", "none": "Not there: these are new searches"},
    ),
    "subject_pattern": ("Subject pattern", TEXT),
    "header": ("The first row is", {"true": "A header", "false": "Data"}),
    "encoding": ("Encoding, if not UTF-8", TEXT),
    "comments": ("Lines that start with #", {"true": "Are comments", "false": "Are data"}),
    "missing": ("Missing or failed is written", VALUES),
    "name": ("Study name", TEXT),
    "accept_equal": ("A score at the threshold is", {"false": "Rejected", "true": "Accepted"}),
}
LABELS = "label_column mated_label non_mated_label attack_label"
SUBJECTS = "probe_subject_column gallery_subject_column"
# The keys that come first, and those under "More".
SHOWN = {
    "matrix": ("algorithm partition layout distance probes", f"probe_column gallery_column {SUBJECTS}"),
    "list": (
        f"algorithm partition layout distance probe_column gallery_column score_column {LABELS}",
        f"{SUBJECTS} algorithm_column partition_column rank_column distance_columns all_mated holds",
    ),
    "embeddings": ("algorithm partition layout metric id subject feature_columns side", ""),
    "candidates": ("algorithm partition layout distance all_mated probe_column gallery_column score_column", ""),
    "two_columns": ("algorithm partition layout distance score_column", ""),
    "covariates": ("id subject join side", "partition"),
}
FOR_ANY = "header encoding comments missing"


@dataclass(frozen=True)
class Fields:
    owner: str  # "file" or "study"
    given: FileSpec | StudySpec
    read: FileAsRead | None = None

    def make(self, key: str, **more: Any) -> Any:
        (label, kind), value = FIELDS[key], field_value(getattr(self.given, key))
        shared = {"id": {self.owner: key}, "label": label, "placeholder": self.placeholder(key), **more}
        if kind == TEXT:
            return dmc.TextInput(value=value or "", **{"debounce": True, **shared})
        if kind == VALUES:
            return dmc.TagsInput(value=value or [], data=[BLANK] if key == "missing" else [], **shared)
        if kind == COLUMNS:
            return dmc.MultiSelect(value=value or [], data=self._columns(value or []), searchable=True, **shared)
        data = self._choices(key, kind) if isinstance(kind, Mapping) else self._columns([value] if value else [])
        return dmc.Select(value=value, data=data, clearable=True, searchable=len(data) > 8, **shared)

    def placeholder(self, key: str) -> str:
        if key.startswith(TYPE):
            column = self.read.columns[int(key.removeprefix(TYPE))] if self.read else ""
            return TYPES[self.read.file.types[column]] if self.read and column in self.read.file.types else ""
        if key not in FIELDS or getattr(self.given, key) is not None:
            return ""
        detected, kind = field_value(getattr(self.read.file, key, None)) if self.read else None, FIELDS[key][1]
        if isinstance(detected, list):
            return listed(detected, 3)
        if isinstance(kind, Mapping):
            return kind.get(str(detected), "Automatic")
        return detected or ("" if kind == TEXT else "Automatic")

    def _choices(self, key: str, labels: Mapping[str, str]) -> list[Any]:
        """The choices of a key that this kind of file can have."""
        is_scores = isinstance(self.given, ScoreFile)
        fitting = {"layout": SCORE_LAYOUTS if is_scores else LABEL_LAYOUTS, "side": SIDES if is_scores else labels}
        return options({value: labels[value] for value in fitting.get(key, labels)})

    def _columns(self, chosen: list[str]) -> list[str]:
        """The columns on offer. A chosen one stays even if the file has lost it, so that it can be taken out."""
        known = [*self.read.columns[:MOST_CHOICES], *self.read.variables] if self.read else []
        return list(dict.fromkeys([*known, *chosen, NO_COLUMN]))


def study_fields(spec: StudySpec) -> list[Any]:
    fields = Fields("study", spec)
    hint = "If no table names the subjects: a regular expression that finds one in an id"
    return [
        fields.make("name", placeholder="As its first algorithm"),
        fields.make("subject_pattern", placeholder="Such as ^([^_]+)_", debounce=400, description=hint),
        html.Div([fields.make("diagonal"), fields.make("accept_equal", placeholder="Rejected")], className="fields"),
    ]


def keys_of(place: Place, file: FileSpec, read: FileAsRead | None) -> tuple[list[str], list[str]]:
    """The keys that the form shows first, and the others. One that is set is always there, so that it can be undone."""
    layout = getattr(read.file if read else file, "layout", None) if place[0] != "covariates" else "covariates"
    first, more = SHOWN.get(layout or "", SHOWN["list"])
    is_text = read is None or read.format in ("text", "workbook")
    others = [
        *more.split(),
        *(FOR_ANY.split() if is_text else ["missing"]),
        *(key for key, value in file if value is not None),
    ]
    keys = [key for key in dict.fromkeys([*first.split(), *others]) if key in FIELDS and key in type(file).model_fields]
    return [key for key in keys if key in first.split()], [key for key in keys if key not in first.split()]


def file_form(spec: StudySpec, place: Place, read: FileAsRead | None, folder: Folder) -> html.Section:
    file = spec.entries[place]
    fields, (first, more) = Fields("file", file, read), keys_of(place, file, read)
    role = dmc.SegmentedControl(id={"file": "role"}, data=options(ROLES), value=place[0], size="xs")
    others = [*map(fields.make, more), *_choice("labels", "Labels from", file, [each.file for each in spec.labels])]
    return card(
        file.file,
        html.Div(
            [*_choice("file", "Which part", file, _siblings(file.file, folder)), *map(fields.make, first)],
            className="fields",
        ),
        folded(
            "More", html.Div(others, className="fields"), is_open=any(getattr(file, key) is not None for key in more)
        ),
        _types(fields, file, read) if read else None,
        folded("First rows", table(Table("", read.corner, *as_named(read.corner))), is_open=True) if read else None,
        actions=[
            role,
            html.Button(
                "Reset", id={"act": "reset", "at": 0}, title="Forget the choices for this file", className="quiet"
            ),
        ],
        name="file",
    )


def _choice(key: str, label: str, file: FileSpec, names: Iterable[str]) -> list[Any]:
    value = getattr(file, key, None)
    names = list(dict.fromkeys([*names, *filter(None, [value])]))
    if key not in type(file).model_fields or len(names) < 2:
        return []
    data = options({name: name.rpartition(PART)[2] for name in names})
    return [dmc.Select(id={"file": key}, label=label, data=data, value=value, placeholder="Automatic")]


def _siblings(name: str, folder: Folder) -> list[str]:
    """The parts of the file that this one is a part of."""
    holder = name.rpartition(PART)[0] or name
    with suppress(InputError):
        if isinstance(bundle := folder.peek(holder), Bundle):
            return [f"{holder}{PART}{part}" for part in bundle.parts]
    return []


def _types(fields: Fields, file: FileSpec, read: FileAsRead) -> Any:
    taken = set(used_columns(read.file)) if getattr(read.file, "layout", None) != "matrix" else set(read.columns)
    typed = [
        (at, name) for at, name in enumerate(read.columns[:MOST_CHOICES]) if name not in taken or name in file.types
    ]
    choices = [
        dmc.Select(
            id={"file": f"{TYPE}{at}"},
            label=name,
            data=options(TYPES),
            value=file.types.get(name),
            placeholder=fields.placeholder(f"{TYPE}{at}"),
            clearable=True,
            size="xs",
        )
        for at, name in typed[:MOST_TYPED]
    ]
    if not choices:
        return None
    return folded("Types of the columns", html.Div(choices, className="fields types"), is_open=bool(file.types))
