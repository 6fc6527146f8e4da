import pytest

import scorelens

LONDON = "london/dlib_resnet_smiling_x_neutral.csv"
VOXCELEB = "voxceleb/resnetse34v2_H-eval_scores.csv.gz"
FACE = "bssr1/face-C.csv"
FINGER = "bssr1/finger-left.csv"


def test_ties_at_the_threshold(point, trials):
    row = point(trials([7.5, 8, 9, 11, 12], [1, 2, 3, 4, 5, 6, 7, 8, 8, 10]), 0.2)
    assert (row.threshold, row.fmr, row.fnmr) == (8, 0.1, 0.4)


def test_a_target_that_the_data_cannot_support(trials):
    result = scorelens.verify(trials([200], range(100)), 0.001)
    assert result.table.false_matches[0] == 0
    assert "too few to support" in result.notes[0]


def test_the_target_has_no_float_error(point, trials):
    assert point(trials([200], range(100)), 0.29).false_matches == 29


def test_one_threshold_serves_all_partitions(write):
    lines = [
        f"{group},p{score},g{score},{score}"
        for group, start in (("A", 1), ("B", 11))
        for score in range(start, start + 10)
    ]
    study = scorelens.load(write("\n".join(["partition,probe,gallery,score", "A,m,m,30", "B,m,m,30", *lines])))
    table = scorelens.verify(study, 0.1).table
    assert table.threshold.tolist() == [18] * 3
    assert table.fmr.tolist() == [0.1, 0, 0.2]
    assert scorelens.groups(study, "partition", 0.1).table.fmr.tolist() == [0, 0.2]
    carried = scorelens.verify(study, 0.1, set_on="A", partition="B", bootstrap=20).table
    assert carried[["threshold", "fmr"]].iloc[0].tolist() == [9, 1]


def test_the_partition_that_sets_the_threshold_is_in_no_pooled_figure(demo):
    settings = {"fmr": 0.01, "set_on": "Good", "algorithm": "Matcher B"}
    rates = scorelens.verify(demo, **settings)
    table, counts = rates.table.set_index("partition"), ["mated", "non_mated", "false_matches", "false_non_matches"]
    assert table.index.tolist() == ["All but Good", "Good", "Bad", "Ugly"]
    assert table[counts].iloc[0].tolist() == table.loc[["Bad", "Ugly"], counts].sum().tolist()
    assert 0.0099 < table.at["Good", "fmr"] <= 0.01
    assert (
        f"accepts {100 * rates.fmr:#.3g}% of non-mated" in rates.findings[0]
        or f"accepts {rates.fmr:.1%} of non-mated" in rates.findings[0]
    )
    assert scorelens.groups(demo, "partition", bootstrap=0, **settings).table.group.tolist() == ["Bad", "Ugly"]
    assert scorelens.quality(demo, bootstrap=0, **settings).table.fnmr[0] == pytest.approx(rates.fnmr)
    compared = scorelens.compare(demo, 0.01, 0, set_on="Good", algorithms=["Matcher B", "Matcher A"]).table
    assert compared.first_rate[:2].tolist() == [rates.fnmr, rates.fmr]


@pytest.mark.parametrize("name", [LONDON, "london/lbp_smiling_x_neutral.csv", FACE, FINGER, VOXCELEB])
def test_thresholds_and_counts(real, expected, name):
    wanted = expected["verify"][name]
    targets = [point["fmr_target"] for point in wanted["operating_points"]]
    (algorithm,) = scorelens.verify(real(name), fmr=targets).to_dict()["algorithms"]
    assert (algorithm["mated"], algorithm["non_mated"]) == (wanted["mated"], wanted["non_mated"])
    for point, wanted_point in zip(algorithm["operating_points"], wanted["operating_points"], strict=True):
        assert {key: point[key] for key in wanted_point} == wanted_point
