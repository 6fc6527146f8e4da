"""From a study to its fitted covariate model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..defaults import DEFAULT_FMR
from ..errors import InputError, spelled
from ..glmm.bootstrap import bootstrap
from ..glmm.fit import ModelFit
from ..glmm.formula import Formula, parse
from ..parallel import Runner
from ..result import Result
from ..study.study import Study
from .fitting import fit_pairs, without_constants
from .means import TECHNICAL_COLUMNS, Means, check_means, factors_of, ls_means
from .pairs import PARTITION, MatedPairs
from .proposal import propose
from .selection import Selection, select

# The mated pairs at a target FMR, of an algorithm.
PairsAt = Callable[[float, str], MatedPairs]


@dataclass(frozen=True, eq=False)
class ModelSummary(Result):
    """A fit and its means, as the `model` command prints them."""

    pairs: MatedPairs
    selection: Selection | None
    fit: ModelFit
    means: tuple[Means, ...]

    @property
    def table(self) -> pd.DataFrame:
        frames = {means.factor: means.table for means in self.means}
        return pd.concat(frames, names=["factor"]).reset_index(0).reset_index(drop=True) if frames else self.fit.table

    def sections(self) -> list[tuple[list[str], pd.DataFrame]]:
        fit = self.fit
        return [
            *([(["Selection"], self.selection.table)] if self.selection else []),
            ([self.pairs.summary, f"Model ({fit.method}): {fit.formula}"], fit.table),
            ([], fit.random_table),
            (["Type III tests"], fit.tests),
            *(
                (
                    [f"Verification rate {found.meaning} by {found.factor}, with {found.interval_kind}"],
                    found.table.drop(columns=TECHNICAL_COLUMNS),
                )
                for found in self.means
            ),
        ]

    def contents(self) -> dict[str, Any]:
        return {
            "pairs": self.pairs.to_dict(),
            "selection": self.selection.to_dict() if self.selection else None,
            "fit": self.fit.to_dict(),
            "means": {means.factor: means.to_dict() for means in self.means},
        }


@dataclass(frozen=True)
class ModelRequest:
    formula: str | None
    select: bool
    method: str
    factors: Sequence[str] | None
    by: str | None
    weights: str
    replicates: int
    seed: int


def opening_pairs(study: Study, algorithm: str, pairs_at: PairsAt) -> MatedPairs:
    """What a model is proposed from: the same at every threshold, and for all algorithms with the same pairs."""

    def samples(name: str) -> list[object]:
        found = study.select(name)[name]
        return [
            (scores.symmetric, scores.cells.mated, set(scores.probes.ids), set(scores.gallery.ids)) for scores in found
        ]

    own = samples(algorithm) if algorithm != study.algorithms[0] else None
    return pairs_at(DEFAULT_FMR, next(name for name in study.algorithms if name == algorithm or samples(name) == own))


def opening_formula(study: Study, pairs: MatedPairs) -> tuple[Formula, tuple[str, ...]]:
    """The study's own formula, or else the proposed one, with notes on what that skips."""
    if study.formula:
        return formula_within(study.formula, pairs.frame), ()
    proposal = propose(pairs.frame)
    return proposal.formula, proposal.notes


def formula_within(text: str, pairs: pd.DataFrame) -> Formula:
    """Without the partition's terms where the pairs are all of one."""
    return without_constants(parse(text), pairs[[PARTITION]])


def summarise(
    study: Study, pairs: MatedPairs, pairs_at: PairsAt, request: ModelRequest, runner: Runner
) -> ModelSummary:
    if request.select and request.formula is not None:
        raise InputError("--select chooses the formula, so it cannot be given with --formula.")
    selection = select(pairs.frame, request.method, runner) if request.select else None
    if selection:
        formula, notes = selection.formula, selection.notes
    else:
        formula, notes = (
            opening_formula(study, opening_pairs(study, pairs.algorithm, pairs_at))
            if request.formula is None
            else (parse(request.formula), ())
        )
    fit = fit_pairs(formula, pairs.frame, request.method)
    by = request.by and spelled(request.by, factors_of(fit))
    factors = [spelled(name, factors_of(fit)) for name in request.factors or ()]
    factors = factors or [name for name in factors_of(fit) if name != by]
    for factor in factors:
        check_means(fit, factor, by, request.weights)
    resampled = bootstrap(fit, request.replicates, request.seed, runner) if request.replicates and factors else None
    means = tuple(ls_means(fit, factor, by, resampled, request.weights) for factor in factors)
    notes = (*fit.notes, *notes, *(note for found in means for note in found.notes))
    return ModelSummary(pairs, selection, fit, means, notes=tuple(dict.fromkeys(notes)))
