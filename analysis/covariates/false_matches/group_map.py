"""The adjusted FMR from each group of probes to each group of the gallery."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...errors import InputError, spelled, unknown
from ...glmm.formula import Term
from ...result import Result
from ..family import Family
from ..means import ls_means
from .pairs import PairRows, Samples

if TYPE_CHECKING:
    from .fit import FalseMatchFit

MOST_GROUPS = 12


@dataclass(frozen=True, eq=False)
class GroupMap(Result):
    """The FMR from each group of probes to each group of the gallery, with the model's other conditions held equal.

    Attributes
    ----------
    table : pandas.DataFrame
        For each two groups that have pairs: the adjusted `rate`, its interval `lower` to `upper`, and the `observed`
        rate. The intervals hold jointly.

    Examples
    --------
    >>> fit = scorelens.false_match_model(scorelens.load_example(), "matched ~ same_gender", fmr=0.01)
    >>> len(fit.group_map("gender").table)
    4
    """

    KEYS = ("covariate", "confidence", "rows")

    covariate: str
    rows: pd.DataFrame
    confidence: float


def categories(samples: Samples) -> list[str]:
    """The covariates that have few enough groups for a map."""
    values = {name: samples.values(name) for name in samples.study.covariates.names}
    return [
        name
        for name, own in values.items()
        if isinstance(own, pd.Categorical) and 1 < len(own.dropna().unique()) <= MOST_GROUPS
    ]


def mapped_categories(fit: "FalseMatchFit") -> list[str]:
    """Those of the model, the clearest effect first."""
    tests, covariate_of = fit.verdicts.sort_values(["p", "f"], ascending=[True, False]), fit.pairs.samples.covariate_of
    columns = (name for variables in tests["variables"] for variable in variables for name in variable)
    usable = categories(fit.pairs.samples)
    return [name for name in dict.fromkeys(map(covariate_of.get, columns)) if name in usable]


def group_map(fit: "FalseMatchFit", covariate: str) -> GroupMap:
    samples = fit.pairs.samples
    family = Family(spelled(covariate, samples.study.covariates.names))
    if family.stem not in categories(samples):
        if family.pair in samples.columns:
            raise InputError(f"A map has 2 to {MOST_GROUPS} groups, and '{covariate}' does not.")
        raise unknown("category", covariate, categories(samples))
    fuller = fit.refitted(replace(fit.formula, terms=_with_every_pair(fit.formula.terms, family, samples)))
    means = ls_means(fuller, family.pair, None, None)
    rows = _groups_by_level(samples, family).merge(means.rows, on="level")
    rows["false_matches"] = np.rint(rows["observed"] * rows["pairs"]).astype(int)
    columns = ["probe_group", "gallery_group", "rate", "lower", "upper", "observed", "false_matches", "pairs"]
    return GroupMap(family.stem, rows[columns], fit.confidence, notes=means.notes)


def _with_every_pair(terms: tuple[Term, ...], family: Family, samples: Samples) -> tuple[Term, ...]:
    """The terms with one for each two levels in place of all that the covariate had."""
    own = [term for term in terms if family in samples.families(term.columns)]
    if own == [Term.of(family.pair)]:
        return terms
    return (*(term for term in terms if term not in own), Term.of(family.pair))


def _groups_by_level(samples: Samples, family: Family) -> pd.DataFrame:
    """Each two groups, with the level that their pairs have. Where pairs have no order, both ways round have one."""
    values = samples.values(family.stem)
    codes, examples = np.unique(values.codes, return_index=True)
    probes, gallery = (side.ravel() for side in np.meshgrid(*[examples[codes >= 0]] * 2))
    levels = samples.frame(PairRows(probes, gallery, np.zeros_like(probes)), [family.pair])[family.pair]
    groups = {"probe_group": values.take(probes), "gallery_group": values.take(gallery), "level": levels.array}
    return pd.DataFrame(groups).astype(str)
