"""What one user's slow page costs the others: `python -m benchmarks.speed.slow_pages`.

One user reloads a page of over a minute 50 times, and nine open pages that nobody has opened before. Meanwhile
/healthz and a page that is in the cache are timed, and set against their medians on the idle server.
"""

import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import requests
from scorelens.server.workspace import Workspace

from tests.support.client import Server, User

COLD_USERS, RELOADS, PASSWORD = 9, 50, "a benchmark's password"
EXAMPLES = Path(__file__).parents[2] / "data" / "examples"
COLD_PAGES = ("accuracy?", "accuracy?accuracy_tab=groups&", "failures?", "covariates?model_bootstrap=0&")


def timed(asks: dict[str, Callable[[], object]], goes_on: Callable[[], bool]) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {name: [] for name in asks}
    while goes_on():
        for name, ask in asks.items():
            time.sleep(0.05)
            started = time.perf_counter()
            ask()
            seconds[name].append(time.perf_counter() - started)
    return seconds


def reload(user: User, address: str) -> None:
    """As a browser does, it hangs up on one request to make the next."""
    user.patience = 1
    for _ in range(RELOADS):
        with suppress(requests.Timeout):
            user.page(address)
            raise AssertionError("the slow page ended")


def browse(user: User, study: str, goes_on: Callable[[], bool]) -> list[float]:
    """Each page has a seed and an FMR of its own, and is read for a second."""
    seconds = []
    for number in count(1):
        if not goes_on():
            break
        started = time.perf_counter()
        page = COLD_PAGES[number % len(COLD_PAGES)]
        assert '"problem"' not in user.page(f"/studies/{study}/{page}seed={number}&fmr={0.01 + number / 1000}")
        seconds.append(time.perf_counter() - started)
        time.sleep(1)
    return seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(COLD_USERS + 1) as pool:
        names = [f"user{number}" for number in range(COLD_USERS + 2)]
        for name in names:
            Workspace(Path(folder)).accounts.add(name, PASSWORD)
        with Server(Path(folder)) as server:
            heavy, timer, *cold = (server.user(name, PASSWORD) for name in names)
            files = {name: (EXAMPLES / name).read_bytes() for name in ("matrix.csv", "samples.csv")}
            own, *studies = (user.add_study(files) for user in (timer, *cold))
            demo = heavy.call("open-demo", "/").partition("/studies/")[2][:12]
            for page in COLD_PAGES:  # so that every library is imported and the solver compiled
                timer.page(f"/studies/{own}/{page}")
            asks: dict[str, Callable[[], object]] = {
                "/healthz": partial(timer.get, "/healthz"),
                "a warm page": partial(timer.page, f"/studies/{own}/accuracy"),
            }
            end = time.monotonic() + 10
            idle = timed(asks, lambda: time.monotonic() < end)
            reloading = pool.submit(reload, heavy, f"/studies/{demo}/accuracy?bootstrap=100000")
            browsing = [pool.submit(browse, *each, reloading.running) for each in zip(cold, studies, strict=True)]
            busy = timed(asks, lambda: not reloading.done())
            reloading.result()
            opened = [seconds for each in browsing for seconds in each.result()]
    for name in asks:
        usual, ratios = np.median(idle[name]), np.array(busy[name]) / np.median(idle[name])
        print(
            f"{name:12} idle {1000 * usual:.1f} ms; of {len(ratios)} requests, 95% within "
            f"{np.quantile(ratios, 0.95):.1f} times that, and {np.mean(ratios <= 5):.1%} within 5 times"
        )
    print(f"{len(opened)} cold pages: median {np.median(opened):.1f} s, longest {max(opened):.1f} s")


if __name__ == "__main__":
    main()
