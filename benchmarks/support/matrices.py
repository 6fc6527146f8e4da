"""Synthetic studies of any size, as files."""

from pathlib import Path

import numpy as np
import pandas as pd

SAMPLES_PER_SUBJECT = 3
ROWS_AT_ONCE = 500


def write_study(folder: Path, side: int, algorithms: int = 1, seed: int = 0) -> list[Path]:
    """Square float32 matrices without ids, and last the tables of their probes and their gallery."""
    random = np.random.default_rng(seed)
    subjects = np.arange(side) // SAMPLES_PER_SUBJECT
    quality, gender = random.normal(size=side), random.choice(["f", "m"], side)[subjects]
    ease = 3.5 + 0.5 * quality + 0.3 * (gender == "m") + random.normal(0, 0.6, side)[subjects]
    matrices = [folder / f"matcher{number}.npy" for number in range(algorithms)]
    for path in matrices:
        values = np.lib.format.open_memmap(path, "w+", np.float32, (side, side))
        for start in range(0, side, ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            block = random.standard_normal(values[rows].shape, np.float32)
            values[rows] = np.add(block, ease[rows, None], out=block, where=subjects[rows, None] == subjects)
        values.flush()
    tables = [folder / "probes.csv", folder / "gallery.csv"]
    for path, own_quality in zip(tables, (quality, random.normal(size=side)), strict=True):
        table = pd.DataFrame({"subject": subjects, "gender": gender, "quality": own_quality.round(3)})
        table = table.assign(subject="s" + table["subject"].astype(str), light=random.choice(["in", "out"], side))
        table.rename(index=f"{path.stem}{{}}".format).to_csv(path, index_label="id")
    return [*matrices, *tables]


def as_arguments(files: list[Path]) -> list[str]:
    return [*map(str, files[:-2]), *(f"--covariates={path}" for path in files[-2:])]
