"""Measuring an album, matching it, and writing the study that results."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ..arrays import Bools, Floats, factorize, scratch_matrix
from ..errors import InputError, unknown
from ..parallel import Runner
from ..readers.spec import CovariateFile, ScoreFile, StudySpec
from ..resampling import check_seed
from ..study.assembly.embeddings import Embeddings
from ..study.filters import Filter
from ..wording import counted
from . import measurements
from .album import Album
from .chips import SIZE, Unusable, chip_of, read_grey
from .matchers import MATCHERS, LocalRegionPCA, Matcher
from .naming import FILE, SUBJECT
from .pictures import write_pictures

TABLE_FILE, PICTURES_FILE, FAILURES_FILE = "measurements.csv", "pictures.npz", "failures.csv"
BATCH = 32
MOST_TRAINING_IMAGES, FEWEST_SUBJECTS = 1_000, 2


@dataclass(frozen=True, eq=False)
class Measured:
    album: Album
    chips: np.ndarray  # of bytes
    table: pd.DataFrame
    failures: pd.DataFrame  # file and reason, indexed by row

    @property
    def is_usable(self) -> Bools:
        return ~self.table.index.isin(self.failures.index)

    @property
    def notes(self) -> list[str]:
        notes = [self.album.folder_note] if self.album.folder_note else []
        if self.failures.empty:
            return notes
        name, reason = self.failures.iloc[0]
        count = counted(len(self.failures), "photograph")
        return [f"{count} could not be used, starting with '{name}': {reason}.", *notes]


def measure(album: Album, runner: Runner) -> Measured:
    rows = range(len(album.members))
    found = [
        one
        for batch in runner.map(partial(_measure_some, album), [rows[start : start + BATCH] for start in rows[::BATCH]])
        for one in batch
    ]
    cells = album.table.cells
    failures = pd.DataFrame(
        {FILE: cells[FILE], "reason": [one if isinstance(one, str) else None for one in found]}
    ).dropna()
    if len(failures) == len(found):
        raise InputError(
            f"No photograph can be used. The first is '{cells[FILE].iloc[0]}': {failures['reason'].iloc[0]}."
        )
    blank: tuple[np.ndarray, dict[str, float]] = (np.zeros((SIZE, SIZE), np.uint8), {})
    chips, numbers = zip(*(blank if isinstance(one, str) else one for one in found), strict=True)
    values = pd.DataFrame(list(numbers))
    values = (
        values.drop(columns=["brightness", "balance"])
        .round(5)
        .assign(lighting=measurements.lighting(values, cells[SUBJECT]))
    )
    values = values.rename(columns={name: f"measured_{name}" for name in values.columns.intersection(cells.columns)})
    return Measured(album, np.stack(chips), pd.concat([_typed(album), values], axis=1), failures)


def _measure_some(album: Album, rows: range) -> list[tuple[np.ndarray, dict[str, float]] | str]:
    found: list[tuple[np.ndarray, dict[str, float]] | str] = []
    for row, content in zip(rows, album.contents(rows), strict=True):
        eyes = None if album.eyes is None else album.eyes[row]
        try:
            if isinstance(content, str):
                raise Unusable(content)
            chip = chip_of(read_grey(content), eyes)
            found.append(
                (
                    chip.round().astype(np.uint8),
                    ({} if eyes is None else measurements.of_eyes(eyes)) | measurements.of_chip(chip),
                )
            )
        except Unusable as reason:
            found.append(str(reason))
    return found


def _typed(album: Album) -> pd.DataFrame:
    """So that numbers and dates are written in one way, however the table had them."""
    table = album.table
    typed = {
        name: column if name in (FILE, SUBJECT) else table.typed(column)[0] for name, column in table.cells.items()
    }
    return pd.DataFrame({name: table.cells[name] if column is None else column for name, column in typed.items()})


@dataclass(frozen=True)
class Protocol:
    matchers: Sequence[str]
    probes: str | None = None  # a condition such as expression=smiling. Without one, all are compared with all
    training_share: float = 0.5
    seed: int = 0

    def __post_init__(self) -> None:
        for name in set(self.matchers) - MATCHERS.keys():
            raise unknown("matcher", name, MATCHERS)
        if not 0 < self.training_share < 1:
            raise InputError(
                f"The share of subjects for training lies between 0 and 1, and {self.training_share:g} does not."
            )
        check_seed(self.seed)

    def split(self, album: Album) -> tuple[Bools, Bools, Bools]:
        """Which photographs train, which are probes and which the gallery.

        No subject is on both sides of the first line.
        """
        table = _typed(album)
        codes, subjects = factorize(table[SUBJECT], sort=True)
        if "" in subjects:
            doubt = album.folder_note if len(subjects) == 1 else None
            cause = doubt or f"'{table[FILE][table[SUBJECT] == ''].iloc[0]}' has no subject."
            raise InputError(f"{cause} Give a table with a subject column, or one folder for each subject.")
        order = np.random.default_rng(self.seed).permutation(len(subjects))
        wanted = order[: round(self.training_share * len(subjects))]
        # Subjects beyond what training can use are better spent on the test.
        chosen = wanted[
            : max(
                int(np.searchsorted(np.cumsum(np.bincount(codes)[wanted]), MOST_TRAINING_IMAGES, "right")),
                FEWEST_SUBJECTS,
            )
        ]
        if min(len(chosen), len(subjects) - len(chosen)) < FEWEST_SUBJECTS:
            cause = (
                f"there are {len(subjects)} in all"
                if len(subjects) < 2 * FEWEST_SUBJECTS
                else f"a training share of {self.training_share:g} gives them {len(chosen):,} and "
                f"{len(subjects) - len(chosen):,}. Choose a share nearer to 0.5"
            )
            raise InputError(f"Training and testing each need {FEWEST_SUBJECTS} subjects of their own, and {cause}.")
        trains = np.isin(codes, chosen)
        if self.probes is None:
            return trains, ~trains, ~trains
        condition = Filter.parse(self.probes)
        if condition.column not in table:
            raise unknown("column", condition.column, table.columns)
        is_probe = condition.keeps(table[condition.column])
        if len(set(is_probe[~trains])) < 2:
            raise InputError(
                f"'{self.probes}' must hold for some of the test's photographs and not for the others, which are "
                f"the gallery."
            )
        return trains, is_probe & ~trains, ~is_probe & ~trains


def write_study(album: Album, protocol: Protocol, folder: Path, runner: Runner) -> tuple[StudySpec, list[str]]:
    """With no matcher, only the measurements and the thumbnails are written.

    A photograph that cannot be used fails its comparisons.
    """
    trains, probes, gallery = protocol.split(album) if protocol.matchers else (np.zeros(len(album.members), bool),) * 3
    steps = 1 + len(protocol.matchers)
    measured = measure(album, runner.for_part(0, 1 / steps))
    ids, notes, scores = measured.table[FILE].to_numpy(str), measured.notes, []
    training = np.flatnonzero(trains & measured.is_usable)[: 2 * MOST_TRAINING_IMAGES]
    subjects, regional = factorize(measured.table[SUBJECT].iloc[training])[0], None
    if protocol.matchers:
        notes.append(
            f"Trained on {counted(len(training), 'photograph')} of {counted(len(set(subjects)), 'subject')}, who "
            f"are not in the study."
        )
        if len(set(subjects)) < FEWEST_SUBJECTS or (
            "lrpca" in protocol.matchers and len(set(subjects)) == len(subjects)
        ):
            raise InputError("Training needs usable photographs of two subjects, and for LRPCA several of one subject.")
    for step, name in enumerate(dict.fromkeys(protocol.matchers), 1):
        runner.progress(step, steps)
        matcher = MATCHERS[name](measured.chips[training], subjects)
        regional = matcher if isinstance(matcher, LocalRegionPCA) else regional
        np.savez(
            folder / f"{name}.npz",
            scores=_scores(matcher, measured, probes, gallery),
            probe_ids=ids[probes],
            gallery_ids=ids[gallery],
        )
        scores.append(ScoreFile(file=f"{name}.npz", algorithm=matcher.TITLE, probes="rows", distance=False))
    has_subjects = bool((measured.table[SUBJECT] != "").all()) and (measured.table[SUBJECT].nunique() > 1)
    measured.table[~trains].drop(columns=[] if has_subjects else SUBJECT).to_csv(folder / TABLE_FILE, index=False)
    shown = ~trains & measured.is_usable
    write_pictures(folder / PICTURES_FILE, ids[shown], measured.chips[shown], regional)
    if len(measured.failures):
        measured.failures.to_csv(folder / FAILURES_FILE, index=False)
    table = CovariateFile(file=TABLE_FILE, id=FILE, side="both")
    return StudySpec(scores=tuple(scores), covariates=(table,), pictures=PICTURES_FILE), notes


def _scores(matcher: Matcher, measured: Measured, probes: Bools, gallery: Bools) -> Floats:
    tested = np.flatnonzero(probes | gallery)
    vectors = np.concatenate(
        [matcher.vectors(measured.chips[rows]) for rows in np.array_split(tested, len(tested) // 256 + 1)]
    )
    vectors[~measured.is_usable[tested]] = np.nan
    scores = scratch_matrix((int(probes.sum()), int(gallery.sum())), np.float32)
    start = 0
    for block in Embeddings(vectors[probes[tested]], vectors[gallery[tested]], matcher.METRIC, lambda _: scores).rows():
        scores[start : start + len(block)] = -block if matcher.METRIC == "euclidean" else block
        start += len(block)
    return scores
