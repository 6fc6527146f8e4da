"""Covariate models as the pages ask for them: fits remembered for a while, and their bootstraps run as jobs."""

import hashlib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..analysis.covariates.means import Strata, strata
from ..analysis.covariates.model import fit_pairs, opening_formula
from ..analysis.covariates.pairs import MatedPairs, mated_pairs
from ..analysis.defaults import DEFAULT_FMR
from ..analysis.files import replacing
from ..analysis.glmm.bootstrap import Replicates, bootstrap
from ..analysis.glmm.fit import ModelFit
from ..analysis.glmm.formula import Formula
from ..analysis.parallel import Progress, Runner, core_count
from ..analysis.resampling import check_replicates
from ..analysis.study.study import Study
from .jobs import Job
from .workspace import OpenStudy

# Raise this with any change to the bootstrap's numbers, so that stored replicates are not reused.
METHOD_VERSION = 1


@lru_cache(maxsize=8)
def pairs_of(study: Study, fmr: float, algorithm: str) -> MatedPairs:
    return mated_pairs(study, fmr, algorithm)


@lru_cache(maxsize=8)
def opening_model(study: Study) -> tuple[Formula, tuple[str, ...]]:
    """The same for every algorithm and threshold, so that changing those changes nothing else."""
    return opening_formula(study, pairs_of(study, DEFAULT_FMR, study.algorithms[0]).frame)


@lru_cache(maxsize=8)
def fit_of(pairs: MatedPairs, formula: Formula) -> ModelFit:
    return fit_pairs(formula, pairs.frame)


@dataclass(frozen=True)
class Bootstrap:
    study: OpenStudy
    pairs: MatedPairs
    fit: ModelFit
    count: int
    seed: int

    @cached_property
    def id(self) -> str:
        model = (self.pairs.algorithm, self.pairs.fmr_target, str(self.fit.formula), self.fit.method)
        request = (METHOD_VERSION, self.study.revision(self.study.spec), model, self.count, self.seed)
        return hashlib.sha256(repr(request).encode()).hexdigest()[:24]

    @property
    def is_stored(self) -> bool:
        return self._path.exists()

    @property
    def job(self) -> Job | None:
        return self.study.jobs.get(self.id)

    def start(self) -> None:
        check_replicates(self.count, self.seed)
        self.study.jobs.start(self.id, self._run)

    def cancel(self) -> None:
        self.study.jobs.cancel(self.id)

    def strata(self) -> Strata | None:
        """With model-based intervals until the replicates are there."""
        return _strata(self.fit, self._path if self.is_stored else None)

    @property
    def _path(self) -> Path:
        return self.study.cache / f"bootstrap-{self.id}.npz"

    def _run(self, progress: Progress) -> None:
        replicates = bootstrap(self.fit, self.count, self.seed, Runner(core_count(), progress))
        with replacing(self._path) as stream:
            np.savez(stream, **{name: value for name, value in vars(replicates).items() if value is not None})


@lru_cache(maxsize=16)
def _strata(fit: ModelFit, path: Path | None) -> Strata | None:
    if path is None:
        return strata(fit, None)
    with np.load(path, allow_pickle=False) as stored:
        fields: dict[str, Any] = {name: values if values.ndim else values.item() for name, values in stored.items()}
    return strata(fit, Replicates(wide_estimates=fields.pop("wide_estimates", None), **fields))
