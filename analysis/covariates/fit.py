"""A fitted covariate model, and all that can be asked of it."""

from dataclasses import dataclass, field, fields

import pandas as pd

from ..glmm.bootstrap import Replicates, bootstrap
from ..glmm.formula import Formula
from ..parallel import Runner
from ..shared_settings import Resampling
from .diagnostics import Diagnostics, diagnose
from .fitting import fit_pairs
from .random_effects import RandomEffects, random_effects
from .rate_model import RateModel
from .universality import Universality, universality
from .variation import Variation, variation


@dataclass(frozen=True, eq=False)
class Fit(RateModel):
    """A fitted binomial mixed model. Its methods give adjusted rates, maps and checks.

    Those that take `bootstrap` resample the subjects that often, with `seed` and on `workers` processes. One set of
    resamples serves them all, and 0 gives model-based intervals.

    Attributes
    ----------
    formula : Formula
    table : pandas.DataFrame
        The coefficients, in R's treatment coding.
    tests : pandas.DataFrame
        A type III test of each term.
    verdicts : pandas.DataFrame
        The same, with whether each term matters, is negligible, or cannot be told.
    variances : dict
        Of each random effect.
    log_likelihood : float
    converged : bool

    Examples
    --------
    >>> pairs = scorelens.mated_pairs(scorelens.load_example(), fmr=0.01)
    >>> fit = scorelens.fit_glmm("verified ~ glasses_pair + probe_focus + (1|subject)", pairs)
    >>> fit.converged, list(fit.variances)
    (True, ['subject'])
    """

    pairs: pd.DataFrame  # that it was fitted to
    _replicates: dict[Resampling, Replicates] = field(default_factory=dict)

    @classmethod
    def of(cls, formula: Formula, pairs: pd.DataFrame, method: str = "auto", subject: str | None = None) -> "Fit":
        fit = fit_pairs(formula, pairs, method, subject)
        return cls(**{part.name: getattr(fit, part.name) for part in fields(fit)}, pairs=pairs.copy(deep=False))

    def random_effects(self) -> RandomEffects:
        """Give how much subjects and places differ, and the effect of each.

        Examples
        --------
        >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
        >>> fit.random_effects().table["random_effect"].tolist()
        ['subject']
        """
        return random_effects(self, self.pairs)

    def variation(self) -> Variation:
        """Give the share of the variation that each part of the model explains.

        Examples
        --------
        >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
        >>> fit.variation().table["source"].iloc[-1]
        'unexplained'
        """
        return variation(self)

    def universality(self) -> Universality:
        """Say which covariates act alike in all partitions. The formula must have the partition.

        Examples
        --------
        >>> pairs = scorelens.mated_pairs(scorelens.load_example(), fmr=0.01, partition_by="matrix")
        >>> scorelens.fit_glmm("verified ~ partition + gender", pairs).universality().table["term"].tolist()
        ['gender']
        """
        return universality(self, self.pairs)

    def diagnostics(self) -> Diagnostics:
        """Check whether the fit can be trusted.

        Examples
        --------
        >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
        >>> fit.diagnostics().table["verdict"][0]
        'fine'
        """
        return diagnose(self)

    def _resampled(self, count: int, seed: int, workers: int | None) -> Replicates | None:
        """One set of replicates serves every question that has the same count and seed."""
        resampling, runner = Resampling.of(bootstrap=count, seed=seed), Runner(workers)
        if resampling.bootstrap and resampling not in self._replicates:
            self._replicates[resampling] = bootstrap(self, resampling.bootstrap, resampling.seed, runner)
        return self._replicates.get(resampling)
