"""Matching an album, and writing the study that results."""

from pathlib import Path

import numpy as np

from ..arrays import Bools, Floats, factorize
from ..errors import InputError
from ..parallel import Runner
from ..reading.spec import CovariateFile, ScoreFile
from ..study.embeddings import Embeddings
from ..study.mapped import scratch_array
from ..study_file import StudySpec
from ..wording import counted
from .album import Album
from .drawing import write_pictures
from .listing import FILE, SUBJECT
from .matchers import MATCHERS, LocalRegionPCA, Matcher
from .measuring import MeasuredAlbum, measure
from .protocol import FEWEST_SUBJECTS, MOST_TRAINING_IMAGES, Protocol

TABLE_FILE, PICTURES_FILE, FAILURES_FILE = "measurements.csv", "pictures.npz", "failures.csv"


def write_study(album: Album, protocol: Protocol, folder: Path, runner: Runner) -> tuple[StudySpec, list[str]]:
    """Write the scores, measurements and thumbnails, and return their study and its notes.

    With no matcher there are no scores. A photograph that cannot be used fails its comparisons.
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
            "are not in the study."
        )
        if len(set(subjects)) < FEWEST_SUBJECTS or (
            "lrpca" in protocol.matchers and len(set(subjects)) == len(subjects)
        ):
            raise InputError("Training needs usable photographs of two subjects, and for LRPCA several of one subject.")
    for step, name in enumerate(dict.fromkeys(protocol.matchers), 1):
        runner.progress(step, steps)
        matcher = MATCHERS[name](measured.chips[training], subjects)
        if isinstance(matcher, LocalRegionPCA):
            regional = matcher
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


def _scores(matcher: Matcher, measured: MeasuredAlbum, probes: Bools, gallery: Bools) -> Floats:
    tested = np.flatnonzero(probes | gallery)
    vectors = np.concatenate(
        [matcher.vectors(measured.chips[rows]) for rows in np.array_split(tested, len(tested) // 256 + 1)]
    )
    vectors[~measured.is_usable[tested]] = np.nan

    def store(embeddings: Embeddings) -> Floats:
        rows = (-block if matcher.METRIC == "euclidean" else block for block in embeddings.rows())
        return scratch_array("The scores", (int(probes.sum()), int(gallery.sum())), np.float32, rows)

    return store(Embeddings(vectors[probes[tested]], vectors[gallery[tested]], matcher.METRIC, store))
