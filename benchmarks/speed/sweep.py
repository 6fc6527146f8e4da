"""Each analysis through Python, the command and the page: `python -m benchmarks.speed.sweep [SIDE ...]`.

One run each, in seconds, on two synthetic matchers. A page's time is the server's, up to its answer: the first time,
and again. Model bootstraps run as jobs, and are left out.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd

import scorelens

from ..support.client import Server, User
from ..support.matrices import as_arguments, write_study
from ..support.timing import seconds


def first_model(study: scorelens.Study) -> object:
    pairs = scorelens.mated_pairs(study)
    return scorelens.fit_glmm(scorelens.propose_model(pairs).formula, pairs).table


# The Python call, the command, and the page.
FEATURES: list[tuple[Callable[[scorelens.Study], object], str, str]] = [
    (scorelens.inspect, "inspect", "data"),
    (lambda study: scorelens.verify(study, bootstrap=1_000), "verify --bootstrap=1000", "accuracy"),
    (scorelens.identify, "identify", "accuracy?accuracy_tab=searches"),
    (lambda study: scorelens.groups(study, "gender"), "groups --by=gender", "accuracy?accuracy_tab=groups"),
    (scorelens.quality, "quality", "accuracy?accuracy_tab=quality"),
    (scorelens.compare, "compare", "compare"),
    (lambda study: scorelens.meta(study, bootstrap=500), "meta --bootstrap=500", "failures"),
    (scorelens.fuse, "fuse", "failures?failures_tab=algorithms"),
    (
        first_model,
        "model --bootstrap=0",
        "covariates?replicates=0",
    ),
]


def command(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "scorelens", *arguments], check=True, capture_output=True)


def page(user: User, address: str) -> None:
    text = user.page(address)
    assert '"problem"' not in text, text[:300]


def sweep(side: int, user: User) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        files = write_study(Path(folder), side, algorithms=2, seed=side)
        study = scorelens.load(files[:-2], covariates=files[-2:])
        key = user.add_study({path.name: path.read_bytes() for path in files})
        rows = {}
        for call, words, address in FEATURES:
            opening = partial(page, user, f"/studies/{key}/{address}")
            ways = partial(call, study), partial(command, *words.split(), *as_arguments(files)), opening, opening
            rows[words.split()[0]] = [seconds(way, 1) for way in ways]
    return pd.DataFrame.from_dict(rows, "index", columns=["Python", "command", "page", "again"])


def main(sides: list[int]) -> None:
    print(f"--help {seconds(partial(command, '--help')):.2f}")
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        with Server(Path(folder)) as server:
            page(user := server.user(), "/")
            print(f"first page {time.perf_counter() - started:.2f}")
            for side in sides:
                print(f"\n{side:,} × {side:,}\n{sweep(side, user).round(2).to_string()}", flush=True)


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [600, 6_000])
