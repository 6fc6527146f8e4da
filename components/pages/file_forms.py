"""The form for each of a study's files, and the way back from its fields to a study.toml."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
from dash import html

from ...analysis.errors import InputError
from ...analysis.readers.matrix import is_matrix
from ...analysis.readers.pair_list import find_columns
from ...analysis.readers.proposing import as_covariates, as_scores
from ...analysis.readers.sheet import Sheet
from ...analysis.readers.spec import CovariateFile, ScoreFile, StudySpec
from ..widgets import folded, icon, problem

# The fields of the study as a whole belong to no file.
STUDY = ""
LIST_COLUMNS = {
    "probe_column": "Probe",
    "gallery_column": "Gallery",
    "score_column": "Score",
    "label_column": "Mated or not",
}
MAY_BE_A_LIST = 10  # columns
AUTOMATIC = {"placeholder": "Automatic", "clearable": True, "searchable": True}

Fields = Mapping[tuple[str, str], Any]


def field_id(file: str, key: str) -> dict[str, str]:
    return {"file": file, "key": key}


def forms(spec: StudySpec, folder: Path) -> list[Any]:
    files: list[ScoreFile | CovariateFile] = [*spec.score_files(), *spec.covariates]
    fusions = [
        html.Section(html.Header([html.H2(fusion.algorithm), _remove_button(fusion.algorithm)]), className="card file")
        for fusion in spec.fusions
    ]
    return [*(_form(file, folder) for file in files), *fusions]


def _remove_button(name: str) -> html.Button:
    return html.Button(icon("trash"), id={"remove": name}, title=f"Remove {name}", className="quiet")


def study_fields(spec: StudySpec) -> list[Any]:
    diagonals = [
        {"value": "self", "label": "A sample compared with itself"},
        {"value": "mated", "label": "A mated pair"},
    ]
    return [
        _text(STUDY, "name", "Study name", spec.name),
        _text(
            STUDY,
            "subject_pattern",
            "Subject pattern",
            spec.subject_pattern,
            placeholder="Such as ^([^_]+)_",
            debounce=400,
            description="If no table names the subjects: a regular expression that finds one in an id",
        ),
        dmc.Select(
            id=field_id(STUDY, "diagonal"),
            label="Diagonal: the same id on both sides is",
            data=diagonals,
            value=spec.diagonal,
            **AUTOMATIC,
        ),
    ]


def _form(file: ScoreFile | CovariateFile, folder: Path) -> html.Section:
    is_scores = isinstance(file, ScoreFile)
    role = _switch(
        file.file, "role", {"scores": "Scores", "covariates": "Covariates"}, "scores" if is_scores else "covariates"
    )
    remove = _remove_button(file.file)
    body: list[Any]
    try:
        if not (folder / file.file).exists():
            raise InputError("The study.toml names this file. Add it above.")
        sheet = Sheet.open(folder / file.file)
        fields = _score_fields(file, sheet) if isinstance(file, ScoreFile) else _covariate_fields(file, sheet)
        body = [html.Div(fields, className="fields"), folded("First rows", _first_rows(sheet))]
    except InputError as error:
        body = [problem(error)]
    return html.Section([html.Header([icon("file"), html.H2(file.file), role, remove]), *body], className="card file")


def _score_fields(file: ScoreFile, sheet: Sheet) -> list[Any]:
    direction = _switch(
        file.file, "distance", {"higher": "Higher", "lower": "Lower"}, "lower" if file.distance else "higher"
    )
    fields = [
        _text(file.file, "algorithm", "Algorithm", file.algorithm),
        _text(file.file, "partition", "Partition", file.partition, placeholder="None"),
        dmc.InputWrapper(direction, label="Better scores are"),
    ]
    found: dict[str, str] = {}
    with suppress(InputError):
        if listed := find_columns(sheet, file):
            sheet = listed[0]
            found = {
                key: sheet.header[column]
                for key in LIST_COLUMNS
                if (column := getattr(listed[1], key.removesuffix("_column"))) is not None
            }
    if not found:
        probes = _switch(file.file, "probes", {"rows": "Rows", "columns": "Columns"}, file.probes or "rows")
        fields.append(dmc.InputWrapper(probes, label="Probes are the"))
    if found or not is_matrix(sheet) or len(sheet.header) <= MAY_BE_A_LIST:
        fields += [_column(file, sheet, key, f"{label} column", found.get(key)) for key, label in LIST_COLUMNS.items()]
    return fields


def _covariate_fields(file: CovariateFile, sheet: Sheet) -> list[Any]:
    numbers = list(
        dict.fromkeys(
            sheet.header[column] for column in sheet.columns if sheet.holds_numbers(column) and sheet.header[column]
        )
    )
    codes = dmc.MultiSelect(
        id=field_id(file.file, "categorical"),
        label="Numbers that are codes",
        data=numbers[:500],
        value=list(file.categorical),
        placeholder="None",
    )
    return [_column(file, sheet, "id", "Id column"), _column(file, sheet, "subject", "Subject column"), codes]


def _column(file: ScoreFile | CovariateFile, sheet: Sheet, key: str, label: str, found: str | None = None) -> Any:
    names = list(dict.fromkeys(filter(None, sheet.header)))[:500]
    options = AUTOMATIC | ({"placeholder": found} if found else {})
    return dmc.Select(id=field_id(file.file, key), label=label, data=names, value=getattr(file, key), **options)


def _text(file: str, key: str, label: str, value: str | None, **more: Any) -> Any:
    return dmc.TextInput(
        id=field_id(file, key),
        label=label,
        value=value or "",
        inputWrapperOrder=["label", "input", "description"],
        **{"debounce": True, **more},
    )


def _switch(file: str, key: str, options: Mapping[str, str], value: str) -> Any:
    data = [{"value": option, "label": label} for option, label in options.items()]
    return dmc.SegmentedControl(id=field_id(file, key), data=data, value=value, fullWidth=key != "role")


def _first_rows(sheet: Sheet) -> html.Div:
    head = html.Thead(html.Tr([html.Th(cell) for cell in sheet.header[:12]]))
    return html.Div(
        html.Table([head, html.Tbody([html.Tr([html.Td(cell[:80]) for cell in row[:12]]) for row in sheet.head[:4]])]),
        className="table",
    )


def with_fields(spec: StudySpec, fields: Fields) -> StudySpec:
    """The study as the form now describes it. What has no field stays as it is."""

    def given(file: str) -> dict[str, Any]:
        return {
            key: value if isinstance(value, list) else value or None
            for (name, key), value in fields.items()
            if name == file and key != "role"
        }

    scores = []
    for file, effective in zip(spec.scores, spec.score_files(), strict=True):
        values = given(file.file)
        if "distance" in values:
            # "Higher" counts as the user's word only once it was switched back to, so that distances are still noticed.
            values["distance"] = values["distance"] == "lower" or (None if effective.distance is None else False)
        scores.append(file.model_dump() | values)
    covariates = [file.model_dump() | given(file.file) for file in spec.covariates]
    changed = StudySpec.checked(
        "the form", **spec.model_dump() | given(STUDY) | {"scores": scores, "covariates": covariates}
    )
    for name, role in [
        *((file.file, "covariates") for file in spec.scores),
        *((file.file, "scores") for file in spec.covariates),
    ]:
        if fields.get((name, "role")) == role:
            changed = (as_scores if role == "scores" else as_covariates)(changed.with_file_names({name: None}), name)
    return changed
