"""Verdicts against bounds that are worked out here, and every way to a pass that the data do not show."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta
from scorelens.analysis.intervals import jointly

import scorelens
from scorelens import InputError, Study

SIZE = 200
IDS = [f"s{number}" for number in range(SIZE)]
SEXES = pd.DataFrame({"subject": IDS, "sex": np.resize(["f", "m"], SIZE)})


def matrix(seed=0, lift=5.0):
    """One mated pair for each subject, so that those are independent trials."""
    return np.random.default_rng(seed).normal(size=(SIZE, SIZE)) + lift * np.eye(SIZE)


def study_of(values, covariates=SEXES, **options):
    return Study.from_matrix(values, IDS, IDS, covariates=covariates, **options)


def both(candidate, baseline):
    return scorelens.combine({"old": study_of(baseline), "new": study_of(candidate)})


def with_errors(count):
    values = matrix(lift=9)
    values[range(count), range(count)] = -1
    return study_of(values)


@pytest.fixture(scope="module")
def good():
    return study_of(matrix(), algorithm="matrix")


@pytest.mark.parametrize(
    ("errors", "verdict"), [(0, "pass"), (4, "pass"), (5, "undecided"), (15, "undecided"), (16, "fail")]
)
def test_the_bounds_are_clopper_and_pearsons_on_one_side(errors, verdict):
    check = scorelens.check(with_errors(errors), max_fnmr=0.05, threshold=3)
    (row,) = check.to_dict()["rows"]
    assert row["upper"] == pytest.approx(beta.ppf(0.95, errors + 1, SIZE - errors), rel=0.01)
    assert row["lower"] == pytest.approx(beta.ppf(0.05, errors, SIZE - errors + 1) if errors else 0, rel=0.01)
    assert (check.verdict, row["verdict"], bool(check)) == (verdict, verdict, verdict == "pass")
    assert (row["subjects_needed"] is not None, row["subjects_to_fail"] is not None) == (errors == 5, errors == 15)


@pytest.mark.parametrize("more", [{}, {"in_groups": "fnmr"}, {"max_ratio": 2}, {"baseline": "old", "margin": 0.1}])
def test_only_failing_allows_for_the_number_of_limits(more):
    values = with_errors(16).scores[0].values
    limits = {"max_fmr": 0.1, "max_fnmr": 0.05, "by": "sex", "threshold": 3, "algorithm": "new"}
    rows = scorelens.check(both(values, values), **limits, **more).table
    overall = rows[rows["measure"] == "fnmr"].iloc[0]
    assert overall["lower"] == pytest.approx(beta.ppf(1 - jointly(0.95, len(rows)), 16, SIZE - 15), rel=0.002)
    assert overall["upper"] == pytest.approx(beta.ppf(0.95, 17, SIZE - 16), rel=0.002)


@pytest.mark.parametrize("digits", [1, 9])
def test_the_threshold_is_the_most_lenient_that_passes_in_every_group(digits):
    values = matrix().round(digits)
    values[::2, ::2] += 0.5
    study = study_of(values)
    check, scores = scorelens.check(study, 0.01, 0.1, by="sex"), np.unique(values[~np.eye(SIZE, dtype=bool)])

    def of_fmr(threshold):
        rows = scorelens.check(study, 0.01, 0.1, by="sex", threshold=threshold).table
        return set(rows["verdict"][rows["measure"] == "fmr"])

    assert of_fmr(check.threshold) == {"pass"} != of_fmr(scores[scores < check.threshold][-1])
    assert "fail" not in of_fmr(check.lenient_threshold)
    assert "fail" in of_fmr(scores[scores < check.lenient_threshold][-1])
    assert check.fnmr == np.mean(values.diagonal() <= check.threshold)


def test_an_fnmr_fails_only_if_it_does_at_the_lenient_threshold_too():
    study = study_of(matrix(lift=3.6))
    check = scorelens.check(study, 0.0003, 0.42)
    assert scorelens.check(study, 0.0003, 0.42, threshold=check.threshold).verdict == "fail"
    assert check.verdict == "undecided"
    assert scorelens.check(study, 0.0003, 0.2).verdict == "fail"


def test_distances_and_the_rule_for_ties_change_only_the_threshold():
    values, limits = matrix().round(1), {"max_fmr": 0.01, "max_fnmr": 0.03, "max_ratio": 2, "by": "sex"}
    plain, negated = (
        scorelens.check(study_of(values), **limits),
        scorelens.check(study_of(-values, distance=True), **limits),
    )
    assert negated.threshold == -plain.threshold
    pd.testing.assert_frame_equal(negated.table.drop(columns="threshold"), plain.table.drop(columns="threshold"))
    equal = scorelens.load(pd.DataFrame(values, IDS, IDS), accept_equal=True)
    check = scorelens.check(equal, 0.01, 0.1)
    assert check.table["rate"][0] == np.mean(values[~np.eye(SIZE, dtype=bool)] >= check.threshold)
    assert f"accepts scores of at least {check.threshold:.1f}." in check.findings[0]


def test_scores_that_all_tie_fail():
    assert scorelens.check(scorelens.load(pd.DataFrame(1.0, IDS, IDS), diagonal="mated"), 0.01, 0.5).verdict == "fail"


def test_too_few_pairs_for_the_fmr_never_pass():
    check = scorelens.check(study_of(matrix(lift=20)), 1e-5, 0.05)
    assert check.table["verdict"].tolist() == ["undecided", "pass"]
    needed = check.table["subjects_needed"][0]
    assert needed * (needed - 1) > 3 / 1e-5  # the rule of three
    assert "at no threshold" in check.findings[0]
    assert scorelens.check(study_of(matrix(lift=20)), max_fnmr=0.05, fmr=1e-5).verdict == "undecided"


def test_failed_comparisons_count_unless_the_verdict_says_otherwise():
    values = matrix(lift=9)
    values[range(40), range(40)] = np.nan
    assert scorelens.check(study_of(values), 0.01, 0.05).verdict == "fail"
    dropped = scorelens.check(study_of(values), 0.01, 0.05, failures="drop")
    assert dropped.verdict == "pass"
    assert dropped.findings[0].endswith("failed comparisons are left out.")


def test_a_group_without_pairs_or_with_few_subjects_does_not_pass():
    sites = SEXES.assign(site=["alone", *["few"] * 9, *["many"] * (SIZE - 10)])
    check = scorelens.check(study_of(matrix(lift=20), sites), 0.5, 0.5, by="site", threshold=10)
    rows = check.table.set_index(["measure", "group"])
    assert rows["verdict"].tolist() == ["pass", "undecided", "undecided", "pass"] * 2
    assert rows.loc[("fmr", "alone"), "obstacle"] == "there are no pairs to judge"
    assert rows.loc[("fnmr", "few"), "upper"] < 0.5
    assert rows.loc[("fnmr", "few"), "subjects_needed"] == 10


def test_a_pass_says_which_pairs_are_in_no_group():
    sexes = SEXES.assign(sex=SEXES["sex"].mask(SEXES.index < 30))
    check = scorelens.check(study_of(matrix(lift=9), sexes), 0.01, 0.1, by="sex")
    assert (check.verdict, check.ungrouped) == ("pass", {"sex": 30})
    assert "30 mated pairs in no group of sex" in check.findings[0]


def test_several_covariates_are_judged_in_turn_and_can_be_crossed():
    study = study_of(matrix(), SEXES.assign(site=np.repeat(["x", "y"], SIZE // 2)))
    rows = scorelens.check(study, max_fnmr=0.2, threshold=3, by=["sex", "site", "sex × site", "Sex"]).table
    assert rows["group"].tolist()[1:] == ["f", "m", "x", "y", "f, x", "f, y", "m, x", "m, y"]
    assert rows["subjects"].tolist() == [200, *[100] * 4, *[50] * 4]


def test_a_ratio_is_to_the_overall_rate_and_no_errors_are_no_pass():
    values = matrix(lift=3)
    values[::2, ::2] += 0.4 - 1.2 * np.eye(SIZE // 2)
    rows = scorelens.check(study_of(values), max_ratio=1.1, by="sex", threshold=2).table
    rejected, others = values.diagonal() <= 2, ~np.eye(SIZE, dtype=bool)
    within = (values > 2)[::2, ::2][others[::2, ::2]].mean() / (values > 2)[others].mean()
    assert rows["rate"][[0, 2]].tolist() == pytest.approx([within, rejected[::2].mean() / rejected.mean()])
    assert rows["verdict"].tolist() == ["fail", "pass", "fail", "pass"]
    flawless = scorelens.check(study_of(matrix(lift=20)), max_ratio=1.25, by="sex", threshold=10)
    assert set(flawless.table["verdict"]) == {"undecided"}
    assert flawless.figure().data


@pytest.fixture(scope="module")
def partitioned(tmp_path_factory):
    """The matcher is good in `dev` alone."""
    folder, lines = tmp_path_factory.mktemp("partitions"), []
    for seed, (name, lift) in enumerate({"dev": 9, "test": 2}.items()):
        pd.DataFrame(matrix(seed, lift), IDS, IDS).to_csv(folder / f"{name}.csv")
        lines += ["[[scores]]", f'file = "{name}.csv"', 'algorithm = "A"', f'partition = "{name}"']
    (folder / "study.toml").write_text("\n".join(lines))
    return scorelens.load(folder / "study.toml")


def test_the_partition_that_set_the_threshold_is_in_no_figure(partitioned):
    check = scorelens.check(partitioned, 0.01, 0.4, set_on="dev")
    assert check.threshold == scorelens.check(partitioned, 0.01, partition="dev").threshold
    alone = scorelens.check(partitioned, 0.01, 0.4, threshold=check.threshold, partition="test")
    pd.testing.assert_frame_equal(check.table, alone.table)
    assert check.verdict == "fail"
    at_target = scorelens.check(partitioned, 0.01, fmr=0.005, set_on="dev", by="partition")
    assert at_target.threshold == scorelens.verify(partitioned, 0.005, set_on="dev").threshold
    assert at_target.table["group"].dropna().tolist() == ["test"]
    with pytest.raises(InputError, match="another one must be judged"):
        scorelens.check(partitioned, 0.01, set_on="dev", partition="dev")


def test_a_preset_fills_in_what_is_not_given_and_is_no_certification(good):
    check = scorelens.check(good, max_fnmr=0.2, preset="nist-800-63b", by="sex")
    assert check.table[["measure", "limit"]].to_numpy().tolist() == [*[["fmr", 1e-4]] * 3, ["fnmr", 0.2]]
    assert any("with changes to max_fnmr. This is no certification" in note for note in check.notes)
    fido = scorelens.check(good, preset="fido").table
    pd.testing.assert_frame_equal(fido, scorelens.check(good, 1e-4, 0.05, confidence=0.8).table)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "Give a limit"),
        ({"threshold": 3, "by": "sex"}, "Give a limit"),
        ({"max_fmr": 0}, "No test can show"),
        ({"max_fnmr": 5}, "such as 0.05 or 5%"),
        ({"max_ratio": 1.25}, "needs groups"),
        ({"preset": "nist-800-63b"}, "every group"),
        ({"max_fmr": 0.1, "by": "sex", "in_groups": "fnmr"}, "None of the limits"),
        ({"max_fmr": 0.1, "margin": 0.01}, "needs a baseline"),
        ({"baseline": "matrix"}, "Give the margin"),
        ({"baseline": "matrix", "margin": 0.01}, "its own baseline"),
        ({"baseline": "matrix", "margin": 0.01, "fmr_margin": 0.01}, "a fixed threshold"),
        ({"max_fmr": 0.1, "threshold": [1, 2]}, "one threshold"),
        ({"max_fmr": 0.1, "threshold": 1, "fmr": 0.1}, "not both"),
        ({"max_fmr": 0.1, "set_on": "dev"}, "no partition 'dev'"),
    ],
)
def test_a_requirement_that_is_not_whole_is_refused(good, settings, message):
    with pytest.raises(InputError, match=message):
        scorelens.check(good, **settings)


def test_scores_without_subjects_get_no_verdict():
    with pytest.raises(InputError, match="A verdict needs"):
        scorelens.check(Study.from_scores(np.ones(500), np.zeros(500)), 0.1, 0.1)


def test_the_gate_agrees_with_the_paired_comparison():
    study = both(matrix(1, 3.2), matrix(2, 3.5))
    (row,) = scorelens.check(study, fmr=0.01, baseline="old", margin=0.1, bootstrap=200).to_dict()["rows"]
    # That has three measures, whose joint intervals at 70% are each at 90%.
    compared = scorelens.compare(study, 0.01, 200, algorithms=["new", "old"], confidence=0.7).table.iloc[0]
    ends = compared[["difference", "difference_lower", "difference_upper"]].tolist()
    assert [row["rate"], row["lower"], row["upper"]] == pytest.approx(ends)


@pytest.mark.parametrize(("loss", "verdict"), [(0, "pass"), (0.2, "undecided"), (1, "fail")])
def test_the_gate_passes_only_what_is_shown_to_keep_up(loss, verdict):
    old = matrix(lift=3.5)
    assert (
        scorelens.check(both(old - loss * np.eye(SIZE), old), fmr=0.01, baseline="old", margin=0.05).verdict == verdict
    )


def test_at_a_threshold_a_more_lenient_candidate_fails_by_its_fmr():
    old = matrix(lift=3.5)
    rows = scorelens.check(both(old + 0.3, old), threshold=2.5, baseline="old", margin=0.05).table
    assert rows["verdict"].tolist() == ["pass", "fail"]
    assert rows["upper"][1] < 0.05  # so the FNMR's margin would have let it through


def test_a_candidate_that_lacks_the_hard_pairs_does_not_pass():
    old = pd.DataFrame(matrix(lift=3.5), IDS, IDS)
    study = scorelens.load({"old": old, "new": old.iloc[20:]}, probes="rows")
    check = scorelens.check(study, fmr=0.01, baseline="old", margin=0.1)
    assert check.table["upper"][0] < 0.1
    assert check.findings[0].startswith("Undecided")
    assert "new lacks 4,000 pairs that old has" in check.findings[0]


@pytest.mark.parametrize(("limit", "status"), [(0.5, 0), (0.01, 1), (0.2, 3), (2, 2)])
def test_the_exit_status_is_the_verdict(command, examples, tmp_path, limit, status):
    files = (examples / "matrix.csv", "--covariates", examples / "samples.csv", "--out", tmp_path / "verdict.json")
    command("check", *files, "--max-fmr", "1%", "--max-fnmr", limit, status=status)
    assert (tmp_path / "verdict.json").exists() == (status != 2)


def test_a_list_and_a_matrix_get_one_verdict(study, examples):
    limits = {"max_fmr": 0.02, "max_fnmr": 0.2, "max_ratio": 1.5, "by": ["gender", "glasses"]}
    whole = scorelens.load(examples / "matrix.csv", examples / "samples.csv")
    pd.testing.assert_frame_equal(scorelens.check(study, **limits).table, scorelens.check(whole, **limits).table)
