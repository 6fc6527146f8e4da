"""The report, with the choices that were made on the other pages."""

from typing import Any
from urllib.parse import urlencode

import dash_mantine_components as dmc
from dash import Dash, html
from flask import Response, request

from ...analysis.errors import InputError
from ...analysis.groups.grouping import groupable
from ...analysis.report_settings import SECTIONS, ReportSettings
from ...server.web import download
from .. import controls
from ..explaining import with_hints
from ..job_status import status
from ..report.document import HTML_FILE
from ..report.job import ReportJob
from ..report.sections import BUILDERS
from ..view import SHOWN, View, local_path
from ..widgets import caption, card, notes
from .page import Page

TEXTS = ("algorithm", "partition", "failures", "set_on", "formula", "method", "partition_by", "distribution")
NUMBERS = ("fmr", "resamples", "replicates", "rank", "decision", "seed")
SWITCHES = ("cohorts", "alone", "lower_is_better")
CONTENTS = (
    "The report is one file that opens offline and prints to PDF. It has these findings with their figures and tables, "
    "the methods, and what is needed to repeat the run. The zip adds every table as CSV."
)


def job(view: View) -> ReportJob:
    given, stored = view.settings, view.handle.spec.report or ReportSettings()
    chosen: dict[str, Any] = {name: view.choice(name) for name in TEXTS if name in given}
    chosen |= {name: given[name] == "yes" for name in SWITCHES if name in given}
    chosen |= {name: view.number(name, getattr(stored, name)) for name in NUMBERS}
    if "sections" in given:
        chosen["sections"] = tuple(name for name in SECTIONS if name in given["sections"].split(","))
    if given.keys() & {"group", "cross"}:
        names = (given.get("group") or next(iter(groupable(view.study)), None), given.get("cross"))
        chosen["groups"] = (" × ".join(dict.fromkeys(filter(None, names))),)
    if f"{SHOWN}condition" in given:
        chosen["condition"] = given[f"{SHOWN}condition"]
    if "quality" in given:
        chosen["quality"] = (given["quality"],)
    if "tail" in given:
        chosen["tail"] = view.number("tail", 0)
    if "bound" in given:
        chosen["bound"] = view.number("bound", 0.0)
    return ReportJob(view.handle, stored.model_copy(update=chosen))


def panel(view: View) -> list[Any]:
    boxes = dmc.Stack([dmc.Checkbox(value=name, label=title) for name, (title, _) in BUILDERS.items()], gap=8, mt=4)
    stored, study = view.handle.spec.report or ReportSettings(), view.study
    sections = dmc.CheckboxGroup(
        boxes,
        id=controls.setting_id("sections", ",".join(stored.sections), redraws_panel=True),
        label="Sections",
        value=list(job(view).settings.sections),
    )
    return [
        sections,
        controls.one_of(view, "algorithm", study.algorithms, default=stored.algorithm),
        controls.one_of(view, "partition", study.partitions, "All partitions", default=stored.partition),
        controls.target_fmr(view, stored.fmr),
        caption(
            "The model, the groups, the condition, the quality measure and the tail are those last chosen on their "
            "pages. The threshold is always set by this target."
        ),
    ]


def content(view: View) -> list[Any]:
    report = job(view)
    if (working := status(report)) is not None:
        return [card("Report", working, caption(CONTENTS))]

    def link(name: str) -> str:
        return local_path(f"/reports/{view.handle.entry.id}/{name}?{urlencode(view.settings)}")

    actions = html.Div(
        [
            html.A("Download the report", href=link("download.html"), download="", className="link-button"),
            html.A("Read it", href=link(HTML_FILE), target="_blank"),
            html.A("Present", href=f"{link(HTML_FILE)}#slide-1", target="_blank"),
            html.A("Tables and study.toml (zip)", href=link("report.zip"), download=""),
        ],
        className="offers",
    )
    found, rows = report.findings(), []
    for section in dict.fromkeys(row["section"] for row in found["findings"]):
        rows += [
            html.Dt(section),
            html.Dd([html.P(with_hints(row["finding"])) for row in found["findings"] if row["section"] == section]),
        ]
    left_out = notes(f"{title} is left out. {reason}" for title, reason in found["left_out"].items())
    return [card("Report", caption(CONTENTS), actions), card("Findings", html.Dl(rows, className="findings"), left_out)]


def _file(study_id: str, name: str) -> Response:
    report = job(View.of(study_id, "report", request.args.to_dict()))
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
