"""The demo as a study of the workspace: its files are written, and then read as an upload's are."""

from ..analysis.demo.definition import Definition
from ..analysis.demo.writing import write_demo
from .workspace import Workspace


def open_demo(workspace: Workspace, user: str) -> str:
    """The id of the user's demo study, which is made if there is none."""
    name = Definition.read().name
    for entry in workspace.studies(user):
        if entry.synthetic and entry.name == name:
            return entry.id
    study = workspace.create(user)
    try:
        study.publish(write_demo(study.files))
    except BaseException:
        study.delete()
        raise
    return study.entry.id
