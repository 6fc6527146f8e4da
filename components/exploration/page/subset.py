"""Narrowing the study to a subset.

The conditions are saved with it, so every page and command then sees that subset.
"""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, html, no_update

from ....analysis.errors import InputError
from ....analysis.study.columns import columns_of
from ....analysis.study.filters import Filter
from ...view import View
from ...widgets import caption, options, plain_id, problem, remove_button, stack

MOST_LISTED = 5_000
TESTS = {
    "levels": {"=": "is", "!=": "is not"},
    "numbers": {">=": "is at least", ">": "is over", "<=": "is at most", "<": "is under", "=": "is", "!=": "is not"},
}


def form(view: View) -> Any:
    names = sorted(columns_of(view.handle.whole()), key=lambda name: name.startswith(("probe_", "gallery_")))
    conditions = [
        html.Li(
            [
                html.Span(str(condition)),
                remove_button(f"Remove {condition}", id={"unfilter": plain_id(condition)}),
            ]
        )
        for condition in dict.fromkeys(view.handle.spec.filters)
    ]
    if not names or not view.handle.may("edit"):
        return None
    return stack(
        html.Ul(conditions, className="conditions") if conditions else None,
        dmc.Select(
            id="filter-column",
            label="Keep only a subset",
            data=names,
            value=None,  # or, drawn anew, the box would show a choice that it no longer has
            placeholder="Choose a covariate",
            searchable=True,
            allowDeselect=False,
        ),
        html.Div(id="filter-fields", className="stack"),
        html.Div(id="filter-problem"),
        caption("Every page then analyses that subset. Nothing is deleted."),
    )


def _fields(view: View, name: str) -> list[Any]:
    column = columns_of(view.handle.whole())[name].values
    is_number = column.dtype.kind in "iufM"
    tests = TESTS["numbers" if is_number else "levels"]
    test = dmc.Select(
        id={"filter": "test"},
        data=options(tests),
        value=next(iter(tests)),
        allowDeselect=False,
        **{"aria-label": "Comparison"},
    )
    if is_number:
        ends = [
            f"{end:%Y-%m-%d}" if column.dtype.kind == "M" else f"{end:g}"
            for end in column.dropna().agg(["min", "max"]).dropna()
        ]
        values = dmc.TextInput(id={"filter": "values"}, placeholder=" to ".join(ends), **{"aria-label": "Value"})
    else:
        levels = sorted(map(str, column.dropna().unique()))[:MOST_LISTED]
        values = dmc.MultiSelect(
            id={"filter": "values"},
            data=levels,
            placeholder="Choose",
            searchable=True,
            limit=100,
            **{"aria-label": "Values"},
        )
    return [test, values, dmc.Button("Keep this subset", id={"filter": "add"}, variant="default")]


def register(app: Dash) -> None:
    @app.callback(
        Output("filter-fields", "children"),
        Input("filter-column", "value"),
        State("address", "data"),
        prevent_initial_call=True,
    )
    def choose(name: str | None, address: str) -> Any:
        return _fields(View.at(address), name) if name else None

    @app.callback(
        Output("filter-problem", "children"),
        Output("address", "data", allow_duplicate=True),
        Output("panel-address", "data", allow_duplicate=True),
        Input({"filter": ALL}, "n_clicks"),
        Input({"unfilter": ALL}, "n_clicks"),
        State({"filter": ALL}, "value"),
        State("filter-column", "value"),
        State("address", "data"),
        prevent_initial_call=True,
    )
    def change(
        clicks: list[Any], removals: list[Any], entered: list[Any], name: str, address: str
    ) -> tuple[Any, Any, Any]:
        if len(ctx.triggered) != 1 or not ctx.triggered[0]["value"]:
            return no_update, no_update, no_update
        handle = View.at(address).handle
        try:
            if "filter" in ctx.triggered_id:
                test, values = entered[:2]
                values = values if isinstance(values, list) else [values]
                handle.add_filter(Filter(column=name, test=test, values=tuple(filter(None, values))))
            for condition in handle.spec.filters:
                if plain_id(condition) == ctx.triggered_id.get("unfilter"):
                    handle.remove_filter(condition)
        except InputError as error:
            return problem(error), no_update, no_update
        return None, address, address
