"""Algorithm 1 of the paper for every probe, beside the simple predictors that it has to beat."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError, counted, unknown
from ..identification import MateRanks, searchable
from ..result import Result
from ..study.scores import Candidates, Scores
from ..study.study import Study
from .tails import Tails, tail_size
from .weibull import FITTED, WeibullFits, fit_tails

DISTRIBUTIONS = ("weibull",)
# The paper's δ = 1 − 10⁻⁸, as the log H at which the CDF reaches it.
DECISION_LOG_HAZARD = float(np.log(-np.log(1e-8)))


@dataclass(frozen=True, eq=False)
class Predictions(Result):
    probes: pd.DataFrame
    tails: dict[str, int]  # per algorithm

    @property
    def table(self) -> pd.DataFrame:
        return self.probes

    def contents(self) -> dict[str, Any]:
        return {"tails": self.tails, "rows": self.probes}


def predict(
    study: Study,
    tail: int | None = None,
    distribution: str = "weibull",
    algorithm: str | None = None,
    partition: str | None = None,
) -> Predictions:
    if distribution not in DISTRIBUTIONS:
        raise unknown("distribution", distribution, DISTRIBUTIONS)
    chosen = searchable(study, algorithm, partition)
    frames = [score_probes(study, scores, tail) for partitions in chosen.values() for scores in partitions]
    return collect(study, chosen, frames, tail)


def collect(study: Study, chosen: dict[str, list[Scores]], frames: list[pd.DataFrame], tail: int | None) -> Predictions:
    probes = pd.concat(frames, ignore_index=True)
    tails = {
        name: max(tail_size(tail, scores.candidates_per_probe) for scores in found) for name, found in chosen.items()
    }
    notes = [
        f"{name}: the tail was cut to {size}, which is all candidates."
        for name, size in tails.items()
        if size < (tail or 0)
    ]
    unfitted = probes.loc[probes["status"] != FITTED, "status"].value_counts()
    notes += [
        f"{counted(count, 'probe')} with {status} in the tail: predicted to fail." for status, count in unfitted.items()
    ]
    return Predictions(probes, tails, notes=(*study.origin_notes, *notes))


def score_probes(study: Study, scores: Scores, tail: int | None, evaluate: bool = False) -> pd.DataFrame:
    """A row for each probe. `evaluate` adds the baselines, and whether the top match is right."""
    size = tail_size(tail, scores.candidates_per_probe)
    blocks = []
    for search in scores.searches():
        tails = Tails.of(search.scores, size)
        fits = fit_tails(tails)
        top_subjects = np.take_along_axis(search.subjects, search.scores.argmax(axis=1)[:, None], axis=1)[:, 0]
        log_hazard = fits.log_hazard(tails.top)
        block = {
            "top_match": np.where(tails.top > -np.inf, study.subjects[top_subjects], None),  # type: ignore[call-overload]
            "top_score": scores.in_own_units(tails.top),
            "log_hazard": log_hazard,
            "predicted_success": log_hazard > DECISION_LOG_HAZARD,
            "status": fits.status,
            "shape": fits.shape,
            "scale": fits.scale,
        }
        if evaluate:
            block |= {**_baselines(search, tails), "correct": MateRanks.of(scores, search).ranks() == 1}
        blocks.append(block)
    columns = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    return pd.DataFrame(
        {"algorithm": scores.algorithm, "partition": scores.partition, "probe": scores.probes.ids, **columns}
    )


def _baselines(search: Candidates, tails: Tails) -> dict[str, Floats]:
    """NaN where a search has too few scores, or no spread."""
    others = np.isfinite(search.scores)
    others[np.arange(len(others)), search.scores.argmax(axis=1)] = False
    count = others.sum(axis=1)
    with np.errstate(invalid="ignore", divide="ignore"):
        # Measured from the top score, so that a large offset costs no digits.
        below = np.where(others, tails.top[:, None] - search.scores, 0)
        mean = below.sum(axis=1) / count
        below -= mean[:, None]
        sd = np.sqrt(np.vecdot(below, below * others) / (count - 1))
        return {"t_norm": mean / sd, "gap": np.where(count > 0, tails.top - tails.rest[:, 0], np.nan)}


@dataclass(frozen=True, eq=False)
class ProbeFit(Result):
    """One probe's tail, its fitted density and its top score, all in the algorithm's own units."""

    probe: str
    top_match: str
    distance: bool
    top: float
    tail: Floats
    status: str
    log_hazard: float
    decision_score: float  # the top score that would just predict success
    density: pd.DataFrame

    @property
    def predicted_success(self) -> bool:
        return self.log_hazard > DECISION_LOG_HAZARD

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"rank": np.arange(len(self.tail) + 1) + 1, "score": [self.top, *self.tail]})


def fit_probe(study: Study, algorithm: str, partition: str, probe: str, tail: int | None) -> ProbeFit:
    (scores,) = searchable(study, algorithm, partition)[algorithm]
    rows = np.flatnonzero(scores.probes.ids == probe)
    if not len(rows):
        raise InputError(f"{scores.label} has no probe '{probe}'.")
    search = scores.search(slice(rows[0], rows[0] + 1))
    tails = Tails.of(search.scores, tail_size(tail, scores.candidates_per_probe))
    fit = fit_tails(tails)
    return ProbeFit(
        probe=probe,
        top_match=study.subjects[search.subjects[0, search.scores[0].argmax()]],
        distance=scores.distance,
        top=float(scores.in_own_units(tails.top)[0]),
        tail=scores.in_own_units(tails.rest[np.isfinite(tails.rest)]),
        status=fit.status[0],
        log_hazard=float(fit.log_hazard(tails.top)[0]),
        decision_score=float(scores.in_own_units(fit.score_at(DECISION_LOG_HAZARD))[0]),
        density=_density(scores, fit),
        notes=study.origin_notes,
    )


def _density(scores: Scores, fit: WeibullFits) -> pd.DataFrame:
    grid = np.linspace(fit.score_at(-7.0)[0], fit.score_at(DECISION_LOG_HAZARD)[0], 200 * (fit.status[0] == FITTED))
    return pd.DataFrame({"score": scores.in_own_units(grid), "density": fit.density(grid)})
