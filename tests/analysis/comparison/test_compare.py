from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import scorelens
from scorelens import InputError, Study
from tests.support.rate_simulation import Design


@pytest.mark.parametrize("forms", [("list", "list"), ("matrix", "list"), ("matrix", "matrix")])
def test_a_comparison_takes_the_pairs_that_both_have(every_pair, loaded, forms):
    (first, samples), second = every_pair(), every_pair(1)[0]
    kept = (second.subject > 1) & (second.subject_g < 22)
    if forms[1] == "list":
        kept &= np.random.default_rng(0).random(len(second)) < 0.9
    comparison = scorelens.compare(
        loaded(samples, (first, forms[0]), (second[kept][::-1], forms[1])), 0.05, bootstrap=50
    )
    cut = loaded(samples, (first[kept], "list"), (second[kept], "list"))
    alone = scorelens.verify(cut, 0.05).table
    assert comparison.table[["first_rate", "second_rate"]][:2].to_numpy().tolist() == [
        alone.fnmr.tolist(),
        alone.eer.tolist(),
    ]
    assert f"left out {(~kept).sum():,} pairs that only A has" in comparison.notes[0]
    counts = comparison.comparisons[0].disagreement.counts
    assert [
        counts["neither"] + counts[name] for name in ("only_second", "only_first")
    ] == alone.false_non_matches.tolist()


def test_verdicts(every_pair, loaded):
    pairs, samples = every_pair()
    same = scorelens.compare(
        loaded(samples, (pairs, "matrix"), (pairs.assign(score=3 * pairs.score), "list")), 0.05, bootstrap=100
    )
    assert same.duels[0].verdict.startswith("A and B cannot be told apart on these data, which leave room")
    assert same.table.difference.abs().max() == 0
    # One unseen subject among 25 may differ in all its pairs.
    assert same.table.difference_upper.tolist() == pytest.approx([(1 + norm.isf(0.025 / 3)) / 25] * 3)
    better = scorelens.compare(
        loaded(samples, (pairs, "matrix"), (pairs.assign(score=pairs.score + pairs.mated), "matrix")),
        0.05,
        bootstrap=100,
    )
    assert better.comparisons[0].verdict == "B is better than A in FNMR, EER and rank-1 accuracy."
    with pytest.raises(InputError, match="needs two algorithms"):
        scorelens.compare(loaded(samples, (pairs, "list")))


def test_a_few_differing_subjects_give_no_verdict():
    values = np.random.default_rng(0).random((100, 100)) + 2 * np.eye(100)
    first = Study.from_matrix(values, algorithm="A")
    for missed, verdict in ((4, "cannot be told apart"), (8, "A is better")):
        second = Study.from_matrix(values - 3 * np.diag(np.arange(100) < missed), algorithm="B")
        assert verdict in scorelens.compare(replace(first, scores=first.scores + second.scores)).comparisons[0].verdict


def test_lists_of_best_candidates_keep_their_own_ranks(every_pair, write):
    paths = []
    for name, seed in (("A", 0), ("B", 1)):
        best = every_pair(seed)[0].sort_values("score", ascending=False).groupby("id").head(3)
        paths.append(
            write(
                best[["id", "id_g", "score"]]
                .set_axis(["probe", "gallery", "score"], axis=1)
                .assign(rank=1)
                .to_csv(index=False),
                f"{name}.csv",
            )
        )
    study = scorelens.load(paths, write(every_pair()[1].to_csv(index=False), "samples.csv"))
    assert scorelens.compare(study).table[["first_rate", "second_rate"]].to_numpy().tolist() == [
        scorelens.identify(study).table.rank1_rate.tolist()
    ]


def test_a_threshold_from_another_partition_rests_on_shared_pairs_too(every_pair, write):
    pairs = every_pair()[0].assign(partition=lambda frame: np.where(frame.subject < 12, "dev", "eval"))
    listed = pairs.rename(columns={"id": "probe", "id_g": "gallery", "mated": "label"})[
        ["partition", "probe", "gallery", "score", "label"]
    ]
    study = scorelens.load(
        [write(listed.to_csv(index=False), "A.csv"), write(listed[pairs.subject > 5].to_csv(index=False), "B.csv")]
    )
    assert not scorelens.compare(study, 0.05, set_on="dev", partition="eval", bootstrap=50).table.difference.any()


def test_a_shift_of_all_scores_shows_at_the_deployed_threshold_and_is_named_at_a_target():
    (scores,) = (old := Design(150, "moderate").study(0)).scores
    both = replace(old, scores=(scores, replace(scores, algorithm="shifted", values=scores.values + 0.92)))
    at_target = scorelens.compare(both, 0.001, bootstrap=100)
    assert at_target.table.better.isna().all()
    deployed, moved = at_target.comparisons[0].thresholds
    assert f"Their thresholds differ ({deployed} and {moved})" in at_target.verdict
    assert any("--threshold" in note for note in at_target.notes)
    at_threshold = scorelens.compare(both, threshold=deployed, bootstrap=100)
    fmr = at_threshold.table.set_index("measure").loc["fmr"]
    assert (round(fmr.second_rate / fmr.first_rate / 5), fmr.better) == (3, "A")
    assert at_threshold.verdict.startswith("Neither is better throughout")


def test_only_many_subjects_show_two_algorithms_to_be_alike():
    def outcomes(subjects):
        (scores,) = (study := Design(subjects, "none", (1, 1)).study(0)).scores
        noise = np.random.default_rng(1).normal(0, 0.01, scores.values.shape)
        both = replace(study, scores=(scores, replace(scores, algorithm="twin", values=scores.values + noise)))
        return (
            scorelens.compare(both, 0.01, bootstrap=100).table.set_index("measure").outcome[["fnmr", "rank1"]].tolist()
        )

    assert (outcomes(30), outcomes(800)) == (["undecided"] * 2, ["alike"] * 2)


def test_intervals_widen_with_the_number_of_algorithms():
    study = Design(40, "moderate").study(0, ("A", "B", "good"))
    alone = scorelens.compare(study, 0.01, 50, algorithms=["A", "B"], confidence=1 - 0.05 / 3).table
    pd.testing.assert_frame_equal(scorelens.compare(study, 0.01, 50).table[:3], alone, check_dtype=False)
