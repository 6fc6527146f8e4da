"""From a study to its fitted covariate model: the one way that the page, the command, Python and the report take."""

from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import pandas as pd

from ..errors import InputError, Lacking, blaming
from ..glmm.bootstrap import Replicates, bootstrap
from ..glmm.formula import Formula, parse
from ..lazy import cached_property
from ..memory import LongStep
from ..parallel import Runner
from ..study.study import Study
from .false_matches.model import FalseMatchModel
from .false_matches.pairs import MATCHED
from .family import Family
from .fit import Fit
from .fitting import without_constants
from .pairs import OWN_COLUMNS, PARTITION, MatedPairs, mated_pairs
from .proposal import propose
from .rate_model import RateModel
from .selection import Selection, select
from .settings import FALSE_MATCHES, ModelSettings, PairsSettings
from .summary import ONE_PARTITION, ModelSummary, chosen_factors, chosen_means, first_maps


def summarise(study: Study, settings: ModelSettings, runner: Runner) -> ModelSummary:
    if settings.is_of_false_matches:
        return FalseMatchModel(study, settings, runner).summary()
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

    @property
    def example_pairs(self) -> pd.DataFrame:
        """Pairs with every column that a formula can name."""
        return self.opening_pairs.frame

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
            if formula.events == MATCHED and MATCHED not in self.pairs.frame:
                raise InputError(f"A formula that starts with '{MATCHED} ~' needs --errors {FALSE_MATCHES}.")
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
        return cast(Fit, self.runner.memory.recall(RateModel.at_confidence, fit, self.settings.confidence))

    @cached_property
    def selection(self) -> Selection | None:
        return self.runner.memory.finish(self.selecting, self.runner) if self.settings.select else None

    @property
    def selecting(self) -> LongStep[Selection]:
        compute = partial(select, self.pairs.frame, self.settings.method)
        return LongStep("Trying the terms", self._request(self.settings.method), compute, Selection)

    @property
    def needs_resampling(self) -> bool:
        """The factors are checked here, before the long work."""
        return bool(self.settings.bootstrap and chosen_factors(self.fit, self.settings)[0])

    @property
    def resampling(self) -> LongStep[Replicates]:
        fit, count, seed = self.fit, self.settings.bootstrap, self.settings.seed
        request = self._request(str(fit.formula), fit.method, count, seed)
        return LongStep("Resampling the subjects", request, partial(bootstrap, fit, count, seed), Replicates)

    def summary(self, replicates: Replicates | None) -> ModelSummary:
        """The result. Without replicates, its intervals are model-based."""
        recall, settings = self.runner.memory.recall, self.settings
        means = chosen_means(self.fit, settings, replicates, self.runner)
        notes = [*self.fit.notes, *self.asked[1], *(means.notes if means else ())]
        notes += self.study.covariates.bands_explained(Family.covariate_of(name) for name in self.formula.fixed_columns)
        if self.formula != self.asked[0]:
            notes.append(ONE_PARTITION)
        maps = recall(first_maps, self.fit)
        return ModelSummary(self.pairs, self.selection, self.fit, settings, replicates, means, maps, notes=notes)

    def _request(self, *more: object) -> str:
        return repr((self.pairs.settings.changed(algorithm=self.pairs.algorithm).model_dump(), *more))


def _require_covariates(pairs: MatedPairs) -> None:
    has_partitions = pairs.frame[PARTITION].nunique() > 1 or pairs.settings.partition
    if not has_partitions and set(pairs.frame.columns) <= {*OWN_COLUMNS, PARTITION}:
        raise Lacking(
            "This study has no covariates yet. To learn under which conditions the matcher fails, add a table with a "
            "row for each sample or each subject, and columns such as pose, lighting or age."
        )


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
