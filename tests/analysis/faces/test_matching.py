import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import ImageFilter

import scorelens
from scorelens import InputError
from tests.support.photographs import altered

PROBES = "expression=smiling"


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
    counts = scorelens.inspect(scorelens.load(tmp_path / "study/study.toml")).table
    assert counts[["algorithm", "mated", "failed_mated"]].to_numpy().tolist() == [["PCA", 12, 8], ["LRPCA", 12, 8]]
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


@pytest.mark.slow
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


def test_the_real_demo_has_scores_and_no_photographs(examples):
    folder = examples.parent / "orl"
    inspection = scorelens.inspect(scorelens.load(folder / "study.toml"))
    assert inspection.table[["algorithm", "mated", "non_mated"]].to_numpy().tolist() == [
        ["PCA", 900, 19_000],
        ["LRPCA", 900, 19_000],
    ]
    assert all(set(np.load(path)) == {"scores", "probe_ids", "gallery_ids"} for path in folder.glob("*.npz"))
