"""The Python calls that start from photographs."""

import tempfile
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import pandas as pd

from .analysis.declaring import as_tuple
from .analysis.errors import InputError, check_type
from .analysis.faces import matching, measuring
from .analysis.faces.album import Album
from .analysis.faces.protocol import Protocol
from .analysis.files import writing
from .analysis.parallel import Progress, Runner, no_progress
from .analysis.reading.formats.folder import Folder
from .analysis.study_file import SPEC_FILE


def match(
    images: str | Path,
    out: str | Path,
    matchers: str | Sequence[str] = ("pca", "lrpca"),
    *,
    probes: str | None = None,
    training_share: float = 0.5,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = no_progress,
) -> list[str]:
    """Measure photographs, score them with the reference matchers, and write that as a study.

    Parameters
    ----------
    images : str or path
        A table of files, subjects and eye coordinates, or a folder or a zip of photographs.
    out : str or path
        The folder for the study, which `load` then reads from its study.toml.
    matchers : str or sequence of str
        "pca", "lrpca" or both. With none, the photographs are only measured.
    probes : str, optional
        A condition that tells the probes from the gallery, such as "expression=smiling". By default all are compared
        with all.
    training_share : float
        The share of subjects that is set aside to train the matchers.
    seed : int
        Decides which subjects those are.
    workers : int, optional
        The processes that read the photographs. By default all cores.
    progress : callable, optional
        Called now and then with the work that is done and the total.

    Returns
    -------
    list of str
        Notes on the run.

    Examples
    --------
    >>> import os
    >>> import numpy as np
    >>> from PIL import Image
    >>> random = np.random.default_rng(0)
    >>> for person in "abcd":  # synthetic pictures, in a folder for each subject
    ...     os.makedirs(f"photos/{person}")
    ...     face = random.integers(200, size=(32, 32))
    ...     for number in range(3):
    ...         pixels = face + random.integers(50, size=face.shape)
    ...         Image.fromarray(pixels.astype("uint8")).save(f"photos/{person}/{number}.png")
    >>> scorelens.match("photos", "study", "pca", workers=1)[-1]
    'Trained on 6 photographs of 2 subjects, who are not in the study.'
    >>> scorelens.load("study/study.toml").algorithms
    ['PCA']
    """
    protocol = Protocol(as_tuple(matchers), probes, training_share, seed)
    check_type("out", out, str | PathLike, "the name of a folder")
    album, out = _album(images), Path(out)
    ours = (
        SPEC_FILE,
        matching.TABLE_FILE,
        matching.PICTURES_FILE,
        matching.FAILURES_FILE,
        *(f"{name}.npz" for name in protocol.matchers),
    )
    if taken := [out / name for name in ours if (out / name).exists()]:
        raise InputError(f"{taken[0]} is there already. Choose another folder, or remove that file.")
    with writing(f"The study in {out}"):
        out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out, prefix=".partial-") as scratch:
            spec, notes = matching.write_study(album, protocol, Path(scratch), Runner(workers, progress))
            for path in Path(scratch).iterdir():
                path.rename(out / path.name)
        (out / SPEC_FILE).write_text(spec.model_copy(update={"name": album.place.resolve().stem}).to_toml(), "utf-8")
    return notes


def measure(images: str | Path, *, workers: int | None = None) -> pd.DataFrame:
    """Measure each photograph's image covariates, such as its focus and its lighting.

    Parameters
    ----------
    images : str or path
        A table of files, subjects and eye coordinates, or a folder or a zip of photographs.
    workers : int, optional
        The processes that read the photographs. By default all cores.

    Returns
    -------
    pandas.DataFrame
        A row for each photograph. Its covariates are blank where `failure` says why.

    Examples
    --------
    >>> import numpy as np
    >>> from PIL import Image
    >>> Image.fromarray(np.random.default_rng(0).integers(256, size=(32, 32), dtype="uint8")).save("noise.png")
    >>> scorelens.measure(".", workers=1).columns.tolist()
    ['file', 'subject', 'edge_density', 'focus', 'lighting', 'failure']
    """
    measured = measuring.measure(_album(images), Runner(workers))
    return measured.table.assign(failure=measured.failures["reason"])


def _album(images: str | Path) -> Album:
    check_type("images", images, str | PathLike, "the name of a table, a folder or a zip")
    with Folder.temporary(Path()) as reader:
        return Album.open(Path(images), reader)
