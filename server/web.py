"""The Flask side: who is asking, which requests are let in, and the routes that are not pages."""

import ipaddress
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, current_app, request

from ..analysis.errors import InputError
from . import uploads
from .workspace import NoSuchStudy, OpenStudy, Workspace

LOCAL_USER = "local"


def current_user() -> str:
    """The server listens on loopback only, and has the one user."""
    return LOCAL_USER


def current_workspace() -> Workspace:
    workspace: Workspace = current_app.extensions["workspace"]
    return workspace


def open_study(study_id: str) -> OpenStudy:
    return current_workspace().open(current_user(), study_id)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def create_server(workspace: Workspace) -> Flask:
    server = Flask(__name__, static_folder=None)
    server.extensions["workspace"] = workspace
    server.before_request(_refuse_other_sites)
    server.after_request(_restrict_browser)
    server.register_error_handler(
        InputError, lambda error: ({"error": str(error)}, 404 if isinstance(error, NoSuchStudy) else 400)
    )
    server.get("/healthz", endpoint="health")(lambda: "ok")
    server.post("/api/uploads")(_begin_upload)
    server.put("/api/studies/<study_id>/uploads/<upload>/<int:offset>")(_receive_chunk)
    server.delete("/api/studies/<study_id>/uploads/<upload>")(_abandon_upload)
    server.get("/api/studies/<study_id>/study.toml")(_choices)
    return server


def _refuse_other_sites() -> None:
    """A page from elsewhere can aim a browser at loopback, directly or through a name that it controls."""
    if not is_loopback(urlsplit(f"//{request.host}").hostname or "") or request.origin not in (
        None,
        request.host_url.rstrip("/"),
    ):
        abort(403, "scorelens answers only its own pages, at a loopback address.")


def _restrict_browser(response: Response) -> Response:
    # Whatever a library might try, the browser sends nothing to any other address.
    response.headers["Content-Security-Policy"] = (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"
    )
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response


def _begin_upload() -> dict[str, Any]:
    """Without a study, the file starts a new one."""
    given = request.get_json()
    if not isinstance(given, dict) or not isinstance(given.get("name"), str) or not isinstance(given.get("size"), int):
        raise InputError("An upload needs a file's name and size.")
    uploads.check_size(given["name"], given["size"], current_workspace().folder)
    study = open_study(str(given["study"])) if given.get("study") else current_workspace().create(current_user())
    return {
        "study": study.entry.id,
        "upload": uploads.begin(study, given["name"], given["size"]),
        "chunk": uploads.CHUNK_BYTES,
    }


def _receive_chunk(study_id: str, upload: str, offset: int) -> dict[str, bool]:
    return {"finished": uploads.receive(open_study(study_id), upload, offset, request.stream)}


def _abandon_upload(study_id: str, upload: str) -> dict[str, str]:
    """Answers with the study's id, or with none if the study went with its only upload."""
    study = open_study(study_id)
    uploads.abandon(study, upload)
    return {"study": study_id if study.folder.exists() else ""}


def _choices(study_id: str) -> Response:
    headers = {"Content-Disposition": "attachment; filename=study.toml"}
    return Response(open_study(study_id).draft.to_toml(), mimetype="application/toml", headers=headers)
