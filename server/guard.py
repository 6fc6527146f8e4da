"""The one check that every request passes first. It denies whatever it does not know to be allowed."""

import ipaddress
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, abort, g, redirect, request, url_for

from .accounts import LOCAL_USER
from .context import current_workspace
from .login import cookie_name, log_in, log_out

PUBLIC = ("health", "login")


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def install(server: Flask) -> None:
    server.before_request(_admit)
    server.after_request(_restrict_browser)
    server.route("/login", methods=["GET", "POST"], endpoint="login")(log_in)
    server.post("/logout", endpoint="logout")(log_out)


def _admit() -> Any:
    # A page from elsewhere can aim a browser at this server, directly or through a name that it controls.
    if request.origin is not None and urlsplit(request.origin).netloc != request.host:
        abort(403, "scorelens answers only its own pages. Behind a proxy, pass on the Host header.")
    accounts = current_workspace().accounts
    if not accounts.require_login:
        if not (is_loopback(urlsplit(f"//{request.host}").hostname or "") and is_loopback(request.remote_addr or "")):
            abort(403, "Without accounts, scorelens answers only on its own machine, at a loopback address.")
        g.user = LOCAL_USER
    elif user := accounts.user_of(request.cookies.get(cookie_name(), "")):
        g.user = user
    elif request.endpoint not in PUBLIC:
        if request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
            return redirect(url_for("login", next=request.full_path.rstrip("?")))
        return {"error": "Log in first."}, 401
    return None


def _restrict_browser(response: Response) -> Response:
    # Whatever a library might try, the browser sends nothing to any other address.
    response.headers["Content-Security-Policy"] = (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'; form-action 'self'"
    )
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers.setdefault("Cache-Control", "no-store")
    return response
