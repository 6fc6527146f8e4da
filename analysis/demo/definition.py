"""The demo's design and planted effects, as data/demo.toml writes them down."""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from ..arrays import Floats
from ..study.covariates import Band

DATA = Path(__file__).resolve().parents[2] / "data"

Effects = dict[str, dict[str, float]]


class Definition(BaseModel):
    name: str
    formula: str
    subjects_by_images: list[int]
    partitions: list[str]
    fmr: float
    rates: dict[str, list[float]]
    shares: Effects
    locations: dict[str, list[str]]
    measurements: dict[str, tuple[float, float]]
    age_band: Band
    random_sd: dict[str, float]
    effects: Effects
    partition_effects: dict[str, Effects]
    slopes: dict[str, float]
    surfaces: Effects
    non_mated: dict[str, float]

    @classmethod
    def read(cls) -> "Definition":
        return cls(**tomllib.loads((DATA / "demo.toml").read_text("utf-8")))

    def planted_log_odds(self, pairs: pd.DataFrame) -> Floats:
        """The fixed effects of each pair, without its partition's intercept."""
        total = _sum_effects(pairs, self.effects)
        for partition, effects in self.partition_effects.items():
            total += _sum_effects(pairs, effects) * (pairs["partition"] == partition).to_numpy()
        for name, slope in self.slopes.items():
            total += slope * pairs[name].to_numpy()
        for name, shape in self.surfaces.items():
            mean, sd = self.measurements[name]
            p, g = ((pairs[f"{side}_{name}"].to_numpy() - mean) / sd for side in ("probe", "gallery"))
            total += shape["linear"] * (p + g) + shape["square"] * (p**2 + g**2) + shape["cube"] * (p**3 + g**3)
            total += shape["mismatch"] * (p - g) ** 2
        return total

    def planted_likeness(self, probes: pd.DataFrame, gallery: pd.DataFrame) -> Floats:
        """What is added to the score of each probe and gallery image of two different subjects."""
        total = self.non_mated["twins"] * np.outer(probes["is_twin"], gallery["is_twin"])
        for name in ("gender", "race"):
            codes = pd.concat([probes[name], gallery[name]]).factorize()[0]
            total += self.non_mated[f"same_{name}"] * (codes[: len(probes), None] == codes[len(probes) :])
        return np.asarray(total)


def _sum_effects(pairs: pd.DataFrame, effects: Effects) -> Floats:
    total = np.zeros(len(pairs))
    for name, levels in effects.items():
        total += pairs[name].astype(str).map(levels).fillna(0).to_numpy(dtype=float)
    return total
