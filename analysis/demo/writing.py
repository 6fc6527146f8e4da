"""The demo's scores, written as the files that a user would upload."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr

from ..arrays import Floats
from ..errors import InputError
from ..reading.spec import CovariateFile, ScoreFile
from ..shared_settings import check_seed
from ..study_file import SPEC_FILE, StudySpec
from ..verification.decisions import allowed_errors
from .definition import Definition
from .population import draw_images, draw_subjects, pair_up

DECIMALS = 3
# Score units per unit of log-odds, where non-mated scores have an SD near 1.
MATED_SPREAD = 0.6
# The correlation between two matchers' luck with one pair.
SHARED_LUCK = 0.5
IMAGE_COLUMNS = ["image_id", "subject_id", "date", "expression", "glasses", "lighting", "setting", "location"]


def write_demo_study(folder: Path, seed: int) -> Path:
    """Write the files and their study.toml, over an earlier demo but over nothing else."""
    path = folder / SPEC_FILE
    is_earlier_demo = path.exists() and StudySpec.read(path).name == Definition.read().name
    others = (path, folder / "images.csv", folder / "subjects.csv")
    taken = [*folder.glob("matcher_*.csv"), *filter(Path.exists, others)]
    if taken and not is_earlier_demo:
        raise InputError(f"{taken[0]} exists, and the demo would overwrite it. Choose another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(write_demo(folder, seed).to_toml(), "utf-8")
    except OSError as error:
        raise InputError(f"The demo cannot be written to {folder}: {error.strerror}.") from None
    return path


def write_demo(folder: Path, seed: int = 0) -> StudySpec:
    """Write the score and covariate files, and return the study that they make."""
    check_seed(seed)
    definition, random = Definition.read(), np.random.default_rng(seed)
    subjects = draw_subjects(definition, random)
    images = draw_images(definition, subjects, random)
    subjects[["subject_id", "gender", "race", "age"]].to_csv(folder / "subjects.csv", index=False)
    images[[*IMAGE_COLUMNS, *definition.measurements]].sort_values("image_id").to_csv(
        folder / "images.csv", index=False
    )

    sides = dict(iter(images.groupby(["partition", "side"])))
    axes = [(sides[name, "probe"], sides[name, "gallery"]) for name in definition.partitions]
    pairs = [pair_up(definition, *axis) for axis in axes]
    luck = [random.normal(size=len(mated_pairs)) for mated_pairs in pairs]
    likeness = [definition.planted_likeness(*axis) for axis in axes]
    files: list[ScoreFile] = []
    for algorithm, rates in definition.rates.items():
        matrices = [
            _non_mated(planted, mated_pairs, random) for planted, mated_pairs in zip(likeness, pairs, strict=True)
        ]
        threshold = _threshold(matrices, definition.fmr)
        for index, partition in enumerate(definition.partitions):
            mated = threshold + MATED_SPREAD * _margins(
                pairs[index]["log_odds"].to_numpy(), rates[index], luck[index], random
            )
            matrices[index][pairs[index]["probe_index"], pairs[index]["gallery_index"]] = mated.round(DECIMALS)
            name = f"{algorithm} {partition}.csv".lower().replace(" ", "_")
            _write_matrix(folder / name, matrices[index], *axes[index])
            files.append(ScoreFile(file=name, algorithm=algorithm, partition=partition))
    return StudySpec(
        name=definition.name,
        synthetic=True,
        formula=" ".join(definition.formula.split()),
        probes="rows",
        distance=False,
        scores=tuple(files),
        covariates=(
            CovariateFile(file="images.csv", id="image_id", subject="subject_id"),
            CovariateFile(file="subjects.csv", id="subject_id"),
        ),
        bands=(definition.age_band,),
    )


def _non_mated(planted: Floats, pairs: pd.DataFrame, random: np.random.Generator) -> Floats:
    """A matrix of non-mated scores, with −∞ at the mated pairs.

    Each probe has a level and a spread of its own, and some gallery images resemble everyone a little.
    """
    rows, columns = planted.shape
    scores = random.standard_normal((rows, columns), np.float32)
    scores *= random.lognormal(-0.15, 0.12, (rows, 1))
    scores += random.normal(0, 0.45, (rows, 1))
    scores += random.normal(0, 0.15, columns)
    scores += planted - planted.mean()
    scores[pairs["probe_index"], pairs["gallery_index"]] = -np.inf
    return scores.round(DECIMALS)


def _threshold(matrices: list[Floats], fmr: float) -> float:
    scores = np.concatenate([matrix.ravel() for matrix in matrices])
    rank = allowed_errors(fmr, int(np.isfinite(scores).sum())) + 1
    return float(np.partition(scores, -rank)[-rank])


def _margins(log_odds: Floats, rate: float, luck: Floats, random: np.random.Generator) -> Floats:
    """Each pair's log-odds plus logistic noise, which is above zero with exactly the model's probability."""
    intercept = brentq(lambda shift: expit(log_odds + shift).mean() - rate, -30, 30)
    noise = np.sqrt(SHARED_LUCK) * luck + np.sqrt(1 - SHARED_LUCK) * random.normal(size=len(luck))
    margins: Floats = intercept + log_odds + logit(ndtr(noise))
    return margins


def _write_matrix(path: Path, scores: Floats, probes: pd.DataFrame, gallery: pd.DataFrame) -> None:
    table = pa.table(
        [pa.array(probes["image_id"].tolist()), *np.ascontiguousarray(scores.T)], names=["probe", *gallery["image_id"]]
    )
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
