import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageFilter
from scipy.ndimage import gaussian_filter
from scorelens.analysis.faces import chips, measurements
from scorelens.analysis.faces.matchers import LocalRegionPCA
from scorelens.analysis.study.assembly.embeddings import Embeddings

import scorelens
from benchmarks.validation.matchers import accuracy, altered, side_lit, with_side_light
from scorelens import InputError

PROBES = "expression=smiling"


@pytest.fixture
def album(tmp_path):
    """Synthetic blotches, three of each of eight subjects, in a folder each."""
    random, folder = np.random.default_rng(0), tmp_path / "album"
    for subject in range(8):
        (folder / f"s{subject}").mkdir(parents=True)
        own = gaussian_filter(random.normal(size=(128, 128)), 4)
        for shot in range(3):
            picture = 128 + 400 * own + 60 * gaussian_filter(random.normal(size=(128, 128)), 2)
            Image.fromarray(picture.clip(0, 255).astype(np.uint8)).save(folder / f"s{subject}/{shot}.png")
    return folder


@pytest.fixture(scope="module")
def eyes(reference):
    return reference / "data/london/photos/eyes.csv"


@pytest.fixture(scope="module")
def faces(eyes):
    rows = pd.read_csv(eyes)[::20]
    return [(Image.open(eyes.parent / row[0]).convert("L"), np.array(row[3:], float)) for row in rows.to_numpy()]


def measured(image, eyes):
    return measurements.of_chip(chips.chip_of(image.convert("F"), eyes))


def test_pca_is_equation_4_on_subjects_that_did_not_train_it(album, tmp_path, command):
    command("match", album, "--matcher", "pca", "--out", tmp_path / "study")
    (scores,) = scorelens.load(tmp_path / "study/study.toml").scores
    tested = {name.split("/")[0] for name in scores.probes.ids}

    def columns(paths):
        return np.array([np.asarray(Image.open(path), float)[chips.OVAL] for path in paths]).T

    training = columns(path for path in album.glob("*/*") if path.parent.name not in tested)
    mean = training.mean(axis=1, keepdims=True)
    components = np.linalg.svd(training - mean, full_matrices=False)[0][:, :11].T
    projected = components @ (columns(album / name for name in scores.probes.ids) - mean)
    assert (len(tested), training.shape[1]) == (4, 12)
    np.testing.assert_allclose(
        scores.values, -np.linalg.norm(projected[:, :, None] - projected[:, None], axis=0), rtol=1e-6, atol=1e-3
    )


def test_lrpca_is_a_correlation_of_whitened_and_weighted_regions(album):
    faces = np.array([np.asarray(Image.open(path)) for path in sorted(album.glob("*/*"))])
    matcher = LocalRegionPCA.trained(faces[:12], np.arange(12) // 3)
    both = matcher.vectors(faces[12:])
    assert (len(matcher.spaces), both.shape[1]) == (14, 14 * 23)
    np.testing.assert_allclose(
        np.vstack(list(Embeddings(both, both, matcher.METRIC, None).rows())), np.corrcoef(both), atol=1e-6
    )


def test_an_unreadable_photograph_fails_alone(album, tmp_path):
    for subject in range(8):
        (path := album / f"s{subject}/2.png").write_bytes(path.read_bytes()[:200])
    with zipfile.ZipFile(tmp_path / "album.zip", "w") as archive:
        for path in album.glob("*/*"):
            archive.write(path, path.relative_to(tmp_path))
        archive.writestr(
            "album/list.csv",
            "Person;Image\n"
            + "".join(f"{path.parent.name};{path.parent.name}\\{path.stem}\n" for path in sorted(album.glob("*/*"))),
        )
    notes = scorelens.match(tmp_path / "album.zip", tmp_path / "study")
    assert "8 photographs could not be used" in notes[0]
    assert len(pd.read_csv(tmp_path / "study/failures.csv")) == 8
    found = scorelens.inspect(scorelens.load(tmp_path / "study/study.toml")).table
    assert found[["algorithm", "mated", "failed_mated"]].to_numpy().tolist() == [["PCA", 12, 8], ["LRPCA", 12, 8]]
    with pytest.raises(InputError, match="is there already"):
        scorelens.match(album, tmp_path / "study")


def test_measurements_join_scores_from_elsewhere(album, tmp_path, command, write):
    command("match", album, "--matcher", "none", "--out", tmp_path / "measured")
    scores = write(",s0/0,s1/0\ns0/1,9,1\ns1/1,2,8\n")
    pairs = scorelens.mated_pairs(scorelens.load(scores, tmp_path / "measured/measurements.csv"))
    assert pairs.probe_focus.tolist() == scorelens.measure(album).focus[[1, 4]].tolist()


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("name,subject\na,1\nb,2\n", {}, "no column with the photographs"),
        ("file,subject,left_eye_x\ns0/0.png,a,3\n", {}, "four columns"),
        ("file,subject\ns0/0.png,a\ns0/0.png,a\n", {}, "a file of its own"),
        ("file,subject\ns0/0.png,a\ns1/0.png,b\n", {}, "2 subjects of their own"),
        ("file,subject\n" + "".join(f"{name}.png,{name}\n" for name in "abcd"), {}, "no such file"),
        (
            "file,subject\n" + "".join(f"s{name}/0.png,{name}\n" for name in range(4)),
            {"probes": "pose=a"},
            "no column 'pose'",
        ),
    ],
)
def test_bad_albums_leave_nothing(album, tmp_path, table, options, message):
    (album / "list.csv").write_text(table)
    with pytest.raises(InputError, match=message):
        scorelens.match(album / "list.csv", tmp_path / "study", **options)
    assert not list(tmp_path.glob("study/*"))


def test_exif_rotation_and_16_bits_change_nothing(album, tmp_path):
    upright, exif = Image.open(album / "s0/0.png").crop((0, 0, 128, 100)), Image.Exif()
    exif[274] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.png", exif=exif)
    Image.fromarray(np.asarray(upright, np.uint16) * 257).save(tmp_path / "deep.png")
    for name in ("turned.png", "deep.png"):
        np.testing.assert_array_equal(chips.read_grey(tmp_path / name), upright)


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
        found = (2 * ((eyes.reshape(2, 2) + 0.5 - centre) @ rotation.T + centre) - 0.5).ravel()
        before, after = measurements.of_eyes(eyes), measurements.of_eyes(found)
        assert (after["tilt"] - before["tilt"], after["resolution"] / before["resolution"]) == pytest.approx((15, 2))
        assert (
            np.abs(
                chips.chip_of(moved.convert("F"), found[[2, 3, 0, 1]]) - chips.chip_of(image.convert("F"), eyes)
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


def test_lrpca_beats_pca_under_side_light(eyes, tmp_path):
    found = accuracy(with_side_light(eyes, tmp_path, PROBES), tmp_path / "study", PROBES, seed=0)
    assert found.rank1["LRPCA"] > 0.85
    assert found.rank1["PCA"] < 0.5


def test_blurred_probes_show_in_the_model_and_its_map(eyes, tmp_path):
    random = np.random.default_rng(0)

    def blur(image, row):
        return (
            image.filter(ImageFilter.GaussianBlur(random.uniform(3, 12)))
            if row.expression == "smiling" and random.random() < 0.5
            else image
        )

    scorelens.match(altered(eyes, tmp_path, blur), tmp_path / "study", "lrpca", probes=PROBES, training_share=0.3)
    pairs = scorelens.mated_pairs(scorelens.load(tmp_path / "study/study.toml"), 0.01)
    fit = scorelens.fit_glmm("verified ~ probe_focus + gallery_focus", pairs)
    effect = fit.table.set_index("term").loc["probe_focus"]
    assert (effect.estimate > 0, effect.p < 0.01) == (True, True)
    odds = fit.contour("focus").table.dropna().groupby("probe_focus").odds_ratio.median()
    assert odds.iloc[-1] > 10 * odds.iloc[0]


def test_the_real_demo_has_scores_and_no_photographs():
    folder = Path(__file__).parent.parent / "data/orl"
    found = scorelens.inspect(scorelens.load(folder / "study.toml"))
    assert found.table[["algorithm", "mated", "non_mated"]].to_numpy().tolist() == [
        ["PCA", 900, 19_000],
        ["LRPCA", 900, 19_000],
    ]
    assert all(set(np.load(path)) == {"scores", "probe_ids", "gallery_ids"} for path in folder.glob("*.npz"))
