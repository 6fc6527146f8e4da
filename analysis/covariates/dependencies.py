"""How a model's covariates depend on one another, so that setting one moves the others along."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..glmm.columns import Column, Columns, Factor, combine, factor_in, is_nested
from ..glmm.formula import Formula
from ..glmm.nesting import nested_in
from .family import Family, families, pair_label


class NeverSeen(Exception):
    """The setting makes a combination that no row has, so the model has no coefficient for it."""


def parent_columns(formula: Formula, frame: pd.DataFrame) -> list[str]:
    """Columns outside the formula that are needed to move its derived covariates, or to draw a map."""
    needed: list[str] = []
    for family, used in families(name for name in formula.fixed_columns if name in frame).items():
        parents = family.parents(frame.columns)
        if parents and not set(parents) <= set(used) and frame.columns.is_unique:
            kinds = {frame[name].dtype.kind for name in parents}
            are_categories = "M" not in kinds and (len(used) > 1 or used == [family.pair])
            loses_rows = (frame[list(parents)].isna().any(axis=1) & frame[used].notna().all(axis=1)).any()
            if (kinds <= set("iuf") or are_categories) and not loses_rows:
                needed += parents
    return needed


class Dependencies:
    """What follows from what among the columns of a fit."""

    def __init__(self, formula: Formula, columns: Columns) -> None:
        self.formula, self.columns = formula, columns
        # A name only suggests a derivation: in a user's own table it must also hold in every row.
        self.derived = {
            name: family
            for family, members in families(columns).items()
            for name in members
            if agree(columns[name], _derive(family, name, columns))
        }
        self._coarser: dict[str, dict[str, Factor]] = {}
        self._finer: dict[str, list[str]] = {}

    def following(self, given: Mapping[str, Column]) -> dict[str, Column]:
        """The given columns, and all that they decide: a camera its site, and two poses whether they are the same."""
        changed = dict(given)
        for family in families(given):
            changed |= self._kept_in_order(family, given)
        for name, column in given.items():
            if isinstance(column, Factor):
                for other, by_level in self.coarser(name).items():
                    changed.setdefault(other, by_level[column.codes])
        for name, family in self.derived.items():
            if name not in changed and not changed.keys().isdisjoint(family.parents(self.columns) or ()):
                derived = _derive(family, name, {**self.columns, **changed})
                assert derived is not None
                if isinstance(derived, Factor) and (derived.codes < 0).any():
                    raise NeverSeen
                changed[name] = derived
        return changed

    def coarser(self, name: str) -> dict[str, Factor]:
        """The factors that this one is nested in, each with its value at every level of this one."""
        if name not in self._coarser:
            inner, outer = factor_in(self.columns, name), {}
            first_rows = np.unique(inner.codes, return_index=True)[1]
            for other, column in self.columns.items():
                if other != name and isinstance(column, Factor) and is_nested(inner, column):
                    outer[other] = column[first_rows]
            self._coarser[name] = outer
        return self._coarser[name]

    def finer(self, name: str) -> list[str]:
        """The factors nested in this one, of which each of its levels has only some levels."""
        if name not in self._finer:
            outer, self._finer[name] = factor_in(self.columns, name), []
            for other in nested_in(name, self.formula.terms, self.columns):
                inner = factor_in(self.columns, other)
                if len(combine([outer, inner]).levels) < len(outer.levels) * len(inner.levels):
                    self._finer[name].append(other)
        return self._finer[name]

    def _kept_in_order(self, family: Family, given: Mapping[str, Column]) -> dict[str, Column]:
        """A pair's lower value pushes the higher one along, and the other way round."""
        low, high = family.extremes
        if family.parents(self.columns) != (low, high) or (low in given) == (high in given):
            return {}
        one, other = ({**self.columns, **given}[name] for name in (low, high))
        if isinstance(one, Factor) or isinstance(other, Factor):
            return {}
        return {high: np.maximum(one, other)} if low in given else {low: np.minimum(one, other)}


def _derive(family: Family, name: str, columns: Columns) -> Column | None:
    parents, like = family.parents(columns), columns[name]
    if not parents:
        return None
    probe, gallery = (columns[parent] for parent in parents)
    if not isinstance(probe, Factor) and not isinstance(gallery, Factor):
        return {family.diff: np.abs(probe - gallery), family.mean: (probe + gallery) / 2}.get(name)
    if not (isinstance(probe, Factor) and isinstance(gallery, Factor) and isinstance(like, Factor)) or name in parents:
        return None
    codes = {level: code for code, level in enumerate(like.levels)}
    keys, rows = np.unique(probe.codes * len(gallery.levels) + gallery.codes, return_inverse=True)
    labels = [
        (probe.levels[key // len(gallery.levels)], gallery.levels[key % len(gallery.levels)]) for key in keys.tolist()
    ]
    derived = [pair_label(*pair) if name == family.pair else str(pair[0] == pair[1]) for pair in labels]
    return Factor(np.array([codes.get(level, -1) for level in derived])[rows], like.levels)


def agree(column: Column, derived: Column | None) -> bool:
    if isinstance(column, Factor):
        return isinstance(derived, Factor) and np.array_equal(column.codes, derived.codes)
    return isinstance(derived, np.ndarray) and np.allclose(column, derived)
