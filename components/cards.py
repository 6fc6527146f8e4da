"""Exhibits as the cards of a page."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import unescape
from itertools import groupby
from typing import Any

from dash import dcc, html

from ..analysis.result import Result
from .exhibit import Exhibit
from .plotting import CONFIG, figure, words_of
from .tables import Table
from .view import View
from .widgets import caption, card, folded, notes, stack, table


@dataclass(frozen=True, eq=False)
class Card:
    """An exhibit with what only a page has."""

    exhibit: Exhibit
    above: Any = None
    below: Any = None
    actions: Sequence[Any] = ()
    leading: tuple[str, list[Any]] | None = None  # a first column for its table
    body: Any = None  # in place of its figure and tables
    graph_id: str = ""  # for a callback that follows its figure


@dataclass(frozen=True, eq=False)
class Detail:
    """The parts that `show_` settings choose, such as one probe's fit. They are drawn again without the rest."""

    parts: Sequence[Any]
    is_narrow: bool = False


# What a page's content is a list of: an Exhibit, a Card, one Detail at most, or any component.
Part = Any


def drawn(view: View, parts: Iterable[Part]) -> list[Any]:
    """The parts as components, with each two narrow ones side by side."""
    rows: list[Any] = []
    for is_narrow, run in groupby((part for part in parts if part is not None), _is_narrow):
        components = [_component(view, part) for part in run]
        pairs = (components[start : start + 2] for start in range(0, len(components), 2))
        rows += [html.Div(pair, className="side-by-side") for pair in pairs] if is_narrow else components
    return rows


def tables_in(parts: Iterable[Part]) -> Iterator[Table]:
    for part in parts:
        if isinstance(part, Detail):
            yield from tables_in(part.parts)
        elif isinstance(part, Card | Exhibit):
            yield from _as_card(part).exhibit.tables


def _as_card(part: Card | Exhibit) -> Card:
    return part if isinstance(part, Card) else Card(part)


def _is_narrow(part: Part) -> bool:
    return _as_card(part).exhibit.is_narrow if isinstance(part, Card | Exhibit) else getattr(part, "is_narrow", False)


def _component(view: View, part: Part) -> Any:
    if isinstance(part, Detail):
        return html.Div(stack(*drawn(view, part.parts)), id="detail")
    return _card(view, _as_card(part)) if isinstance(part, Card | Exhibit) else part


def _card(view: View, shown: Card) -> html.Section:
    exhibit, title, words = shown.exhibit, shown.exhibit.title, ""
    body: list[Any] = [html.Code(exhibit.code)] if exhibit.code else []
    actions: list[Any] = []
    if exhibit.plot and shown.body is None:
        heading, words, plotted = view.recall(_plotted, exhibit.plot.result, exhibit.name, exhibit.plot.options)
        title = title or heading
        body.append(_graph(plotted, heading, shown.graph_id))
        actions = [
            html.Button(kind.upper(), className=f"save-{kind}", title="Download the figure") for kind in ("svg", "png")
        ]
    for listed in exhibit.tables:
        is_main, is_shown = listed is exhibit.tables[0], shown.body is None and listed.shown != "download"
        link = _csv_link(view, listed, "CSV" if is_main or is_shown else listed.title)
        if is_main or not is_shown:
            actions.append(link)
        if is_shown and len(listed.frame):
            parts = [table(listed, shown.leading), None if is_main else html.Div(link, className="actions")]
            body += [folded(listed.title, *parts)] if listed.shown == "folded" else parts
    return card(
        title or exhibit.tables[0].title,
        shown.above,
        *body,
        shown.body,
        caption(exhibit.caption) if exhibit.caption else None,
        notes(exhibit.notes),
        shown.below,
        finding=exhibit.finding,
        actions=[*actions, *shown.actions],
        name=exhibit.name,
        drawn_words=words,
    )


def _plotted(result: Result, name: str, options: dict[str, Any]) -> tuple[str, str, dict[str, Any]]:
    """A figure's title, its words, and the figure itself without the title, which its card has as a heading."""
    plotted = figure(result, **options)
    title = plotted.layout.title.text
    top = 40 if any(note.yref == "paper" for note in plotted.layout.annotations) else 10
    plotted.update_layout(title_text=None, meta={"title": title, "file": name}, margin_t=top)
    return unescape(title), words_of(plotted), json.loads(plotted.to_json())


def _graph(plotted: Any, title: str, graph_id: str) -> html.Div:
    about: dict[str, Any] = {"config": CONFIG, "responsive": True, "style": {"height": "var(--graph-height)"}}
    if graph_id:
        about["id"] = graph_id
    return html.Div(dcc.Graph(figure=plotted, **about), role="img", **{"aria-label": title})  # type: ignore[arg-type]


def _csv_link(view: View, listed: Table, label: str) -> html.A:
    href = view.file_link(f"/tables/{view.handle.entry.id}/{view.page}", table=listed.title)
    return html.A(label, href=href, download="", title=f"Download as CSV: {listed.title}")
