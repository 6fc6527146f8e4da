"""Whose request this is, and the studies that they may open."""

from flask import current_app, g

from .open_study import OpenStudy
from .workspace import Workspace


def current_workspace() -> Workspace:
    workspace: Workspace = current_app.extensions["workspace"]
    return workspace


def current_user() -> str:
    """The user of this request. The guard alone sets it, so code that runs without the guard fails."""
    return str(g.user)


def open_study(study_id: str) -> OpenStudy:
    return current_workspace().open(current_user(), study_id)
