"""The model that an address asks for."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import pandas as pd

from ....analysis.covariates import model
from ....analysis.covariates.pairs import MatedPairs
from ....analysis.defaults import DEFAULT_FMR, MODEL_REPLICATES
from ....analysis.glmm.fit import ModelFit
from ....analysis.glmm.formula import Formula
from ....analysis.study.study import Study
from ....server.memory import remembered
from ....server.models import Bootstrap, TermSelection, fit_of, opening_model, pairs_of
from ...job_status import status
from ...view import View

Found = TypeVar("Found")


def pairs(view: View, algorithm: str | None = None) -> MatedPairs:
    return pairs_of(view.study, view.number("fmr", DEFAULT_FMR), algorithm or view.algorithm, *_partitions(view))


def opening_pairs(view: View) -> MatedPairs:
    return _opening_pairs(view.study, view.algorithm, *_partitions(view))


@remembered
def _opening_pairs(study: Study, algorithm: str, partition_by: str | None, partition: str | None) -> MatedPairs:
    return model.opening_pairs(study, algorithm, lambda fmr, name: pairs_of(study, fmr, name, partition_by, partition))


def _partitions(view: View) -> tuple[str | None, str | None]:
    return view.choice("partition_by"), view.partition


def opening(view: View) -> tuple[Formula, tuple[str, ...]]:
    return opening_model(view.study, opening_pairs(view))


def formula(view: View) -> Formula:
    """Made partitions leave the formula with their setting."""
    if "formula" not in view.settings:
        return opening(view)[0]
    return model.formula_within(view.settings["formula"], opening_pairs(view).frame)


def method(view: View) -> str:
    return view.settings.get("method", "auto")


def fit(view: View) -> ModelFit:
    return fit_of(pairs(view), formula(view), method(view))


def bootstrap(view: View) -> Bootstrap:
    return Bootstrap(
        view.handle, pairs(view), fit(view), view.number("replicates", MODEL_REPLICATES), view.number("seed", 0)
    )


def bootstrap_status(view: View) -> Any:
    job = bootstrap(view)
    return (
        status(job, f"{job.KIND} {job.count:,} times", "For now the intervals are model-based.") if job.count else None
    )


def selection(view: View) -> TermSelection:
    return TermSelection(view.handle, pairs(view), method(view))


def refitted(view: View, analysis: Callable[[ModelFit, pd.DataFrame], Found]) -> Found:
    """An analysis that fits further models to the pairs, and so is worth keeping."""
    return cast("Found", _refitted(analysis, fit(view), pairs(view)))


@remembered
def _refitted(analysis: Callable[[ModelFit, pd.DataFrame], object], fitted: ModelFit, found: MatedPairs) -> object:
    return analysis(fitted, found.frame)
