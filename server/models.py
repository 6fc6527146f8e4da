"""Covariate models as the pages ask for them: fits remembered for a while, and the long work run as jobs."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..analysis.covariates.fitting import fit_pairs
from ..analysis.covariates.means import Strata, strata
from ..analysis.covariates.model import opening_formula
from ..analysis.covariates.pairs import MatedPairs, mated_pairs
from ..analysis.covariates.selection import Selection, select
from ..analysis.glmm.bootstrap import Replicates, bootstrap
from ..analysis.glmm.fit import ModelFit
from ..analysis.glmm.formula import Formula
from ..analysis.parallel import Runner
from ..analysis.study.study import Study
from .memory import remembered
from .study_jobs import StoredJob


@remembered
def pairs_of(study: Study, fmr: float, algorithm: str, partition_by: str | None, partition: str | None) -> MatedPairs:
    return mated_pairs(study, fmr, algorithm, partition, partition_by)


@remembered
def opening_model(study: Study, pairs: MatedPairs) -> tuple[Formula, tuple[str, ...]]:
    return opening_formula(study, pairs)


@remembered
def fit_of(pairs: MatedPairs, formula: Formula, method: str) -> ModelFit:
    return fit_pairs(formula, pairs.frame, method)


@dataclass(frozen=True)
class Bootstrap(StoredJob):
    KIND = "Resampling the subjects"

    pairs: MatedPairs
    fit: ModelFit
    count: int
    seed: int

    def request(self) -> object:
        return (self.pairs.key, str(self.fit.formula), self.fit.method, self.count, self.seed)

    def write_result(self, stream: IO[bytes], runner: Runner) -> None:
        replicates = bootstrap(self.fit, self.count, self.seed, runner)
        np.savez(stream, **{name: value for name, value in vars(replicates).items() if value is not None})

    def replicates(self) -> Replicates | None:
        """None until they are there, which gives model-based intervals."""
        return _replicates(self.path) if self.is_stored else None

    def strata(self) -> Strata | None:
        return _strata(self.fit, self.replicates())


@dataclass(frozen=True)
class TermSelection(StoredJob):
    KIND = "Trying the terms"

    pairs: MatedPairs
    method: str

    def request(self) -> object:
        return self.pairs.key, self.method

    def write_result(self, stream: IO[bytes], runner: Runner) -> None:
        stream.write(json.dumps(select(self.pairs.frame, self.method, runner).to_dict()).encode())

    def result(self) -> Selection:
        return Selection.from_dict(json.loads(self.path.read_bytes()))


_strata = remembered(strata)


@remembered
def _replicates(path: Path) -> Replicates:
    with np.load(path, allow_pickle=False) as stored:
        fields: dict[str, Any] = {name: values if values.ndim else values.item() for name, values in stored.items()}
    return Replicates(wide_estimates=fields.pop("wide_estimates", None), **fields)
