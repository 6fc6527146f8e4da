"""Logging in and out, with an account's password or with the token of a workspace that has no accounts."""

import hashlib
import re
from typing import Any
from urllib.parse import unquote

from flask import after_this_request, g, redirect, render_template, request, url_for

from ..analysis.errors import InputError
from .accounts import SESSION_SECONDS
from .context import current_workspace
from .guesses import TooManyGuesses
from .tokens import is_same

REMEMBERED_SECONDS = 400 * 24 * 3600  # the longest that browsers keep a cookie
MOST_MARKS = 10  # accounts that one browser is known for


def cookie_name() -> str:
    """The name of this workspace's cookie. Other workspaces, on the host's other ports, are sent it too."""
    return f"scorelens-{hashlib.sha256(bytes(current_workspace().folder)).hexdigest()[:8]}"


def onward(wanted: str) -> Any:
    """A redirection to one of this server's own pages."""
    return redirect(request.script_root + (wanted if re.fullmatch(r"/[\w?][^\x00-\x1f\\]*", wanted) else "/"))


def exchange_token(given: str) -> bool:
    """Give the browser its cookie if this is the token or a ticket, and say whether it is."""
    token = current_workspace().token
    # A forwarded request can claim any port.
    is_direct = "X-Forwarded-For" not in request.headers
    port = int(request.environ.get("REMOTE_PORT", 0)) if is_direct else 0
    if not (is_same(given, token.secret) or (is_direct and token.redeem(given, port))):
        return False
    _set_cookie(cookie_name(), token.cookie, REMEMBERED_SECONDS)
    return True


def token_page(wanted: str, is_wrong: bool) -> Any:
    """The page that tells a visitor without the token where to find it."""
    action, path = url_for("login", next=wanted), current_workspace().token.path
    page = render_template("token.html", action=action, path=path, is_wrong=is_wrong)
    return page, 401, {"WWW-Authenticate": "Bearer"}


def log_in() -> Any:
    wanted, accounts = request.args.get("next", ""), current_workspace().accounts
    if "user" in g:
        return onward(wanted)
    if not accounts.require_login:
        pasted, is_link, in_link = request.form.get("token", "").strip().partition("?token=")
        if exchange_token(unquote(in_link) if is_link else pasted):
            return onward(wanted)
        return token_page(wanted, is_wrong=request.method == "POST")
    if request.method != "POST":
        return render_template("login.html")
    name, known = request.form.get("name", ""), f"{cookie_name()}-known"
    marks = request.cookies.get(known, "").split(".")[:MOST_MARKS]
    try:
        session = accounts.log_in(name, request.form.get("password", ""), request.remote_addr or "", marks)
    except InputError as error:
        status = 429 if isinstance(error, TooManyGuesses) else 401
        return render_template("login.html", name=name, problem=error), status
    _set_cookie(cookie_name(), session, SESSION_SECONDS)
    _set_cookie(known, ".".join(dict.fromkeys([accounts.mark_for(name), *filter(None, marks)])), REMEMBERED_SECONDS)
    return onward(wanted)


def log_out() -> Any:
    current_workspace().accounts.log_out(request.cookies.get(cookie_name(), ""))
    return redirect(url_for("login"))


def _set_cookie(name: str, value: str, seconds: int) -> None:
    @after_this_request
    def add(response: Any) -> Any:
        path = request.script_root or "/"
        response.set_cookie(name, value, seconds, path=path, secure=request.is_secure, httponly=True, samesite="Lax")
        return response
