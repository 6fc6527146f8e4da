"""Requests as work that takes turns, and the route by which a window follows and cancels its slow ones."""

import sys
import time
from contextlib import ExitStack
from typing import Any

from flask import Flask, g, request

from .context import current_user
from .turns import Cancelled, Work, requests_of

WINDOW_HEADER = "X-Scorelens-Window"
# How long a thread that computes may keep another from running Python. A request asks some twenty times.
SWITCH_SECONDS = 0.00005


def install(server: Flask) -> None:
    """After the guard, which says whose request it is."""
    sys.setswitchinterval(SWITCH_SECONDS)
    server.before_request(_begin)
    server.teardown_request(lambda _: g.get("work", ExitStack()).close())
    server.register_error_handler(Cancelled, lambda error: ({"error": str(error)}, 409))
    server.get("/api/work/<window>")(_progress)
    server.delete("/api/work/<window>")(_cancel)


def _begin() -> None:
    if "user" in g:
        is_gone = request.environ.get("waitress.client_disconnected", lambda: False)
        g.work = ExitStack()
        g.work.enter_context(Work(current_user(), request.headers.get(WINDOW_HEADER, ""), is_gone).running())


def _of_window(window: str) -> list[Work]:
    return [work for work in requests_of(current_user()) if work.window == window]


def _progress(window: str) -> dict[str, Any]:
    """What the window's oldest request is doing. `share` is of that step, and None where it is not known."""
    for work in _of_window(window)[:1]:
        label, share = work.computing.step
        return {"label": label, "share": share, "seconds": round(time.monotonic() - work.computing.started)}
    return {}


def _cancel(window: str) -> dict[str, Any]:
    for work in _of_window(window):
        work.cancel()
    return {}
