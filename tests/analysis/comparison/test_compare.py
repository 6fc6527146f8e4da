from dataclasses import replace

import numpy as np
import pytest

import scorelens
from scorelens import InputError, Study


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
    assert same.comparisons[0].verdict == "A and B cannot be told apart on these data."
    assert same.table.difference.abs().max() == 0
    assert same.table.difference_upper.tolist() == pytest.approx([0.1425] * 3, abs=1e-4)  # Clopper-Pearson, 0 of 24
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
