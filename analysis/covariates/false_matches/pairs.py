"""The non-mated pairs and their covariates. Only the false matches are ever listed in full."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats, Ints, renumber
from ...errors import Lacking
from ...intervals import FEW_SUBJECTS
from ...lazy import cached_property
from ...result import Result
from ...study.pair_list import PairList
from ...study.scores import Scores
from ...study.study import Study
from ...verification.ranked import non_mated_above
from ...verification.thresholds import Thresholds
from ...wording import counted, exactly
from ..family import Family
from ..pairs import PARTITION, derived_columns
from ..settings import PairsSettings

MATCHED = "matched"
DIFFERENT, SAME_BUT_RARE = "different values", "same, of a rarer kind"
MOST_MATCHING_LEVELS = 12


@dataclass(frozen=True, eq=False)
class PairRows:
    """Some pairs, by the places of their two samples among the `Samples`."""

    probes: Ints
    gallery: Ints
    lines: Ints  # in their partition's list or matrix

    def __len__(self) -> int:
        return len(self.probes)

    def __getitem__(self, rows: Any) -> "PairRows":
        return PairRows(self.probes[rows], self.gallery[rows], self.lines[rows])

    @classmethod
    def joined(cls, parts: Sequence["PairRows"]) -> "PairRows":
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))


@dataclass(frozen=True, eq=False)
class Samples:
    """Each partition's probes and then its gallery, in one row, with the columns that two of them give a pair."""

    study: Study
    partitions: list[Scores]
    _values: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def _axes(self) -> list[Any]:
        return [axis for scores in self.partitions for axis in (scores.probes, scores.gallery)]

    @cached_property
    def ids(self) -> np.ndarray:
        return np.concatenate([axis.ids for axis in self._axes])

    @cached_property
    def subjects(self) -> Ints:
        return np.concatenate([axis.subjects for axis in self._axes])

    @cached_property
    def partition_codes(self) -> Ints:
        return np.repeat(np.arange(len(self._axes)) // 2, list(map(len, self._axes)))

    @property
    def unordered(self) -> bool:
        return all(scores.symmetric for scores in self.partitions)

    def each_partition(self) -> Iterator[tuple[Scores, Ints, Ints]]:
        """Its scores, and the places of its probes and of its gallery."""
        places = np.split(np.arange(len(self.subjects)), np.cumsum(list(map(len, self._axes)))[:-1])
        return zip(self.partitions, places[::2], places[1::2], strict=True)

    def values(self, covariate: str) -> Any:
        """A covariate of the study at every sample. One of the subjects is that of each of their samples."""
        if covariate not in self._values:
            of_subjects, of_samples = self.study.covariates.per_subject, self.study.covariates.per_sample
            if covariate in of_subjects:
                self._values[covariate] = of_subjects[covariate].array.take(self.subjects)
            else:
                self._values[covariate] = of_samples[covariate].array.take(self._sample_rows, allow_fill=True)
        return self._values[covariate]

    @cached_property
    def _sample_rows(self) -> Ints:
        return self.study.covariates.per_sample.index.get_indexer(pd.Index(self.ids))

    def profiles(self, covariates: Collection[str]) -> Ints:
        """A code for each sample, which those of one partition share if they agree in all these covariates."""
        codes = self.partition_codes
        for name in covariates:
            levels, distinct = pd.factorize(self.values(name), use_na_sentinel=False)
            codes = renumber(codes * len(distinct) + levels, (int(codes.max()) + 1) * len(distinct))[1]
        return codes

    def luck(self, seed: int) -> Ints:
        """A random 32-bit number for each sample. It comes from the id, so that the order of the rows changes nothing.

        A pair's number is the sum of its two, which wraps around. Any two pairs' numbers are then independent.
        """
        return pd.util.hash_array(self.ids, hash_key=f"{seed % 16**16:016x}").astype(np.uint32)

    @cached_property
    def covariate_of(self) -> dict[str, str]:
        """Each column that comes from the two sides of a covariate, and that covariate."""
        nobody = np.zeros(0, np.intp)
        none = PairRows(nobody, nobody, nobody)
        return {column: name for name in self.study.covariates.names for column in self._columns_from(name, none)}

    def families(self, columns: Iterable[str]) -> dict[Family, list[str]]:
        """Those of the columns that come from the two sides of a covariate, by that covariate."""
        members: dict[Family, list[str]] = {}
        for name in filter(self.covariate_of.__contains__, columns):
            members.setdefault(Family(self.covariate_of[name]), []).append(name)
        return members

    @cached_property
    def listed_columns(self) -> dict[str, str]:
        """The columns that a list of scores has for each pair, each with its name in that list."""
        lists = [scores for scores in self.partitions if isinstance(scores, PairList)]
        taken = (MATCHED, PARTITION, *self.covariate_of)
        names = [str(name) for scores in lists for name in scores.covariates]
        return {f"{name}_given" if name in taken else name: name for name in names}

    @property
    def columns(self) -> list[str]:
        return [PARTITION, *self.covariate_of, *self.listed_columns]

    def frame(self, pairs: PairRows, names: Sequence[str]) -> pd.DataFrame:
        """These columns of these pairs."""
        codes = self.partition_codes[pairs.probes]
        labels = pd.Index([scores.partition for scores in self.partitions])
        columns: dict[str, Any] = {PARTITION: pd.Categorical.from_codes(codes, labels)}
        for family in self.families(names):
            columns |= self._columns_from(family.stem, pairs)
        if not set(names).isdisjoint(self.listed_columns):
            listed = [
                scores.covariates.iloc[pairs.lines[codes == code]].set_axis(np.flatnonzero(codes == code))
                for code, scores in enumerate(self.partitions)
                if isinstance(scores, PairList)
            ]
            table = pd.concat(listed).reindex(range(len(pairs)))
            columns |= {name: table[own].array for name, own in self.listed_columns.items()}
        return pd.DataFrame({name: columns[name] for name in names}, index=range(len(pairs)), copy=False)

    def _columns_from(self, covariate: str, pairs: PairRows) -> dict[str, Any]:
        family, values = Family(covariate), self.values(covariate)
        probe, gallery = values.take(pairs.probes), values.take(pairs.gallery)
        columns = derived_columns(family, probe, gallery, self.unordered)
        if isinstance(values, pd.Categorical):
            columns[family.shared] = _matching_levels(probe, gallery, self._subjects_by_level(values))
        elif values.dtype.kind != "M":
            columns[family.mean] = (np.asarray(probe, float) + np.asarray(gallery, float)) / 2
        return columns

    def _subjects_by_level(self, values: pd.Categorical) -> Ints:
        known, levels = values.codes >= 0, len(values.categories)
        return np.bincount(
            pd.unique(self.subjects[known] * np.int64(levels) + values.codes[known]) % levels, None, levels
        )


def _matching_levels(probe: pd.Categorical, gallery: pd.Categorical, subjects: Ints) -> Any:
    """Whether the two sides differ and, if not, which level both have. Levels of few subjects are pooled."""
    commonest = np.argsort(-subjects, kind="stable")[:MOST_MATCHING_LEVELS]
    named = np.sort(commonest[subjects[commonest] >= FEW_SUBJECTS])
    levels = [DIFFERENT, *(f"both {level}" for level in probe.categories[named]), SAME_BUT_RARE]
    own_codes = np.full(len(subjects) + 1, len(levels) - 1)
    own_codes[named] = 1 + np.arange(len(named))
    codes = np.where(probe.codes == gallery.codes, own_codes[probe.codes], 0)
    return pd.Categorical.from_codes(np.where((probe.codes < 0) | (gallery.codes < 0), -1, codes), pd.Index(levels))


@dataclass(frozen=True, eq=False)
class NonMatedPairs(Result):
    """The non-mated pairs that a model of false matches is fitted to.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each false match.
    threshold : float
        At which they are `matched` or not.

    Examples
    --------
    >>> pairs = scorelens.false_match_model(scorelens.load_example(), fmr=0.01).pairs
    >>> len(pairs.table), pairs.non_mated
    (92, 9360)
    """

    algorithm: str
    threshold: float
    cut: float  # the threshold as a similarity
    non_mated: int
    samples: Samples
    matches: PairRows
    scores: Floats  # of the false matches, in their own units
    settings: PairsSettings

    @property
    def summary(self) -> str:
        """How many pairs the threshold accepts, in a sentence."""
        return (
            f"{self.algorithm} accepts {len(self.matches):,} of {counted(self.non_mated, 'non-mated pair')} at the "
            f"threshold {exactly(self.threshold)}."
        )

    @property
    def table(self) -> pd.DataFrame:
        """The false matches."""
        samples, table = self.samples, self.samples.frame(self.matches, [PARTITION])
        for side, places in (("probe", self.matches.probes), ("gallery", self.matches.gallery)):
            table[side], table[f"{side}_subject"] = (
                samples.ids[places],
                samples.study.subjects[samples.subjects[places]],
            )
        return table.assign(score=self.scores)

    def _contents(self) -> dict[str, Any]:
        about = {key: getattr(self, key) for key in ("algorithm", "threshold", "non_mated")}
        return {**about, "fmr_target": next(iter(self.settings.fmr), None), "false_matches": len(self.matches)}


def non_mated_pairs(study: Study, settings: PairsSettings) -> NonMatedPairs:
    study.require_subjects("A model of false matches")
    name, partitions, notes = study.first(settings.algorithm, settings.partition)
    thresholds = Thresholds.of(study, partitions, settings)
    cut, counts, samples = float(thresholds.values[0]), thresholds.counts.total, Samples(study, thresholds.partitions)
    if not counts.false_matches[thresholds.indices[0]]:
        raise Lacking(
            f"None of the {counted(counts.non_mated, 'non-mated pair')} is accepted at this threshold, so there is "
            "nothing to model. Try a higher FMR."
        )
    accepted = non_mated_above(samples.partitions, counts, cut)
    matches = [
        PairRows(probes[pairs.probes], gallery[pairs.gallery], np.asarray(pairs.lines))
        for pairs, (_, probes, gallery) in zip(accepted, samples.each_partition(), strict=True)
    ]
    scores = partitions[0].in_own_units(np.concatenate([pairs.scores for pairs in accepted]))
    about = (name, float(thresholds.in_own_units[0]), cut, counts.non_mated)
    return NonMatedPairs(*about, samples, PairRows.joined(matches), scores, settings, notes=[*notes, *thresholds.notes])
