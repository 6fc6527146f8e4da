"""A photograph as a chip: the face with its eyes on fixed points, in grey."""

import math
from typing import IO

import numpy as np
from PIL import Image, ImageOps
from scipy.ndimage import gaussian_filter

from ..arrays import Floats

SIZE = 128
LEFT_EYE, EYE_DISTANCE = (36, 46), 56
# No format whose reader would start another program.
FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "PPM", "WEBP")
MAX_PIXELS = 80_000_000
WHITES = (255, 4095, 65535)
# Resizing or sharpening leaves floats a little beyond black and white.
FLOAT_OVERSHOOT = 0.25
MIN_EYE_DISTANCE = 4
GRAIN_SIGMA, LIGHTING_SIGMA = 1, 16

_ROWS, _COLUMNS = np.mgrid[:SIZE, :SIZE] + 0.5
OVAL = ((_COLUMNS - SIZE / 2) / 58) ** 2 + ((_ROWS - 62) / 70) ** 2 <= 1


class Unusable(Exception):
    """A photograph cannot be used. The message says why."""


def read_grey(content: IO[bytes]) -> Image.Image:
    """The image in grey from 0 to 255, upright as a viewer shows it."""
    try:
        with Image.open(content, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Unusable("it has over 80 million pixels")
            upright = ImageOps.exif_transpose(image)
            if upright.mode.startswith(("I", "F")):
                return Image.fromarray(_rescaled(np.asarray(upright, np.float32), upright.mode == "F"))
            return upright.convert("L").convert("F")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise Unusable("it is no image that can be read") from None


def _rescaled(values: Floats, is_float: bool) -> Floats:
    """The values on the scale from 0 to 255.

    A file does not say how many of its bits are used, so white is the lowest usual one that holds its values.
    """
    slack = FLOAT_OVERSHOOT if is_float else 0
    whites = (1, *WHITES) if is_float else WHITES
    white = next((white for white in whites if values.max() <= (1 + slack) * white), None)
    if white is None or values.min() < -slack * white:
        raise Unusable("its values are on no known scale (from 0 to 1, 255, 4,095 or 65,535)")
    return np.asarray((values / (white / 255)).clip(0, 255))


def in_order(eyes: Floats) -> Floats:
    """The eyes, with that on the picture's left first, whichever the table calls left."""
    return eyes if eyes[0] <= eyes[2] else eyes[[2, 3, 0, 1]]


def chip_of(image: Image.Image, eyes: Floats | None) -> Floats:
    """The face, aligned by its eyes, or without them the whole image.

    `eyes` count pixels from 0 at the centre of the top left one.
    """
    face = image if eyes is None else _cropped(image, eyes)
    return np.asarray(face.resize((SIZE, SIZE), Image.Resampling.LANCZOS)).clip(0, 255)


def _cropped(image: Image.Image, eyes: Floats) -> Image.Image:
    size, ends = np.tile(image.size, 2), in_order(eyes) + 0.5
    if np.isnan(ends).any():
        raise Unusable("its eyes are not given")
    if (ends < 0).any() or (ends > size).any() or math.dist(ends[:2], ends[2:]) < MIN_EYE_DISTANCE:
        raise Unusable("its eyes lie outside it, or on each other")
    across = (ends[2:] - ends[:2]) / EYE_DISTANCE
    axes = np.array([across, [-across[1], across[0]]]).T
    corner = ends[:2] - axes @ LEFT_EYE
    # Sampled at the photograph's own resolution and then averaged down, so that fine detail does not alias.
    factor = min(math.ceil(math.hypot(*across)), 16)
    mapping = np.column_stack([axes / factor, corner]).ravel().tolist()
    beyond = float(np.asarray(image.resize((16, 16))).mean())
    return image.transform(
        (SIZE * factor,) * 2, Image.Transform.AFFINE, mapping, Image.Resampling.BICUBIC, fillcolor=beyond
    )


def self_quotient(chips: Floats) -> Floats:
    """Each pixel over its smoothed surroundings, which cancels lighting that varies slowly."""
    grey = chips.astype(np.float32) + 4  # so that noise in black does not count as texture
    fine, coarse = (gaussian_filter(grey, sigma, axes=(-2, -1)) for sigma in (GRAIN_SIGMA, LIGHTING_SIGMA))
    quotient = np.log(fine / coarse)
    spread = np.abs(quotient[..., OVAL]).mean(axis=-1)[..., None, None]
    return np.asarray(np.tanh(quotient / (2 * spread + 1e-6)) * OVAL)
