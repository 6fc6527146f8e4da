"""The Flask server, and its routes that are not pages."""

from functools import partial
from typing import Any

from flask import Flask, Response, request

from ..analysis.errors import InputError
from . import archive, guard, uploads, waiting
from .context import current_user, current_workspace, open_study
from .names import as_uploaded
from .open_study import NotAllowed
from .workspace import NoSuchStudy, Workspace


def create_server(workspace: Workspace) -> Flask:
    server = Flask(__name__, static_folder=None)
    server.extensions["workspace"] = workspace
    guard.install(server)
    waiting.install(server)
    server.register_error_handler(InputError, _refusal)
    server.get("/healthz", endpoint="health")(lambda: "ok")
    server.post("/api/uploads")(_begin_upload)
    server.put("/api/studies/<study_id>/uploads/<upload>/<int:offset>")(_receive_chunk)
    server.delete("/api/studies/<study_id>/uploads/<upload>")(_abandon_upload)
    server.get("/api/studies/<study_id>/study.toml")(_choices)
    server.get("/api/studies/<study_id>/study.zip")(_export)
    return server


def download(content: Any, name: str, mimetype: str) -> Response:
    """A response that the browser saves as a file. `name` is not escaped, so it must never be a user's."""
    return Response(content, mimetype=mimetype, headers={"Content-Disposition": f"attachment; filename={name}"})


def _refusal(error: InputError) -> tuple[dict[str, str], int]:
    return {"error": str(error)}, {NoSuchStudy: 404, NotAllowed: 403}.get(type(error), 400)


def _begin_upload() -> dict[str, Any]:
    """Open an upload. Without a study, the file starts a new one."""
    given, workspace = request.get_json(), current_workspace()
    if not isinstance(given, dict) or not isinstance(given.get("name"), str) or not isinstance(given.get("size"), int):
        raise InputError("An upload starts with the file's name and size.")
    uploads.check_size(given["name"], given["size"], workspace.folder)
    study = open_study(str(given["study"])) if given.get("study") else workspace.create(current_user())
    return {
        "study": study.entry.id,
        "upload": uploads.begin(study, given["name"], given["size"]),
        "chunk": uploads.CHUNK_BYTES,
    }


def _receive_chunk(study_id: str, upload: str, offset: int) -> dict[str, Any]:
    """Take one chunk. In the answer, `apart` is the study that the file became, if it is one of its own."""
    create = partial(current_workspace().create, current_user())
    home = uploads.receive(open_study(study_id), upload, offset, request.stream, create)
    apart = {"apart": home.entry.id} if home and home.entry.id != study_id else {}
    return {"finished": home is not None, **apart}


def _abandon_upload(study_id: str, upload: str) -> dict[str, str]:
    """Remove an upload, and answer with the study's id, or with none if the study went with it."""
    study = open_study(study_id)
    uploads.abandon(study, upload)
    return {"study": study_id if study.folder.exists() else ""}


def _choices(study_id: str) -> Response:
    study = open_study(study_id)
    spec = study.draft if study.may("edit") else study.spec
    return download(spec.with_file_names(as_uploaded(spec.file_names)).to_toml(), "study.toml", "application/toml")


def _export(study_id: str) -> Response:
    return download(archive.exported(open_study(study_id)), f"scorelens-{study_id}.zip", "application/zip")
