"""What can be asked of a model of either kind of error: adjusted rates, curves, what-ifs and maps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from ..defaults import MODEL_REPLICATES
from ..errors import InputError, check_type, spelled
from ..glmm.bootstrap import Replicates
from ..glmm.fit import ModelFit
from ..lazy import cached_property
from ..shared_settings import Confidence
from .contours import ContourMap, contour_map
from .curves import EffectCurve, WhatIf, effect_curve, what_if
from .means import Means, Strata, check_means, ls_means, strata
from .terms import factors_of
from .verdicts import verdicts


@dataclass(frozen=True, eq=False)
class RateModel(ModelFit):
    """A fitted model of verification or of false matches.

    Examples
    --------
    >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
    >>> fit.verdicts["term"].tolist()[0]
    'gender'
    """

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """The tests, with whether each term matters, is negligible, or cannot be told."""
        return verdicts(self)

    def at_confidence(self, confidence: float) -> Self:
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
            As for `Fit`.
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
            As for `Fit`.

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
            As for `Fit`.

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
            As for `Fit`.

        Examples
        --------
        >>> fit = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0).fit
        >>> fit.what_if({"gender": "female", "probe_focus": 0.5}).table["extrapolated"].tolist()
        [False]
        """
        check_type("values", values, Mapping, "a dict of values by their covariates")
        return what_if(self, values, self._resampled(bootstrap, seed, workers))

    def _resampled(self, count: int, seed: int, workers: int | None) -> Replicates | None:
        """None, for a model whose own intervals already take the subject as the unit."""
        return None
