import numpy as np
import pandas as pd
import pytest

import scorelens
from scorelens import InputError


def cells(study):
    row = scorelens.inspect(study).table.iloc[0]
    assert row.all_cells == row[["mated", "non_mated", "self_comparisons", "mirrors", "not_compared"]].sum()
    return row.mated, row.non_mated, row.not_compared, row.failed_mated + row.failed_non_mated


def test_a_mask_that_leaves_cells_out_equals_the_list_of_the_others(made):
    kept = np.random.default_rng(1).random(made.scores.shape) < 0.7
    kept |= made.mated & (np.arange(len(kept)) > 1)[:, None]
    made.signature_sets()
    mask = made.bee("s.mask", (np.where(made.mated, 0xFF, 0x7F) * kept).astype(np.uint8))
    masked = scorelens.load(made.bee("s.mtx", made.scores), labels=mask)
    listed = scorelens.load(made.text("s.csv", made.pairs[kept.ravel()].iloc[:, :3]), **made.samples())
    assert cells(masked) == cells(listed)
    pd.testing.assert_frame_equal(*(scorelens.verify(study, 0.1, bootstrap=50).table for study in (masked, listed)))
    assert scorelens.predict(masked).table.top_match.tolist() == scorelens.predict(listed).table.top_match.tolist()


def test_a_mask_of_one_triangle_keeps_whole_searches(made):
    subjects = np.repeat(np.arange(4), 2)
    mated, noise = subjects[:, None] == subjects, np.random.default_rng(0).random((8, 8))
    mask = made.bee("s.mask", np.tril(np.where(mated, 0xFF, 0x7F), -1).astype(np.uint8))
    study = scorelens.load(made.bee("s.mtx", noise + noise.T + 3 * mated), labels=mask)
    assert cells(study) == (4, 24, 0, 0)
    assert scorelens.identify(study).table.rank1_correct[0] == 8


def test_a_mask_must_fit_the_matrix_and_the_subjects(made):
    scores = made.text("s.csv", made.frame, index=True)
    for mask, message in (
        (made.mated[1:], "cells, but"),
        (made.mated[::-1], "contradict"),
        (made.scores, "is no mask"),
    ):
        np.save(made.folder / "m.npy", mask)
        with pytest.raises(InputError, match=message):
            scorelens.load(scores, labels=made.folder / "m.npy", **made.samples())


def test_labels_that_no_subjects_explain_still_give_rates(write):
    study = scorelens.load(write("9,8,1\n2,7,6\n"), labels=write(",a,b,c\nx,1,1,0\ny,0,1,1\n", "mask.csv"))
    assert scorelens.verify(study).table[["mated", "non_mated", "eer"]].iloc[0].tolist() == [4, 2, 0]
    with pytest.raises(InputError, match="whose each sample is"):
        scorelens.verify(study, bootstrap=100)


def test_the_key_decides_what_was_to_be_compared(write):
    key = write("m1 u1 target\nm1 u2 nontarget\nm2 u1 nontarget\nm2 u2 target\n", "trials")
    study = scorelens.load(write("m1 u1 9.5\nm1 u2 1.5\nm2 u1 2.5\nm3 u1 7.5\n"), labels=key)
    assert cells(study) == (2, 2, 0, 1)
    assert "1 score that trials does not list" in study.notes[0]
    assert "1 trial with no score" in study.notes[1]
    with pytest.raises(InputError, match="None of the pairs"):
        scorelens.load(write("a1 b1 9.5\na2 b1 1.5\n"), labels=key)
    with pytest.raises(InputError, match="both mated and non-mated"):
        scorelens.load(write("m1 u1 9.5\nm1 u2 1.5\n"), labels=write("m1 u1 target\nm1 u1 nontarget\n", "trials"))


def test_a_key_for_a_matrix_with_the_same_ids_on_both_axes(write):
    key = write("1 a a\n0 a b\n0 b a\n1 b b\n", "trials")
    assert cells(scorelens.load(write(",a,b\na,9,1\nb,2,8\n"), labels=key)) == (2, 2, 0, 0)


FRVT_1N = """searchId candidateRank searchRetCode isAssigned templateId score
a_2 0 0 1 a_1 9.5
a_2 1 0 1 b_1 3.5
b_2 0 0 1 a_1 4.5
b_2 1 0 1 b_1 4.25
c_2 0 0 1 b_1 2.5
c_2 1 0 0 NA -1
a_3 0 4 0 NA -1
a_3 1 4 0 NA -1
"""
WIDE = "query,top1,score1,top2,score2\na_2,a_1,9.5,b_1,3.5\nb_2,a_1,4.5,b_1,4.25\nc_2,b_1,2.5,,\na_3,,,,\n"


@pytest.mark.parametrize("text", [FRVT_1N, WIDE])
def test_candidate_lists_count_failed_searches_and_mates_that_never_came_up(write, text):
    ways = (
        {"labels": write("a_2 a_1\nb_2 b_1\nc_2 c_1\na_3 a_1\n", "true.txt")},
        {"covariates": write("id,age\na_1,30\nb_1,40\nc_1,50\n", "gallery.csv"), "subject_pattern": "(.)_"},
    )
    for options in ways:
        (found,) = scorelens.identify(scorelens.load(write(text), **options)).to_dict()["algorithms"]
        assert (found["probes"], found["cmc"]) == (4, [0.25, 0.5])
    with pytest.raises(InputError, match="--all-mated"):
        scorelens.load(write(text), subject_pattern="(.)_")


def test_scores_without_ids(write, tmp_path):
    mated, others = [0.95, 0.8, 0.305], [0.05, 0.4, 0.125, 0.2]
    np.savez(tmp_path / "two.npz", genuine=mated, impostor=others)
    np.savez(tmp_path / "one.npz", scores=mated + others, labels=[1, 1, 1, 0, 0, 0, 0])

    def column(values, name, mark="."):
        return write("".join(f"{value}\r\n" for value in values).replace(".", mark), name)

    forms = [
        ([column(mated, "xGenuine.txt"), column(others, "xImpostor.txt")], None),
        ([column(others, "non-mated.csv", ","), column(["score", *mated], "mated.csv", ",")], None),
        (column(mated + others, "all.txt"), column("1110000", "labels.txt")),
        (write(pd.DataFrame({"Genuine": pd.Series(mated), "Impostor": pd.Series(others)}).to_csv(index=False)), None),
        (tmp_path / "two.npz", None),
        (tmp_path / "one.npz", None),
    ]
    for files, labels in forms:
        study = scorelens.load(files, labels=labels)
        assert scorelens.verify(study, 0).table[["mated", "non_mated", "threshold", "fnmr"]].iloc[0].tolist() == [
            3,
            4,
            0.4,
            1 / 3,
        ]
        for analysis in (
            scorelens.identify,
            scorelens.mated_pairs,
            lambda study: scorelens.verify(study, bootstrap=99),
        ):
            with pytest.raises(InputError, match="came without ids"):
                analysis(study)
    with pytest.raises(InputError, match="neither ids nor labels"):
        scorelens.load(forms[0][0][0])


@pytest.mark.parametrize("is_sorted", [True, False])
def test_best_candidates_without_ranks_are_told_by_their_order(examples, is_sorted):
    pairs = pd.read_csv(examples / "matrix.csv", index_col=0).stack().rename_axis(["probe", "gallery"])
    pairs = pairs.reset_index(name="score").sort_values(["probe", "score"], ascending=[True, False])
    best = pairs.groupby("probe").head(12)
    study = scorelens.load(best if is_sorted else best.sort_index(), subject_pattern="(S..)_", all_mated=True)
    assert ("not those of all pairs" in " ".join(scorelens.verify(study).notes)) == is_sorted


def test_a_minus_is_a_label_like_any_other(write):
    lines = "probe,gallery,score,label\na,b,.9,{0}\na,c,.1,{1}\nd,e,.8,{0}\nd,b,.2,{1}\nd,c,.3,-\n"
    assert cells(scorelens.load(write(lines.format("+", "-")), mated_label="+"))[:2] == (2, 3)
    with pytest.raises(InputError, match="not clear what the labels under 'label' mean: -, 0, 1"):
        scorelens.load(write(lines.format(1, 0)))


def test_a_trial_that_is_listed_twice_has_its_scores_in_their_order(write):
    scores = write("probe,gallery,score\na,b,.9\na,b,.3\na,c,.5\nd,c,.8\nd,b,.1\n")
    key = write("probe,gallery,label\nd,c,1\na,b,1\na,c,0\na,b,1\nd,c,1\nd,b,0\n", "key.csv")
    assert scorelens.load(scores, labels=key).scores[0].mated.scores.tolist() == [0.8, 0.9, 0.3, 0.8]


def test_an_empty_list_of_labels_leaves_them_to_be_detected(made):
    assert (
        cells(scorelens.load(made.pairs[["probe", "gallery", "score", "label"]], mated_label=[]))[0] == made.mated.sum()
    )
