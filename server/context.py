"""Whose request this is, and the studies that they may open."""

from flask import current_app, g

from .open_study import OpenStudy
from .workspace import Workspace


def current_workspace() -> Workspace:
    workspace: Workspace = current_app.extensions["workspace"]
    return workspace


def current_user() -> str:
    """Set by the guard alone, so code that runs without it fails."""
    return str(g.user)


def open_study(study_id: str) -> OpenStudy:
    return current_workspace().open(current_user(), study_id)
