"""The image covariates of Givens et al.'s Table 2."""

import math

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter, sobel

from ..arrays import Floats
from .chips import OVAL, SIZE, in_order

# Lighting is from the side when one half of the face is this many times as bright as the other.
SIDE_RATIO = 1.4
SHADE_SHARE = 0.6
FINE_SIGMA, COARSE_SIGMA = 0.6, 2.0

_LEFT = OVAL & (np.arange(SIZE) < SIZE / 2)


def of_eyes(eyes: Floats) -> dict[str, float]:
    """The eyes' midpoint, distance and tilt. Tilt is in degrees, and positive for a face turned anticlockwise."""
    left_x, left_y, right_x, right_y = in_order(eyes)
    return {
        "eye_x": (left_x + right_x) / 2,
        "eye_y": (left_y + right_y) / 2,
        "resolution": math.hypot(right_x - left_x, right_y - left_y),
        "tilt": math.degrees(math.atan2(left_y - right_y, right_x - left_x)),
    }


def of_chip(chip: Floats) -> dict[str, float]:
    """A chip's edge density, focus, brightness and balance of light.

    Focus is the share of the edges' energy that a further blur removes, and so does not follow contrast.
    """
    fine, coarse = (np.mean(_edges(gaussian_filter(chip, sigma)) ** 2) for sigma in (FINE_SIGMA, COARSE_SIGMA))
    left, right = (float(np.median(chip[half])) + 1 for half in (_LEFT, OVAL & ~_LEFT))
    return {
        "edge_density": float(_edges(chip).mean()),
        "focus": float(1 - coarse / fine) if fine > 1e-6 else 0.0,
        "brightness": float(np.median(chip[OVAL])),
        "balance": max(left / right, right / left),
    }


def _edges(chip: Floats) -> Floats:
    return np.asarray(np.hypot(sobel(chip, 0), sobel(chip, 1))[OVAL])


def lighting(measured: pd.DataFrame, subjects: "pd.Series[str]") -> "pd.Series[str]":
    """Each photograph's lighting: front, side or shade.

    Shade is judged against the subject's own brightest picture, so that dark skin is not taken for it.
    """
    brightest = measured["brightness"].groupby(subjects.where(subjects != "")).transform("max")
    kinds = np.select(
        [measured["balance"] > SIDE_RATIO, measured["brightness"] < SHADE_SHARE * brightest], ["side", "shade"], "front"
    )
    return pd.Series(kinds, measured.index, "str").where(measured["brightness"].notna())
