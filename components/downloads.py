"""The example files, and the tables behind each card as CSV."""

from flask import Flask, Response, request, send_from_directory

from ..analysis.demo.definition import DATA
from ..analysis.errors import unknown
from ..server.web import download
from .cards import tables_in
from .pages import page_of
from .tables import file_stem, to_csv
from .view import View


def register(server: Flask) -> None:
    server.get("/examples/<name>", endpoint="example")(lambda name: send_from_directory(DATA / "examples", name))
    server.get("/tables/<study_id>/<page>")(_table)


def _table(study_id: str, page: str) -> Response:
    view = View.of(study_id, page, request.query_string.decode(errors="replace"))
    tables = {table.title: table for table in tables_in(page_of(view).tab_of(view).content(view))}
    if (title := request.args.get("table", "")) not in tables:
        raise unknown("table", title, tables)
    prefix = "synthetic-" if view.handle.entry.synthetic else ""
    return download(to_csv(tables[title].frame), f"{prefix}{file_stem(title)}.csv", "text/csv")
