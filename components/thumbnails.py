"""A study's thumbnails, served only to those who may open it."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dash import html
from flask import Flask, Response

from ..analysis.errors import InputError
from ..analysis.reading.formats.folder import Folder
from ..server.context import open_study
from ..server.open_study import OpenStudy
from .view import View, local_path

if TYPE_CHECKING:
    from ..analysis.faces.pictures import Pictures


def pictures_of(study: OpenStudy) -> "Pictures | None":
    spec = study.spec
    with suppress(InputError):  # no number depends on them
        return (
            study.recall(_read, spec.pictures, study.files, study.cache, study.revision(spec))
            if spec.pictures
            else None
        )
    return None


def _read(name: str, files: Path, cache: Path, revision: str) -> "Pictures":
    from ..analysis.faces.pictures import Pictures

    return Pictures.read(name, Folder(files, cache))


def addresses(view: View, samples: Any) -> list[str | None] | None:
    """None for a study without pictures."""
    if (pictures := pictures_of(view.handle)) is None:
        return None
    places = (pictures.place_of(sample) if isinstance(sample, str) else None for sample in samples)
    return [
        None if place is None else local_path(f"/thumbnails/{view.handle.entry.id}/{place}.png") for place in places
    ]


def of_pairs(view: View, pairs: Any) -> tuple[str, list[Any]] | None:
    """A first column for a table with a probe and a gallery sample in each row."""
    probes, gallery = addresses(view, pairs["probe"]), addresses(view, pairs["gallery"])
    if probes is None or gallery is None:
        return None
    return "Faces", [
        html.Span([html.Img(src=address, alt="") for address in pair if address], className="thumbnails")
        for pair in zip(probes, gallery, strict=True)
    ]


def _thumbnail(study_id: str, place: int) -> Response:
    from ..analysis.faces.pictures import as_png

    pictures = pictures_of(open_study(study_id))
    if pictures is None or place >= len(pictures.arrays["ids"]):
        raise InputError("There is no such thumbnail.")
    return Response(as_png(pictures.arrays["thumbnails"][place]), mimetype="image/png")


def register(server: Flask) -> None:
    server.get("/thumbnails/<study_id>/<int:place>.png", endpoint="thumbnail")(_thumbnail)
