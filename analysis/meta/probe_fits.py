"""Single probes' tails, fitted densities and top scores (the paper's Fig. 4)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import InputError, unknown
from ..result import Result
from ..searches.searchable import searchable
from ..study.scores import Scores
from ..study.study import Study
from .distributions import fit_tails, with_bound
from .predictions import decide, top_matches
from .searches import SearchBlock
from .settings import TailFitSettings, TailSettings
from .tails import FITTED

# From a CDF of 0.001 to one of 0.9994.
DENSITY_LOG_HAZARDS = np.linspace(-7, 2, 200)[None]


@dataclass(frozen=True, eq=False)
class ProbeFit:
    """One probe's tail and its fit. All scores are in the algorithm's own units."""

    probe: str
    top_match: str | None
    top: float
    tail: Floats
    status: str
    log_hazard: float
    predicted_success: bool
    decision_score: float  # the top score that would just predict success
    density: pd.DataFrame
    probability: float | None = None  # where a saved predictor decides, and the fit does not


@dataclass(frozen=True, eq=False)
class ProbeFits(Result):
    """Some probes' tails, each with its fit.

    Attributes
    ----------
    probes : tuple of ProbeFit
        Each has its `top` score, its `tail`, its `log_hazard` and `predicted_success`.
    table : pandas.DataFrame
        Each probe's top score, followed by its tail.

    Examples
    --------
    >>> (fit,) = scorelens.tail_fit(scorelens.load_example(), "S01_3", tail=10).probes
    >>> fit.top_match, len(fit.tail), fit.predicted_success
    ('S01', 9, True)
    """

    distance: bool
    probes: tuple[ProbeFit, ...]

    @property
    def table(self) -> pd.DataFrame:
        return pd.concat(pd.DataFrame({"probe": fit.probe, "score": [fit.top, *fit.tail]}) for fit in self.probes)


def fit_named(ids: Sequence[object], study: Study, settings: TailFitSettings) -> ProbeFits:
    """The fits of probes by their ids alone, each in the first partition that has it."""
    algorithm, partitions, notes = study.first(settings.algorithm, settings.partition)
    searchable(study, algorithm, settings.partition)
    homes = {probe: scores.partition for scores in reversed(partitions) for probe in scores.probes.ids}
    if not ids:
        raise InputError("Name at least one probe.")
    for probe in map(str, ids):
        if probe not in homes:
            raise unknown("probe", probe, homes)
    probes = [(homes[str(probe)], str(probe)) for probe in ids]
    return replace(fit_probes(study, algorithm, probes, with_bound(settings, partitions)), notes=notes)


def fit_probes(study: Study, algorithm: str, probes: Sequence[tuple[str, str]], settings: TailSettings) -> ProbeFits:
    """Fit some probes, each a partition and an id. For the reversed Weibull, `settings` must hold the bound."""
    chosen = [(study.select(algorithm, partition)[algorithm][0], probe) for partition, probe in probes]
    return ProbeFits(
        chosen[0][0].distance, tuple(_fit(study, *each, settings) for each in chosen), notes=study.origin_notes
    )


def _fit(study: Study, scores: Scores, probe: str, settings: TailSettings) -> ProbeFit:
    rows = scores.probes.positions(np.array([probe], object))
    if rows[0] < 0:
        raise InputError(f"{scores.label} has no probe '{probe}'.")
    block = SearchBlock.of(scores, scores.search(rows), settings)
    tails, fit = block.tails, fit_tails(settings, scores.distance, block.tails)
    decided = decide(study, scores, tails, top_matches(block), fit, settings.decision)
    grid = np.unique(fit.score_at(DENSITY_LOG_HAZARDS)) if tails.status[0] == FITTED else np.empty(0)
    density = np.diff(fit.cdf(grid[None])[0]) / np.diff(grid)
    return ProbeFit(
        probe=probe,
        top_match=decided["top_match"][0],
        top=float(decided["top_score"][0]),
        tail=scores.in_own_units(tails.rest[tails.present]),
        status=tails.status[0],
        log_hazard=float(decided["log_hazard"][0]),
        predicted_success=bool(decided["predicted_success"][0]),
        decision_score=float(scores.in_own_units(fit.score_at(np.array([[settings.decision]])))[0, 0]),
        density=pd.DataFrame({"score": scores.in_own_units((grid[1:] + grid[:-1]) / 2), "density": density}),
    )
