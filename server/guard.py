"""The one check that every request passes first. It denies whatever it does not know to be allowed."""

import hashlib
import ipaddress
import re
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, current_app, g, redirect, render_template, request, url_for

from ..analysis.errors import InputError
from .accounts import LOCAL_USER, SESSION_SECONDS, TooManyGuesses
from .open_study import OpenStudy
from .workspace import Workspace

PUBLIC = ("health", "login")


def current_workspace() -> Workspace:
    workspace: Workspace = current_app.extensions["workspace"]
    return workspace


def current_user() -> str:
    """Set by the guard alone, so code that runs without it fails."""
    return str(g.user)


def open_study(study_id: str) -> OpenStudy:
    return current_workspace().open(current_user(), study_id)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def install(server: Flask) -> None:
    server.before_request(_admit)
    server.after_request(_restrict_browser)
    server.route("/login", methods=["GET", "POST"], endpoint="login")(_log_in)
    server.post("/logout", endpoint="logout")(_log_out)


def _admit() -> Any:
    # A page from elsewhere can aim a browser at this server, directly or through a name that it controls.
    if request.origin is not None and urlsplit(request.origin).netloc != request.host:
        abort(403, "scorelens answers only its own pages. Behind a proxy, pass on the Host header.")
    accounts = current_workspace().accounts
    if not accounts.require_login:
        if not (is_loopback(urlsplit(f"//{request.host}").hostname or "") and is_loopback(request.remote_addr or "")):
            abort(403, "Without accounts, scorelens answers only on its own machine, at a loopback address.")
        g.user = LOCAL_USER
    elif user := accounts.user_of(request.cookies.get(_cookie(), "")):
        g.user = user
    elif request.endpoint not in PUBLIC:
        if request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
            return redirect(url_for("login", next=request.full_path.rstrip("?")))
        return {"error": "Log in first."}, 401
    return None


def _cookie() -> str:
    """Browsers send a host's cookies to all its ports, where other workspaces may be served."""
    return f"scorelens-{hashlib.sha256(bytes(current_workspace().folder)).hexdigest()[:8]}"


def _log_in() -> Any:
    wanted = request.args.get("next", "")
    onward = redirect(request.script_root + (wanted if re.fullmatch(r"/\w[^\x00-\x1f\\]*", wanted) else "/"))
    if "user" in g:
        return onward
    if request.method != "POST":
        return render_template("login.html")
    name = request.form.get("name", "")
    try:
        token = current_workspace().accounts.log_in(name, request.form.get("password", ""), request.remote_addr or "")
    except InputError as error:
        return render_template("login.html", name=name, problem=error), 429 if isinstance(
            error, TooManyGuesses
        ) else 401
    onward.set_cookie(
        _cookie(),
        token,
        SESSION_SECONDS,
        path=request.script_root or "/",
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return onward


def _log_out() -> Any:
    current_workspace().accounts.log_out(request.cookies.get(_cookie(), ""))
    return redirect(url_for("login"))


def _restrict_browser(response: Response) -> Response:
    # Whatever a library might try, the browser sends nothing to any other address.
    response.headers["Content-Security-Policy"] = (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'; form-action 'self'"
    )
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers.setdefault("Cache-Control", "no-store")
    return response
