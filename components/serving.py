"""Running the dashboard."""

import logging
import re
import time
import webbrowser
from pathlib import Path
from threading import Thread, current_thread, main_thread
from urllib.parse import quote

import waitress
from filelock import FileLock, Timeout
from flask import Flask

from ..analysis.covariates.model import Model
from ..analysis.covariates.settings import ModelSettings
from ..analysis.errors import InputError
from ..analysis.parallel import Runner
from ..server import demo
from ..server.allocator import share_one_pool
from ..server.guard import is_loopback
from ..server.steps import StepJob, StudyMemory
from ..server.stopping import stop_on_signals
from ..server.study_jobs import method_version
from ..server.uploads import CHUNK_BYTES
from ..server.workspace import Workspace, is_workspace, perhaps_meant
from .app import create_app
from .job_status import resume
from .report.job import ReportJob
from .shell import job_of

SWEEP_SECONDS = 600
THREADS = 128  # most of which would only wait: slow requests take turns


def checked_prefix(folder: Path, data_folder: Path | None, host: str, path: str) -> str:
    """Check the server's options before a workspace is made for it, and return the prefix in its plain form."""
    prefix = f"/{path.strip('/')}".rstrip("/")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", prefix, re.ASCII):
        raise InputError(f"A prefix is a path such as /scorelens, and '{path}' is not.")
    if data_folder is not None:
        _check_apart(folder, data_folder)
    if (prefix or not is_loopback(host)) and not (is_workspace(folder) and Workspace(folder).accounts.names):
        absent = "" if is_workspace(folder) else f"There is no workspace in {folder}.{perhaps_meant(folder)} "
        raise InputError(
            f"{absent}{'Behind a proxy' if is_loopback(host) else f'On {host}'} others can reach scorelens, "
            f"so it needs a login. Add an account first: scorelens user add NAME --workspace {folder.absolute()}"
        )
    return prefix


def serve(workspace: Workspace, host: str, port: int, prefix: str, browser: bool, with_demo: bool, news: str) -> None:
    """Serve until a signal comes. `news` is printed below the address."""
    try:
        lock = FileLock(workspace.folder / "server.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another scorelens is serving {workspace.folder}. Use that one, or choose another --workspace."
        ) from None
    with lock:
        are_marked = workspace.recover()
        share_one_pool()
        method_version()  # of the code that is running, whatever is installed later
        app = create_app(workspace, prefix).server
        try:
            server = waitress.create_server(
                app,
                host="127.0.0.1" if host == "localhost" else host,
                port=port,
                url_prefix=prefix,
                threads=THREADS,
                connection_limit=4 * THREADS,
                channel_request_lookahead=1,  # so that a request learns when its page has gone
                asyncore_use_poll=True,  # since select fails once a thousand files are open
                recv_bytes=2**20,
                outbuf_overflow=2**40,  # so that no answer needs room in the temporary folder
                max_request_body_size=2 * CHUNK_BYTES,
                trusted_proxy="::1" if host == "::1" else "127.0.0.1",
                trusted_proxy_headers="x-forwarded-for x-forwarded-proto",
            )
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or str(error).rstrip(".")
            raise InputError(f"Port {port} of {host} cannot be used: {reason}. Choose another with --port.") from None
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        address = f"http://{f'[{host}]' if ':' in host else host}:{getattr(server, 'effective_port', port)}{prefix}/"
        if current_thread() is main_thread():
            stop_on_signals()
        link = address
        if not workspace.accounts.require_login:
            link = f"{address}?token={quote(workspace.token.secret, safe='')}"
            address = f"{address}?token={workspace.token.new_ticket()}"
        print(
            f"scorelens is at {link}\nStudies are kept in {workspace.folder}\n{news}Press Ctrl+C to stop.", flush=True
        )
        Thread(target=_keep_house, args=(workspace, with_demo), daemon=True).start()
        Thread(target=_resume_jobs, args=(workspace, app, are_marked), daemon=True).start()
        if browser and is_loopback(host):
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.run()


def _check_apart(folder: Path, data_folder: Path) -> None:
    if not data_folder.is_dir():
        raise InputError(f"There is no folder {data_folder}.")
    if folder.resolve().is_relative_to(data_folder.resolve()) or data_folder.resolve().is_relative_to(folder.resolve()):
        raise InputError(
            "The data folder and the workspace must lie apart, or every user could open every study's files."
        )


def prepare_demo(workspace: Workspace) -> None:
    """Compute the demo's results ahead, so that nobody waits on stage. The report includes the model's bootstrap."""
    study = demo.original(workspace)
    ReportJob(study, {}).start_if_new()
    model = Model(study.load(), ModelSettings(), Runner(memory=StudyMemory(study)))
    StepJob(study, model.selecting).start_if_new()


def _resume_jobs(workspace: Workspace, app: Flask, are_marked: bool) -> None:
    """On a full disk this waits for room, or a job of the last server would hold up its user's queue for ever."""
    while not are_marked:
        time.sleep(1)
        are_marked = workspace.mark_interrupted()
    resume(app, job_of)


def _keep_house(workspace: Workspace, with_demo: bool) -> None:
    chore = prepare_demo if with_demo else Workspace.sweep
    while True:
        try:
            chore(workspace)
        except (InputError, OSError) as error:
            logging.getLogger(__name__).warning("%s", error)
        time.sleep(SWEEP_SECONDS)
        chore = Workspace.sweep
