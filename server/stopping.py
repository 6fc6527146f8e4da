"""Ending the server at once, whatever its threads are doing.

Nothing is waited for. The workspace survives a kill at any moment, and the next start clears up.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

GRACE_SECONDS = 1.5
# Python runs a signal's handler only between the calls of compiled code that holds its lock. So another process hears
# of the signal too, and kills a server that is still there.
WATCHDOG = """
import os, signal, sys, time
server, grace = int(sys.argv[1]), float(sys.argv[2])
if os.read(0, 1):
    time.sleep(grace)
    if os.getppid() == server:
        os.kill(server, signal.SIGKILL)
"""


def stop_on_signals() -> None:
    """Make Ctrl+C and SIGTERM end this process and its workers. Only the main thread can call this."""
    # The pool's tracker removes the locks that a stop leaves behind, and need not warn of them.
    quiet = "ignore:resource_tracker:UserWarning"
    os.environ["PYTHONWARNINGS"] = ",".join(filter(None, [os.environ.get("PYTHONWARNINGS"), quiet]))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    if os.name == "posix":
        reader, writer = os.pipe()
        command = [sys.executable, "-I", "-S", "-c", WATCHDOG, str(os.getpid()), str(GRACE_SECONDS)]
        subprocess.Popen(command, stdin=reader, stdout=subprocess.DEVNULL, start_new_session=True)
        os.close(reader)
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer)


def _stop(*_: object) -> NoReturn:
    try:
        for child in _children():
            with suppress(OSError):
                os.kill(child, signal.SIGTERM)
    finally:
        os._exit(0)


def _children() -> set[int]:
    """The pools' workers and, on Linux, helpers such as a file's converter. A browser has a session of its own."""
    children = {worker.pid for worker in multiprocessing.active_children() if worker.pid}
    for listing in Path("/proc/self/task").glob("*/children"):
        with suppress(OSError):  # the thread or the child has just ended
            children.update(pid for pid in map(int, listing.read_text().split()) if os.getsid(pid) == os.getsid(0))
    return children
