"""The Python calls of the covariate model."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import pandas as pd

from ..calling import Rate, SomeNames, called, documented
from ..defaults import DEFAULT_CONFIDENCE, MODEL_REPLICATES
from ..errors import check_type
from ..glmm.formula import Formula, parse
from ..parallel import Runner
from ..study.study import Study
from . import pairs as mated
from . import side_by_side as comparing
from .false_matches.fit import FalseMatchFit
from .false_matches.model import FalseMatchModel
from .fit import Fit
from .model import summarise
from .proposal import Proposal, propose
from .selection import Selection, select
from .settings import FALSE_MATCHES, ModelSettings, PairsSettings
from .side_by_side import PartitionTable, SideBySide
from .summary import ModelSummary


@documented(ModelSettings)
def model(
    study: Study,
    formula: str | Formula | None = None,
    fmr: Rate | None = None,
    bootstrap: int = MODEL_REPLICATES,
    seed: int = 0,
    *,
    errors: SomeNames = None,
    false_match_formula: str | None = None,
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
    confidence: float = DEFAULT_CONFIDENCE,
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

    Examples
    --------
    >>> summary = scorelens.model(scorelens.load_example(), "verified ~ gender + (1|subject)", fmr=0.01, bootstrap=0)
    >>> summary.findings[0]
    'The data cannot tell whether verification differs by gender.'
    """
    if isinstance(formula, Formula):
        selected = list(map(str, formula.terms)) if formula.is_selected else selected
        formula = str(formula)
    return called(partial(summarise, runner=Runner(workers)), ModelSettings, locals())


@documented(ModelSettings)
def false_match_model(
    study: Study,
    formula: str | Formula | None = None,
    fmr: Rate | None = None,
    *,
    algorithm: str | None = None,
    partition: str | None = None,
    fnmr: Rate | None = None,
    threshold: float | None = None,
    set_on: str | None = None,
    failures: str = "reject",
    confidence: float = DEFAULT_CONFIDENCE,
    seed: int = 0,
) -> FalseMatchFit:
    """Fit a model of what drives false matches, such as "matched ~ same_gender + race_pair + age_diff".

    A category c gives a pair `c_pair`, `same_c`, `which_c_both_have`, `probe_c` and `gallery_c`. A number x gives
    `x_mean`, `x_diff`, `probe_x` and `gallery_x`. Where pairs have no order, x has `x_min` and `x_max` in place of
    its sides.

    Parameters
    ----------
    study : Study
    {settings}

    Returns
    -------
    FalseMatchFit

    Examples
    --------
    >>> fit = scorelens.false_match_model(scorelens.load_example(), "matched ~ same_gender + focus_diff", fmr=0.01)
    >>> fit.tests["term"].tolist()
    ['same_gender', 'focus_diff']
    """
    formula = str(formula) if isinstance(formula, Formula) else formula
    return called(_false_match_fit, ModelSettings, locals() | {"errors": FALSE_MATCHES})


def _false_match_fit(study: Study, settings: ModelSettings) -> FalseMatchFit:
    model = FalseMatchModel(study, settings, Runner())
    return replace(model.fit, notes=model.notes)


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

    Examples
    --------
    >>> pairs = scorelens.mated_pairs(scorelens.load_example(), fmr=0.01)
    >>> len(pairs), int(pairs["verified"].sum())
    (240, 196)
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

    Examples
    --------
    >>> list(scorelens.partition_table(scorelens.load_example(), fmr=0.01, partition_by="matrix").table)
    ['algorithm', 'Good_rate', 'Bad_rate', 'Ugly_rate']
    """
    return called(comparing.of_study, PairsSettings, locals())


def propose_model(pairs: pd.DataFrame) -> Proposal:
    """Propose a first model: a term for each covariate that the data can support and tell from the others.

    Parameters
    ----------
    pairs : pandas.DataFrame
        As `mated_pairs` gives.

    Returns
    -------
    Proposal

    Examples
    --------
    >>> pairs = scorelens.mated_pairs(scorelens.load_example(), fmr=0.01)
    >>> print(scorelens.propose_model(pairs).formula)
    verified ~ gender + glasses_pair + poly(probe_focus, gallery_focus, 2) + (1|subject)
    """
    _check_table("pairs", pairs)
    return propose(pairs)


def select_model(pairs: pd.DataFrame, method: str = "auto", workers: int | None = None) -> Selection:
    """Choose the terms by blocked forward selection.

    Parameters
    ----------
    pairs : pandas.DataFrame
        As `mated_pairs` gives.
    method : str
        "auto", "laplace", "quadrature", or the pseudo-likelihoods "rspl" and "rmpl".
    workers : int, optional
        Processes. By default a long selection takes all cores.

    Returns
    -------
    Selection

    Examples
    --------
    >>> pairs = scorelens.mated_pairs(scorelens.load_example(), fmr=0.01)
    >>> fit = scorelens.fit_glmm(scorelens.select_model(pairs).formula, pairs)
    """
    _check_table("pairs", pairs)
    return select(pairs, ModelSettings.of(method=method).method, Runner(workers))


def fit_glmm(
    formula: str | Formula,
    data: pd.DataFrame,
    method: str = "auto",
    subject: str | None = None,
    *,
    confidence: float = DEFAULT_CONFIDENCE,
) -> Fit:
    """Fit a binomial mixed model to any table.

    Parameters
    ----------
    formula : str or Formula
        As in R, such as "verified ~ gender + (1|subject)". Nothing in it is evaluated.
    data : pandas.DataFrame
        Numeric columns are numbers, and all others factors.
    method : str
        "auto", "laplace", "quadrature", or the pseudo-likelihoods "rspl" and "rmpl".
    subject : str, optional
        The column that the bootstrap resamples. By default "subject", else the grouping with most levels.
    confidence : float
        The level of all its intervals. Its tests are at one minus that.

    Returns
    -------
    Fit

    Examples
    --------
    >>> pairs = scorelens.mated_pairs(scorelens.load_example(), fmr=0.01)
    >>> scorelens.fit_glmm("verified ~ gender + same_glasses + (1|subject)", pairs).tests["term"].tolist()
    ['gender', 'same_glasses']
    """
    check_type("formula", formula, str | Formula, "a text such as 'verified ~ gender + (1|subject)'")
    check_type("subject", subject, str | None, "the name of a column")
    _check_table("data", data)
    settings = ModelSettings.of(method=method, confidence=confidence)
    parsed = replace(parse(str(formula)), is_selected=isinstance(formula, Formula) and formula.is_selected)
    return Fit.of(parsed, data, settings.method, subject).at_confidence(settings.confidence)


def side_by_side(fits: Mapping[str, Fit]) -> SideBySide:
    """Say which effects carry over between fits of one model, such as those to several algorithms.

    Parameters
    ----------
    fits : dict of Fit
        By their names.

    Returns
    -------
    SideBySide

    Examples
    --------
    >>> study = scorelens.load_example("two_algorithms")
    >>> fits = {name: scorelens.model(study, fmr=0.01, bootstrap=0, algorithm=name).fit for name in study.algorithms}
    >>> scorelens.side_by_side(fits).names
    ['matrix', 'pairs']
    """
    check_type("fits", fits, Mapping, "a dict of fits by their names")
    for fit in fits.values():
        check_type("fits", fit, Fit, "what fit_glmm gives")
    return comparing.side_by_side({str(name): fit for name, fit in fits.items()})


def _check_table(name: str, given: object) -> None:
    check_type(name, given, pd.DataFrame, "a DataFrame, such as mated_pairs gives")
