"""The reference matchers' accuracy, as the mean over five choices of the training subjects.

uv run python -m benchmarks.validation.matchers EYES.csv [--probes expression=smiling] [--side-light]
"""

import tempfile
from pathlib import Path

import pandas as pd
import typer

from tests.support.photographs import accuracy, with_side_light

SEEDS = range(5)


def main(images: Path, probes: str | None = None, side_light: bool = False) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        images = with_side_light(images, Path(scratch), probes or "") if side_light else images
        runs = pd.concat([accuracy(images, Path(scratch) / str(seed), probes, seed) for seed in SEEDS])
    print((100 * runs.groupby("algorithm", sort=False).agg(["mean", "min", "max"])).round(1))


if __name__ == "__main__":
    typer.run(main)
