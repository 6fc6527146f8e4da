"""The results of `groups`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from ..lazy import cached_property
from ..result import Figure, Result
from .curves import GroupCurves
from .settings import GroupsSettings


@dataclass(frozen=True, eq=False)
class CrossRates(Result):
    """The FMR from each group of probes to each group of the gallery.

    Attributes
    ----------
    table, cells : pandas.DataFrame
        A row for each two groups that have non-mated pairs.
    pooled : pandas.DataFrame
        The FMR of all pairs within a group, and of all pairs between groups.

    Examples
    --------
    >>> between = scorelens.groups(scorelens.load_example(), "gender", fmr=0.01, bootstrap=0).between
    >>> between.pooled["pairs"].tolist(), len(between.table)
    (['within a group', 'between groups'], 4)
    """

    MAIN = "cells"

    by: str
    cells: pd.DataFrame
    pooled: pd.DataFrame
    settings: GroupsSettings


@dataclass(frozen=True, eq=False)
class GroupRates(Result):
    """Each group's error rates at one shared threshold.

    Attributes
    ----------
    table, rows : pandas.DataFrame
        A row for each group: its subjects, pairs and errors, and the `fnmr` and `fmr` with their intervals.
    differences : pandas.DataFrame
        For each rate and each two groups, the ratio of the `higher` to the `lower` one, and whether it `differs` from
        1. Its intervals hold jointly for all the groups. The clearest difference comes first.
    inequity : pandas.DataFrame
        Highest ÷ lowest, highest ÷ geometric mean and the Gini, for each rate.
    between : CrossRates or None
        The FMR between groups, where the covariate describes both sides of a pair.
    curves : GroupCurves
        Each group's DET curve, its EER and the threshold that it would need.
    threshold : float
        In the algorithm's own units.
    overall : dict
        The `false_matches`, `fmr` and `fnmr` of all pairs.

    Examples
    --------
    >>> rates = scorelens.groups(scorelens.load_example(), "gender", fmr=0.01, bootstrap=200)
    >>> rates.differences["measure"].tolist(), bool(rates.differences["differs"].any())
    (['fnmr', 'fmr'], False)
    """

    algorithm: str
    by: tuple[str, ...]
    threshold: float
    overall: dict[str, float]
    rows: pd.DataFrame
    differences: pd.DataFrame
    inequity: pd.DataFrame
    between: CrossRates | None
    settings: GroupsSettings
    _curves: Callable[[], GroupCurves]

    @cached_property
    def curves(self) -> GroupCurves:
        """Each group's curve, its EER and its own threshold. They take a further pass, when first asked for."""
        return self._curves()

    def figure(self, rate: Literal["fnmr", "fmr"] = "fnmr") -> Figure:
        """Draw each group's FNMR, or its FMR, with its interval."""
        return self._draw(rate=rate)

    def _contents(self) -> dict[str, Any]:
        keys = ("algorithm", "by", "threshold", "overall", "rows", "differences", "inequity")
        parts = {"between": self.between and self.between.cells, "own_thresholds": self.curves.rows}
        return {key: getattr(self, key) for key in keys} | parts
