"""Setting a covariate in every row, so that the covariates derived from it move along."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..glmm.columns import Column, Columns, Factor, is_nested
from ..glmm.formula import Formula
from .family import Family, families, pair_label


class NeverSeen(Exception):
    """The setting makes a combination that no row has, so the model has no coefficient for it."""


def parent_columns(formula: Formula, frame: pd.DataFrame) -> list[str]:
    """Columns outside the formula that are needed to move its derived covariates, or to draw a map."""
    found: list[str] = []
    for family, used in families(name for name in formula.fixed_columns if name in frame).items():
        parents = family.parents(frame.columns)
        if parents and not set(parents) <= set(used) and frame.columns.is_unique:
            kinds = {frame[name].dtype.kind for name in parents}
            loses_rows = (frame[list(parents)].isna().any(axis=1) & frame[used].notna().all(axis=1)).any()
            if (kinds <= set("iuf") or (len(used) > 1 and "M" not in kinds)) and not loses_rows:
                found += parents
    return found


class Setter:
    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        # A name only suggests a derivation: in a user's own table it must also hold in every row.
        self.derived = {
            name: family
            for family, members in families(columns).items()
            for name in members
            if _agrees(columns[name], _derive(family, name, columns))
        }

    def set(self, given: Mapping[str, Column]) -> dict[str, Column]:
        """The given columns, and all that change with them."""
        changed = dict(given)
        for family, members in families(self.columns).items():
            changed |= self._kept_in_order(family, given)
            pair, original = given.get(family.pair), self.columns.get(family.pair)
            if isinstance(pair, Factor) and isinstance(original, Factor):
                for name in members:
                    member = self.columns[name]
                    if isinstance(member, Factor) and is_nested(original, member):
                        value_at_level = np.zeros(len(original.levels), np.intp)
                        value_at_level[original.codes] = member.codes
                        changed.setdefault(name, Factor(value_at_level[pair.codes], member.levels))
        for name, family in self.derived.items():
            if name not in changed and not changed.keys().isdisjoint(family.parents(self.columns) or ()):
                column = _derive(family, name, {**self.columns, **changed})
                assert column is not None
                if isinstance(column, Factor) and (column.codes < 0).any():
                    raise NeverSeen
                changed[name] = column
        return changed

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
        return np.abs(probe - gallery) if name == family.diff else None
    if not (isinstance(probe, Factor) and isinstance(gallery, Factor) and isinstance(like, Factor)) or name in parents:
        return None
    codes = {level: code for code, level in enumerate(like.levels)}
    keys, rows = np.unique(probe.codes * len(gallery.levels) + gallery.codes, return_inverse=True)
    labels = [
        (probe.levels[key // len(gallery.levels)], gallery.levels[key % len(gallery.levels)]) for key in keys.tolist()
    ]
    found = [codes.get(pair_label(*pair) if name == family.pair else str(pair[0] == pair[1]), -1) for pair in labels]
    return Factor(np.array(found)[rows], like.levels)


def _agrees(column: Column, derived: Column | None) -> bool:
    if isinstance(column, Factor):
        return isinstance(derived, Factor) and np.array_equal(column.codes, derived.codes)
    return isinstance(derived, np.ndarray) and np.allclose(column, derived)
