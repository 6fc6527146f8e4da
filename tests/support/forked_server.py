"""A server that starts at once, for a test that needs many. It is forked from a process that has done the imports."""

import multiprocessing
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from multiprocessing.connection import Connection
from pathlib import Path

from scorelens.commands.main import main

from .client import serving_options


@contextmanager
def killed_afterwards(workspace: Path) -> Iterator[str]:
    """Serve the workspace, give the server's link, and end the server with SIGKILL."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["scorelens.commands.main", "scorelens.components.serving"])
    reader, writer = context.Pipe(duplex=False)
    server = context.Process(target=_serve, args=(workspace, writer))
    with writer:
        server.start()
    try:
        with reader, open(reader.fileno(), closefd=False) as output:
            yield output.readline().split()[-1]
    finally:
        server.kill()
        server.join()


def _serve(workspace: Path, writer: Connection) -> None:
    with open(writer.fileno(), "w", closefd=False) as output, redirect_stdout(output):
        main(["serve", *serving_options(workspace)])
