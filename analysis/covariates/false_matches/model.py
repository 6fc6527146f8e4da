"""From a study to its model of false matches: the one way that the page, the command, Python and the report take."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import cast

import pandas as pd

from ...errors import InputError, blaming
from ...glmm.formula import Formula, parse
from ...lazy import cached_property
from ...parallel import Runner
from ...study.study import Study
from ..fitting import without_constants
from ..pairs import PARTITION
from ..rate_model import RateModel
from ..settings import ModelSettings, PairsSettings
from ..summary import ONE_PARTITION, ModelSummary, chosen_means, first_maps
from .fit import FalseMatchFit
from .group_map import GroupMap, mapped_categories
from .pairs import NonMatedPairs, non_mated_pairs
from .proposal import example_pairs, propose


@dataclass(frozen=True, eq=False)
class FalseMatchModel:
    """The steps of the analysis, each taken when it is first needed."""

    study: Study
    settings: ModelSettings
    runner: Runner

    @cached_property
    def pairs(self) -> NonMatedPairs:
        return self.runner.memory.recall(non_mated_pairs, self.study, self.settings.part(PairsSettings))

    @property
    def example_pairs(self) -> pd.DataFrame:
        """Some pairs with every column that a formula can name."""
        return self.runner.memory.recall(example_pairs, self.pairs)

    @cached_property
    def asked(self) -> tuple[Formula, list[str]]:
        """The user's formula, or else a proposed one with notes on what it skips."""
        if self.settings.own_formula:
            with blaming(self.settings.formula_setting):
                return parse(self.settings.own_formula), []
        proposal = self.runner.memory.recall(propose, self.pairs)
        return proposal.formula, list(proposal.notes)

    @cached_property
    def formula(self) -> Formula:
        """What is fitted: the formula that was asked for, less the partition's terms where there is only one."""
        partitions = [scores.partition for scores in self.pairs.samples.partitions]
        return without_constants(self.asked[0], pd.DataFrame({PARTITION: partitions}))

    @cached_property
    def fit(self) -> FalseMatchFit:
        pairs, formula, recall = self.pairs, self.formula, self.runner.memory.recall
        with blaming(self.settings.formula_setting) if self.settings.own_formula else nullcontext():
            fit = recall(FalseMatchFit.of, formula, pairs, self.settings.seed)
        return cast(FalseMatchFit, recall(RateModel.at_confidence, fit, self.settings.confidence))

    @property
    def notes(self) -> list[str]:
        return [*self.fit.notes, *self.asked[1], *([ONE_PARTITION] if self.formula != self.asked[0] else [])]

    def summary(self) -> ModelSummary:
        fit, recall = self.fit, self.runner.memory.recall
        means = chosen_means(fit, self.settings, None, self.runner)
        covariates = map(self.pairs.samples.covariate_of.get, self.formula.fixed_columns)
        notes = [*self.notes, *(means.notes if means else ())]
        notes += self.study.covariates.bands_explained(filter(None, covariates))
        more = recall(first_maps, fit), self._first_group_map(), recall(FalseMatchFit.frequent_matches, fit)
        return ModelSummary(self.pairs, None, fit, self.settings, None, means, *more, notes=notes)

    def _first_group_map(self) -> GroupMap | None:
        for covariate in mapped_categories(self.fit)[:1]:
            with suppress(InputError):  # a model too large for these data, which asking for the map would say
                return self.runner.memory.recall(FalseMatchFit.group_map, self.fit, covariate)
        return None
