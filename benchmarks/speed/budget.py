"""What a server holds after 100 studies of 3,000²: `python -m benchmarks.speed.budget [STUDIES [CACHE_GB]]`.

Each study has two synthetic matchers. It is uploaded, and its data and its fusion are opened, and of every
tenth also its accuracy. The run needs Linux, and 7.5 GB of disk.
"""

import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

import psutil

from tests.support.client import Server

from ..support.matrices import write_study

SIDE = 3_000
PROGRAM_GB = 0.5  # allowed beyond the cache: Python, the libraries, and what the allocator keeps
# The fused matrix is as large under every rule, and this one is the quickest.
PAGES = ("data", "failures?failures_tab=algorithms&fusion_rule=z_score&fusion_weights=equal")


def held(server: psutil.Process, temporary: Path) -> tuple[float, float]:
    """The GB of private memory and of temporary files of a server and its workers. Unlinked files count anywhere."""
    memory, files = 0, {}
    paths = list(temporary.rglob("*"))
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess, OSError):
            usage = process.memory_info()
            memory += usage.rss - usage.shared
            paths += Path(f"/proc/{process.pid}/fd").iterdir()
    for path in paths:
        with suppress(OSError):
            if (status := path.stat()).st_nlink == 0 or path.is_relative_to(temporary):
                files[status.st_dev, status.st_ino] = 512 * status.st_blocks
    return memory / 1e9, sum(files.values()) / 1e9


def main(studies: int = 100, cache_gb: float = 1.5) -> None:
    with tempfile.TemporaryDirectory() as folder:
        temporary, workspace = Path(folder, "temporary"), Path(folder, "workspace")
        temporary.mkdir()
        os.environ["TMPDIR"] = str(temporary)
        files = {path.name: path.read_bytes() for path in write_study(Path(folder), SIDE, algorithms=2)}
        with Server(workspace, "--cache-gb", str(cache_gb)) as server:
            process, user, done = psutil.Process(server.process.pid), server.user(), Event()
            at_work, at_rest, started = [0.0], [], time.monotonic()

            def watch() -> None:
                while not done.wait(0.2):
                    at_work.append(sum(held(process, temporary)))

            Thread(target=watch, daemon=True).start()
            print("studies  private memory  temporary files    both  open files  seconds")
            for number in range(1, studies + 1):
                study = user.add_study(files)
                for page in ("accuracy", *PAGES) if number % 10 == 0 else PAGES:
                    text = user.page(f"/studies/{study}/{page}")
                    assert '"problem"' not in text and '"poll"' not in text, text[:300]
                assert "Fusion (z_score)" in text
                memory, scratch = held(process, temporary)
                at_rest.append(memory + scratch)
                if number == 1 or number % 10 == 0:
                    sizes = f"{memory:12.2f} GB {scratch:13.2f} GB {memory + scratch:7.2f}"
                    print(f"{number:7} {sizes} {process.num_fds():11} {time.monotonic() - started:8.0f}", flush=True)
            done.set()
    budget = cache_gb + PROGRAM_GB
    print(
        f"At most {max(at_rest):.2f} GB between studies, and {max(at_work):.2f} GB at work. The budget is {budget} GB."
    )
    assert max(at_rest) <= budget


if __name__ == "__main__":
    main(*(kind(word) for kind, word in zip((int, float), sys.argv[1:], strict=False)))
