"""Renaming, sharing and exporting a study."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, html, no_update

from ...analysis.errors import InputError
from ...server.context import current_workspace
from ..page import Page
from ..view import View, local_path
from ..widgets import caption, card, options, plain_id, problem, remove_button, stack

RIGHTS = {"read": "May read", "edit": "May edit"}
SHARING = (
    "Those who may read see every page and can download all the data. Those who may edit can also change the files and "
    "the subset. Only you can share or delete the study."
)


def content(view: View) -> list[Any]:
    handle = view.handle
    name = html.Div(
        [
            dmc.TextInput(id={"manage": "name"}, value=handle.entry.name, **{"aria-label": "Study name"}),
            dmc.Button("Rename", id={"manage": "rename"}, variant="default"),
        ],
        className="row",
    )
    export = html.A(
        "Download the archive",
        href=local_path(f"/api/studies/{handle.entry.id}/study.zip"),
        download="",
        className="link-button",
    )
    cards = [
        html.Div(id="manage-problem"),
        card("Name", name) if handle.may("edit") else None,
        _sharing(view) if current_workspace().accounts.require_login else None,
        card(
            "Export",
            caption("One zip with the files and all choices. Drop it on the first screen of any scorelens to open it."),
            html.Div(export, className="offers"),
        ),
    ]
    return [html.Div(stack(*cards), className="narrow")]


def _sharing(view: View) -> Any:
    handle = view.handle
    if not handle.may("own"):
        return card(
            "Sharing", finding=f"{handle.entry.owner} has shared this study with you. You may {handle.entry.may} it."
        )
    shares = [
        html.Li(
            [
                html.Span(f"{user} may {may}"),
                remove_button(f"Stop sharing with {user}", id={"unshare": plain_id(user)}),
            ]
        )
        for user, may in handle.shares.items()
    ]
    others = [name for name in current_workspace().accounts.names if name != handle.user]
    form = [
        dmc.Select(
            id={"manage": "user"},
            data=others,
            value=None,  # or, drawn anew, the box would show a choice that it no longer has
            placeholder="Choose an account",
            searchable=True,
            allowDeselect=False,
            **{"aria-label": "Account"},
        ),
        dmc.SegmentedControl(id={"manage": "may"}, data=options(RIGHTS), value="read"),
        dmc.Button("Share", id={"manage": "share"}, variant="default"),
    ]
    listing = html.Ul(shares, className="conditions") if shares else None
    return card(
        "Sharing",
        listing,
        html.Div(form, className="row"),
        caption(SHARING),
        finding="" if shares else "Only you can see this study.",
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("manage-problem", "children"),
        Output("address", "data", allow_duplicate=True),
        Input({"manage": ALL}, "n_clicks"),
        Input({"unshare": ALL}, "n_clicks"),
        State({"manage": ALL}, "value"),
        State("address", "data"),
        prevent_initial_call=True,
    )
    def change(clicks: list[Any], removals: list[Any], values: list[Any], address: str) -> tuple[Any, Any]:
        if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"]:
            return no_update, no_update
        handle = View.at(address).handle
        entered = {field["id"]["manage"]: field.get("value") or "" for field in ctx.states_list[0]}
        try:
            if "unshare" in ctx.triggered_id:
                for user in handle.shares:
                    if plain_id(user) == ctx.triggered_id["unshare"]:
                        handle.share(user, None)
            elif ctx.triggered_id["manage"] == "rename":
                handle.rename(entered["name"])
            elif not entered["user"]:
                raise InputError("Choose the account to share the study with.")
            else:
                handle.share(current_workspace().accounts.find(entered["user"]), entered["may"])
        except InputError as error:
            return problem(error), no_update
        return None, address


PAGE = Page("Manage", content, register=register, is_listed=lambda view: False)
