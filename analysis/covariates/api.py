"""The Python calls of the covariate model."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import pandas as pd

from ..calling import Rate, SomeNames, called, documented
from ..defaults import MODEL_REPLICATES
from ..errors import check_type
from ..glmm.formula import Formula, parse
from ..parallel import Runner
from ..study.study import Study
from . import pairs as mated
from . import side_by_side as comparing
from .fit import Fit
from .model import ModelSummary, summarise
from .proposal import Proposal, propose
from .selection import Selection, select
from .settings import ModelSettings, PairsSettings
from .side_by_side import PartitionTable, SideBySide


@documented(ModelSettings)
def model(
    study: Study,
    formula: str | Formula | None = None,
    fmr: Rate | None = None,
    bootstrap: int = MODEL_REPLICATES,
    seed: int = 0,
    *,
    select: bool = False,
    selected: SomeNames = (),
    method: str = "auto",
    weights: str = "proportional",
    means: SomeNames = (),
    by: str | None = None,
    algorithm: str | None = None,
    partition: str | None = None,
    partition_by: str | None = None,
    fnmr: Rate | None = None,
    threshold: float | None = None,
    set_on: str | None = None,
    failures: str = "reject",
    workers: int | None = None,
) -> ModelSummary:
    """Fit the covariate model to a study and give its adjusted rates, as the command, the page and the report do.

    Parameters
    ----------
    study : Study
    {settings}
    workers : int, optional
        Processes for the bootstrap. By default a long one takes all cores.

    Returns
    -------
    ModelSummary
    """
    if isinstance(formula, Formula):
        selected = list(map(str, formula.terms)) if formula.is_selected else selected
        formula = str(formula)
    return called(partial(summarise, runner=Runner(workers)), ModelSettings, locals())


@documented(PairsSettings)
def mated_pairs(
    study: Study,
    fmr: Rate | None = None,
    algorithm: str | None = None,
    *,
    partition: str | None = None,
    partition_by: str | None = None,
    fnmr: Rate | None = None,
    threshold: float | None = None,
    set_on: str | None = None,
    failures: str = "reject",
) -> pd.DataFrame:
    """Give a table with a row for each mated pair: whether it verified, and its covariates.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    pd.DataFrame
    """
    return called(mated.mated_pairs, PairsSettings, locals()).frame


@documented(PairsSettings)
def partition_table(
    study: Study,
    fmr: Rate | None = None,
    *,
    partition_by: str | None = None,
    fnmr: Rate | None = None,
    threshold: float | None = None,
    set_on: str | None = None,
    failures: str = "reject",
) -> PartitionTable:
    """Give the verification rates of algorithms by partitions, as in the paper's Table 1.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    PartitionTable
    """
    return called(comparing.of_study, PairsSettings, locals())


def propose_model(pairs: pd.DataFrame) -> Proposal:
    """Propose a first model for a table from `mated_pairs`: see `.formula`, and `.table` for what it skips."""
    _check_table("pairs", pairs)
    return propose(pairs)


def select_model(pairs: pd.DataFrame, method: str = "auto", workers: int | None = None) -> Selection:
    """Choose the terms by blocked forward selection: see `.formula`, and `.table` for each step."""
    _check_table("pairs", pairs)
    return select(pairs, method, Runner(workers))


def fit_glmm(formula: str | Formula, data: pd.DataFrame, method: str = "auto", subject: str | None = None) -> Fit:
    """Fit a binomial mixed model. `subject` names the column that the bootstrap resamples."""
    check_type("formula", formula, str | Formula, "a text such as 'verified ~ gender + (1|subject)'")
    check_type("subject", subject or "", str, "the name of a column")
    _check_table("data", data)
    is_selected = isinstance(formula, Formula) and formula.is_selected
    return Fit.of(replace(parse(str(formula)), is_selected=is_selected), data, method, subject)


def side_by_side(fits: Mapping[str, Fit]) -> SideBySide:
    """Say which effects carry over between fits of one model, which are given by name."""
    check_type("fits", fits, Mapping, "a dict of fits by their names")
    for fit in fits.values():
        check_type("fits", fit, Fit, "what fit_glmm gives")
    return comparing.side_by_side({str(name): fit for name, fit in fits.items()})


def _check_table(name: str, given: object) -> None:
    check_type(name, given, pd.DataFrame, "a DataFrame, such as mated_pairs gives")
