"""The parts that pages are made of. Users' text only ever goes in as text."""

import json
from collections.abc import Iterable, Mapping
from html import unescape
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import dcc, html

from ..analysis.result import Result, is_on_origin
from ..server.memory import KEPT, remembered
from .explaining import terms_button, with_hints
from .figures import figure
from .figures.style import CONFIG, words_of
from .tables import readable
from .view import View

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


def csv_link(href: str, label: str = "CSV") -> html.A:
    return html.A(label, href=href, download="", title="Download the numbers as CSV")


def figure_card(
    result: Result,
    finding: str,
    table_link: str,
    *below: Any,
    name: str,
    above: Any = None,
    graph_id: str = "",
    **options: Any,
) -> html.Section:
    title, words, drawn = _drawn(result, name, **options)
    pictures = [
        html.Button(kind.upper(), className=f"save-{kind}", title="Download the figure") for kind in ("svg", "png")
    ]
    graph = dcc.Graph(figure=drawn, config=CONFIG, responsive=True, style={"height": "var(--graph-height)"})  # type: ignore[arg-type]
    if graph_id:
        graph.id = graph_id  # type: ignore[attr-defined]
    picture = html.Div(graph, role="img", **{"aria-label": unescape(title)})  # type: ignore[arg-type]
    actions = [*pictures, csv_link(table_link)]
    return card(unescape(title), above, picture, *below, finding=finding, actions=actions, name=name, drawn_words=words)


def _draw(result: Result, name: str, **options: Any) -> tuple[str, str, dict[str, Any]]:
    drawn = figure(result, **options)
    title = drawn.layout.title.text
    # The card shows the title as a heading that wraps; a download gets it back.
    top = 40 if any(note.yref == "paper" for note in drawn.layout.annotations) else 10
    drawn.update_layout(title_text=None, meta={"title": title, "file": name}, margin_t=top)
    return title, words_of(drawn), json.loads(drawn.to_json())


_drawn = remembered(_draw, 4 * KEPT)


def table(frame: pd.DataFrame, leading: tuple[str, list[Any]] | None = None, as_named: bool = False) -> html.Div:
    """`leading` is the header and the components of a first column. `as_named` is for headers that are users' text."""
    columns: list[tuple[str, list[Any], str | None]] = [(*leading, None)] if leading else []
    columns += [
        (column.header, column.cells, "number" if column.numeric else None)
        for column in readable(frame.head(MAX_ROWS), as_named)
    ]
    head = html.Tr([html.Th(with_hints(header), className=kind) for header, _, kind in columns])
    rows = [
        html.Tr([html.Td(cells[row], className=kind) for _, cells, kind in columns])
        for row in range(min(len(frame), MAX_ROWS))
    ]
    cut = html.Caption(f"The first {MAX_ROWS} of {len(frame):,} rows") if len(frame) > MAX_ROWS else None
    return html.Div(html.Table([cut, html.Thead(head), html.Tbody(rows)]), className="table", tabIndex=0)


def table_card(
    title: str,
    frame: pd.DataFrame,
    finding: str,
    table_link: str,
    explanation: str,
    remarks: Iterable[str] = (),
    name: str = "",
    leading: tuple[str, list[Any]] | None = None,
) -> html.Section:
    return card(
        title,
        table(frame, leading),
        caption(explanation),
        notes(remarks),
        finding=finding,
        actions=[csv_link(table_link)],
        name=name,
    )


def caption(text: str) -> html.P:
    return html.P(text, className="caption")


def notes(texts: Iterable[str]) -> html.Ul | None:
    """What is true of the whole study stands once on a page, above all cards."""
    items = [html.Li(text) for text in dict.fromkeys(texts) if not is_on_origin(text)]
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


def detail(content: Any) -> html.Div:
    """The place of a page's `detail`."""
    return html.Div(content, id="detail")


def beside(*cards: Any) -> html.Div:
    return html.Div([card for card in cards if card is not None], className="side-by-side")


def folded(title: str, *children: Any, is_open: bool = False) -> html.Details:
    return html.Details([html.Summary(title), stack(*children)], open=is_open)


def needs_covariates(view: View) -> Any:
    return empty_state(
        "This study has no covariates yet",
        "To learn under which conditions the matcher fails, add a table with a row for each sample or each subject, "
        "and columns such as pose, lighting or age.",
        "Add covariates",
        view.link("files"),
    )
