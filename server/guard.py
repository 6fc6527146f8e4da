"""The one check that every request passes first. It denies whatever it does not know to be allowed."""

import ipaddress
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from flask import Flask, Response, abort, g, redirect, request, url_for

from .accounts import LOCAL_USER
from .context import current_workspace
from .login import cookie_name, exchange_token, log_in, log_out, onward, token_page
from .tokens import is_same

PUBLIC = ("health", "login")
NO_TOKEN = "Open the link that scorelens printed in its terminal, or send its token as 'Authorization: Bearer TOKEN'."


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
    return _admit_account() if current_workspace().accounts.require_login else _admit_token()


def _admit_account() -> Any:
    if user := current_workspace().accounts.user_of(request.cookies.get(cookie_name(), "")):
        g.user = user
    elif request.endpoint not in PUBLIC:
        return redirect(url_for("login", next=_wanted())) if _is_visit() else ({"error": "Log in first."}, 401)
    return None


def _admit_token() -> Any:
    if not (is_loopback(urlsplit(f"//{request.host}").hostname or "") and is_loopback(request.remote_addr or "")):
        abort(403, "Without accounts, scorelens answers only on its own machine, at a loopback address.")
    token = current_workspace().token
    scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
    if (
        exchange_token(request.args.get("token", ""))
        or is_same(request.cookies.get(cookie_name(), ""), token.cookie)
        or (scheme.lower() == "bearer" and is_same(bearer.strip(), token.secret))
    ):
        g.user = LOCAL_USER
        if "token" in request.args and _is_visit():  # so that it is in no bookmark, screenshot or copied address
            return onward(_wanted())
    elif request.endpoint not in PUBLIC:
        if _is_visit():
            return token_page(_wanted(), is_wrong="token" in request.args)
        return {"error": NO_TOKEN}, 401, {"WWW-Authenticate": "Bearer"}
    return None


def _is_visit() -> bool:
    """Whether a browser asks for a page to show."""
    return request.method == "GET" and "text/html" in request.headers.get("Accept", "")


def _wanted() -> str:
    """The address asked for, without a token."""
    query = urlencode([(key, value) for key, value in request.args.items(multi=True) if key != "token"])
    return f"{quote(request.path)}?{query}".rstrip("?")


def _restrict_browser(response: Response) -> Response:
    # Whatever a library might try, the browser sends nothing to any other address.
    response.headers["Content-Security-Policy"] = (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'; form-action 'self'"
    )
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers.setdefault("Cache-Control", "no-store")
    return response
