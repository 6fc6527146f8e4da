"""Explains the terms of art in a part of a page: under the pointer, and in a list that the keyboard can open."""

from collections.abc import Iterator
from typing import Any

import dash_mantine_components as dmc
from dash import html

from .glossary import mentions, terms_in

WORDED = ("label", "description", "children")


def with_hints(text: str) -> list[Any]:
    parts, done = [], 0
    for term, start, end in mentions(text):
        parts += [text[done:start], html.Abbr(text[start:end], title=term.meaning)]
        done = end
    return [*parts, text[done:]]


def terms_button(*content: Any) -> Any:
    """For the terms in these texts and components, if there are any."""
    terms = terms_in("\n".join(dict.fromkeys(_texts(content))))
    if not terms:
        return None
    entries = html.Dl([part for term in terms for part in (html.Dt(term.name), html.Dd(term.meaning))], tabIndex=0)
    return dmc.Popover(
        [
            dmc.PopoverTarget(html.Button("Terms", className="terms-button", title="What the terms here mean")),
            dmc.PopoverDropdown(entries, className="glossary"),
        ],
        position="bottom-end",
        shadow="md",
        trapFocus=True,
        returnFocus=True,
        withRoles=False,  # which would go on a wrapper of the button, where they are not allowed
    )


def _texts(content: Any) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, list | tuple):
        for part in content:
            yield from _texts(part)
    elif isinstance(content, dmc.SegmentedControl):
        yield from (option["label"] for option in content.data)
    elif isinstance(content, html.Tbody):
        # Later rows are of the same kinds as the first few.
        yield from _texts(content.children[:12])
    else:
        for name in WORDED:
            if part := getattr(content, name, None):
                yield from _texts(part)
