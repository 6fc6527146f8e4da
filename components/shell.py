"""The frame around every page, and the way from an address to its page."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, ClientsideFunction, Dash, Input, Output, State, dcc, html

from ..analysis.errors import InputError, Lacking
from ..server.study_jobs import StudyJob
from ..server.turns import Cancelled
from . import account, downloads, job_status, provenance, thumbnails
from .cards import Detail, drawn
from .explaining import terms_button
from .pages import PAGES, page_of, studies
from .pages.files import adding
from .plotting import FONT
from .view import WHOLE, View, as_query, local_path
from .widgets import empty_state, icon, problem, stack, synthetic_badge

STALE = "The panel has changes that are not applied yet. What is shown here is from before them."
FAILED = "This page could not be drawn. Your study is unharmed, and the server's log has the details."
THEME = {
    "fontFamily": FONT,
    "primaryColor": "indigo",
    "primaryShade": {"light": 7, "dark": 7},
    "defaultRadius": "md",
    "components": {"InputWrapper": {"defaultProps": {"inputWrapperOrder": ["label", "input", "description", "error"]}}},
}


class NotDrawn(InputError):
    """The work for a page was cancelled."""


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
            dcc.Store(id="chosen"),  # what a control has just changed, for the server to save
            dcc.Store(id="faults"),  # the message of a bad value, by its setting
            dcc.Store(id="pending", data={}),  # what the panel keeps while it is drawn anew
            html.Span(id="not-applied", hidden=True),  # while it is not hidden, the page says that it is stale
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
        ClientsideFunction("address", "fromControls"), Input({"setting": ALL, "field": ALL, "redraws": ALL}, "value")
    )
    app.clientside_callback(ClientsideFunction("address", "mark"), Input("faults", "data"), Input("panel", "children"))
    app.callback(Input("chosen", "data"), prevent_initial_call=True)(_save)
    app.callback(Output("panel", "children"), Input("panel-address", "data"), State("pending", "data"))(_panel)
    current = [State("url", "pathname"), State("url", "search")]
    changes = [Input("address", "data"), Input("detail-address", "data")]
    app.callback(Output("navigation", "children"), *changes, *current)(_navigation)
    content = [Output("content", "children"), Output("faults", "data")]
    app.callback(*content, Input("address", "data"), Input("refresh", "data"), *current)(_content)
    app.callback(Output("detail", "children"), Input("detail-address", "data"), prevent_initial_call=True)(_detail)
    app.callback(Output("account", "children"), Input("account", "id"))(account.logged_in)
    downloads.register(app.server)
    provenance.register(app)
    thumbnails.register(app.server)
    job_status.register(app, job_of)
    parts = [part for page in PAGES.values() for part in (page, *page.tabs.values())]
    for register_page in (studies.register, adding.register, *(part.register for part in parts)):
        register_page(app)


def job_of(view: View) -> StudyJob:
    """The job that the status bar of this page follows."""
    if (job := page_of(view).tab_of(view).job(view)) is None:
        raise InputError("This page has no job.")
    return job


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
    whole: dict[str, Any] = {"data-settings": _guarded(lambda: as_query({**view.own, **WHOLE}), lambda _: "")}
    return [
        html.Nav([dcc.Link("Studies", href=local_path("/")), *tabs], **whole),
        name if view.handle.is_ready else None,
    ]


def _save(chosen: str) -> None:
    """Save what a control has changed. `chosen` is the new address, a #, and the keys that have changed."""
    address, _, keys = chosen.partition("#")
    with suppress(InputError):  # the page says why
        view = View.at(address)
        view.save({key: view.address.get(key) for key in keys.split()})


def _panel(address: str, pending: dict[str, Any]) -> Any:
    """The controls. If they cannot be drawn, the content says why."""

    def draw() -> Any:
        said = pending.get("said", {})
        view = replace(View.at(address), pending=pending | (said if said.get("address") == address else {}))
        return page_of(view).tab_of(view).panel(view)

    controls = _guarded(draw, lambda _: None)
    return controls and [html.Div(terms_button(controls), className="panel-terms"), *controls]


def _detail(address: str) -> Any:
    def draw() -> Any:
        view = View.at(address)
        parts = (part.parts for part in page_of(view).tab_of(view).content(view) if isinstance(part, Detail))
        return stack(*drawn(view, next(parts, ())))

    return _guarded(draw, problem)


def _content(last_drawn: str, refresh: object, path: str, query: str | None) -> tuple[Any, dict[str, str]]:
    """The page, and the message for the control whose value is at fault, if any is."""
    if path.rstrip("/") == local_path(""):
        return studies.content(), {}
    try:
        # The address may have gained settings for the detail since the page was last drawn.
        view = View.at(path + (query or ""))
        page = page_of(view)
    except InputError as error:
        return empty_state("Nothing here", str(error), "See your studies", local_path("/")), {}
    faults = {}

    def instead(error: InputError) -> list[Any]:
        if isinstance(error, NotDrawn):
            # A plain link loads the whole page anew, and so the panel too.
            again = html.A("Run it again", href=path + (query or ""), className="link-button")
            return [html.Div([html.H2(str(error)), again], className="card empty")]
        if isinstance(error, Lacking):
            return [empty_state("Nothing to show here yet", str(error), "Add files", view.link("files"))]
        faults.update({error.setting: str(error)} if error.setting else {})
        return [problem(error)]

    content = _guarded(lambda: drawn(view, page.tab_of(view).content(view)), instead)
    has_results = page not in (PAGES["files"], PAGES["manage"])
    above = [
        html.H1(page.title, className="unseen"),
        html.Div(provenance.unsaved_notice(view), id="unsaved"),
        _guarded(lambda: provenance.caveats_above(view), lambda _: None) if has_results else None,
        html.Div(STALE, className="stale", role="status"),
    ]
    # The key makes the browser draw a new page afresh, and not over the components of the last.
    return html.Div([*above, *page.framed(view, content)], className="stack", key=last_drawn), faults


def _guarded(draw: Callable[[], Any], instead: Callable[[InputError], Any]) -> Any:
    try:
        return draw()
    except InputError as error:
        return instead(error)
    except Cancelled as stopped:
        return instead(NotDrawn(stopped))
    except Exception:
        logging.getLogger(__name__).exception("A page failed")
        return instead(InputError(FAILED))
