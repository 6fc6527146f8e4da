"""Which pairs belong to each level of a covariate, or of two crossed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import InputError
from ..study.columns import SIDE_PREFIXES, Covariate, column_of, columns_of
from ..study.covariates import band_names
from ..study.pair_selection import PairSelection
from ..study.scores import Scores
from ..study.study import Study

MOST_GROUPS = 200
MOST_NUMBERS_AS_LEVELS = 8
QUARTILES = (0.25, 0.5, 0.75)


@dataclass(frozen=True, eq=False)
class Grouping:
    names: tuple[str, ...]
    levels: list[tuple[str, ...]]  # of each group
    # Per partition: the group of each probe, gallery sample and line, for each covariate. -1 is none.
    codes: list[list[tuple[Ints | None, ...]]]
    sizes: tuple[int, ...]
    of_partitions: int | None  # which of the covariates is the partition itself

    @classmethod
    def of(cls, study: Study, names: Sequence[str], partitions: Sequence[Scores]) -> "Grouping":
        if not 1 <= len(set(names)) == len(names) <= 2:
            raise InputError("Groups take one covariate, or two different ones to cross.")
        columns = [column_of(study, name) for name in names]
        if any(scores.symmetric for scores in partitions) and any(
            column.describes in SIDE_PREFIXES for column in columns
        ):
            raise InputError(
                "All samples were compared with all, so a pair has no probe and no gallery side. "
                "Take the covariate itself."
            )
        factors = [_levels(column.values) for column in columns]
        sizes = tuple(len(factor.categories) for factor in factors)
        if not 0 < np.prod(sizes) <= MOST_GROUPS:
            raise InputError(f"{' × '.join(names)} gives {np.prod(sizes):,} groups, and 1 to {MOST_GROUPS} are needed.")
        codes: list[list[tuple[Ints | None, ...]]] = [
            [
                column.spread(scores, factor.codes.astype(np.intp))
                for column, factor in zip(columns, factors, strict=True)
            ]
            for scores in partitions
        ]
        return cls(
            tuple(column.name for column in columns),
            list(product(*(map(str, factor.categories) for factor in factors))),
            codes,
            sizes,
            next((place for place, column in enumerate(columns) if column.describes == "partition"), None),
        )

    @property
    def labels(self) -> list[str]:
        """Each group's name."""
        return list(map(", ".join, self.levels))

    def possible(self, partitions: Sequence[Scores]) -> list[int]:
        """Give the groups by their numbers, without those that stand for other partitions than these."""
        groups = range(len(self.levels))
        if self.of_partitions is None:
            return list(groups)
        names = {scores.partition for scores in partitions}
        return [group for group in groups if self.levels[group][self.of_partitions] in names]

    def parts(self, group: int, partitions: Sequence[Scores]) -> list[PairSelection]:
        """A pair is in a group when every side that the covariates describe is."""
        parts = []
        for scores, spreads in zip(partitions, self.codes, strict=True):
            whole = PairSelection.whole(scores)
            rows, columns, lines = whole.rows, whole.columns, whole.lines
            for (probes, gallery, pairs), level in zip(spreads, np.unravel_index(group, self.sizes), strict=True):
                if probes is not None:
                    rows = rows & (probes == level)
                if gallery is not None:
                    columns = columns & (gallery == level)
                if pairs is not None:
                    lines = pairs == level if lines is None else lines & (pairs == level)
            parts.append(PairSelection(scores, rows, columns, lines))
        return parts

    def of_probes(self) -> Ints | None:
        """Each probe's level of the first covariate, through all partitions. None unless that describes the probes."""
        codes = [spreads[0][0] for spreads in self.codes if spreads[0][0] is not None]
        return np.concatenate(codes) if codes else None

    def of_samples(self) -> list[tuple[Ints, Ints]] | None:
        """Per partition, each probe's and each gallery sample's group. None unless the covariates describe both."""
        if any(spread[0] is None or spread[1] is None for spread in self.codes[0]):
            return None

        def crossed(spreads: list[tuple[Ints | None, ...]], side: int) -> Ints:
            codes = np.array([spread[side] for spread in spreads])
            return np.where((codes < 0).any(axis=0), -1, np.ravel_multi_index(tuple(codes), self.sizes, mode="clip"))

        return [(crossed(spreads, 0), crossed(spreads, 1)) for spreads in self.codes]


def groupable(study: Study) -> list[str]:
    """Subjects' categories first, since those are what people most often ask about."""

    def fits(column: Covariate) -> bool:
        count = column.values.nunique()
        is_sided = column.describes in SIDE_PREFIXES and any(scores.symmetric for scores in study.scores)
        return (
            count > 1
            and not is_sided
            and column.name != "subject"
            and (count <= 50 or column.values.dtype.kind in "iufM")
        )

    def order(column: Covariate) -> tuple[bool, bool]:
        return column.describes in SIDE_PREFIXES, column.values.dtype.kind in "iufM"

    return [column.name for column in sorted(filter(fits, columns_of(study).values()), key=order)]


def _levels(values: "pd.Series") -> pd.Categorical:
    """A number with many values is cut at its quartiles."""
    if values.dtype.kind not in "iufM":
        return pd.Categorical(values).remove_unused_categories()
    show = "{:%Y-%m-%d}".format if values.dtype.kind == "M" else "{:.10g}".format
    if values.nunique() <= MOST_NUMBERS_AS_LEVELS and values.dtype.kind != "M":
        return pd.Categorical(values).rename_categories(show)
    cuts = values.dropna().quantile(list(QUARTILES), interpolation="lower").unique()
    names = band_names(list(map(show, cuts)))
    codes = np.where(values.isna(), -1, np.searchsorted(np.asarray(cuts), values.to_numpy()))
    return pd.Categorical(
        pd.Index(names).take(codes).where(codes >= 0), list(dict.fromkeys(names))
    ).remove_unused_categories()
