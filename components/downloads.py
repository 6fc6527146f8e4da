"""The example files, and the tables behind each card as CSV."""

from flask import Flask, Response, request, send_from_directory

from ..analysis.demo.definition import DATA
from ..analysis.errors import unknown
from ..server.web import download
from .pages import page_of
from .tables import to_csv
from .view import View


def register(server: Flask) -> None:
    server.get("/examples/<name>", endpoint="example")(lambda name: send_from_directory(DATA / "examples", name))
    server.get("/tables/<study_id>/<page>")(_table)


def _table(study_id: str, page: str) -> Response:
    view = View.of(study_id, page, request.args.to_dict())
    tables, name = page_of(view).tables, view.settings.get("table", "")
    if name not in tables:
        raise unknown("table", name, tables)
    prefix = "synthetic-" if view.handle.entry.synthetic else ""
    return download(to_csv(tables[name](view)), f"{prefix}{name}.csv", "text/csv")
