"""Each analysis through Python, the command and the page: `python -m benchmarks.speed.sweep [SIDE ...]`.

One run each, in seconds, on two synthetic matchers. A page's time is the server's, up to its answer: the first time,
and again. It includes any job that the page starts. The model has no bootstrap, which the peers' benchmark times.
"""

import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

import scorelens
from tests.support.client import Server, User

from ..support.matrices import as_arguments, write_study
from ..support.timing import seconds


def first_model(study: scorelens.Study) -> object:
    pairs = scorelens.mated_pairs(study)
    return scorelens.fit_glmm(scorelens.propose_model(pairs).formula, pairs).table


def selection(study: scorelens.Study) -> object:
    return scorelens.select_model(scorelens.mated_pairs(study))


# The Python call, the command, and the page.
FEATURES: list[tuple[Callable[[scorelens.Study], object], str, str]] = [
    (scorelens.inspect, "inspect", "data"),
    (lambda study: scorelens.verify(study, bootstrap=1_000), "verify --bootstrap=1000", "accuracy"),
    (scorelens.identify, "identify", "accuracy?accuracy_tab=searches"),
    (lambda study: scorelens.groups(study, "gender").curves, "groups --by=gender", "accuracy?accuracy_tab=groups"),
    (
        lambda study: scorelens.check(study, 0.01, 0.9, by="gender"),
        "check --by=gender --max-fmr=0.01 --max-fnmr=0.9",
        "requirements?max_fmr=0.01&max_fnmr=0.9&by=gender&saved=no",
    ),
    (scorelens.quality, "quality", "accuracy?accuracy_tab=quality"),
    (scorelens.compare, "compare", "compare"),
    (lambda study: scorelens.meta(study, bootstrap=500), "meta --bootstrap=500", "failures"),
    (
        lambda study: scorelens.meta(study, bootstrap=500, risk=0.05, non_mated_share=0.1).findings,
        "meta --risk=5% --non-mated-share=10% --bootstrap=500",
        "failures?failures_tab=learned&risk=0.05&non_mated_share=0.1",
    ),
    (scorelens.fuse, "fuse", "failures?failures_tab=algorithms"),
    (
        first_model,
        "model --bootstrap=0",
        "covariates?model_bootstrap=0",
    ),
    (selection, "model --select --bootstrap=0", "covariates?covariates_tab=selection"),
    (lambda study: scorelens.report(study).to_html(), "report --json", "report"),
]


def command(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "scorelens", *arguments], check=True, capture_output=True)


def page(user: User, address: str) -> None:
    while '"poll"' in (text := user.page(address)):
        time.sleep(0.1)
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
            rows[words.partition(" --b")[0].removesuffix(" --json")] = [seconds(way, 1) for way in ways]
    return pd.DataFrame.from_dict(rows, "index", columns=["Python", "command", "page", "again"])


def photographs(count: int, user: User) -> pd.DataFrame:
    """Both matchers on noise, four pictures a subject."""
    random = np.random.default_rng(count)
    with tempfile.TemporaryDirectory() as folder:
        with zipfile.ZipFile(album := Path(folder, "album.zip"), "w") as archive:
            for number in range(count):
                with archive.open(f"s{number // 4}/{number}.jpg", "w") as stream:
                    Image.fromarray(random.integers(256, size=(250, 250), dtype=np.uint8)).save(stream, "JPEG")
        files = f"/studies/{user.upload({album.name: album.read_bytes()})}/files"

        def on_the_page() -> None:
            user.call("photo-run", files, **{"photo-task": "both", "photo-probes": ""})
            page(user, files)

        ways: dict[str, Callable[[], object]] = {
            "Python": partial(scorelens.match, album, Path(folder, "python")),
            "command": partial(command, "match", str(album), f"--out={folder}/command"),
            "page": on_the_page,
        }
        return pd.DataFrame({name: seconds(way, 1) for name, way in ways.items()}, index=[f"match {count:,}"])


def main(sides: list[int]) -> None:
    print(f"--help {seconds(partial(command, '--help')):.2f}")
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        user = server.user()
        for side in sides:
            table = pd.concat([sweep(side, user), photographs(side // 3, user)])
            print(f"\n{side:,} × {side:,}\n{table.round(2).to_string()}", flush=True)


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [600, 6_000])
