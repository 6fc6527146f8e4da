"""Running the dashboard."""

import logging
import webbrowser
from pathlib import Path
from threading import Thread

import pandas as pd
import platformdirs
import waitress

from ..analysis.errors import InputError
from ..analysis.glmm.fit import fit_model
from ..analysis.glmm.formula import parse
from ..server.uploads import CHUNK_BYTES
from ..server.web import is_loopback
from ..server.workspace import Workspace
from .app import create_app


def serve(host: str, port: int, folder: Path | None, open_browser: bool) -> None:
    if not is_loopback(host):
        raise InputError(
            f"scorelens has no login, so on {host} anyone who can reach it could read your studies. "
            f"Leave it on 127.0.0.1, and reach it from another machine with: "
            f"ssh -L {port}:127.0.0.1:{port} this-machine"
        )
    dashboard: list[object] = []
    # The port is taken first: a second start must not clear the first one's running work from the workspace.
    try:
        server = waitress.create_server(
            lambda *request: dashboard[0](*request),  # type: ignore[operator]
            host="127.0.0.1" if host == "localhost" else host,
            port=port,
            threads=8,
            recv_bytes=2**20,
            max_request_body_size=2 * CHUNK_BYTES,
        )
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Choose another with --port.") from None
    workspace = Workspace(folder or platformdirs.user_data_path("scorelens", appauthor=False))
    dashboard.append(create_app(workspace).server)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    address = f"http://{f'[{host}]' if ':' in host else host}:{server.effective_port}/"
    print(f"scorelens is at {address}\nStudies are kept in {workspace.folder}\nPress Ctrl+C to stop.", flush=True)
    Thread(target=_compile_solver, daemon=True).start()
    if open_browser:
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.run()


def _compile_solver() -> None:
    """So that it is ready by the time someone asks for a model."""
    rows = pd.DataFrame({"y": [0, 1, 1, 0, 1, 0, 0, 1], "a": list("xxxxyyyy"), "b": list("uvuvuvuv")})
    fit_model(parse("y ~ (1|a) + (1|b)"), rows)
