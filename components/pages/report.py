"""The report, with the choices that were made on the other pages."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, html
from flask import Response, request

from ...analysis import report_settings
from ...analysis.covariates.settings import ModelSettings
from ...analysis.declaring import as_tuple
from ...analysis.errors import InputError
from ...analysis.shared_settings import OneAlgorithm, OneTarget
from ...server.web import download
from .. import controls
from ..explaining import with_hints
from ..job_status import status
from ..page import Page
from ..report.document import HTML_FILE
from ..report.job import ReportJob
from ..view import View
from ..widgets import caption, card, notes

OTHERS = (
    "The model, the groups, the tail and all other settings are those last chosen on their pages. If limits are set "
    "under Requirements, the report opens with the verdict."
)
CONTENTS = (
    "The report is one file that opens offline and prints to PDF. It has these findings with their figures and tables, "
    "the methods, and what is needed to repeat the run. The zip adds every table as CSV."
)


def job(view: View) -> ReportJob:
    view.checked(OneTarget)
    keys = {"sections", *report_settings.fields_by_key()}
    return ReportJob(
        view.handle, report_settings.checked({key: view.settings[key] for key in view.settings.keys() & keys})
    )


def panel(view: View) -> list[Any]:
    boxes = [
        dmc.Checkbox(value=name, label=analysis.title)
        for name, analysis in report_settings.SECTIONS.items()
        if analysis is not report_settings.VERDICT
    ]
    sections = dmc.CheckboxGroup(
        dmc.Stack(boxes, gap=8, mt=4),
        id=controls.control_id("sections", "sections", redraws=True),
        label="Sections",
        value=list(as_tuple(view.settings.get("sections", report_settings.USUAL_SECTIONS))),
    )
    errors = controls.control(view, view.usable(ModelSettings), "errors")
    return [sections, errors, *controls.panel(view, OneAlgorithm, OneTarget, report_settings.Cover), caption(OTHERS)]


def content(view: View) -> list[Any]:
    report = job(view)
    if (working := status(view, report)) is not None:
        return [card("Report", working, caption(CONTENTS))]

    def link(name: str) -> str:
        return view.file_link(f"/reports/{view.handle.entry.id}/{name}")

    actions = html.Div(
        [
            html.A("Download the report", href=link("download.html"), download="", className="link-button"),
            html.A("Read it", href=link(HTML_FILE), target="_blank"),
            html.A("Present", href=f"{link(HTML_FILE)}#slide-1", target="_blank"),
            html.A("Tables and study.toml (zip)", href=link("report.zip"), download=""),
        ],
        className="offers",
    )
    written, rows = report.findings(), []
    for section in dict.fromkeys(row["section"] for row in written["findings"]):
        rows += [
            html.Dt(section),
            html.Dd([html.P(with_hints(row["finding"])) for row in written["findings"] if row["section"] == section]),
        ]
    left_out = notes(f"{title} is left out. {reason}" for title, reason in written["left_out"].items())
    return [card("Report", caption(CONTENTS), actions), card("Findings", html.Dl(rows, className="findings"), left_out)]


def _file(study_id: str, name: str) -> Response:
    report = job(View.of(study_id, "report", request.query_string.decode(errors="replace")))
    if not report.is_stored:
        raise InputError("This report is not ready, or the study has changed since. Open the Report page again.")
    if name == HTML_FILE:
        return Response(report.member(HTML_FILE), mimetype="text/html")
    if name == "report.zip":
        return download(report.path.read_bytes(), name, "application/zip")
    return download(report.member(HTML_FILE), HTML_FILE, "text/html")


def register(app: Dash) -> None:
    app.server.get("/reports/<study_id>/<any('report.html', 'download.html', 'report.zip'):name>", endpoint="report")(
        _file
    )


PAGE = Page("Report", content, panel, register=register, job=job)
