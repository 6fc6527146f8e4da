"""What is known of a probe itself, such as its quality or pose, as features of the learned predictor."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from ..errors import InputError, blaming, unknown
from ..settings import Settings
from ..study.scores import Scores
from ..study.study import Study
from ..wording import listed
from .searches import Columns

MOST_LEVELS = 20


class ProbeCovariate(Settings):
    name: str
    levels: tuple[str, ...] = ()  # a number has none

    @classmethod
    def of(cls, study: Study, partitions: Sequence[Scores], name: str) -> Self:
        with blaming("probe_covariates"):
            if not study.covariates.names:
                raise InputError(f"The study has no covariates. Add a table that gives each probe's {name}.")
            if name not in study.covariates.names:
                raise unknown("covariate", name, study.covariates.names)
            values = pd.concat([of_probes(study, scores, name) for scores in partitions])
            if not _is_usable(values):
                raise InputError(
                    f"'{name}' cannot be a feature. That takes a number that varies among the probes, or a category "
                    f"of which they have 2 to {MOST_LEVELS} levels."
                )
        levels = [] if values.dtype.kind in "iuf" else sorted(map(str, values.dropna().unique()))
        return cls(name=name, levels=tuple(levels))

    @property
    def feature_names(self) -> list[str]:
        return [f"probe: {self.name} = {level}" for level in self.levels] or [f"probe: {self.name}"]

    def features(self, values: Any, force: bool = False) -> Columns:
        """A number as it is, or a flag for each level. A missing value is NaN, as is a new level if it is forced."""
        values = np.asarray(values, object)
        is_missing = pd.isna(values)
        if not self.levels:
            try:
                return {self.feature_names[0]: np.where(is_missing, np.nan, values).astype(float)}
            except (ValueError, TypeError):
                raise InputError(f"The predictor learned '{self.name}' as a number, and here it is none.") from None
        flags = values.astype(str) == np.array(self.levels)[:, None]
        is_known = flags.any(axis=0)
        if not force and len(new := values[~is_known & ~is_missing]):
            raise InputError(
                f"The predictor has not met '{new[0]}' as a probe's {self.name}, but only {listed(self.levels)}. "
                "With --force (force=True) it counts as missing."
            )
        return dict(zip(self.feature_names, np.where(is_known, flags, np.nan), strict=True))


def of_probes(study: Study, scores: Scores, name: str) -> "pd.Series[Any]":
    """Each probe's value. One that no subject's samples differ in is stored with the subjects."""
    if name in study.covariates.per_sample:
        return study.covariates.per_sample[name].reindex(scores.probes.ids)
    return study.covariates.per_subject[name].iloc[scores.probes.subjects]


def covariate_features(study: Study, scores: Scores, covariates: Sequence[ProbeCovariate], force: bool) -> Columns:
    features: Columns = {}
    for covariate in covariates:
        if covariate.name not in study.covariates.names:
            raise InputError(f"The predictor also needs each probe's {covariate.name}. Add a table with that column.")
        features |= covariate.features(of_probes(study, scores, covariate.name), force)
    return features


def usable_covariates(study: Study) -> list[str]:
    return [name for name in study.covariates.names if _is_usable(of_probes(study, study.scores[0], name))]


def _is_usable(values: "pd.Series[Any]") -> bool:
    kind, levels = values.dtype.kind, values.nunique()
    return levels > 1 and (kind in "iuf" or (kind != "M" and levels <= MOST_LEVELS))
