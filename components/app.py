"""The app factory."""

from pathlib import Path

from dash import Dash

from ..server.web import create_server
from ..server.workspace import Workspace
from . import shell

ASSETS = Path(__file__).resolve().parent.parent / "assets"

INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="/assets/logo.svg">{%css%}</head>
<body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer></body>
</html>"""


def create_app(workspace: Workspace, prefix: str = "") -> Dash:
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
    shell.register(app)
    return app
