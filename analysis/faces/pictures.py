"""The small pictures that go with a study: a thumbnail of each chip, and what LRPCA has learned."""

import io
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..errors import InputError
from ..lazy import cached_property
from ..names import sample_stem, unambiguous, without_endings
from ..reading.formats import arrays, packed
from ..reading.formats.folder import Folder
from .album import names_in

THUMBNAIL = 64
PARTS = ("ids", "thumbnails", "steps", "components")


def as_png(picture: np.ndarray) -> bytes:
    Image.fromarray(np.array(picture)).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


@dataclass(frozen=True, eq=False)
class Pictures:
    arrays: dict[str, np.ndarray]

    @classmethod
    def read(cls, name: str, folder: Folder) -> "Pictures":
        file = folder.whole(name).file
        parts = [part for part in PARTS if f"{part}.npy" in names_in(file.path)]
        held = {part: arrays.mapped(packed.member(file, f"{part}.npy")) for part in parts}
        if parts[:2] != list(PARTS[:2]):
            raise InputError(f"{name} holds no thumbnails.")
        if held["thumbnails"].shape != (len(held["ids"]), THUMBNAIL, THUMBNAIL) or held["thumbnails"].dtype != np.uint8:
            raise InputError(f"The thumbnails in {name} are damaged.")
        return cls(held)

    def place_of(self, sample: str) -> int | None:
        """The position of a sample's thumbnail. Other scores may name it without its ending, or by its stem."""
        return next((places[shorten(sample)] for shorten, places in self._places if shorten(sample) in places), None)

    @cached_property
    def _places(self) -> list[tuple[Callable[[str], str], dict[str, int]]]:
        ids = self.arrays["ids"].tolist()
        return [
            (shorten, unambiguous((shorten(name), place) for place, name in enumerate(ids)))
            for shorten in (str, without_endings, sample_stem)
        ]
