"""The table of mated pairs: whether each verified, and its covariates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Ints, factorize, renumber
from ..errors import blaming
from ..notes import Inherited
from ..result import Result
from ..study.scores import Scores, mated_scores, mated_subjects
from ..study.study import Study, in_partition_order
from ..verification.decisions import accepted
from ..verification.thresholds import Thresholds
from ..wording import counted, exactly
from .family import Family, pair_label
from .partitions import BUILT_FROM_OUTCOME, made_partitions
from .settings import PairsSettings

RESPONSE, SUBJECT, PARTITION = "verified", "subject", "partition"
# These say which pair a row is and how it ended, and so are never covariates.
OWN_COLUMNS = (RESPONSE, SUBJECT, "probe", "gallery", "score")


class PairTable(pd.DataFrame):
    """A table of mated pairs that knows where it came from, and still does after a merge, a join or a selection."""

    _metadata = ["provenance"]  # noqa: RUF012
    provenance: tuple[str, ...] = ()  # the notes that any model of it must have

    @property
    def _constructor(self) -> "type[PairTable]":
        return PairTable

    def __finalize__(self, other: Any, method: str | None = None, **more: Any) -> "PairTable":
        """pandas hands on what a table knows only where there is one input."""
        super().__finalize__(other, method, **more)  # type: ignore[misc]
        if inputs := getattr(other, "input_objs", None):
            self.provenance = tuple(dict.fromkeys(note for table in inputs for note in provenance_of(table)))
        return self


def provenance_of(table: object) -> tuple[str, ...]:
    return table.provenance if isinstance(table, PairTable) else ()


@dataclass(frozen=True, eq=False)
class MatedPairs(Result):
    """The mated pairs that a model is fitted to.

    Attributes
    ----------
    table : pandas.DataFrame
        A row for each pair.
    threshold : float
        At which they are `verified` or not.

    Examples
    --------
    >>> summary = scorelens.model(scorelens.load_example(), fmr=0.01, bootstrap=0)
    >>> len(summary.pairs.table)
    240
    """

    MAIN = "frame"

    algorithm: str
    threshold: float
    false_matches: int
    non_mated: int
    frame: pd.DataFrame
    settings: PairsSettings

    @property
    def summary(self) -> str:
        return (
            f"{self.algorithm} verifies {self.frame[RESPONSE].sum():,} of {len(self.frame):,} mated pairs at the "
            f"threshold {exactly(self.threshold)}, which accepts {self.false_matches:,} of {self.non_mated:,} "
            "non-mated pairs."
        )

    def _contents(self) -> dict[str, Any]:
        about = {key: getattr(self, key) for key in ("algorithm", "threshold", "false_matches", "non_mated")}
        counts = {"mated": len(self.frame), "verified": self.frame[RESPONSE].sum()}
        return {**about, "fmr_target": next(iter(self.settings.fmr), None), **counts}


def mated_pairs(study: Study, settings: PairsSettings) -> MatedPairs:
    study.require_subjects("The table of mated pairs")
    name, partitions, notes = study.first(settings.algorithm, settings.partition)
    thresholds = Thresholds.of(study, partitions, settings)
    notes += thresholds.notes
    frame = _frame(study, thresholds.partitions, float(thresholds.values[0]))
    if settings.partition_by:
        with blaming("partition_by"):
            frame[PARTITION] = made_partitions(study, settings.partition_by, frame)
        notes.append(Inherited(BUILT_FROM_OUTCOME.format(settings.partition_by)))
        if left_over := int(frame[PARTITION].isna().sum()):
            notes.append(
                f"So that each subject has equally many in each partition, {counted(left_over, 'pair')} are left out."
            )
        frame = frame.dropna(subset=PARTITION).reset_index(drop=True)
    ladder, threshold = thresholds.counts.total, float(thresholds.in_own_units[0])
    false_matches = int(ladder.false_matches[thresholds.indices[0]])
    table = PairTable(frame)
    pairs = MatedPairs(name, threshold, false_matches, ladder.non_mated, table, settings, notes=notes)
    table.provenance = tuple(pairs.notes)
    table.attrs.update(pairs.to_dict())
    return pairs


def _frame(study: Study, partitions: list[Scores], threshold: float) -> pd.DataFrame:
    scores = mated_scores(partitions)
    subjects = mated_subjects(partitions)
    samples = study.covariates.per_sample
    probes = _joined([(part.probes.ids, part.mated.probes) for part in partitions])
    gallery = _joined([(part.gallery.ids, part.mated.gallery) for part in partitions])
    sizes = [part.cells.mated for part in partitions]
    columns: dict[str, Any] = {
        RESPONSE: accepted(scores, threshold).astype(np.int64),
        SUBJECT: _categorical(subjects, study.subjects),
        PARTITION: _categorical(
            np.repeat(np.arange(len(sizes)), sizes), np.array([part.partition for part in partitions])
        ),
        "probe": probes,
        "gallery": gallery,
        "score": partitions[0].in_own_units(scores),
    }
    covariates = {str(name): column.array.take(subjects) for name, column in study.covariates.per_subject.items()}
    rows = [samples.index.get_indexer(side.categories)[side.codes] for side in (probes, gallery)]
    unordered = all(part.symmetric for part in partitions)
    for name, column in samples.items():
        of_probe, of_gallery = (column.array.take(side, allow_fill=True) for side in rows)
        covariates |= derived_columns(Family(str(name)), of_probe, of_gallery, unordered)
    listed_with_pairs = pd.concat([part.mated_covariates for part in partitions], ignore_index=True)
    covariates |= {str(name): column.array for name, column in listed_with_pairs.items()}
    for name, values in covariates.items():
        if isinstance(values, pd.Categorical):
            values = _categorical(values.codes, values.categories)
            if name == PARTITION and len(partitions) == 1:
                columns[name] = values.reorder_categories(in_partition_order(values.categories.tolist()))
                continue
        columns[f"{name}_given" if name in columns else name] = values
    return pd.DataFrame(columns, copy=False)


def _joined(parts: list[tuple[np.ndarray, Ints]]) -> pd.Categorical:
    """Each part's ids at its positions, without making a string for every pair."""
    codes, ids = factorize(np.concatenate([ids for ids, _ in parts]))
    starts = np.cumsum([0, *(len(ids) for ids, _ in parts)])
    return _categorical(
        codes[np.concatenate([start + rows for start, (_, rows) in zip(starts, parts, strict=False)])], ids
    )


def _categorical(codes: Ints, labels: Any) -> pd.Categorical:
    """With only the labels that occur. A negative code is a missing value."""
    used = np.bincount(codes[codes >= 0], minlength=len(labels)) > 0
    return pd.Categorical.from_codes(np.append(np.cumsum(used) - 1, -1)[codes], pd.Index(labels[used]))


def derived_columns(family: Family, probe: Any, gallery: Any, unordered: bool) -> dict[str, Any]:
    """The columns that a pair gets from a covariate's values on its two sides."""
    if isinstance(probe, pd.Categorical):
        sides = {} if unordered else dict(zip(family.sides, (probe, gallery), strict=True))
        return sides | _derived_categories(family, probe, gallery, unordered)
    probe, gallery = np.asarray(probe), np.asarray(gallery)
    if probe.dtype.kind == "M":
        difference = np.abs(probe - gallery) / np.timedelta64(1, "D")
    else:
        difference = np.abs(probe.astype(float) - gallery)
    values = (np.minimum(probe, gallery), np.maximum(probe, gallery)) if unordered else (probe, gallery)
    return {**dict(zip(family.extremes if unordered else family.sides, values, strict=True)), family.diff: difference}


def _derived_categories(
    family: Family, probe: pd.Categorical, gallery: pd.Categorical, unordered: bool
) -> dict[str, Any]:
    labels = [str(label) for label in probe.categories]
    first, second = gallery.codes.astype(np.int64), probe.codes.astype(np.int64)
    if unordered:
        first, second = np.minimum(first, second), np.maximum(first, second)
    known = (first >= 0) & (second >= 0)
    keys, codes = renumber((first * len(labels) + second)[known], len(labels) ** 2)
    names = [pair_label(labels[key % len(labels)], labels[key // len(labels)]) for key in keys.tolist()]
    if len(set(names)) < len(names):  # levels with slashes of their own
        names = [
            pair_label(f"({labels[key % len(labels)]})", f"({labels[key // len(labels)]})") for key in keys.tolist()
        ]
    pair = np.full(len(known), -1)
    pair[known] = codes
    same = first == second
    return {
        family.pair: pd.Categorical.from_codes(pair, pd.Index(names, dtype="str")),
        family.same: same if known.all() else pd.arrays.BooleanArray(same, ~known),
    }
