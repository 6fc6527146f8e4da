import signal
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import psutil
import pytest

from tests.support.client import Server

# Workers in the middle of a long batch, a file's converter, and optionally a call that never lets go of Python's lock.
BUSY = """
import re, subprocess, sys, time
from scorelens.analysis.parallel import process_pool
from scorelens.server.stopping import stop_on_signals

stop_on_signals()
pool = process_pool(1)
pool.submit(abs, 1).result()
pool.submit(time.sleep, 100)
if sys.argv[1] == "stuck":
    print(flush=True)
    sum(range(10**13))
subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
print(flush=True)
time.sleep(100)
"""


def seconds_to_end(process, number):
    """Send a signal, and wait for the process and all its descendants."""
    family, started = psutil.Process(process.pid).children(recursive=True), time.monotonic()
    process.send_signal(number)
    try:
        process.wait(10)
        while any(map(is_alive, family)) and time.monotonic() < started + 10:
            time.sleep(0.02)
        return time.monotonic() - started
    finally:
        for member in [process, *filter(is_alive, family)]:
            member.kill()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
@pytest.mark.parametrize(
    ("state", "number", "status"), [("waiting", signal.SIGINT, 0), ("stuck", signal.SIGTERM, -signal.SIGKILL)]
)
def test_a_signal_ends_everything_quietly(state, number, status):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", BUSY, state], **pipes) as process:
        process.stdout.readline()
        time.sleep(0.2)
        assert seconds_to_end(process, number) < 4
        assert (process.returncode, process.stderr.read()) == (status, b"")


@pytest.mark.slow
def test_a_busy_server_frees_its_port_and_its_workspace(workspace, study, wait_until):
    with Server(workspace.folder) as server:
        user, port = server.user(), urlsplit(server.address).port
        user.page(f"/studies/{study.entry.id}/covariates?model_bootstrap=100000&formula=verified~gender%2B(1|subject)")
        wait_until(lambda: workspace.database.run("SELECT 1 FROM jobs WHERE progress > 0"))
        assert seconds_to_end(server.process, signal.SIGTERM) < 3
        assert server.process.returncode == 0
    socket.create_server(("127.0.0.1", port)).close()
    workspace.recover()
    assert [row["state"] for row in workspace.database.run("SELECT state FROM jobs")] == ["interrupted"]
