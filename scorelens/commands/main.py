"""All commands by name."""

import inspect
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import typer

from ..analysis.defaults import VERSION
from ..analysis.errors import InputError
from . import accuracy, failures, modelling, reporting, server, studies
from .options import Common
from .printable import printable

if TYPE_CHECKING:
    from ..analysis.result import Result

app = typer.Typer(
    help="Find out under which conditions a recognition system fails, and which of its results to distrust. "
    "With no command, the dashboard starts, and --version prints the version.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _add_analysis(analyse: Callable[..., "Result"], suffixes: Sequence[str] = (".json", ".csv", ".html")) -> None:
    """Make a command of a function of `Common` and its own options, which returns the result to print."""
    study, *shared = inspect.signature(Common).parameters.values()
    _, *own = inspect.signature(analyse).parameters.values()

    def command(**given: Any) -> None:
        from .terminal import deliver

        common = Common(**{parameter.name: given.pop(parameter.name) for parameter in (study, *shared)})
        common.check_destination("--out", common.out, () if common.json else suffixes, given.get("predictor"))
        result = analyse(common, **given)
        deliver(result, common.json, common.out, [note for note in common.loaded.notes if note not in result.notes])

    command.__signature__ = inspect.Signature([study, *own, *shared])  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in (study, *own, *shared)}
    app.command(analyse.__name__, help=analyse.__doc__)(command)


for _command in (server.serve, server.user, studies.demo, studies.show, studies.match):
    app.command()(_command)
for _analysis in (
    studies.inspect,
    accuracy.verify,
    accuracy.identify,
    accuracy.compare,
    accuracy.groups,
    accuracy.quality,
    failures.predict,
    failures.meta,
    failures.fuse,
    modelling.model,
):
    _add_analysis(_analysis)
_add_analysis(reporting.report, (".html", ".zip"))


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments == ["--version"]:
        typer.echo(f"scorelens {VERSION}")
        sys.exit(0)
    if not arguments or (arguments[0].startswith("-") and arguments[0] != "--help"):
        arguments.insert(0, "serve")
    try:
        app(arguments, prog_name="scorelens")
    except InputError as error:
        typer.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(2)
