"""The commands that start and look after a server."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from ..analysis.errors import InputError
from ..analysis.wording import counted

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
    opened = Workspace(workspace or default_folder(), data_folder, Cluster.at(scheduler) if scheduler else None)
    serving.serve(opened, host, port, prefix, browser, demo)


def user(
    action: Annotated[Literal["add", "remove", "password", "list"], Argument()],
    name: Annotated[str, Argument()] = "",
    workspace: Folder = None,
    password_stdin: Annotated[bool, Option("--password-stdin", help="Read the password from standard input.")] = False,
    give_to: Annotated[str | None, Option(help="The account that takes over a removed one's studies.")] = None,
) -> None:
    """Manage accounts. Once a workspace has had one, it always asks for a login."""
    from ..server.workspace import Workspace, default_folder

    accounts = Workspace(workspace or default_folder()).accounts

    def password() -> str:
        if password_stdin:
            return sys.stdin.readline().rstrip("\r\n")
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))

    if action == "list":
        typer.echo("\n".join(accounts.names) or "There are no accounts.")
    elif not name:
        raise InputError(f"Give the account's name: scorelens user {action} NAME")
    elif action == "add":
        taken = accounts.add(name, password())
        owns = f" It owns the {counted(taken, 'study', 'studies')} made without a login." if taken else ""
        typer.echo(f"Added {name}.{owns}")
    elif action == "password":
        accounts.set_password(accounts.find(name), password())
        typer.echo(f"Changed the password of {name}, and ended its sessions.")
    else:
        count, owner = accounts.remove(name, give_to)
        studies = counted(count, "study", "studies")
        fate = (
            f" {owner} now owns its {studies}."
            if give_to
            else f" Kept its {studies}. To hand on: scorelens user remove {owner} --give-to NAME"
        )
        typer.echo(f"Removed {name}.{fate if count else ''}")
