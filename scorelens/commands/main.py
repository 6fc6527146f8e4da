"""All commands by name."""

import sys
from collections.abc import Sequence

import typer

from ..analysis.defaults import VERSION
from ..analysis.errors import InputError
from ..analysis.wording import printable
from . import analyses, server, studies
from .streams import prepare_streams


def _commands(asked: str) -> typer.Typer:
    app = typer.Typer(
        help="Find out under which conditions a recognition system fails, and which of its results to distrust. "
        "With no command, the dashboard starts, and --version prints the version.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in (
        server.serve,
        server.user,
        server.backup,
        server.restore,
        studies.demo,
        studies.show,
        studies.match,
    ):
        app.command()(command)
    analyses.register(app, asked)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    prepare_streams()
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments == ["--version"]:
        typer.echo(f"scorelens {VERSION}")
        sys.exit(0)
    if not arguments or (arguments[0].startswith("-") and arguments[0] != "--help"):
        arguments.insert(0, "serve")
    try:
        _commands(arguments[0])(arguments, prog_name="scorelens")
    except InputError as error:
        typer.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(2)
