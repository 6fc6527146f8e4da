"""A fitted covariate model, and all that can be asked of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields

import pandas as pd

from ..defaults import MODEL_REPLICATES
from ..errors import InputError, check_type, spelled
from ..glmm.bootstrap import Replicates, bootstrap
from ..glmm.fit import ModelFit
from ..glmm.formula import Formula
from ..parallel import Runner
from ..shared_settings import Resampling
from .contours import ContourMap, contour_map
from .curves import EffectCurve, WhatIf, effect_curve, what_if
from .diagnostics import Diagnostics, diagnose
from .fitting import fit_pairs
from .means import Means, Strata, check_means, factors_of, ls_means, strata
from .random_effects import RandomEffects, random_effects
from .universality import Universality, universality
from .variation import Variation, variation


@dataclass(frozen=True, eq=False)
class Fit(ModelFit):
    pairs: pd.DataFrame  # that it was fitted to
    _replicates: dict[Resampling, Replicates] = field(default_factory=dict)

    @classmethod
    def of(cls, formula: Formula, pairs: pd.DataFrame, method: str = "auto", subject: str | None = None) -> "Fit":
        fit = fit_pairs(formula, pairs, method, subject)
        return cls(**{part.name: getattr(fit, part.name) for part in fields(fit)}, pairs=pairs.copy(deep=False))

    def means(
        self,
        factor: str,
        by: str | None = None,
        bootstrap: int = MODEL_REPLICATES,
        seed: int = 0,
        workers: int | None = None,
        weights: str = "proportional",
    ) -> Means:
        factor, by = spelled(factor, factors_of(self)), by and spelled(by, factors_of(self))
        check_means(self, factor, by, weights)
        return ls_means(self, factor, by, self._resampled(bootstrap, seed, workers), weights)

    def strata(self, bootstrap: int = MODEL_REPLICATES, seed: int = 0, workers: int | None = None) -> Strata:
        means = strata(self, self._resampled(bootstrap, seed, workers)) if factors_of(self) else None
        if means is None:
            raise InputError("The model has no factor to give means for.")
        return means

    def contour(self, covariate: str, partition: str | None = None) -> ContourMap:
        return contour_map(self, covariate, partition)

    def curve(self, covariate: str, bootstrap: int = 0, seed: int = 0, workers: int | None = None) -> EffectCurve:
        return effect_curve(self, covariate, self._resampled(bootstrap, seed, workers))

    def what_if(
        self, values: Mapping[str, object], bootstrap: int = 0, seed: int = 0, workers: int | None = None
    ) -> WhatIf:
        check_type("values", values, Mapping, "a dict of values by their covariates")
        return what_if(self, values, self._resampled(bootstrap, seed, workers))

    def random_effects(self) -> RandomEffects:
        return random_effects(self, self.pairs)

    def variation(self) -> Variation:
        return variation(self)

    def universality(self) -> Universality:
        return universality(self, self.pairs)

    def diagnostics(self) -> Diagnostics:
        return diagnose(self)

    def _resampled(self, count: int, seed: int, workers: int | None) -> Replicates | None:
        """One set of replicates serves every question that has the same count and seed."""
        resampling = Resampling.of(bootstrap=count, seed=seed)
        if resampling.bootstrap and resampling not in self._replicates:
            self._replicates[resampling] = bootstrap(self, resampling.bootstrap, resampling.seed, Runner(workers))
        return self._replicates.get(resampling)
