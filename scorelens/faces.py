"""The Python calls that start from photographs."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from .analysis.errors import InputError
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
    """Write a study to the folder `out`, and return notes on the run. With no matchers it only measures.

    `images` is a table of photographs, or a folder or zip. `probes` is a condition such as "expression=smiling".
    """
    protocol = Protocol([matchers] if isinstance(matchers, str) else matchers, probes, training_share, seed)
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
    """A row for each photograph, with its image covariates. They are blank where `failure` says why."""
    measured = measuring.measure(_album(images), Runner(workers))
    return measured.table.assign(failure=measured.failures["reason"])


def _album(images: str | Path) -> Album:
    with Folder.temporary(Path()) as reader:
        return Album.open(Path(images), reader)
