"""A fitted covariate model, and all that can be asked of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace

import pandas as pd

from ..defaults import MODEL_REPLICATES
from ..errors import InputError, check_type, spelled
from ..glmm.bootstrap import Replicates, bootstrap
from ..glmm.fit import ModelFit
from ..glmm.formula import Formula
from ..lazy import cached_property
from ..parallel import Runner
from ..shared_settings import Confidence, Resampling
from .contours import ContourMap, contour_map
from .curves import EffectCurve, WhatIf, effect_curve, what_if
from .diagnostics import Diagnostics, diagnose
from .fitting import fit_pairs
from .means import Means, Strata, check_means, ls_means, strata
from .random_effects import RandomEffects, random_effects
from .terms import factors_of
from .universality import Universality, universality
from .variation import Variation, variation
from .verdicts import verdicts


@dataclass(frozen=True, eq=False)
class Fit(ModelFit):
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

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """The tests, with whether each term matters, is negligible, or cannot be told."""
        return verdicts(self, self.formula.terms)

    def at_confidence(self, confidence: float) -> "Fit":
        """Give the same fit with its intervals and tests at another level. Nothing is fitted or resampled again.

        Examples
        --------
        >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
        >>> fit.at_confidence(0.9).means("gender", bootstrap=0).interval_kind
        'joint 90% intervals from the model'
        """
        confidence = Confidence.of(confidence=confidence).confidence
        return self if confidence == self.confidence else replace(self, confidence=confidence)

    def means(
        self,
        factor: str,
        by: str | None = None,
        bootstrap: int = MODEL_REPLICATES,
        seed: int = 0,
        workers: int | None = None,
        weights: str = "proportional",
    ) -> Means:
        """Give the adjusted rate at each level of a factor.

        Parameters
        ----------
        factor : str
        by : str, optional
            Another factor, such as the partition, within whose levels to give them.
        bootstrap, seed, workers : int
            As for the class.
        weights : str
            "proportional" weighs the other factors' levels as often as they occur, and "equal" alike.

        Examples
        --------
        >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
        >>> fit.means("gender", bootstrap=50).replicates
        50
        """
        check_type("factor", factor, str, "a name")
        check_type("by", by, str | None, "a name")
        check_type("weights", weights, str, "a name")
        factor, by = spelled(factor, factors_of(self)), by and spelled(by, factors_of(self))
        check_means(self, factor, by, weights)
        return ls_means(self, factor, by, self._resampled(bootstrap, seed, workers), weights)

    def strata(self, bootstrap: int = MODEL_REPLICATES, seed: int = 0, workers: int | None = None) -> Strata:
        """Give the adjusted rates of every factor, within each partition: the strata plot.

        Parameters
        ----------
        bootstrap, seed, workers : int
            As for the class.

        Examples
        --------
        >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
        >>> figure = fit.strata(bootstrap=0).figure()
        """
        means = strata(self, self._resampled(bootstrap, seed, workers)) if factors_of(self) else None
        if means is None:
            raise InputError("The model has no factor to give means for.")
        return means

    def contour(self, covariate: str, partition: str | None = None) -> ContourMap:
        """Map how a number that was measured on both samples multiplies the odds of verification.

        Parameters
        ----------
        covariate : str
            Its own name: "focus" for `probe_focus` and `gallery_focus`.
        partition : str, optional

        Examples
        --------
        >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
        >>> fit.contour("focus").axes
        ('probe_focus', 'gallery_focus')
        """
        check_type("covariate", covariate, str, "a name")
        check_type("partition", partition, str | None, "a name")
        return contour_map(self, covariate, partition)

    def curve(self, covariate: str, bootstrap: int = 0, seed: int = 0, workers: int | None = None) -> EffectCurve:
        """Give the adjusted rate along a number.

        Parameters
        ----------
        covariate : str
            A number in the formula.
        bootstrap, seed, workers : int
            As for the class.

        Examples
        --------
        >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
        >>> len(fit.curve("probe_focus").table)
        25
        """
        check_type("covariate", covariate, str, "a name")
        return effect_curve(self, covariate, self._resampled(bootstrap, seed, workers))

    def what_if(
        self, values: Mapping[str, object], bootstrap: int = 0, seed: int = 0, workers: int | None = None
    ) -> WhatIf:
        """Give the adjusted rate under chosen conditions, and the observed rate of the pairs that have them.

        Parameters
        ----------
        values : dict
            A level or a number for any covariates. The others keep the study's mix. Values that rule one another
            out are refused.
        bootstrap, seed, workers : int
            As for the class.

        Examples
        --------
        >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
        >>> fit.what_if({"gender": "female", "probe_focus": 0.5}).table["extrapolated"].tolist()
        [False]
        """
        check_type("values", values, Mapping, "a dict of values by their covariates")
        return what_if(self, values, self._resampled(bootstrap, seed, workers))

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
