from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from scorelens.analysis.exploration import heat_map as tiles
from scorelens.analysis.exploration.suspects import suspects
from scorelens.analysis.exploration.tabulation import tabulate
from scorelens.analysis.study import scores as scores_module

import scorelens
from scorelens import InputError


@pytest.fixture
def files(examples, write):
    """The example matrix and its table, and the matrix again as a list of all its cells."""
    matrix, samples = (
        pd.read_csv(examples / "matrix.csv", index_col=0),
        pd.read_csv(examples / "samples.csv", index_col=0),
    )
    listed = matrix.rename_axis(index="probe", columns="gallery").stack().rename("score").to_csv()
    return matrix, samples, (examples / "matrix.csv", write(listed, "matrix.csv"))


@pytest.fixture(params=[0, 1], ids=["matrix", "list"])
def study(request, files, examples, monkeypatch):
    monkeypatch.setattr(scores_module, "BLOCK_CELLS", 900)
    return scorelens.load(files[2][request.param], examples / "samples.csv")


def test_a_tile_is_the_best_of_its_cells(study, files, monkeypatch):
    monkeypatch.setattr(tiles, "MAX_TILES", 10)
    values = files[0].to_numpy()
    found = tiles.heat_map(study, study.scores[0], None, None, False)
    np.testing.assert_array_equal(found.best, values.reshape(10, 12, 10, 8).max(axis=(1, 3)))
    np.testing.assert_array_equal(
        tiles.heat_map(study, study.scores[0], (7, 3), (75, 999), False).best, values[2:7, 74:]
    )


def test_suspects_are_the_extreme_pairs(study, files):
    pairs = files[0].stack()
    is_mated = np.array([probe[:3] == gallery[:3] for probe, gallery in pairs.index])
    found = suspects(study, "matrix")
    assert found.non_mated.score.tolist() == pairs[~is_mated].nlargest(10).tolist()
    assert found.mated.score.tolist() == pairs[is_mated].nsmallest(10).tolist()
    assert all(pairs[row.probe, row.gallery] == row.score for row in found.table.itertuples())
    assert found.mated.share[0] == (pairs[~is_mated] > pairs[is_mated].min()).mean()
    assert found.non_mated.share[0] == (pairs[is_mated] < pairs[~is_mated].max()).mean()


def test_cross_tables(study, files):
    samples = files[1]
    np.testing.assert_array_equal(
        tabulate(study, "glasses", "gender").counts, pd.crosstab(samples.glasses, samples.gender)
    )
    assert (tabulate(study, "gender").unit, tabulate(study, "gender").counts.sum().item()) == ("subject", 40)
    for name, count in tabulate(study, "focus").counts.iloc[:, 0].items():
        assert count == samples.focus.between(*map(float, name.split(" to <")), inclusive="left").sum()


def test_a_subset_equals_the_files_cut_down(study, files, write, examples):
    matrix, samples, _ = files
    kept = samples.query("gender == 'female' and focus >= 0.3")
    cut = matrix.loc[matrix.index.isin(kept.query("glasses != 'yes'").index), matrix.columns.isin(kept.index)]
    wanted = scorelens.load(write(cut.to_csv(), "cut.csv"), examples / "samples.csv")
    found = scorelens.subset(study, ["gender=Female", "focus >= 0.3", "probe_glasses!=yes"])
    rates = [scorelens.verify(part, 0.01, bootstrap=50) for part in (found, wanted)]
    pd.testing.assert_frame_equal(*(rate.table.drop(columns="algorithm") for rate in rates))
    pd.testing.assert_frame_equal(scorelens.mated_pairs(found), scorelens.mated_pairs(wanted))
    assert "gender = Female and focus ≥ 0.3" in rates[0].notes[0]
    assert (
        "focus ≥ 0.3"
        in scorelens.fit_glmm("verified ~ probe_focus", scorelens.mated_pairs(found, 0.01)).figure().layout.title.text
    )


@pytest.mark.parametrize("triangle", [lambda values: values, np.triu, np.tril])
def test_a_subset_of_all_against_all(triangle):
    noise, subjects = np.random.default_rng(0).random((12, 12)), np.repeat(np.arange(4), 3)
    values, ids = noise + noise.T + (subjects[:, None] == subjects), [f"i{number}" for number in range(12)]
    table = pd.DataFrame({"id": ids, "subject": subjects, "pose": ["front", "side", "front"] * 4})
    study = scorelens.Study.from_matrix(triangle(values), probe_ids=ids, gallery_ids=ids, covariates=table)
    assert astuple(scorelens.subset(study, "pose=front").scores[0].cells) == (4, 24, 8, 28, 0)
    (across,) = scorelens.subset(study, ["probe_pose=side", "gallery_pose=front"]).scores
    np.testing.assert_array_equal(across.values, values[1::3][:, table.pose == "front"])
    with pytest.raises(InputError, match="no probe and no gallery side"):
        scorelens.subset(study, "probe_pose=side")


def test_a_subset_by_a_column_of_the_list(write):
    study = scorelens.load(
        write("probe,gallery,score,room\na,a,9,lab\na,b,1,lab\nb,b,8,hall\nb,a,2,hall\n"), where="room=hall"
    )
    assert scorelens.mated_pairs(study).score.tolist() == [8]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("gendre=x", "Did you mean 'gender'"),
        ("gender=x", "Choose from"),
        ("gender>f", "no order"),
        ("focus>high", "a number"),
        ("focus", "no condition"),
    ],
)
def test_bad_conditions(study, where, message):
    with pytest.raises(InputError, match=message):
        scorelens.subset(study, where)
