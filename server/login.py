"""Logging in and out."""

import hashlib
import re
from typing import Any

from flask import g, redirect, render_template, request, url_for

from ..analysis.errors import InputError
from .accounts import SESSION_SECONDS, TooManyGuesses
from .context import current_workspace


def cookie_name() -> str:
    """The name of this workspace's cookie. Other workspaces, on the host's other ports, are sent it too."""
    return f"scorelens-{hashlib.sha256(bytes(current_workspace().folder)).hexdigest()[:8]}"


def log_in() -> Any:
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
        status = 429 if isinstance(error, TooManyGuesses) else 401
        return render_template("login.html", name=name, problem=error), status
    onward.set_cookie(
        cookie_name(),
        token,
        SESSION_SECONDS,
        path=request.script_root or "/",
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return onward


def log_out() -> Any:
    current_workspace().accounts.log_out(request.cookies.get(cookie_name(), ""))
    return redirect(url_for("login"))
