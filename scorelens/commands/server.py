"""The commands that start and look after a server."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from ..analysis.errors import InputError
from ..analysis.wording import counted, printable

Folder = Annotated[Path | None, Option(help="Where studies are kept. [default: your user data folder]")]


def serve(
    host: Annotated[str, Option(help="The address to listen on. Any but loopback needs accounts.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8050,
    workspace: Folder = None,
    browser: Annotated[bool, Option(help="Open the dashboard in a browser.")] = True,
    prefix: Annotated[str, Option(help="The path under which a proxy serves it, such as /scorelens.")] = "",
    data_folder: Annotated[
        Path | None, Option(help="A folder whose files every user may open without uploading.")
    ] = None,
    scheduler: Annotated[str | None, Option(help="The address of a Dask scheduler to run jobs on.")] = None,
    demo: Annotated[
        bool, Option(help="Compute the demo's results in the background, if they are not there yet.")
    ] = True,
    cache_gb: Annotated[float, Option(min=0, help="How much may be kept between requests, in GB.")] = 1.5,
) -> None:
    """Start the dashboard."""
    from ..analysis.parallel import Cluster
    from ..components import serving
    from ..server.cache import CACHE
    from ..server.workspace import Workspace, default_folder

    CACHE.max_bytes = int(cache_gb * 1e9)
    folder, news = workspace or default_folder(), _if_new(workspace)
    prefix = serving.checked_prefix(folder, data_folder, host, prefix)
    opened = Workspace(folder, data_folder, Cluster.at(scheduler) if scheduler else None)
    serving.serve(opened, host, port, prefix, browser, demo, news)


def user(
    action: Annotated[Literal["add", "remove", "password", "list"], Argument()],
    name: Annotated[str, Argument()] = "",
    workspace: Folder = None,
    password_stdin: Annotated[bool, Option("--password-stdin", help="Read the password from standard input.")] = False,
    give_to: Annotated[str | None, Option(help="The account that takes over a removed one's studies.")] = None,
) -> None:
    """Manage accounts. Once a workspace has had one, it always asks for a login."""
    from ..server.accounts import check_name, check_password
    from ..server.workspace import Workspace, default_folder, is_workspace

    def password() -> str:
        if password_stdin:
            return sys.stdin.readline().rstrip("\r\n")
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))

    if give_to is not None and action != "remove":
        raise InputError("--give-to is for: scorelens user remove NAME")
    if action == "list":
        is_unused = workspace is None and not is_workspace(default_folder())
        names = [] if is_unused else Workspace(_existing(workspace)).accounts.names
        typer.echo("\n".join(names) or "There are no accounts.")
    elif not name:
        raise InputError(f"Give the account's name: scorelens user {action} NAME")
    elif action == "add":
        check_name(name)
        check_password(chosen := password())
        news = _if_new(workspace)
        taken = Workspace(workspace or default_folder()).accounts.add(name, chosen)
        owns = f" It owns the {counted(taken, 'study', 'studies')} made without a login." if taken else ""
        typer.echo(f"{news}Added {name}.{owns}")
    elif action == "password":
        accounts = Workspace(_existing(workspace)).accounts
        accounts.set_password(accounts.find(name), password())
        typer.echo(f"Changed the password of {name}, and ended its sessions.")
    else:
        count, owner = Workspace(_existing(workspace)).accounts.remove(name, give_to)
        studies = counted(count, "study", "studies")
        fate = (
            f" {owner} now owns its {studies}."
            if give_to
            else f" Kept its {studies}. To hand on: scorelens user remove {owner} --give-to NAME"
        )
        typer.echo(f"Removed {name}.{fate if count else ''}")


def backup(
    folder: Annotated[Path, Argument(help="A new or empty folder for the backup.")], workspace: Folder = None
) -> None:
    """Copy all studies and accounts, while the server runs."""
    _copy(_existing(workspace), folder, "Backed up")


def restore(
    folder: Annotated[Path, Argument(help="The folder that 'scorelens backup' made.")], workspace: Folder = None
) -> None:
    """Make a new workspace from a backup."""
    from ..server.workspace import default_folder, is_workspace

    if not is_workspace(folder):
        raise InputError(f"There is no finished backup in {folder}.")
    _copy(folder, workspace or default_folder(), "Restored")


def _copy(source: Path, target: Path, done: str) -> None:
    """Copy a workspace, and exit with 1 if a study lacks a file."""
    from ..server.backup import copy_workspace

    copied = copy_workspace(source, target)
    typer.echo(f"{done} {counted(copied.studies, 'study', 'studies')} ({copied.size / 1e6:,.1f} MB) in {target}.")
    for sentence in copied.missing:
        typer.echo(f"Not whole: {printable(sentence)}", err=True)
    if copied.missing:
        raise typer.Exit(1)


def _existing(workspace: Path | None) -> Path:
    """The folder of a workspace that must be there already."""
    from ..server.workspace import default_folder, is_workspace, perhaps_meant

    if not is_workspace(folder := workspace or default_folder()):
        raise InputError(f"There is no workspace in {folder}.{perhaps_meant(folder) or ' Name one with --workspace.'}")
    return folder


def _if_new(workspace: Path | None) -> str:
    """What to say if a workspace that was named is about to be made, since its name may be mistyped."""
    from ..server.workspace import is_workspace, perhaps_meant

    if workspace is None or is_workspace(workspace):
        return ""
    return f"There was no workspace in {workspace.absolute()}, so this is a new, empty one.{perhaps_meant(workspace)}\n"
