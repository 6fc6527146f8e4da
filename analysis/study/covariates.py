"""What is known about a study's subjects and samples."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from pydantic import FiniteFloat, model_validator

from ..arrays import Ints
from ..errors import InputError, unknown
from ..settings import Settings
from .table_join import TableJoin


def band_names(ends: Sequence[str]) -> tuple[str, ...]:
    return f"up to {ends[0]}", *(f"over {low} to {high}" for low, high in pairwise(ends)), f"over {ends[-1]}"


class Band(Settings):
    """A number cut into named bands. Each band but the last ends with its value in `up_to`."""

    column: str
    up_to: tuple[FiniteFloat, ...]
    names: tuple[str, ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        is_rising = all(low < high for low, high in pairwise(self.up_to))
        if not is_rising or not len(set(self.names)) == len(self.names) == len(self.up_to) + 1:
            raise ValueError("needs rising values in up_to, and different names, one more than it has values")
        return self

    @classmethod
    def typed(cls, column: str, ends: str, names: str) -> "Band":
        """The bands from two lists as a person types them. Without names, the bands are named for their ends."""
        texts = re.split(r"\s*;\s*|,?\s+" if re.search(r"[;\s]", ends.strip()) else ",", ends.strip())
        try:
            up_to = tuple(float(text.replace(",", ".")) for text in texts)
            given = tuple(filter(None, map(str.strip, names.split(","))))
            return cls(column=column, up_to=up_to, names=given or band_names([f"{end:g}" for end in up_to]))
        except ValueError:
            raise InputError(
                "Give rising numbers, such as 23, 29, and either no names or a different one for each band."
            ) from None

    def cut(self, values: "pd.Series") -> "pd.Series":
        if values.dtype.kind not in "iuf":
            raise InputError(f"'{self.column}' cannot be cut into bands, since it does not hold numbers.")
        return pd.cut(values, [-np.inf, *self.up_to, np.inf], labels=list(self.names), ordered=False)


@dataclass(frozen=True, eq=False)
class Covariates:
    """The tables of subjects and of samples. Their columns hold numbers, dates or categoricals."""

    per_subject: pd.DataFrame  # a row for each of the study's subjects, in order
    per_sample: pd.DataFrame  # indexed by sample id
    joins: tuple[TableJoin, ...] = ()
    bands: tuple[Band, ...] = ()

    @classmethod
    def of(
        cls,
        of_subjects: Mapping[str, pd.DataFrame],
        of_samples: Mapping[str, pd.DataFrame],
        names: pd.Index,
        ids: pd.Index,
        subjects: Ints,
        joins: Sequence[TableJoin],
    ) -> "Covariates":
        """The covariates of the subjects with these `names` and the samples with these `ids`, from named tables.

        `subjects` has each sample's subject. A column that is constant within each subject belongs to the subject.
        """
        per_subject = merged(of_subjects, names)
        shared = [name for name in per_subject if any(name in frame for frame in of_samples.values())]
        spread = {
            name: frame.filter(shared).reindex(names[subjects]).set_axis(ids) for name, frame in of_subjects.items()
        }
        per_sample = merged({**spread, **of_samples}, ids)
        constant, varying = dict(per_subject.drop(columns=shared).reset_index(drop=True).items()), {}
        for name, column in per_sample.items():
            known = column.notna().to_numpy()
            first = column[known].set_axis(subjects[known])
            first = first[~first.index.duplicated()]
            # A blank is filled from the subject's other samples only if repeats show that the value is the subject's.
            has_blanks = np.isin(subjects[~known], first.index).any()
            may_fill = not has_blanks or (len(first) < known.sum() and first.nunique() > 1)
            if may_fill and np.array_equal(first.reindex(subjects[known]).array, column[known].array):
                constant[name] = first.reindex(range(len(names)))
            else:
                varying[name] = column
        return cls(pd.DataFrame(constant, index=range(len(names))), pd.DataFrame(varying, index=ids), tuple(joins))

    def with_bands(self, bands: Sequence[Band]) -> "Covariates":
        per_subject, per_sample = self.per_subject.copy(), self.per_sample.copy()
        for band in bands:
            home = per_sample if band.column in per_sample else per_subject
            if band.column not in home:
                raise unknown("covariate", band.column, [*per_subject, *per_sample])
            home[f"{band.column}_band"] = band.cut(home[band.column])
        return replace(self, per_subject=per_subject, per_sample=per_sample, bands=tuple(bands))

    def bands_explained(self, names: Iterable[str]) -> list[str]:
        """Where the bands of these covariates are cut, if their names do not say so."""
        wanted, notes = set(names), []
        for band in self.bands:
            ranges = band_names([f"{end:g}" for end in band.up_to])
            if f"{band.column}_band" in wanted and band.names != ranges:
                parts = (f"{name} is {values}" for name, values in zip(band.names, ranges, strict=True))
                notes.append(f"The bands of {band.column}: {', '.join(parts)}.")
        return notes

    @property
    def names(self) -> list[str]:
        return [*self.per_subject.columns, *self.per_sample.columns]


def merged(frames: Mapping[str, pd.DataFrame], ids: pd.Index) -> pd.DataFrame:
    """The named tables as one. Each may hold some of the columns or rows, but they must agree where they overlap."""
    columns: dict[str, pd.Series] = {}
    for table, frame in frames.items():
        for name in frame.columns:
            column = frame[name].reindex(ids)
            if name in columns:
                earlier, later = columns[name].astype(object), column.astype(object)
                conflicts = ids[earlier.notna() & later.notna() & (earlier != later)]
                if len(conflicts):
                    at = conflicts[0]
                    first = next(key for key, rows in frames.items() if name in rows and pd.notna(rows[name].get(at)))
                    raise InputError(
                        f"{first} and {table} disagree on '{name}' of '{at}': '{earlier[at]}' and '{later[at]}'."
                    )
                column = earlier.where(earlier.notna(), later).infer_objects()
                if column.dtype.kind not in "iufM":
                    column = column.map(str, na_action="ignore").astype("category")
            columns[name] = column
    return pd.DataFrame(columns, index=ids)
