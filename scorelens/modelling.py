"""The Python calls of the covariate model."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from .analysis.covariates import pairs as mated
from .analysis.covariates import side_by_side as comparing
from .analysis.covariates.contours import ContourMap, contour_map
from .analysis.covariates.curves import EffectCurve, Rates, effect_curve, what_if
from .analysis.covariates.diagnostics import Diagnostics, diagnose
from .analysis.covariates.fitting import fit_pairs
from .analysis.covariates.means import WEIGHTS, Means, Strata, check_means, factors_of, ls_means, strata
from .analysis.covariates.proposal import Proposal, propose
from .analysis.covariates.random_effects import RandomEffects, random_effects
from .analysis.covariates.selection import Selection, select
from .analysis.covariates.universality import Universality, universality
from .analysis.covariates.variation import Variation, variation
from .analysis.defaults import DEFAULT_FMR, MODEL_REPLICATES
from .analysis.errors import InputError, spelled
from .analysis.glmm.bootstrap import Replicates, bootstrap
from .analysis.glmm.fit import ModelFit
from .analysis.glmm.formula import parse
from .analysis.parallel import Runner
from .analysis.result import is_on_origin
from .analysis.study.study import Study
from .analysis.wording import as_rate
from .output import Output


class Fit(Output[ModelFit]):
    """A fitted model. `.table` holds its coefficients, and `.tests` the type III tests."""

    def __init__(self, result: ModelFit, data: pd.DataFrame) -> None:
        super().__init__(result)
        self._data = data.copy(deep=False)
        self._replicates: dict[tuple[int, int], Replicates] = {}

    def means(
        self,
        factor: str,
        by: str | None = None,
        bootstrap: int = MODEL_REPLICATES,
        seed: int = 0,
        workers: int | None = None,
        weights: str = WEIGHTS[0],
    ) -> Output[Means]:
        """LS-means with joint 95% intervals, from a subject bootstrap or, with `bootstrap=0`, from the model."""
        factor, by = spelled(factor, factors_of(self.result)), by and spelled(by, factors_of(self.result))
        check_means(self.result, factor, by, weights)
        return Output(ls_means(self.result, factor, by, self._resample(bootstrap, seed, workers), weights))

    def strata(self, bootstrap: int = MODEL_REPLICATES, seed: int = 0, workers: int | None = None) -> Output[Strata]:
        """The means of every factor within each partition. Its figure is the strata plot."""
        found = strata(self.result, self._resample(bootstrap, seed, workers))
        if found is None:
            raise InputError("The model has no factor to give means for.")
        return Output(found)

    def contour(self, covariate: str, partition: str | None = None) -> Output[ContourMap]:
        """The effect on the odds of a number, such as "focus", that was measured on both samples."""
        return Output(contour_map(self.result, covariate, partition))

    def curve(
        self, covariate: str, bootstrap: int = 0, seed: int = 0, workers: int | None = None
    ) -> Output[EffectCurve]:
        """The adjusted rate along one number of the model."""
        return Output(effect_curve(self.result, covariate, self._resample(bootstrap, seed, workers)))

    def what_if(
        self, values: Mapping[str, object], bootstrap: int = 0, seed: int = 0, workers: int | None = None
    ) -> Output[Rates]:
        """The adjusted rate with some covariates set to these values."""
        return Output(what_if(self.result, values, self._resample(bootstrap, seed, workers)))

    def random_effects(self) -> Output[RandomEffects]:
        """SDs with intervals.

        `.by_partition` has the paper's ratios, and `.levels` each subject's and place's effect.
        """
        return Output(random_effects(self.result, self._data))

    def variation(self) -> Output[Variation]:
        """The share of the variation that each block of covariates and each random effect explains."""
        return Output(variation(self.result))

    def universality(self) -> Output[Universality]:
        """Which covariates act alike in all partitions."""
        return Output(universality(self.result, self._data))

    def diagnostics(self) -> Output[Diagnostics]:
        """Checks of convergence, calibration, residuals, thin cells and confounding."""
        return Output(diagnose(self.result))

    def _resample(self, count: int, seed: int, workers: int | None) -> Replicates | None:
        if count and (count, seed) not in self._replicates:
            self._replicates[count, seed] = bootstrap(self.result, count, seed, Runner(workers))
        return self._replicates.get((count, seed))


def mated_pairs(
    study: Study,
    fmr: float = DEFAULT_FMR,
    algorithm: str | None = None,
    *,
    partition: str | None = None,
    partition_by: str | None = None,
) -> pd.DataFrame:
    """A row for each mated pair. `.attrs` holds the algorithm, the threshold and notes.

    `partition_by` makes Good, Bad and Ugly partitions from that algorithm's scores, or from their "fusion".
    """
    return mated.mated_pairs(study, as_rate(fmr), algorithm, partition, partition_by).frame


def partition_table(
    study: Study, fmr: float = DEFAULT_FMR, *, partition_by: str | None = None
) -> Output[comparing.PartitionTable]:
    """Verification rates of algorithms by partitions, as in the paper's Table 1."""
    return Output(
        comparing.partition_table(
            [mated.mated_pairs(study, as_rate(fmr), name, None, partition_by) for name in study.algorithms]
        )
    )


def propose_model(pairs: pd.DataFrame) -> Output[Proposal]:
    """A first model for a table from `mated_pairs`: see `.formula`, and `.table` for what it skips."""
    proposal, inherited = propose(pairs), filter(is_on_origin, pairs.attrs.get("notes", ()))
    return Output(replace(proposal, notes=(*inherited, *proposal.notes)))


def select_model(pairs: pd.DataFrame, method: str = "auto", workers: int | None = None) -> Output[Selection]:
    """Blocked forward selection: see `.formula`, and `.table` for each step."""
    return Output(select(pairs, method, Runner(workers)))


def fit_glmm(formula: object, data: pd.DataFrame, method: str = "auto", subject: str | None = None) -> Fit:
    """Fit a binomial mixed model. `subject` names the column that the bootstrap resamples."""
    return Fit(fit_pairs(parse(str(formula)), data, method, subject), data)


def side_by_side(fits: Mapping[str, Fit]) -> Output[comparing.SideBySide]:
    """Which effects carry over between fits of one model, by name."""
    return Output(comparing.side_by_side({name: fit.result for name, fit in fits.items()}))
