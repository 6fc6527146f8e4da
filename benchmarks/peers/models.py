"""The Laplace fit and its bootstrap, beside GPBoost and glmmTMB."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scorelens.analysis.demo.writing import write_demo_study
from scorelens.analysis.glmm.bootstrap import bootstrap
from scorelens.analysis.parallel import Runner

import scorelens

from ..support import paper_size
from ..support.timing import Row, seconds
from .environment import run_python, run_r

PAPER_GROUPS = ("subject", "gallery_location", "probe_location")
REPLICATES = 500
# GPBoost stops a little short of the optimum, by a rule that is relative to the log-likelihood.
AGREEMENT, RELATIVE_AGREEMENT = 0.1, 2e-6


def fits() -> Iterator[Row]:
    inputs = {f"seed {seed}": (paper_size.FORMULA, paper_size.table(seed)) for seed in range(3)}
    with tempfile.TemporaryDirectory() as folder:
        demo = scorelens.load(write_demo_study(Path(folder), seed=0))
        inputs["the demo"] = str(demo.formula), scorelens.mated_pairs(demo)
    for name, (formula, table) in inputs.items():
        peer = _gpboost_seconds(formula, table, PAPER_GROUPS)
        yield Row(f"Laplace fit, {name}", "GPBoost", _fit_seconds(formula, table), peer, 10)
        all_replicates = _bootstrap_seconds(formula, table, REPLICATES, workers=1)
        yield Row(f"One replicate, {name}", "GPBoost", all_replicates / REPLICATES, peer, 100)


def pictures() -> Iterator[Row]:
    """With an effect for each probe and each gallery picture, beside the demo's fixed effects or only two of them."""
    groups = ("subject", "probe", "gallery")
    for seed in (0, 1):
        with tempfile.TemporaryDirectory() as folder:
            demo = scorelens.load(write_demo_study(Path(folder), seed))
            table = scorelens.mated_pairs(demo)
        for name, fixed in (("all", str(demo.formula).partition(" + (1|")[0]), ("two", "verified ~ partition + race")):
            formula = fixed + "".join(f" + (1|{group})" for group in groups)
            peer = _gpboost_seconds(formula, table, groups)
            yield Row(
                f"Picture effects, {name} terms, demo {seed}", "GPBoost", _fit_seconds(formula, table, 7), peer, 5
            )
            yield Row("One replicate of that", "GPBoost", _bootstrap_seconds(formula, table, 100, 1) / 100, peer, 30)


def cores() -> Iterator[Row]:
    table = paper_size.table(0)
    _bootstrap_seconds(paper_size.FORMULA, table, 200, workers=2)  # starts the workers, which a server keeps
    one, two = (_bootstrap_seconds(paper_size.FORMULA, table, 2_000, workers) for workers in (1, 2))
    yield Row("2,000 replicates on two cores", "one core", two, one, 1.7)


def voxceleb(folder: Path) -> Iterator[Row]:
    study = scorelens.load(
        folder / "resnetse34v2_H-eval_scores.csv.gz",
        covariates=folder / "vox1_meta.csv",
        subject_pattern="(?P<subject>[^/]+)/",
    )
    formula, table = "verified ~ Gender + Nationality + (1|subject)", scorelens.mated_pairs(study)
    # Our own matrix has one row for all identical pairs.
    x = pd.get_dummies(table[["Gender", "Nationality"]], drop_first=True).assign(intercept=1).to_numpy(float)
    peer = _gpboost_seconds(formula, table, ["subject"], x=x)
    yield Row(f"VoxCeleb, {len(table):,} mated pairs", "GPBoost", _fit_seconds(formula, table), peer, 10)


def crossed() -> Iterator[Row]:
    """GPBoost's faster mode estimates the log-determinant by sampling, and its exact one is timed on the smaller."""
    yield from _crossed(40_000, ("cholesky", "iterative"))
    yield from _crossed(200_000, ("iterative",))


def _crossed(pairs: int, modes: Sequence[str], levels: int = 2_000) -> Iterator[Row]:
    random = np.random.default_rng(0)
    codes, x = random.integers(levels, size=(2, pairs)), random.normal(size=pairs)
    log_odds = 1 + 0.5 * x + random.normal(0, 1, levels)[codes[0]] + random.normal(0, 0.7, levels)[codes[1]]
    table = pd.DataFrame({"subject": codes[0].astype(str), "site": codes[1].astype(str), "x": x})
    table["verified"] = (random.logistic(size=pairs) < log_odds).astype(int)
    formula = "verified ~ x + (1|subject) + (1|site)"
    fit, ours = scorelens.fit_glmm(formula, table, "laplace"), _fit_seconds(formula, table, 1)
    for mode in modes:
        peer = run_python("gpboost_fit.py", mode, 1, x=fit.x, y=table["verified"].to_numpy(float), groups=codes.T)
        if mode == "cholesky":
            _check(fit.log_likelihood, peer["log_likelihood"])
        work = f"Crossed {levels:,} × {levels:,} levels, {pairs:,} pairs"
        yield Row(
            work, f"GPBoost, {mode} ({peer['log_likelihood'] - fit.log_likelihood:+.2f})", ours, peer["seconds"], 1
        )


def glmmtmb() -> Iterator[Row]:
    table = paper_size.table(0)
    fit = scorelens.fit_glmm(_variances_apart(paper_size.FORMULA), table, "laplace")
    with tempfile.TemporaryDirectory() as folder:
        columns = pd.DataFrame(fit.x).add_prefix("x").join(table[["verified", *PAPER_GROUPS]])
        columns.to_csv(saved := f"{folder}/table.csv", index=False)
        peer = run_r("glmmtmb_fit.R", saved)
    _check(fit.log_likelihood, peer["log_likelihood"])
    yield Row("Laplace fit, seed 0", "glmmTMB", _fit_seconds(paper_size.FORMULA, table), peer["seconds"], 200)


def _fit_seconds(formula: str, table: pd.DataFrame, runs: int = 15) -> float:
    return seconds(lambda: scorelens.fit_glmm(formula, table, "laplace").table, runs)


def _bootstrap_seconds(formula: str, table: pd.DataFrame, replicates: int, workers: int) -> float:
    fit = scorelens.fit_glmm(formula, table, "laplace")
    return seconds(lambda: bootstrap(fit, replicates, 0, Runner(workers)), 1)


def _gpboost_seconds(formula: str, table: pd.DataFrame, groups: Sequence[str], x: np.ndarray | None = None) -> float:
    """In the faster of its modes. The iterative one is for several random effects."""
    fit = scorelens.fit_glmm(_variances_apart(formula), table, "laplace")
    codes = np.column_stack([pd.factorize(table[column])[0] for column in groups])
    peers = [
        run_python(
            "gpboost_fit.py", mode, 3, x=fit.x if x is None else x, y=table["verified"].to_numpy(float), groups=codes
        )
        for mode in ("cholesky", "iterative")[: len(groups)]
    ]
    _check(fit.log_likelihood, peers[0]["log_likelihood"])
    return float(min(peer["seconds"] for peer in peers))


def _variances_apart(formula: str) -> str:
    """The peers cannot share a variance, so agreement is checked on the model that they fit."""
    return formula.replace("(1|gallery_location + ", "(1|gallery_location) + (1|")


def _check(ours: float, theirs: float) -> None:
    assert -1e-4 < ours - theirs < max(AGREEMENT, RELATIVE_AGREEMENT * -ours), (
        f"the log-likelihoods differ by {ours - theirs}"
    )
