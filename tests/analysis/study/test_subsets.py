from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest

import scorelens
from scorelens import InputError


def test_a_subset_equals_the_files_cut_down(study, example_files, write, examples):
    matrix, samples, _ = example_files
    kept = samples.query("gender == 'female' and focus >= 0.3")
    cut = matrix.loc[matrix.index.isin(kept.query("glasses != 'yes'").index), matrix.columns.isin(kept.index)]
    wanted = scorelens.load(write(cut.to_csv(), "cut.csv"), examples / "samples.csv")
    subset = scorelens.subset(study, ["gender=Female", "focus >= 0.3", "probe_glasses!=yes"])
    rates = [scorelens.verify(part, 0.01, bootstrap=50) for part in (subset, wanted)]
    pd.testing.assert_frame_equal(*(rate.table.drop(columns="algorithm") for rate in rates))
    pd.testing.assert_frame_equal(scorelens.mated_pairs(subset), scorelens.mated_pairs(wanted))
    assert "gender = Female and focus ≥ 0.3" in rates[0].notes[0]
    assert (
        "focus ≥ 0.3"
        in scorelens.fit_glmm("verified ~ probe_focus", scorelens.mated_pairs(subset, 0.01)).figure().layout.title.text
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
