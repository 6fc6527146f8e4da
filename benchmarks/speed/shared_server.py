"""Ten users browse an idle server, and then one with two bootstraps: `python -m benchmarks.speed.shared_server`.

Each has a study of its own, and opens a page about once a second. A request is set against that page's idle median.
"""

import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from scorelens.server.workspace import Workspace

from tests.support.client import Server, User

USERS, SECONDS, PASSWORD = 10, 40, "a benchmark's password"
EXAMPLES = Path(__file__).parents[2] / "data" / "examples"
PAGES = (
    "data",
    "data?data_tab=matrix",
    "accuracy",
    "accuracy?accuracy_tab=groups",
    "covariates?model_bootstrap=0",
    "failures",
)


def browse(number: int, user: User, study: str, seconds: float) -> list[tuple[str, float]]:
    chance, end, timings = random.Random(number), time.monotonic() + seconds, []
    while time.monotonic() < end:
        time.sleep(chance.expovariate(1))
        page, started = chance.choice(PAGES), time.perf_counter()
        text = user.page(f"/studies/{study}/{page}")
        timings.append((page, time.perf_counter() - started))
        assert '"problem"' not in text, text[:300]
        assert [other for other in range(USERS) if f"matcher{other}" in text] in ([number], []), "another user's data"
    return timings


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(USERS) as pool:
        workspace = Workspace(Path(folder))
        for number in range(USERS):
            workspace.accounts.add(f"user{number}", PASSWORD)
        with Server(Path(folder)) as server:
            users = [server.user(f"user{number}", PASSWORD) for number in range(USERS)]
            scores, samples = ((EXAMPLES / name).read_bytes() for name in ("matrix.csv", "samples.csv"))
            studies = [
                user.add_study({f"matcher{number}.csv": scores, "samples.csv": samples})
                for number, user in enumerate(users)
            ]
            for user, study in zip(users, studies, strict=True):
                for page in PAGES:
                    user.page(f"/studies/{study}/{page}")

            def all_browse() -> list[tuple[str, float]]:
                return [
                    timing
                    for of_user in pool.map(browse, range(USERS), users, studies, [SECONDS] * USERS)
                    for timing in of_user
                ]

            idle = all_browse()
            for user in users[:2]:
                demo = user.call("open-demo", "/").partition("/studies/")[2][:12]
                user.page(f"/studies/{demo}/covariates?model_bootstrap=100000")
            busy = all_browse()
            running = workspace.database.run("SELECT progress FROM jobs WHERE state = 'running' AND progress > 0")
    assert len(running) == 2, "the bootstraps did not run throughout"
    usual = {page: statistics.median(seconds for name, seconds in idle if name == page) for page in PAGES}
    for name, timings in (("idle", idle), ("two bootstraps", busy)):
        seconds, ratios = np.array([(seconds, seconds / usual[page]) for page, seconds in timings]).T
        print(
            f"{name:15} {len(ratios)} requests, median {1000 * np.median(seconds):.0f} ms, 95% within "
            f"{np.quantile(ratios, 0.95):.1f} times the idle median, {np.mean(ratios <= 3):.1%} within 3 times"
        )


if __name__ == "__main__":
    main()
