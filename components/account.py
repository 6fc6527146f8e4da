"""Who is logged in, in the header of every page."""

from typing import Any

from dash import html

from ..server.context import current_user, current_workspace
from .view import local_path


def logged_in(_: str) -> Any:
    """The user's name and the way out, if the server has accounts."""
    if not current_workspace().accounts.require_login:
        return None
    parts = [
        html.Span("Logged in as", className="as"),
        html.Span(current_user(), title=current_user(), className="user"),
        html.Button("Log out", className="quiet"),
    ]
    return html.Form(parts, action=local_path("/logout"), method="post")
