"""The frame around every page, and the way from an address to its page."""

import logging
from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, ClientsideFunction, Dash, Input, Output, State, dcc, html

from ..analysis.errors import InputError
from ..server.context import current_user, current_workspace
from ..server.study_jobs import StudyJob
from . import downloads, job_status, provenance, thumbnails
from .explaining import terms_button
from .figures.style import FONT
from .pages import PAGES, page_of, studies
from .pages.files import adding
from .view import View, local_path
from .widgets import empty_state, icon, problem, synthetic_badge

THEME = {
    "fontFamily": FONT,
    "primaryColor": "indigo",
    "primaryShade": {"light": 7, "dark": 7},
    "defaultRadius": "md",
    "components": {"InputWrapper": {"defaultProps": {"inputWrapperOrder": ["label", "input", "description", "error"]}}},
}


def layout(prefix: str) -> Any:
    toggle = dmc.ColorSchemeToggle(
        lightIcon=icon("sun"), darkIcon=icon("moon"), color="gray", **{"aria-label": "Switch between light and dark"}
    )
    brand = dcc.Link(
        [html.Img(src=f"{prefix}/assets/logo.svg", alt=""), "scorelens"], href=f"{prefix}/", className="brand"
    )
    hide = html.Button(icon("panel"), title="Hide or show the settings", className="quiet hide-panel")
    skip = html.Button("Skip to the results", className="skip")
    panel = html.Aside(id="panel", **{"aria-label": "Settings"})  # type: ignore[arg-type]
    return dmc.MantineProvider(
        [
            dcc.Location(id="url", refresh="callback-nav"),
            # The panel follows the address only when its own controls did not change it, and so keeps the focus.
            dcc.Store(id="panel-address"),
            dcc.Store(id="address"),
            dcc.Store(id="detail-address"),
            dcc.Store(id="refresh"),
            html.Header(
                [skip, brand, html.Div(id="navigation"), html.Div(id="account"), hide, toggle], className="top"
            ),
            html.Div([panel, html.Main(id="content", tabIndex=-1)], className="page"),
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
    app.callback(Output("panel", "children"), Input("panel-address", "data"))(_panel)
    current = [State("url", "pathname"), State("url", "search")]
    changes = [Input("address", "data"), Input("detail-address", "data")]
    app.callback(Output("navigation", "children"), *changes, *current)(_navigation)
    app.callback(Output("content", "children"), Input("address", "data"), Input("refresh", "data"), *current)(_content)
    app.callback(Output("detail", "children"), Input("detail-address", "data"), prevent_initial_call=True)(_detail)
    app.callback(Output("account", "children"), Input("account", "id"))(_account)
    downloads.register(app.server)
    provenance.register(app)
    thumbnails.register(app.server)
    job_status.register(app, _job)
    for register_page in (studies.register, adding.register, *(page.register for page in PAGES.values())):
        register_page(app)


def _job(view: View) -> StudyJob:
    if (job := page_of(view).job(view)) is None:
        raise InputError("This page has no job.")
    return job


def _account(_: str) -> Any:
    if not current_workspace().accounts.require_login:
        return None
    leave = html.Button("Log out", title=f"You are {current_user()}", className="quiet")
    return html.Form(leave, action=local_path("/logout"), method="post")


def _navigation(_page_drawn: str, _detail_drawn: str, path: str, query: str | None) -> Any:
    try:
        view = View.at(path + (query or ""))
        current = page_of(view)
    except InputError:
        return None
    tabs = [
        dcc.Link(page.title, href=view.link(slug), className="current" if page is current else "")
        for slug, page in PAGES.items()
        if view.handle.is_ready and page.is_listed(view)
    ]
    entry = view.handle.entry
    badge = synthetic_badge() if entry.synthetic else None
    conditions = " and ".join(map(str, view.handle.spec.filters))
    subset = dcc.Link(f"Subset: {conditions}", href=view.link("data"), title=conditions, className="badge subset")
    name = html.Div(
        [
            dcc.Link(entry.name, href=view.link("manage"), title="Rename, share or export"),
            badge,
            subset if conditions else None,
        ],
        className="study-name",
    )
    return [html.Nav([dcc.Link("Studies", href=local_path("/")), *tabs]), name if view.handle.is_ready else None]


def _panel(address: str) -> Any:
    """If it cannot be drawn, the content says why."""
    controls = _guarded(lambda: page_of(view := View.at(address)).panel(view), lambda _: None)
    return controls and [html.Div(terms_button(controls), className="panel-terms"), *controls]


def _detail(address: str) -> Any:
    return _guarded(lambda: page_of(view := View.at(address)).detail(view), problem)


def _content(last_drawn: str, refresh: object, path: str, query: str | None) -> Any:
    # The address may have gained settings for the detail since the page was last drawn.
    address = path + (query or "")
    if path.rstrip("/") == local_path(""):
        return studies.content()
    try:
        view = View.at(address)
        page = page_of(view)
    except InputError as error:
        return empty_state("Nothing here", str(error), "See your studies", local_path("/"))
    heading = html.H1(page.title, className="unseen")
    unsaved = html.Div(provenance.unsaved_notice(view), id="unsaved")
    has_results = page not in (PAGES["files"], PAGES["manage"])
    caveats = _guarded(lambda: provenance.caveats_above(view), lambda _: None) if has_results else None
    # The key makes the browser draw a new page afresh, and not over the components of the last.
    return html.Div(
        [heading, unsaved, caveats, *_guarded(lambda: page.content(view), lambda message: [problem(message)])],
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
