"""Intervals, open-set search, comparisons, groups and quality."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from scorelens.analysis.groups.inequity import inequity
from scorelens.analysis.resampling import draw_subjects
from scorelens.analysis.verification import curve_resamples
from scorelens.components.figures import figure
from sklearn.metrics import roc_curve

import scorelens
from benchmarks.validation.rate_coverage import coverage, simulated
from scorelens import InputError, Study


def cells(seed=0, symmetric=False):
    """Every pair of 24 subjects' samples as a table, and a table of those samples."""
    random = np.random.default_rng(seed)
    samples = pd.DataFrame({"id": [f"i{number:02}" for number in range(96)], "subject": np.arange(96) // 4})
    samples = samples.assign(
        sex=np.where(samples.subject % 2, "f", "m"), pose=random.choice(["a", "b"], 96), focus=random.random(96)
    )
    sides = (samples, samples) if symmetric else (samples[samples.index % 4 > 0], samples[samples.index % 4 == 0])
    pairs = sides[0].merge(sides[1], how="cross", suffixes=("", "_g"))
    pairs = pairs[pairs.id < pairs.id_g] if symmetric else pairs
    pairs["mated"] = pairs.subject == pairs.subject_g
    pairs["score"] = (
        random.normal(size=len(pairs))
        + pairs.mated * (1 + 3 * np.minimum(pairs.focus, pairs.focus_g))
        + 0.4 * (pairs.subject < 6)
    )
    return pairs, samples


@pytest.fixture
def loaded(write):
    def load(samples, *forms):
        """Each form is some pairs, and "list" or "matrix"."""
        paths = []
        for name, (pairs, form) in zip("AB", forms, strict=False):
            listed = pairs[["id", "id_g", "score"]].set_axis(["probe", "gallery", "score"], axis=1)
            matrix = listed.pivot(index="probe", columns="gallery", values="score")
            if (pairs.id < pairs.id_g).all():
                matrix = matrix.reindex(index=samples.id, columns=samples.id)
            paths.append(write(listed.to_csv(index=False) if form == "list" else matrix.to_csv(), f"{name}.csv"))
        return scorelens.load(paths, write(samples.to_csv(index=False), "samples.csv"))

    return load


def fmr_interval(pairs, threshold):
    """The variance of the methods page, written out."""
    pairs = pairs[~pairs.mated]
    rate = (pairs.score > threshold).mean()
    residuals = (pairs.score > threshold) - rate
    by_subject = residuals.groupby(pairs.subject).sum().add(residuals.groupby(pairs.subject_g).sum(), fill_value=0)
    by_pair = residuals.groupby(
        [np.minimum(pairs.subject, pairs.subject_g), np.maximum(pairs.subject, pairs.subject_g)]
    ).sum()
    error = np.sqrt(max((by_subject**2).sum() - (by_pair**2).sum(), (by_pair**2).sum())) / len(pairs)
    return rate * np.exp(1.959964 * error / rate * np.array([-1, 1]))


@pytest.mark.parametrize("form", ["list", "matrix"])
@pytest.mark.parametrize("symmetric", [False, True])
def test_groups_equal_a_table_of_all_pairs(loaded, form, symmetric):
    pairs, samples = cells(symmetric=symmetric)
    study = loaded(samples, (pairs, form))
    overall = scorelens.verify(study, 0.1, bootstrap=20).table.iloc[0]
    assert [overall.fmr_lower, overall.fmr_upper] == pytest.approx(fmr_interval(pairs, overall.threshold))
    found = scorelens.groups(study, ["sex", "pose"], 0.1, bootstrap=20)
    pairs = pairs.assign(
        probe=pairs.sex + ", " + pairs.pose,
        gallery=pairs.sex_g + ", " + pairs.pose_g,
        accepted=pairs.score > overall.threshold,
    )
    assert len(found.table) == 4
    for row in found.table.itertuples():
        own = pairs[(pairs.probe == row.group) & (pairs.gallery == row.group)]
        assert (row.mated, row.false_non_matches) == (own.mated.sum(), (own.mated & ~own.accepted).sum())
        assert [row.fmr_lower, row.fmr_upper] == pytest.approx(fmr_interval(own, overall.threshold))
    for row in found.between.cells.itertuples():
        chosen = (pairs.probe == row.probe_group) & (pairs.gallery == row.gallery_group)
        chosen |= symmetric & (pairs.gallery == row.probe_group) & (pairs.probe == row.gallery_group)
        assert (row.non_mated, row.false_matches) == (
            (chosen & ~pairs.mated).sum(),
            (chosen & ~pairs.mated & pairs.accepted).sum(),
        )


def test_groups_of_one_side_and_of_a_number(loaded):
    pairs, samples = cells()
    study = loaded(samples, (pairs, "matrix"))
    assert (
        scorelens.groups(study, "probe_pose").table.non_mated.tolist()
        == pairs[~pairs.mated].groupby("pose").size().tolist()
    )
    bands = pd.qcut(samples.focus, 4)[samples.index % 4 > 0]
    assert scorelens.groups(study, "probe_focus").table.mated.tolist() == bands.value_counts(sort=False).tolist()
    with pytest.raises(InputError, match="Did you mean 'pose'"):
        scorelens.groups(study, "poes")


def test_inequity_summaries():
    found = inequity(np.array([0.001, 0.002, 0.008]))
    assert [value for value, _, _ in found.values()] == pytest.approx([8, 3.1748, 0.63636], rel=1e-5)


@pytest.mark.parametrize("rates", [[0.1] * 5, [0.05, 0.1, 0.1, 0.12, 0.2]])
def test_inequity_intervals_hold_the_truth_even_where_it_is_equality(rates):
    random, errors, truth = np.random.default_rng(0), np.array([0.1, 0.1, 0.15, 0.2, 0.2]), inequity(np.array(rates))
    studies = [
        inequity(rates * np.exp(errors * random.normal(size=5)), errors[:, None] * random.normal(size=(5, 400)))
        for _ in range(500)
    ]
    for name, (value, _, _) in truth.items():
        assert np.mean([found[name][1] - 1e-9 <= value <= found[name][2] for found in studies]) > 0.92


def test_the_eers_interval_equals_resamples_written_out(loaded):
    pairs, samples = cells()
    study, rates = loaded(samples, (pairs, "matrix")), []
    one, other = (pd.Index(study.subjects).get_indexer(side.astype(str)) for side in (pairs.subject, pairs.subject_g))
    for replicate in range(100):
        draws = draw_subjects(24, 0, replicate)
        fpr, tpr, _ = roc_curve(
            pairs.mated, pairs.score, sample_weight=draws[one] * np.where(pairs.mated, 1, draws[other])
        )
        rates.append(np.interp(0, fpr + tpr - 1, fpr))
    found = scorelens.verify(study, bootstrap=100).table.iloc[0]
    # Resampled curves have a rung at each 0.4% of the non-mated scores.
    assert [found.eer_lower, found.eer_upper] == pytest.approx(np.quantile(rates, [0.025, 0.975]), abs=0.002)


def test_thinning_barely_moves_the_band(monkeypatch):
    study = simulated(0, "moderate")
    thinned = scorelens.verify(study, bootstrap=200, algorithm="A").algorithms[0].uncertainty
    monkeypatch.setattr(curve_resamples, "EXACT_DEPTH", 10**6)
    exact = scorelens.verify(study, bootstrap=200, algorithm="A").algorithms[0].uncertainty
    np.testing.assert_allclose(thinned.band, exact.band, atol=1 / 1200)  # one mated pair
    assert thinned.eer == pytest.approx(exact.eer, abs=5e-4)


def test_intervals_hold_the_truth_where_those_of_pairs_do_not():
    """A quick look. The figures in the docs come from 1,000 studies."""
    found = coverage(50, "strong").unstack()
    assert (found.subjects >= 86).all()
    assert (found.pairs.dropna() < 75).all()


def test_figures_stay_small_whatever_the_number_of_scores(demo):
    rates, compared = scorelens.verify(demo, bootstrap=20).result, scorelens.compare(demo, bootstrap=20).result
    many = replace(rates, algorithms=rates.algorithms * 10)
    drawn = [figure(found, scale=scale) for found in (rates, many) for scale in ("probit", "log", "roc", "threshold")]
    drawn += [figure(compared), figure(compared.duels[0].disagreement), scorelens.quality(demo, bootstrap=0).figure()]
    assert max(len(found.to_json()) for found in drawn) < 10**6


def test_the_open_set_denominator_is_searches():
    values = np.array([[0.9, 0.1, 0.1], [0.2, 0.1, 0.1], [0.1, 0.8, 0.1], [0.7, 0.1, 0.6], [0.4, 0.1, 0.1]])
    for sign in (1, -1):
        study = Study.from_matrix(sign * values, list("xybca"), list("abc"), distance=sign < 0)
        assert scorelens.identify(study, threshold=sign * 0.5).open_set[["fpir", "fnir"]].iloc[0].tolist() == [
            1 / 2,
            2 / 3,
        ]
        assert scorelens.identify(study, threshold=sign * 0.5, rank=2).open_set.fnir[0] == 1 / 3
        assert scorelens.identify(study, fpir=0.5).open_set[["threshold", "fnir"]].iloc[0].tolist() == [
            sign * 0.2,
            1 / 3,
        ]
        assert scorelens.identify(study, threshold=sign * 0.5, without_mates=True).open_set.fpir[0] == 2 / 5


@pytest.mark.parametrize("forms", [("list", "list"), ("matrix", "list"), ("matrix", "matrix")])
def test_a_comparison_takes_the_pairs_that_both_have(loaded, forms):
    (first, samples), second = cells(), cells(1)[0]
    kept = (second.subject > 1) & (second.subject_g < 22)
    if forms[1] == "list":
        kept &= np.random.default_rng(0).random(len(second)) < 0.9
    found = scorelens.compare(loaded(samples, (first, forms[0]), (second[kept][::-1], forms[1])), 0.05, bootstrap=50)
    cut = loaded(samples, (first[kept], "list"), (second[kept], "list"))
    alone = scorelens.verify(cut, 0.05).table
    assert found.table[["first_rate", "second_rate"]][:2].to_numpy().tolist() == [
        alone.fnmr.tolist(),
        alone.eer.tolist(),
    ]
    assert f"left out {(~kept).sum():,} pairs that only A has" in found.notes[0]
    counts = found.duels[0].disagreement.counts
    assert [
        counts["neither"] + counts[name] for name in ("only_second", "only_first")
    ] == alone.false_non_matches.tolist()


def test_verdicts(loaded):
    pairs, samples = cells()
    same = scorelens.compare(
        loaded(samples, (pairs, "matrix"), (pairs.assign(score=3 * pairs.score), "list")), 0.05, bootstrap=100
    )
    assert same.duels[0].verdict == "A and B cannot be told apart on these data."
    assert same.table.difference.abs().max() == 0
    assert same.table.difference_upper.tolist() == pytest.approx([0.1425] * 3, abs=1e-4)  # Clopper-Pearson, 0 of 24
    better = scorelens.compare(
        loaded(samples, (pairs, "matrix"), (pairs.assign(score=pairs.score + pairs.mated), "matrix")),
        0.05,
        bootstrap=100,
    )
    assert better.duels[0].verdict == "B is better than A in FNMR, EER and rank-1 accuracy."
    with pytest.raises(InputError, match="needs two algorithms"):
        scorelens.compare(loaded(samples, (pairs, "list")))


def test_a_few_differing_subjects_give_no_verdict():
    values = np.random.default_rng(0).random((100, 100)) + 2 * np.eye(100)
    first = Study.from_matrix(values, algorithm="A")
    for missed, verdict in ((4, "cannot be told apart"), (8, "A is better")):
        second = Study.from_matrix(values - 3 * np.diag(np.arange(100) < missed), algorithm="B")
        assert verdict in scorelens.compare(replace(first, scores=first.scores + second.scores)).duels[0].verdict


def test_lists_of_best_candidates_keep_their_own_ranks(write):
    paths = []
    for name, seed in (("A", 0), ("B", 1)):
        best = cells(seed)[0].sort_values("score", ascending=False).groupby("id").head(3)
        paths.append(
            write(
                best[["id", "id_g", "score"]]
                .set_axis(["probe", "gallery", "score"], axis=1)
                .assign(rank=1)
                .to_csv(index=False),
                f"{name}.csv",
            )
        )
    study = scorelens.load(paths, write(cells()[1].to_csv(index=False), "samples.csv"))
    assert scorelens.compare(study).table[["first_rate", "second_rate"]].to_numpy().tolist() == [
        scorelens.identify(study).table.rank1_rate.tolist()
    ]


def test_a_threshold_from_another_partition_rests_on_shared_pairs_too(write):
    pairs = cells()[0].assign(partition=lambda found: np.where(found.subject < 12, "dev", "eval"))
    listed = pairs.rename(columns={"id": "probe", "id_g": "gallery", "mated": "label"})[
        ["partition", "probe", "gallery", "score", "label"]
    ]
    study = scorelens.load(
        [write(listed.to_csv(index=False), "A.csv"), write(listed[pairs.subject > 5].to_csv(index=False), "B.csv")]
    )
    assert not scorelens.compare(study, 0.05, set_on="dev", partition="eval", bootstrap=50).table.difference.any()


@pytest.mark.parametrize(
    ("errors", "sizes", "is_clear"),
    [((1, 1), (20, 400), False), ((0, 30), (100, 100), True), ((1, 30), (100, 100), True)],
)
def test_groups_with_few_errors_agree_with_fishers_test(errors, sizes, is_clear):
    missed = np.concatenate([np.arange(size) < count for count, size in zip(errors, sizes, strict=True)])
    table = pd.DataFrame({"subject": range(len(missed)), "group": np.repeat(["a", "b"], sizes)})
    values = np.random.default_rng(0).random((len(missed),) * 2) + np.diag(np.where(missed, -1, 2))
    found = scorelens.groups(
        Study.from_matrix(values, table.subject, table.subject, covariates=table), "group"
    ).inequity
    assert (found.value_lower[0] > 1) == is_clear == (fisher_exact([errors, np.subtract(sizes, errors)]).pvalue < 0.05)
    assert found.value_lower[2] <= found.value[2] <= found.value_upper[2]


def test_error_against_discard(loaded):
    pairs, samples = cells(symmetric=True)
    study = loaded(samples.assign(noise=np.random.default_rng(5).random(96), blur=-samples.focus), (pairs, "matrix"))
    found = scorelens.quality(study, fmr=0.05)
    assert found.table.set_index("covariate").predicts_failure.to_dict()["focus"] == "yes"
    assert found.table.set_index("covariate").predicts_failure["noise"] == "not shown"
    mated = pairs[pairs.mated]
    for point in found.curves.query("covariate == 'focus'").itertuples():
        kept = mated[np.minimum(mated.focus, mated.focus_g) >= point.kept_from - 1e-15]
        assert (point.mated, point.fnmr) == (len(kept), (kept.score <= found.threshold).mean())
    assert scorelens.quality(study, "blur", 0.05, lower_is_better=True).table.gain[0] == found.table.gain[0]


def test_a_perfect_measure_gains_all(write):
    lines = [f"m{pair},m{pair},{pair},{pair}" for pair in range(100)]
    study = scorelens.load(write("\n".join(["probe,gallery,score,q", "m1,m2,0,1", *lines])))
    assert scorelens.quality(study, threshold=9.5).table[["fnmr", "fnmr_after", "gain"]].iloc[
        0
    ].tolist() == pytest.approx([0.1, 0, 1])
    assert scorelens.quality(study, threshold=9.5).table.predicts_failure[0] == "too few to tell"


def test_the_commands(command, examples):
    files = (examples / "matrix.csv", examples / "pairs.csv", "--covariates", examples / "samples.csv")
    assert (
        len(command("verify", *files, "--fnmr", 0.1, "--threshold", 50, "--json")["algorithms"][0]["operating_points"])
        == 2
    )
    assert (
        command("identify", files[0], *files[2:], "--without-mates", "--fpir", 0.1, "--json")["algorithms"][0][
            "open_set"
        ][0]["fpir_target"]
        == 0.1
    )
    assert command("compare", *files, "--json")["comparisons"][0]["second"] == "pairs"
    assert [row["group"] for row in command("groups", *files, "--by", "gender", "--json")["rows"]] == ["female", "male"]
    assert "focus" in command("quality", *files)
    assert "takes one" in command("groups", *files, "--by", "gender", "--fmr", 0.1, "--threshold", 3, status=2)
