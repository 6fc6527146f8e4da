"""From a study to its fitted covariate model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from ..glmm.bootstrap import bootstrap
from ..glmm.fit import ModelFit, fit_model
from ..glmm.formula import Formula, parse
from ..parallel import Runner
from ..result import Result
from ..study.study import Study
from .means import Means, check_means, factors_of, ls_means
from .pairs import PARTITION, MatedPairs
from .proposal import propose
from .setting import companions


@dataclass(frozen=True, eq=False)
class ModelSummary(Result):
    """A fit and its means, as the `model` command prints them."""

    pairs: MatedPairs
    fit: ModelFit
    means: tuple[Means, ...]

    @property
    def table(self) -> pd.DataFrame:
        frames = {means.factor: means.table for means in self.means}
        return pd.concat(frames, names=["factor"]).reset_index(0).reset_index(drop=True) if frames else self.fit.table

    def sections(self) -> list[tuple[list[str], pd.DataFrame]]:
        means = [
            (
                [f"Verification rate of a typical subject by {found.factor}, with {found.interval_kind}"],
                found.table.drop(columns=["log_odds", "se", "averaged"]),
            )
            for found in self.means
        ]
        return [
            ([self.pairs.summary, f"Model ({self.fit.method}): {self.fit.formula}"], self.fit.table),
            ([], self.fit.random_table),
            *means,
        ]

    def contents(self) -> dict[str, Any]:
        return {
            "pairs": self.pairs.to_dict(),
            "fit": self.fit.to_dict(),
            "means": {means.factor: means.to_dict() for means in self.means},
        }


def fit_pairs(formula: Formula, pairs: pd.DataFrame, method: str = "auto", subject: str | None = None) -> ModelFit:
    """Fit any table. One of mated pairs brings along its notes on the algorithm and the threshold."""
    fit = fit_model(formula, pairs, method, subject, companions(formula, pairs))
    return replace(fit, notes=(*pairs.attrs.get("notes", ()), *fit.notes))


def opening_formula(study: Study, pairs: pd.DataFrame) -> tuple[Formula, tuple[str, ...]]:
    """The study's own formula, or else the proposed one, with notes on what that skips."""
    if not study.formula:
        proposal = propose(pairs)
        return proposal.formula, proposal.notes
    formula = parse(study.formula)
    if pairs[PARTITION].nunique() == 1:
        formula = replace(formula, terms=tuple(term for term in formula.terms if PARTITION not in term.columns))
    return formula, ()


def summarise(
    study: Study,
    pairs: MatedPairs,
    formula: str | None,
    method: str,
    factors: Sequence[str] | None,
    by: str | None,
    replicates: int,
    seed: int,
    runner: Runner,
) -> ModelSummary:
    chosen, notes = (parse(formula), ()) if formula is not None else opening_formula(study, pairs.frame)
    fit = fit_pairs(chosen, pairs.frame, method)
    factors = factors or [name for name in factors_of(fit) if name != by]
    for factor in factors:
        check_means(fit, factor, by)
    resampled = bootstrap(fit, replicates, seed, runner) if replicates and factors else None
    means = tuple(ls_means(fit, factor, by, resampled) for factor in factors)
    notes = (*fit.notes, *notes, *(note for found in means for note in found.notes))
    return ModelSummary(pairs, fit, means, notes=tuple(dict.fromkeys(notes)))
