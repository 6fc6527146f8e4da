"""From a study to its fitted covariate model: the one way that the page, the command, Python and the report take."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from ..errors import InputError, Lacking, blaming, spelled
from ..glmm.bootstrap import Replicates, bootstrap
from ..glmm.formula import Formula, parse
from ..lazy import cached_property
from ..memory import LongStep
from ..parallel import Runner
from ..result import Figure, Result
from ..study.study import Study
from .contours import ContourMap, contour_map, mappable, partitions_of
from .family import Family
from .fit import Fit
from .fitting import without_constants
from .means import Means, Strata, check_means, ls_means, strata
from .pairs import OWN_COLUMNS, PARTITION, MatedPairs, mated_pairs
from .proposal import propose
from .selection import Selection, select
from .settings import ModelSettings, PairsSettings
from .terms import factors_of

MOST_MAPS = 2
ONE_PARTITION = "The partition's terms are left out, since these pairs are all of one partition."


@dataclass(frozen=True, eq=False)
class ModelSummary(Result):
    """A study's covariate model, with its adjusted rates and its first contour maps.

    Attributes
    ----------
    fit : Fit
        The model, of which more can be asked.
    means : dict of Means
        By factor. `table` has them all.
    pairs : MatedPairs
        With the threshold.

    Examples
    --------
    >>> summary = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0)
    >>> list(summary.means)
    ['gender', 'glasses_pair']
    """

    pairs: MatedPairs
    selection: Selection | None
    fit: Fit
    settings: ModelSettings
    replicates: Replicates | None
    strata: Strata | None  # None for a model without factors
    maps: tuple[ContourMap, ...]

    @cached_property
    def means(self) -> dict[str, Means]:
        """The means of each factor. Only `by` splits them, whereas the strata plot splits them by partition anyway."""
        if self.strata is None or self.strata.overall is None:
            return {means.factor: means for means in (self.strata.means if self.strata else ())}
        weights = self.settings.weights
        return {name: ls_means(self.fit, name, None, self.replicates, weights) for name in factors_of(self.fit)}

    @property
    def table(self) -> pd.DataFrame:
        """The means of all factors or, for a model without factors, the coefficients."""
        frames = {factor: means.table for factor, means in self.means.items()}
        return pd.concat(frames, names=["factor"]).reset_index(0).reset_index(drop=True) if frames else self.fit.table

    def figure(self, log_odds: bool = False) -> Figure:
        """Draw the strata plot or, for a model without factors, the coefficients."""
        return self._draw(log_odds=log_odds)

    def _contents(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("pairs", "selection", "fit", "means")}


def summarise(study: Study, settings: ModelSettings, runner: Runner) -> ModelSummary:
    model = Model(study, settings, runner)
    return model.summary(runner.memory.finish(model.resampling, runner) if model.needs_resampling else None)


@dataclass(frozen=True, eq=False)
class Model:
    """The steps of the analysis, each taken when it is first needed. A page shows the fit while the bootstrap runs."""

    study: Study
    settings: ModelSettings
    runner: Runner

    @cached_property
    def pairs(self) -> MatedPairs:
        return self.runner.memory.recall(mated_pairs, self.study, self.settings.part(PairsSettings))

    @cached_property
    def opening_pairs(self) -> MatedPairs:
        """What a model is proposed from: the same at every threshold, and for all algorithms with the same pairs."""
        recall, settings = self.runner.memory.recall, self.settings
        algorithm = recall(_first_with_these_samples, self.study, settings.algorithm)
        usual = PairsSettings.of(algorithm=algorithm, partition=settings.partition, partition_by=settings.partition_by)
        return recall(mated_pairs, self.study, usual)

    @cached_property
    def asked(self) -> tuple[Formula, list[str]]:
        """The user's formula, else the selected one, the study's own or a proposed one, with notes on what it skips."""
        text = self.settings.formula or self.study.formula
        if self.selection:
            return self.selection.formula, list(self.selection.notes)
        if not text:
            _require_covariates(self.opening_pairs)
            proposal = self.runner.memory.recall(propose, self.opening_pairs.frame)
            return proposal.formula, list(proposal.notes)
        with blaming("formula"):
            formula = parse(text)
        return replace(formula, is_selected=any(str(term) in self.settings.selected for term in formula.terms)), []

    @cached_property
    def formula(self) -> Formula:
        """What is fitted: the formula that was asked for, less the partition's terms where there is only one."""
        return without_constants(self.asked[0], self.pairs.frame[[PARTITION]])

    @cached_property
    def fit(self) -> Fit:
        pairs, formula = self.pairs.frame, self.formula
        with blaming("formula") if self.settings.formula else nullcontext():
            fit = self.runner.memory.recall(Fit.of, formula, pairs, self.settings.method)
        return self.runner.memory.recall(Fit.at_confidence, fit, self.settings.confidence)

    @cached_property
    def selection(self) -> Selection | None:
        return self.runner.memory.finish(self.selecting, self.runner) if self.settings.select else None

    @property
    def selecting(self) -> LongStep[Selection]:
        compute = partial(select, self.pairs.frame, self.settings.method)
        return LongStep("Trying the terms", self._request(self.settings.method), compute, Selection)

    @property
    def needs_resampling(self) -> bool:
        return bool(self.settings.bootstrap and self._factors[0])

    @property
    def resampling(self) -> LongStep[Replicates]:
        fit, count, seed = self.fit, self.settings.bootstrap, self.settings.seed
        request = self._request(str(fit.formula), fit.method, count, seed)
        return LongStep("Resampling the subjects", request, partial(bootstrap, fit, count, seed), Replicates)

    def summary(self, replicates: Replicates | None) -> ModelSummary:
        """The result. Without replicates, its intervals are model-based."""
        recall, settings, (factors, by) = self.runner.memory.recall, self.settings, self._factors
        means: Strata | None
        if settings.means or by:
            means = Strata.of(
                None, [recall(ls_means, self.fit, name, by, replicates, settings.weights) for name in factors]
            )
        else:
            means = recall(strata, self.fit, replicates, settings.weights)
        notes = [*self.fit.notes, *self.asked[1], *(means.notes if means else ())]
        notes += self.study.covariates.bands_explained(Family.covariate_of(name) for name in self.formula.fixed_columns)
        if self.formula != self.asked[0]:
            notes.append(ONE_PARTITION)
        maps = recall(_first_maps, self.fit)
        return ModelSummary(self.pairs, self.selection, self.fit, settings, replicates, means, maps, notes=notes)

    @cached_property
    def _factors(self) -> tuple[list[str], str | None]:
        """Those to give means for, and the one to split them by. They are checked before any long work."""
        known, settings = factors_of(self.fit), self.settings
        by = settings.by and spelled(settings.by, known)
        factors = [spelled(name, known) for name in settings.means] or [name for name in known if name != by]
        with blaming("means" if settings.means else "by"):
            if by and not factors:
                raise InputError(f"The model has no other factor whose means '{by}' could split.")
            for factor in factors:
                check_means(self.fit, factor, by, settings.weights)
        return factors, by

    def _request(self, *more: object) -> str:
        return repr((self.pairs.settings.changed(algorithm=self.pairs.algorithm).model_dump(), *more))


def _require_covariates(pairs: MatedPairs) -> None:
    has_partitions = pairs.frame[PARTITION].nunique() > 1 or pairs.settings.partition
    if not has_partitions and set(pairs.frame.columns) <= {*OWN_COLUMNS, PARTITION}:
        raise Lacking(
            "This study has no covariates yet. To learn under which conditions the matcher fails, add a table with a "
            "row for each sample or each subject, and columns such as pose, lighting or age."
        )


def _first_maps(fit: Fit) -> tuple[ContourMap, ...]:
    """The first contour maps, in the last partition: in the paper's study, Ugly."""
    maps, partitions = [], partitions_of(fit)
    for covariate in mappable(fit)[:MOST_MAPS]:
        with suppress(InputError):  # not estimable, which the fit's notes say
            maps.append(contour_map(fit, covariate, partitions[-1] if partitions else None))
    return tuple(maps)


def _first_with_these_samples(study: Study, algorithm: str | None) -> str:
    def samples(name: str) -> list[object]:
        return [
            (scores.symmetric, scores.cells.mated, set(scores.probes.ids), set(scores.gallery.ids))
            for scores in study.select(name)[name]
        ]

    if algorithm is None or algorithm == study.algorithms[0]:
        return study.algorithms[0]
    own = samples(algorithm)
    return next(name for name in study.algorithms if name == algorithm or samples(name) == own)
