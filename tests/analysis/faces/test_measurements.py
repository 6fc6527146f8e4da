import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageFilter
from scorelens.analysis.faces import chips, measurements

from tests.support.photographs import side_lit


@pytest.fixture(scope="module")
def faces(eyes):
    rows = pd.read_csv(eyes)[::20]
    return [(Image.open(eyes.parent / row[0]).convert("L"), np.array(row[3:], float)) for row in rows.to_numpy()]


def measured(image, eyes):
    return measurements.of_chip(chips.chip_of(image.convert("F"), eyes))


def test_focus_falls_with_blur_and_not_with_contrast(faces):
    for image, eyes in faces:
        focus = [
            measured(image.filter(ImageFilter.GaussianBlur(radius)), eyes)["focus"] for radius in (0, 1, 2, 3, 4, 6)
        ]
        assert (np.diff(focus) < -0.03).all()
        faint = measured(image.point(lambda value: 70 + value * 0.4), eyes)
        assert faint["focus"] == pytest.approx(focus[0], abs=0.01)
        assert faint["edge_density"] == pytest.approx(0.4 * measured(image, eyes)["edge_density"], rel=0.05)


def test_tilt_resolution_and_the_chip_follow_a_rotation_and_a_scaling(faces):
    turn = np.radians(15)
    for image, eyes in faces:
        moved = image.rotate(15, Image.Resampling.BICUBIC).resize(
            (2 * image.width, 2 * image.height), Image.Resampling.BICUBIC
        )
        centre, rotation = (
            np.array(image.size) / 2,
            np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]),
        )
        moved_eyes = (2 * ((eyes.reshape(2, 2) + 0.5 - centre) @ rotation.T + centre) - 0.5).ravel()
        before, after = measurements.of_eyes(eyes), measurements.of_eyes(moved_eyes)
        assert (after["tilt"] - before["tilt"], after["resolution"] / before["resolution"]) == pytest.approx((15, 2))
        assert (
            np.abs(
                chips.chip_of(moved.convert("F"), moved_eyes[[2, 3, 0, 1]]) - chips.chip_of(image.convert("F"), eyes)
            ).mean()
            < 1
        )


def test_lighting(faces):
    for image, eyes in faces:
        shots = [
            image,
            side_lit(image, eyes[0], eyes[2], True),
            side_lit(image, eyes[0], eyes[2], False),
            image.point(lambda value: value / 2),
        ]
        table = pd.DataFrame([measured(shot, eyes) for shot in shots])
        assert measurements.lighting(table, pd.Series(["one"] * 4)).tolist() == ["front", "side", "side", "shade"]
