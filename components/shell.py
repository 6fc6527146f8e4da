"""The frame around every page, and the way from an address to its page."""

import logging
from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, ClientsideFunction, Dash, Input, Output, State, dcc, html
from flask import Response, request, send_from_directory

from ..analysis.demo.definition import DATA
from ..analysis.errors import InputError, unknown
from .pages import PAGES, studies
from .pages.page import Page
from .tables import to_csv
from .view import View
from .widgets import empty_state, icon, problem, synthetic_badge

THEME = {
    "fontFamily": "Inter, system-ui, -apple-system, Segoe UI, Roboto, sans-serif",
    "primaryColor": "indigo",
    "primaryShade": {"light": 7, "dark": 7},
    "defaultRadius": "md",
}


def layout() -> Any:
    toggle = dmc.ColorSchemeToggle(
        lightIcon=icon("sun"), darkIcon=icon("moon"), color="gray", **{"aria-label": "Switch between light and dark"}
    )
    brand = dcc.Link([html.Img(src="/assets/logo.svg", alt=""), "scorelens"], href="/", className="brand")
    return dmc.MantineProvider(
        [
            dcc.Location(id="url", refresh="callback-nav"),
            # The panel follows the address only when its own controls did not change it, and so keeps the focus.
            dcc.Store(id="panel-address"),
            dcc.Store(id="address"),
            dcc.Store(id="detail-address"),
            dcc.Store(id="refresh"),
            html.Header([brand, html.Div(id="navigation"), toggle], className="top"),
            html.Div([html.Aside(id="panel"), html.Main(id="content")], className="page"),
        ],
        theme=THEME,
        defaultColorScheme="auto",
    )


def register(app: Dash) -> None:
    addresses = [Output(store, "data") for store in ("panel-address", "address", "detail-address")]
    app.clientside_callback(
        ClientsideFunction("address", "route"), *addresses, Input("url", "pathname"), Input("url", "search")
    )
    app.clientside_callback(
        ClientsideFunction("address", "fromControls"), Input({"setting": ALL, "default": ALL, "redraws": ALL}, "value")
    )
    app.callback(Output("navigation", "children"), Input("address", "data"))(_navigation)
    app.callback(Output("panel", "children"), Input("panel-address", "data"))(_panel)
    current = [State("url", "pathname"), State("url", "search")]
    app.callback(Output("content", "children"), Input("address", "data"), Input("refresh", "data"), *current)(_content)
    app.callback(Output("detail", "children"), Input("detail-address", "data"), prevent_initial_call=True)(_detail)
    app.server.get("/examples/<name>", endpoint="example")(lambda name: send_from_directory(DATA / "examples", name))
    app.server.get("/tables/<path:path>")(_table)
    for register_page in (studies.register, *(page.register for page in PAGES.values())):
        register_page(app)


def _page(view: View) -> Page:
    if view.page not in PAGES:
        raise unknown("page", view.page, PAGES)
    return PAGES[view.page if view.handle.is_ready else "files"]


def _navigation(address: str) -> Any:
    try:
        view = View.at(address)
        current = _page(view)
    except InputError:
        return None
    tabs = [
        dcc.Link(page.title, href=view.link(slug), className="current" if page is current else "")
        for slug, page in PAGES.items()
        if view.handle.is_ready
    ]
    entry = view.handle.entry
    badge = synthetic_badge() if entry.synthetic else None
    conditions = " and ".join(map(str, view.handle.spec.filters))
    subset = dcc.Link(f"Subset: {conditions}", href=view.link("data"), title=conditions, className="badge subset")
    name = html.Div(
        [html.Span(entry.name, title=entry.name), badge, subset if conditions else None], className="study-name"
    )
    return [html.Nav([dcc.Link("Studies", href="/"), *tabs]), name if view.handle.is_ready else None]


def _panel(address: str) -> Any:
    """If it cannot be drawn, the content says why."""
    return _guarded(lambda: _page(view := View.at(address)).panel(view), lambda _: None)


def _detail(address: str) -> Any:
    return _guarded(lambda: _page(view := View.at(address)).detail(view), problem)


def _content(last_drawn: str, refresh: object, path: str, query: str | None) -> Any:
    # The address may have gained settings for the detail since the page was last drawn.
    address = path + (query or "")
    if path == "/":
        return studies.content()
    try:
        view = View.at(address)
        page = _page(view)
    except InputError as error:
        return empty_state("Nothing here", str(error), "See your studies", "/")
    heading = html.H1(page.title, className="unseen")
    # The key makes the browser draw a new page afresh, and not over the components of the last.
    return html.Div(
        [heading, *_guarded(lambda: page.content(view), lambda message: [problem(message)])],
        className="stack",
        key=last_drawn,
    )


def _guarded(draw: Callable[[], Any], instead: Callable[[str], Any]) -> Any:
    try:
        return draw()
    except InputError as error:
        return instead(str(error))
    except Exception:
        logging.getLogger(__name__).exception("A page failed")
        return instead("This page could not be drawn. Your study is unharmed, and the server's log has the details.")


def _table(path: str) -> Response:
    view = View.at(f"/{path}?{request.query_string.decode()}")
    tables, name = _page(view).tables, view.settings.get("table", "")
    if name not in tables:
        raise unknown("table", name, tables)
    prefix = "synthetic-" if view.handle.entry.synthetic else ""
    headers = {"Content-Disposition": f"attachment; filename={prefix}{name}.csv"}
    return Response(to_csv(tables[name](view)), mimetype="text/csv", headers=headers)
