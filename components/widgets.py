"""The parts that pages are made of. Users' text only ever goes in as text."""

from collections.abc import Iterable, Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from ..analysis.notes import Hint, Note, OnStudy
from .explaining import terms_button, with_hints
from .tables import Table

MAX_ROWS = 200


def icon(name: str) -> html.Span:
    return html.Span(className=f"icon icon-{name}")


def synthetic_badge() -> html.Span:
    return html.Span("Synthetic", className="badge")


def card(
    title: str, *children: Any, finding: str = "", actions: Iterable[Any] = (), name: str = "", drawn_words: str = ""
) -> html.Section:
    """`drawn_words` are those of a figure or a grid, whose terms are explained too."""
    terms = terms_button(title, finding, drawn_words, children)
    heading = html.Header([html.H2(title), html.Div([terms, *actions], className="actions")])
    sentence = html.P(with_hints(finding), className="finding") if finding else None
    return html.Section([heading, sentence, *children], className=f"card {name}")


def options(labels: Mapping[str, str]) -> list[dict[str, str]]:
    """For a list or a switch, from each value's label."""
    return [{"value": value, "label": label} for value, label in labels.items()]


def plain_id(named: object) -> str:
    """Stands for users' text in a component's id. Dash does not find an id again that has more than ASCII in it."""
    return str(named).encode().hex()


def remove_button(title: str, **more: Any) -> html.Button:
    return html.Button(icon("trash"), title=title, className="quiet", **more)


def table(shown: Table, leading: tuple[str, list[Any]] | None = None) -> html.Div:
    """`leading` is the header and the components of a first column."""
    columns: list[tuple[str, list[Any], str | None]] = [(*leading, None)] if leading else []
    columns += [
        (column.header, column.cells, "number" if column.numeric else None) for column in shown.readable(MAX_ROWS)
    ]
    count = len(shown.frame)
    head = html.Tr([html.Th(with_hints(header), className=kind) for header, _, kind in columns])
    rows = [
        html.Tr([html.Td(cells[row], className=kind) for _, cells, kind in columns])
        for row in range(min(count, MAX_ROWS))
    ]
    cut = html.Caption(f"The first {MAX_ROWS} of {count:,} rows") if count > MAX_ROWS else None
    return html.Div(html.Table([cut, html.Thead(head), html.Tbody(rows)]), className="table", tabIndex=0)


def caption(text: str) -> html.P:
    return html.P(text, className="caption")


def notes(texts: Iterable[str]) -> html.Ul | None:
    """A list of notes, without those on the whole study, which stand once above all cards."""
    own = [
        Note(text.statement, text.examples) if isinstance(text, Hint) else text
        for text in texts
        if not isinstance(text, OnStudy)
    ]
    items = [html.Li(text) for text in dict.fromkeys(own)]
    return html.Ul(items, className="notes") if items else None


def problem(message: object) -> Any:
    return dmc.Alert(str(message), color="red", icon=icon("alert"), className="problem")


def empty_state(title: str, message: str, action: str = "", href: str = "") -> html.Div:
    button = dcc.Link(action, href=href, className="link-button") if action else None
    return html.Div([html.H2(title), html.P(with_hints(message)), button], className="card empty")


def stack(*children: Any) -> html.Div:
    return html.Div(list(children), className="stack")


def section(title: str, *choices: Any) -> html.Div:
    return html.Div([html.H2(title), terms_button(choices), *choices], className="section")


def folded(title: str, *children: Any, is_open: bool = False) -> html.Details:
    return html.Details([html.Summary(title), stack(*children)], open=is_open)
