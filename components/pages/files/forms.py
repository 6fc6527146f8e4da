"""The form for each of a study's files."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import dash_mantine_components as dmc
from dash import html

from ....analysis.errors import InputError
from ....analysis.readers.content import Bundle, Content
from ....analysis.readers.describing import first_cells
from ....analysis.readers.file import PART, outer
from ....analysis.readers.folder import Folder
from ....analysis.readers.list_columns import NO_COLUMN, Listing, WhichColumn, find_listing
from ....analysis.readers.scores import holds_embeddings, listing_of
from ....analysis.readers.sheet import Sheet
from ....analysis.readers.spec import AnyFile, CovariateFile, LabelFile, ListFile, ScoreFile, StudySpec
from ....analysis.readers.tables import proposed_types, table_sheet
from ...explaining import terms_button
from ...widgets import folded, icon, options, problem, remove_button
from .entered import STUDY, TYPE, additions, entries, role

ROLES = {"scores": "Scores", "embeddings": "Embeddings", "labels": "Labels", "covariates": "Covariates"}
LIST_COLUMNS = {"probe": "Probe", "gallery": "Gallery", "score": "Score", "label": "Mated or not"}
TYPES = {
    "number": "Number",
    "decimal_comma": "Number, as 1.234,5",
    "category": "Category",
    "date": "Date",
    "day_first": "Date, day first",
    "month_first": "Date, month first",
    "unused": "Not used",
}
MAY_BE_A_LIST = 10  # columns
MOST_CHOICES, MOST_TYPED = 500, 100


def forms(spec: StudySpec, folder: Folder) -> list[Any]:
    added = [
        html.Section(html.Header([html.H2(name), _remove_button(name)]), className="card file")
        for name in additions(spec)
    ]
    return [*(_form(Fields(key), file, spec, folder) for key, file in entries(spec).items()), *added]


class Fields:
    """Makes the fields of one file, or of the study as a whole."""

    def __init__(self, owner: str) -> None:
        self.owner = owner

    def text(self, key: str, label: str, value: str | None, **more: Any) -> Any:
        return dmc.TextInput(id=self._id(key), label=label, value=value or "", **{"debounce": True, **more})

    def switch(self, key: str, label: str | None, labels: Mapping[str, str], value: str) -> Any:
        size = {"fullWidth": True} if label else {"size": "xs"}
        switch = dmc.SegmentedControl(id=self._id(key), data=options(labels), value=value, **size)
        return dmc.InputWrapper(switch, label=label) if label else switch

    def choice(
        self,
        key: str,
        label: str,
        labels: Mapping[str, str],
        value: str | None,
        proposed: str | None = None,
        **more: Any,
    ) -> Any:
        """Left empty, it shows what is proposed."""
        shown = {"placeholder": proposed or "Automatic", "clearable": True, "searchable": len(labels) > 8}
        return dmc.Select(id=self._id(key), label=label, data=options(labels), value=value, **shown, **more)

    def _id(self, key: str) -> dict[str, str]:
        return {"file": self.owner, "key": key}


def _as_options(names: list[str]) -> dict[str, str]:
    return {name: name for name in names[:MOST_CHOICES] if name}


def _remove_button(name: str) -> html.Button:
    return remove_button(f"Remove {name}", id={"remove": name})


def study_fields(spec: StudySpec) -> list[Any]:
    fields = Fields(STUDY)
    hint = "If no table names the subjects: a regular expression that finds one in an id"
    diagonals = {"self": "A sample compared with itself", "mated": "A mated pair"}
    return [
        fields.text("name", "Study name", spec.name),
        fields.text(
            "subject_pattern",
            "Subject pattern",
            spec.subject_pattern,
            placeholder="Such as ^([^_]+)_",
            debounce=400,
            description=hint,
        ),
        fields.choice("diagonal", "Diagonal: the same id on both sides is", diagonals, spec.diagonal),
    ]


def _form(fields: Fields, file: AnyFile, spec: StudySpec, folder: Folder) -> html.Section:
    body: list[Any] = []
    try:
        if not (folder.path / outer(file.file)).exists():
            raise InputError("The study.toml names this file. Add it above.")
        body += _part_choice(fields, file, folder)
        if not isinstance(content := folder.peek(file.file), Bundle):
            body += (
                _covariate_fields(fields, file, content)
                if isinstance(file, CovariateFile)
                else _score_fields(fields, file, content, spec)
            )
    except InputError as error:
        body.append(problem(error))
    header = [
        icon("file"),
        html.H2(file.file),
        terms_button(list(ROLES.values()), body),
        fields.switch("role", None, ROLES, role(file, folder)),
        _remove_button(fields.owner),
    ]
    return html.Section([html.Header(header), *body], className="card file")


def _part_choice(fields: Fields, file: AnyFile, folder: Folder) -> list[Any]:
    """For a file of several matrices, of which only one is meant."""
    holder = folder.peek(file.file)
    if not isinstance(holder, Bundle) and PART in file.file:
        holder = folder.whole(file.file.rpartition(PART)[0])
    if not isinstance(holder, Bundle) or holder.belong_together:
        return []
    chosen = (
        file.file.rpartition(PART)[2]
        if holder is not folder.peek(file.file) and file.file != holder.file.name
        else None
    )
    parts = {f"{holder.file.name}{PART}{name}": name for name in holder.main}
    return [fields.choice("file", "Which variable", parts, chosen and file.file, "Choose one", error=chosen is None)]


def _score_fields(fields: Fields, file: ScoreFile | LabelFile, content: Content, spec: StudySpec) -> list[Any]:
    main, more = [fields.text("partition", "Partition", file.partition, placeholder="None")], []
    listing, is_list = None, False
    try:
        if isinstance(file, ScoreFile):
            listing = listing_of(content, file)
        elif isinstance(content, Sheet):
            listing = find_listing(content, file, scored=False)
    except WhichColumn:
        is_list = True
    except InputError:
        pass  # the summary says what is wrong, and the fields must be there to mend it
    if isinstance(file, ScoreFile):
        main = [
            fields.text("algorithm", "Algorithm", file.algorithm),
            *main,
            *_how_scored(fields, file, content, listing),
        ]
        if len(spec.labels) > 1 or file.labels:
            names = [*(labels.file for labels in spec.labels), file.labels or ""]
            more.append(fields.choice("labels", "Labels from", _as_options(names), file.labels))
    if isinstance(content, Sheet) and not (isinstance(file, ScoreFile) and holds_embeddings(content, file)):
        columns = (
            _list_fields(fields, file, listing, content, spec)
            if listing or is_list or len(content.header) <= MAY_BE_A_LIST
            else []
        )
        (main if listing or is_list else more).extend(columns)
    return _laid_out(main, [*more, *_header_choice(fields, file, content)], listing.sheet if listing else content)


def _how_scored(fields: Fields, file: ScoreFile, content: Content, listing: Listing | None) -> list[Any]:
    if holds_embeddings(content, file):
        sides = {"probes": "Probes", "gallery": "Gallery"}
        return [
            fields.switch(
                "metric", "Compare by", {"cosine": "Cosine", "euclidean": "Euclidean"}, file.metric or "cosine"
            ),
            fields.choice("side", "These are the", sides, file.side, "Both: all against all"),
        ]
    direction = fields.switch(
        "distance", "Better scores are", {"higher": "Higher", "lower": "Lower"}, "lower" if file.distance else "higher"
    )
    found = [] if file.holds == "non_mated" else [direction]
    if listing is None:
        found.append(
            fields.switch("probes", "Probes are the", {"rows": "Rows", "columns": "Columns"}, file.probes or "rows")
        )
    elif listing.columns.label is None:
        found.append(
            fields.choice(
                "holds",
                "It holds",
                {"mated": "Only mated pairs", "non_mated": "Only non-mated pairs"},
                file.holds,
                "Both kinds",
            )
        )
    return found


def _list_fields(fields: Fields, file: ListFile, listing: Listing | None, content: Sheet, spec: StudySpec) -> list[Any]:
    sheet, found = (listing.sheet, listing.columns.roles) if listing else (content, {})
    if len(sheet.columns) == 1:
        return []
    proposed = {key: sheet.header[found[key]] if key in found else "None" for key in LIST_COLUMNS if listing}
    if listing and not listing.knows_sides and spec.labels and isinstance(file, ScoreFile):
        proposed |= dict.fromkeys(("probe", "gallery"), "As in the labels")
    return [
        fields.choice(
            f"{key}_column",
            f"{label} column",
            _as_options([NO_COLUMN] * (key == "label") + sheet.header),
            getattr(file, f"{key}_column"),
            proposed.get(key),
        )
        for key, label in LIST_COLUMNS.items()
        if key != "score" or isinstance(file, ScoreFile)
    ]


def _covariate_fields(fields: Fields, file: CovariateFile, content: Content) -> list[Any]:
    sheet, names = table_sheet(content, file)
    columns = _as_options(names)
    main = [
        fields.choice("id", "Id column", columns, file.id),
        fields.choice("subject", "Subject column", columns, file.subject),
        fields.choice("join", "Joins by", {"id": "Id", "stem": "File stem", "position": "Position"}, file.join),
        fields.choice(
            "side", "Describes", {"probes": "The probes", "gallery": "The gallery", "both": "Both sides"}, file.side
        ),
    ]
    more = [
        fields.text("partition", "Partition", file.partition, placeholder="All"),
        *_header_choice(fields, file, content),
    ]
    proposed = {}
    with suppress(InputError):
        proposed = dict(list(proposed_types(content, file).items())[:MOST_TYPED])
    is_open = any(kind is None and name not in file.types for name, kind in proposed.items())
    types = [
        fields.choice(
            TYPE + name,
            name,
            TYPES,
            file.types.get(name),
            TYPES[kind] if kind else "Please choose",
            size="xs",
            error=not kind and name not in file.types,
        )
        for name, kind in proposed.items()
    ]
    fields_and_rows = _laid_out(main, more, sheet)
    joined = html.P(id={"joined": sheet.name, "owner": fields.owner}, className="caption joined")
    return [
        fields_and_rows[0],
        joined,
        folded("Types of the columns", html.Div(types, className="fields types"), is_open=is_open),
        *fields_and_rows[1:],
    ]


def _header_choice(fields: Fields, file: AnyFile, content: Content) -> list[Any]:
    if not isinstance(content, Sheet) or not content.header_may_be_data:
        return []
    value = None if file.header is None else "yes" if file.header else "no"
    return [fields.choice("header", "The first row is", {"yes": "A header", "no": "Data"}, value)]


def _laid_out(main: list[Any], more: list[Any], content: Content) -> list[Any]:
    header, rows = first_cells(content)
    head = html.Thead(html.Tr(list(map(html.Th, header))))
    corner = html.Div(
        html.Table([head, html.Tbody([html.Tr(list(map(html.Td, row))) for row in rows])]),
        className="table",
        tabIndex=0,
    )
    title = f"First rows of this {content.format}" if content.format != "text" else "First rows"
    return [
        html.Div(main, className="fields"),
        folded(title, corner, html.Div(more, className="fields") if more else None),
    ]
