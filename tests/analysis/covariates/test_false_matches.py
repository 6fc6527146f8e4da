"""The model of false matches, against statsmodels on the pairs written out and against known truth."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scorelens.analysis.covariates.false_matches import fitting, sampling

import scorelens
from scorelens import InputError, Study
from tests.support import false_match_simulation as simulation

THRESHOLD = 1.2
SOLVED = 1e-5  # the solver stops within a ten-thousandth of a standard error


def with_columns(pairs, symmetric=False):
    """The non-mated pairs of `every_pair`, with their derived columns written out."""
    pairs = pairs[~pairs.mated]
    first, second = (np.minimum, np.maximum) if symmetric else (lambda _, other: other, lambda own, _: own)
    return pairs.assign(
        matched=(pairs.score > THRESHOLD).astype(int),
        sex_pair=first(pairs.sex, pairs.sex_g) + "/" + second(pairs.sex, pairs.sex_g),
        same_pose=pairs.pose == pairs.pose_g,
        focus_mean=(pairs.focus + pairs.focus_g) / 2,
        focus_diff=(pairs.focus - pairs.focus_g).abs(),
    )


def logistic(formula, pairs):
    return smf.glm(formula, pairs, family=sm.families.Binomial()).fit(tol=1e-12)


def coefficients(theirs, fit):
    named = theirs.params.rename(lambda name: name.replace("[T.", "").replace("]", "").replace("Int", "(Int"))
    return named.rename({"(Intercept": "(Intercept)"})[fit.table["term"]].tolist()


@pytest.mark.parametrize("formula", ["matched ~ sex_pair + same_pose", "matched ~ sex_pair + focus_mean + focus_diff"])
@pytest.mark.parametrize("form", ["matrix", "list", "matrix with failures"])
@pytest.mark.parametrize("symmetric", [False, True])
def test_all_is_as_on_the_pairs_written_out(every_pair, loaded, formula, form, symmetric):
    pairs, samples = every_pair(symmetric=symmetric)
    if form != "matrix":
        pairs = pairs.sample(frac=0.9, random_state=0)
    study, written = loaded(samples, (pairs, form.split()[0])), with_columns(pairs, symmetric)
    failures = "drop" if form == "matrix with failures" else "reject"
    fit = scorelens.false_match_model(study, formula, threshold=THRESHOLD, failures=failures)
    theirs = logistic(formula, written)
    assert fit.table["estimate"].tolist() == pytest.approx(coefficients(theirs, fit), abs=SOLVED)
    assert fit.log_likelihood == pytest.approx(theirs.llf, abs=1e-6)

    means = fit.means("sex_pair").table.set_index("level")
    for level, own in written.groupby("sex_pair"):
        wanted = [theirs.predict(written.assign(sex_pair=level)).mean(), own.matched.mean(), len(own)]
        assert means.loc[level, ["rate", "observed", "pairs"]].tolist() == pytest.approx(wanted, rel=1e-5)
        assert means.loc[level, "subjects"] == len({*own.subject, *own.subject_g})

    # One Newton step without each subject's pairs, from the estimates of all.
    x, rates = theirs.model.exog, theirs.fittedvalues.to_numpy()
    steps = []
    for subject in map(int, study.subjects):
        rest = ((written.subject != subject) & (written.subject_g != subject)).to_numpy()
        information = x[rest].T @ ((rates * (1 - rates))[rest, None] * x[rest])
        steps.append(-np.linalg.solve(information, x[rest].T @ (written.matched.to_numpy() - rates)[rest]))
    ours = fit.by_subject.steps_without_each() @ fit.design.to_original.T
    assert np.sort(np.abs(ours).sum(axis=0)) == pytest.approx(np.sort(np.abs(steps).sum(axis=0)), rel=1e-4)
    assert (fit.table["se"].sort_values().to_numpy() >= np.sort(theirs.bse) * (1 - 1e-6)).all()


@pytest.mark.parametrize("name", ["dlib_resnet_smiling_x_neutral.csv", "dlib_resnet_all_1020x1020.csv.gz"])
@pytest.mark.slow
def test_londons_coefficients_are_those_of_statsmodels(real, reference, name):
    formula = "matched ~ same_gender + same_ethnicity + same_pose + age_diff + brightness_mean"
    fit = scorelens.false_match_model(real(f"london/{name}"), formula, fmr=0.01)
    samples = pd.read_csv(reference / "data/london/covariates.csv", index_col=0)
    scores = pd.read_csv(reference / "data/london" / name, index_col=0).stack()
    probe, gallery = (samples.loc[scores.index.get_level_values(side)].reset_index(names="id") for side in (0, 1))
    pairs = pd.DataFrame({f"same_{each}": probe[each] == gallery[each] for each in ("gender", "ethnicity", "pose")})
    pairs["age_diff"], pairs["brightness_mean"] = (
        abs(probe.age - gallery.age),
        (probe.brightness + gallery.brightness) / 2,
    )
    pairs["matched"] = (scores.to_numpy() > fit.pairs.threshold).astype(int)
    is_counted = (probe.subject_id != gallery.subject_id) & ((probe.id < gallery.id) | ("all" not in name))
    theirs = logistic(formula, pairs[is_counted])
    assert fit.to_dict()["pairs"] == theirs.nobs
    assert fit.table["estimate"].tolist() == pytest.approx(coefficients(theirs, fit), abs=SOLVED)


def test_on_voxceleb_womens_higher_fmr_remains_with_nationality_held_equal(real):
    summary = scorelens.model(real("voxceleb/resnetse34v2_H-eval_scores.csv.gz"), errors="false_matches", fmr=0.01)
    assert "which_Nationality_both_have" in str(summary.fit.formula)
    assert summary.findings[0].startswith("With the other conditions held equal, the FMR differs by")
    assert "Gender" in summary.findings[0].split(". ")[0]
    women, men = summary.means["Gender_pair"].table.to_dict("records")
    assert (women["level"], women["exceeds"]) == ("f/f", ["m/m"])
    assert women["lower"] > men["upper"]


@pytest.mark.slow
def test_the_demos_planted_effects_are_found_and_no_null(demo):
    summary = scorelens.model(demo, errors="false_matches")
    tests = summary.fit.verdicts
    assert set(tests.query("verdict == 'matters'")["term"]) == {"gender_pair", "same_race"}
    assert "age_band_pair" in tests["term"].tolist()
    assert len(summary.frequent.subject_pairs) == 1  # the twins


@pytest.fixture(scope="module")
def simulated():
    return simulation.simulated(0, "moderate", simulation.DOUBLINGS["among women"], subjects=150)


def test_a_random_share_of_the_other_pairs_gives_nearly_the_same(simulated, monkeypatch):
    formula = "matched ~ gender_pair + site_pair + age_diff"
    exact = scorelens.false_match_model(simulated, formula, fmr=0.01)
    monkeypatch.setattr(fitting, "MOST_CELLS", 0)
    listed = scorelens.false_match_model(simulated, formula, fmr=0.01)
    assert listed.table[["estimate", "se"]].to_numpy() == pytest.approx(exact.table[["estimate", "se"]], abs=1e-6)
    monkeypatch.setattr(sampling, "MOST_CELLS", 0)
    monkeypatch.setattr(sampling, "LEAST_DRAWN", 0)
    drawn = scorelens.false_match_model(simulated, formula, fmr=0.01)
    assert len(drawn.data.given.pooled_row) < exact.pairs.non_mated / 3
    assert (abs(drawn.table["estimate"] - exact.table["estimate"]) < 0.5 * exact.table["se"]).all()
    assert (drawn.table["se"] / exact.table["se"]).between(0.9, 1.2).all()
    ours, true = (fit.means("site_pair").table["pairs"] for fit in (drawn, exact))
    assert ours.tolist() == pytest.approx(true.tolist(), rel=0.1)
    assert [any("random share" in note for note in fit.notes) for fit in (exact, listed, drawn)] == [False, False, True]


def test_the_order_of_the_rows_and_the_units_of_the_scores_change_nothing(every_pair, monkeypatch):
    for module in (fitting, sampling):
        monkeypatch.setattr(module, "MOST_CELLS", 0)
    monkeypatch.setattr(sampling, "MOST_DRAWN", 800)
    pairs, samples = every_pair()
    matrix = pairs.pivot(index="id", columns="id_g", values="score")
    shuffled = 5 - 2 * matrix.sample(frac=1, random_state=1).iloc[:, ::-1]
    first, second = (
        scorelens.false_match_model(scorelens.load(scores, samples, distance=is_distance), fmr=0.1).table
        for scores, is_distance in ((matrix, False), (shuffled, True))
    )
    pd.testing.assert_frame_equal(first, second, atol=1e-6)


def test_a_lists_own_columns_and_embeddings_can_be_modelled(every_pair):
    pairs, samples = every_pair()
    pairs["channel"] = np.random.default_rng(0).choice(["phone", "room"], len(pairs))
    listed = pairs[["id", "id_g", "score", "channel"]].set_axis(["probe", "gallery", "score", "channel"], axis=1)
    formula = "matched ~ channel + same_pose"
    fit = scorelens.false_match_model(scorelens.load(listed, samples), formula, threshold=THRESHOLD)
    assert fit.table["estimate"].tolist() == pytest.approx(
        coefficients(logistic(formula, with_columns(pairs)), fit), abs=1e-6
    )

    vectors = np.random.default_rng(0).normal(size=(96, 16)) + (samples.sex == "f").to_numpy()[:, None] * 0.6
    study = Study.from_embeddings(vectors, ids=samples.id, covariates=samples)
    means = scorelens.false_match_model(study, "matched ~ sex_pair", fmr=0.05).means("sex_pair").table
    assert means["exceeds"].tolist() == [["f/m", "m/m"], [], []]


def test_a_what_if_gives_the_mean_of_its_level_and_the_map_that_of_each_cell(simulated):
    fit = scorelens.false_match_model(simulated, "matched ~ same_gender + site_pair + age_mean + age_diff", fmr=0.01)
    same = fit.means("same_gender").table.iloc[1]
    what_if = fit.what_if({"same_gender": True})
    assert (what_if.table["rate"][0], what_if.pairs) == (pytest.approx(same["rate"]), same["pairs"])
    cells = fit.group_map("gender").table.set_index(["probe_group", "gallery_group"])
    fuller = scorelens.false_match_model(simulated, "matched ~ site_pair + age_mean + age_diff + gender_pair", fmr=0.01)
    rates = fuller.means("gender_pair").table.set_index("level")["rate"]
    assert cells.loc[("m", "f"), "rate"] == pytest.approx(rates["f/m"])  # levels read gallery/probe
    assert cells["false_matches"].sum() == len(fit.pairs.table)

    point, slopes = fit.contour("age").table.iloc[0], fit.table.set_index("term")["estimate"]
    mean, gap = point[["probe_age", "gallery_age"]].mean(), abs(point["probe_age"] - point["gallery_age"])
    assert np.log(point["odds_ratio"]) == pytest.approx(slopes["age_mean"] * (mean - 40) + slopes["age_diff"] * gap)


def test_twins_and_a_lamb_are_listed_with_their_shares():
    random, subjects = np.random.default_rng(0), np.arange(80).repeat(3)
    values = random.normal(size=(240, 240)) + 6 * (subjects[:, None] == subjects)
    values[np.ix_(subjects == 5, subjects == 9)] += 6
    values[:, subjects == 20] += 1.3
    table = pd.DataFrame({"subject": range(80), "sex": ["f", "m"] * 40})
    study = Study.from_matrix(values, subjects.tolist(), subjects.tolist(), covariates=table)
    fit = scorelens.false_match_model(study, "matched ~ same_sex", fmr=0.01)
    frequent, matches = fit.frequent_matches(), fit.pairs.table[["probe_subject", "gallery_subject"]]
    assert frequent.subjects["subject"].tolist() == ["20"]
    assert frequent.share_of_subjects == (matches == "20").any(axis=1).mean()
    (twins,) = frequent.subject_pairs.to_dict("records")
    assert ({twins["subject"], twins["other_subject"]}, twins["false_matches"], twins["pairs"]) == ({"5", "9"}, 9, 18)
    assert frequent.share_of_subject_pairs == 9 / len(matches)
    assert not [finding for finding in frequent.findings if " 20" in finding]  # a report names nobody


def test_a_level_of_one_subject_or_with_no_false_match_gets_a_wide_interval(every_pair, loaded):
    pairs, samples = every_pair()
    samples["site"] = np.where(samples.subject == 23, "alone", "town")
    pairs.loc[(pairs.sex != pairs.sex_g), "score"] -= 9
    fit = scorelens.false_match_model(loaded(samples, (pairs, "matrix")), "matched ~ same_sex + probe_site", fmr=0.05)
    none = fit.means("same_sex").table.iloc[0]
    assert none["observed"] == 0
    assert none["upper"] > 3 / none["pairs"]
    assert fit.verdicts["verdict"].tolist() == ["matters", "cannot tell"]


def test_missing_values_are_counted_in_pairs(every_pair, loaded):
    pairs, samples = every_pair()
    samples.loc[0, "focus"] = np.nan
    fit = scorelens.false_match_model(loaded(samples, (pairs, "matrix")), "matched ~ focus_diff", threshold=THRESHOLD)
    lost = with_columns(pairs).query("id_g == 'i00'")
    assert (
        f"Non-mated pairs left out for missing values: 69 (focus_diff 69). Of them, {lost.matched.sum()} matched."
        in fit.notes
    )


def test_the_proposal_gives_a_category_of_many_levels_its_matching_ones():
    random, subjects = np.random.default_rng(0), np.arange(130)
    country = np.repeat(["India", "Norway", "Peru", "Chad", "Fiji"], [50, 40, 30, 6, 4])
    table = pd.DataFrame({"subject": subjects, "country": country, "age": random.integers(20, 60, 130)})
    values = random.normal(size=(130, 130)) + 0.6 * (country[:, None] == country) + 6 * np.eye(130)
    study = Study.from_matrix(values, subjects.tolist(), subjects.tolist(), covariates=table)
    fit = scorelens.false_match_model(study, fmr=0.02)
    assert str(fit.formula) == "matched ~ same_country + which_country_both_have + age_mean + age_diff"
    levels = ["different values", "both India", "both Norway", "both Peru", "same, of a rarer kind"]
    assert fit.means("which_country_both_have").table["level"].tolist() == levels
    assert fit.verdicts["verdict"].tolist()[:2] == ["matters", "cannot tell"]
    assert not [note for note in fit.notes if "estimable" in note]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"formula": "verified ~ same_gender"}, "starts with 'matched ~'"),
        ({"formula": "matched ~ gender"}, "two values of 'gender'. Use probe_gender, gallery_gender, gender_pair"),
        ({"formula": "matched ~ same_gendre"}, "Did you mean 'same_gender'"),
        ({"formula": "matched ~ same_gender + (1|subject)"}, r"Leave out \(1\|subject\)"),
        ({"threshold": 1e6}, "None of the 9,360 non-mated pairs is accepted"),
        ({"threshold": -1e6}, "Every non-mated pair is accepted"),
        ({"select": True}, "only for a model of false non-matches"),
        ({"weights": "equal"}, "only for a model of false non-matches"),
        ({"errors": "false_match"}, "Did you mean 'false_matches'"),
        ({"errors": ["false_matches", "false_non_matches"]}, "one kind of error"),
        ({"errors": None, "formula": "matched ~ same_glasses"}, "needs --errors false_matches"),
    ],
)
def test_a_wrong_request_names_its_cause(settings, message):
    with pytest.raises(InputError, match=message):
        scorelens.model(scorelens.load_example(), **{"errors": "false_matches", **settings})


def test_a_study_without_covariates_is_told_what_to_add():
    with pytest.raises(InputError, match="no covariates yet"):
        scorelens.false_match_model(
            Study.from_matrix(np.eye(30) + np.arange(900).reshape(30, 30) / 1e4, range(30), range(30)), fmr=0.1
        )


@pytest.mark.slow
def test_under_strong_subject_effects_idle_covariates_are_not_found_and_intervals_hold():
    """A quick look. The figures in the docs come from more studies."""
    rows = [row for seed in range(40) for row in simulation.null_outcomes(seed, "strong", simulation.FORMULAS[:1])]
    shares = simulation.percentages(rows)
    assert shares["found"].mean() <= 7
    assert shares["covered"].mean() >= 93
    doubled = [row for seed in range(10) for row in simulation.doubling_outcomes(seed, "moderate", (3, 2))]
    assert simulation.percentages(doubled).min() >= 80


def test_a_shared_level_without_false_matches_hides_no_effect_of_being_the_same(real):
    """On London only profiles match, so three of the five shared views have no false match."""
    fit = scorelens.false_match_model(
        real("london/dlib_resnet_smiling_x_neutral.csv"), "matched ~ same_view + which_view_both_have"
    )
    assert fit.verdicts["verdict"].tolist() == ["matters", "matters"]
    assert (
        fit.what_if({"which_view_both_have": "both front"})
        .findings[0]
        .startswith("The FMR averaged over subjects is at most")
    )


def test_a_lists_column_keeps_its_own_values_whatever_its_name(every_pair):
    pairs, samples = every_pair()
    listed = pairs[["id", "id_g", "score"]].set_axis(["probe", "gallery", "score"], axis=1)
    listed["focus_mean"], listed["noise_mean"], listed["noise_diff"] = np.random.default_rng(0).random((3, len(pairs)))
    formula = str(scorelens.false_match_model(scorelens.load(listed, samples), fmr=0.1).formula)
    assert {"focus_mean", "focus_mean_given", "noise_mean", "noise_diff"} <= set(formula.split())


def test_the_proposal_keeps_many_levels_all_against_all_and_a_covariate_that_varies_on_one_side():
    random, subjects = np.random.default_rng(0), np.arange(200).repeat(2)
    table = pd.DataFrame({"id": [f"i{number}" for number in range(400)], "subject": subjects, "country": subjects % 16})
    table["country"] = "c" + table["country"].astype(str)
    study = Study.from_embeddings(random.normal(size=(400, 8)), ids=table.id, covariates=table)
    assert (
        str(scorelens.false_match_model(study, fmr=0.01).formula) == "matched ~ same_country + which_country_both_have"
    )

    table["pose"] = np.where(table.index % 2, random.choice(["front", "side"], 400), "front")
    matrix = pd.DataFrame(random.normal(size=(200, 200)) + 5 * np.eye(200), table.id[::2], table.id[1::2])
    assert "pose_pair" in str(scorelens.false_match_model(scorelens.load(matrix, table), fmr=0.01).formula)
