"""The Python calls. Each hands over to the analysis, and gives its result a `.figure()`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
import pandas as pd

from .analysis import identification
from .analysis.defaults import DEFAULT_FMR, DEFAULT_REPLICATES
from .analysis.errors import InputError
from .analysis.meta import mret, predictions
from .analysis.parallel import Runner
from .analysis.readers import loading
from .analysis.readers.spec import Reading
from .analysis.result import Result
from .analysis.study import inspection
from .analysis.study.sources import Diagonal, Orientation
from .analysis.study.study import Study
from .analysis.verification import rates

# The model's modules load the compiler, so they are imported by the calls that need them.
if TYPE_CHECKING:
    from .analysis.covariates.contours import ContourMap
    from .analysis.covariates.means import Means, Strata
    from .analysis.covariates.proposal import Proposal
    from .analysis.glmm.bootstrap import Replicates
    from .analysis.glmm.fit import ModelFit

__all__ = ["InputError", "Study"]

AnyResult = TypeVar("AnyResult", bound=Result)


class Output(Generic[AnyResult]):
    """A result with `.table`, `.notes`, `.to_dict()` and `.figure()`, and the result's own attributes."""

    def __init__(self, result: AnyResult) -> None:
        self.result = result

    @property
    def table(self) -> pd.DataFrame:
        return self.result.table

    @property
    def notes(self) -> list[str]:
        return list(self.result.notes)

    def to_dict(self) -> dict[str, Any]:
        return self.result.to_dict()

    def figure(self) -> Any:
        """A Plotly figure."""
        from .components.figures import figure

        return figure(self.result)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "result":
            raise AttributeError(name)
        return getattr(self.result, name)

    def __repr__(self) -> str:
        return "\n".join([repr(self.table), *self.notes])


class Fit(Output["ModelFit"]):
    """A fitted model. Its table holds the coefficients."""

    def __init__(self, result: "ModelFit") -> None:
        super().__init__(result)
        self._replicates: dict[tuple[int, int], Replicates] = {}

    def means(
        self,
        factor: str,
        by: str | None = None,
        bootstrap: int = DEFAULT_REPLICATES,
        seed: int = 0,
        workers: int | None = None,
    ) -> "Output[Means]":
        """LS-means with joint 95% intervals, from a subject bootstrap or, with `bootstrap=0`, from the model."""
        from .analysis.covariates.means import check_means, ls_means

        check_means(self.result, factor, by)
        return Output(ls_means(self.result, factor, by, self._resample(bootstrap, seed, workers)))

    def strata(
        self, bootstrap: int = DEFAULT_REPLICATES, seed: int = 0, workers: int | None = None
    ) -> "Output[Strata]":
        """The means of every factor within each partition. Its figure is the strata plot."""
        from .analysis.covariates.means import strata

        found = strata(self.result, self._resample(bootstrap, seed, workers))
        if found is None:
            raise InputError("The model has no factor to give means for.")
        return Output(found)

    def contour(self, covariate: str, partition: str | None = None) -> "Output[ContourMap]":
        """The effect on the odds of a number, such as "focus", that was measured on both samples."""
        from .analysis.covariates.contours import contour_map

        return Output(contour_map(self.result, covariate, partition))

    def _resample(self, count: int, seed: int, workers: int | None) -> "Replicates | None":
        from .analysis.glmm.bootstrap import bootstrap

        if count and (count, seed) not in self._replicates:
            self._replicates[count, seed] = bootstrap(self.result, count, seed, Runner(workers))
        return self._replicates.get((count, seed))


def load(
    scores: loading.Paths,
    covariates: loading.Paths | None = None,
    *,
    probes: Orientation | None = None,
    distance: bool | None = None,
    diagonal: Diagonal | None = None,
    subject_pattern: str | None = None,
) -> Study:
    """Read a study.toml, or score files (one algorithm each) with their covariate tables."""
    options = Reading.checked(
        "the options", probes=probes, distance=distance, diagonal=diagonal, subject_pattern=subject_pattern
    )
    return loading.load(scores, covariates, options)


def inspect(
    study: Study, *, algorithm: str | None = None, partition: str | None = None
) -> Output[inspection.Inspection]:
    """What was read, and the count of each kind of cell."""
    return Output(inspection.inspect(study, algorithm, partition))


def verify(
    study: Study,
    fmr: float | Sequence[float] = DEFAULT_FMR,
    bootstrap: int = 0,
    seed: int = 0,
    *,
    algorithm: str | None = None,
    partition: str | None = None,
) -> Output[rates.Verification]:
    """The EER, and the threshold and error rates at each target FMR."""
    return Output(rates.verify(study, np.atleast_1d(fmr).tolist(), bootstrap, seed, algorithm, partition))


def identify(
    study: Study, ties: str = "against", *, algorithm: str | None = None, partition: str | None = None
) -> Output[identification.Identification]:
    """Rank-1 accuracy and the cumulative match characteristic."""
    return Output(identification.identify(study, ties, algorithm, partition))


def predict(
    study: Study,
    tail: int | None = None,
    distribution: str = "weibull",
    *,
    algorithm: str | None = None,
    partition: str | None = None,
) -> Output[predictions.Predictions]:
    """For each probe, whether its top match stands out enough to be trusted. No ground truth is used."""
    return Output(predictions.predict(study, tail, distribution, algorithm, partition))


def meta(
    study: Study, tail: int | None = None, *, algorithm: str | None = None, partition: str | None = None
) -> Output[mret.MetaRecognition]:
    """MRET curves and their EERs, for the Weibull predictor and its baselines."""
    return Output(mret.meta(study, tail, algorithm, partition))


def mated_pairs(
    study: Study, fmr: float = DEFAULT_FMR, algorithm: str | None = None, *, partition: str | None = None
) -> pd.DataFrame:
    """A row for each mated pair. `.attrs` holds the algorithm, the threshold and notes."""
    from .analysis.covariates import pairs

    return pairs.mated_pairs(study, fmr, algorithm, partition).frame


def propose_model(pairs: pd.DataFrame) -> "Output[Proposal]":
    """A first model for a table from `mated_pairs`: see `.formula`, and `.table` for what it skips."""
    from .analysis.covariates.proposal import propose

    return Output(propose(pairs))


def fit_glmm(formula: object, data: pd.DataFrame, method: str = "auto", subject: str | None = None) -> Fit:
    """Fit a binomial mixed model. `subject` names the column that the bootstrap resamples."""
    from .analysis.covariates.model import fit_pairs
    from .analysis.glmm.formula import parse

    return Fit(fit_pairs(parse(str(formula)), data, method, subject))
