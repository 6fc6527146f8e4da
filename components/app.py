"""The app factory."""

import mimetypes
from pathlib import Path

from dash import Dash

from ..server.web import create_server
from ..server.workspace import Workspace
from . import shell
from .isolating import isolate_answer

ASSETS = Path(__file__).resolve().parent.parent / "assets"
# Python takes these from Windows' registry, where other programs change them, and a browser refuses a wrong one.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="/assets/logo.svg">{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""


def create_app(workspace: Workspace, prefix: str = "") -> Dash:
    for ending, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)
    app = Dash(
        __name__,
        server=create_server(workspace),  # type: ignore[arg-type]
        assets_folder=str(ASSETS),
        index_string=INDEX.replace("/assets", f"{prefix}/assets"),
        requests_pathname_prefix=f"{prefix}/",
        routes_pathname_prefix="/",
        title="scorelens",
        update_title=None,
        suppress_callback_exceptions=True,
        enable_mcp=False,
    )
    app.layout = shell.layout(prefix)
    app.server.after_request(isolate_answer)
    shell.register(app)
    return app
