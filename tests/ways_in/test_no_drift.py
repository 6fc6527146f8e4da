"""The ways in which the page, the command, Python and the report could disagree."""

import pandas as pd
import pytest
from scorelens.analysis.study_file import StudySpec

import scorelens
from scorelens import InputError

FORMULA = "verified ~ partition*same_glasses + gender + (1|subject)"
POINTS = [{"failures": "drop"}, {"threshold": 40.5}, {"fnmr": 0.3}, {"fmr": 0.02, "set_on": "Ugly", "failures": "drop"}]


@pytest.mark.parametrize("point", POINTS)
def test_every_analysis_at_a_threshold_counts_the_same_errors(study, point):
    rates = scorelens.verify(study, algorithm="A", **point).table.iloc[0]
    verified, mated = rates["mated"] - rates["false_non_matches"], rates["mated"]
    pairs = scorelens.mated_pairs(study, algorithm="A", **point)
    assert (pairs["verified"].sum(), len(pairs), pairs.attrs["threshold"]) == (verified, mated, rates["threshold"])
    assert scorelens.groups(study, "gender", bootstrap=0, **point).table["false_non_matches"].sum() == mated - verified
    assert (
        scorelens.conditions(study, "gender", bootstrap=0, algorithms="A", **point).table["verified"].sum() == verified
    )
    report = scorelens.report(study, sections="covariates", formula=FORMULA, bootstrap=0, **point)
    assert any(f"verifies {verified} of {mated} mated pairs" in finding for finding in report.findings)


def test_at_one_threshold_a_lenient_algorithm_is_not_simply_better(examples):
    matrix = pd.read_csv(examples / "matrix.csv", index_col=0)
    both = scorelens.load({"old": matrix, "lenient": matrix + 10}, examples / "samples.csv")
    comparison, rates = scorelens.compare(both, threshold=40.05, bootstrap=200), scorelens.verify(both, threshold=40.05)
    rows = comparison.table.set_index("measure")
    assert rows.loc["fmr", ["first_rate", "second_rate"]].tolist() == rates.fmr.tolist()
    assert rows["better"].dropna().to_dict() == {"fnmr": "lenient", "fmr": "old"}
    assert comparison.verdict.startswith("Neither is better throughout")


def test_at_one_fnmr_the_false_match_rates_are_compared(study):
    rows = scorelens.compare(study, fnmr=0.3, bootstrap=50).table.set_index("measure")
    assert rows.loc["fmr", ["first_rate", "second_rate"]].tolist() == scorelens.verify(study, fnmr=0.3).fmr.tolist()
    assert rows.at["fmr", "difference_lower"] < rows.at["fmr", "difference"] < rows.at["fmr", "difference_upper"]
    assert "fnmr" not in rows.index


def test_selected_terms_are_called_optimistic_wherever_they_go(study):
    def warns(result):
        return any("optimistic" in note for note in result.notes)

    pairs = scorelens.mated_pairs(study, fmr=0.01)
    formula = scorelens.select_model(pairs).with_terms(["gender"])
    fit = scorelens.fit_glmm(formula, pairs)
    assert all(map(warns, (fit, fit.means("gender", bootstrap=0), scorelens.model(study, formula, bootstrap=0))))
    assert not warns(scorelens.fit_glmm(str(formula), pairs))
    assert "optimistic" in scorelens.report(study, sections="covariates", select=True, bootstrap=0).to_html()


def test_the_warning_stays_until_no_selected_term_is_left(pages):
    pages.choose("covariates", formula=FORMULA, selected="gender", model_bootstrap=0)
    pages.choose("covariates", formula=FORMULA)
    assert "optimistic" in pages.content("covariates").text
    pages.choose("covariates", formula="verified ~ same_glasses + (1|subject)")
    assert "optimistic" not in pages.content("covariates").text


def test_a_formula_with_the_partition_fits_within_one_by_every_way(study, study_file, command):
    settings = {"formula": FORMULA, "partition": "Ugly", "bootstrap": 0}
    fitted = command("model", study_file, *(f"--{name}={value}" for name, value in settings.items()), "--json")
    assert fitted["fit"]["formula"] == "verified ~ same_glasses + gender + (1|subject)"
    assert any("all of one partition" in note for note in fitted["notes"])
    assert fitted["fit"]["formula"] in scorelens.report(study, sections="covariates", **settings).to_html()


def test_one_count_of_resamples_serves_every_analysis(study):
    report = scorelens.report(study, bootstrap=20, model_bootstrap=10)
    counts = {
        name: own.bootstrap for chapter in report.chapters for name, own in chapter.runs if "bootstrap" in dict(own)
    }
    assert counts == dict.fromkeys(counts, 20) | {"model": 10}


def test_a_report_of_the_first_release_keeps_its_counts():
    stored = StudySpec.checked("study.toml", report={"resamples": 800, "fmr": 0.01, "groups": ["a × b"]}).report
    assert stored == {
        "bootstrap": 800,
        "meta_bootstrap": 500,
        "model_bootstrap": 2000,
        "fmr": 0.01,
        "groups": ["a × b"],
    }
    with pytest.raises(InputError, match="Did you mean 'failures'"):
        StudySpec.checked("study.toml", report={"failure": "drop"})


def test_a_reports_own_target_replaces_a_stored_one_of_another_kind(study_file, tmp_path):
    (path := study_file.with_name("stored.toml")).write_text(study_file.read_text() + "\n[report]\nfmr = 0.05")
    report = scorelens.report(scorelens.load(path), sections="accuracy", threshold=40.5, bootstrap=0)
    assert report.findings[0].startswith("At the threshold 40.5")
    assert ("fmr" in report.spec.report, report.spec.report["threshold"]) == (False, 40.5)


@pytest.mark.parametrize(
    "changed",
    [
        lambda pairs, sites: pairs.merge(sites, on="subject"),
        lambda pairs, sites: pd.merge(pairs, sites),
        lambda pairs, sites: pairs.join(sites.set_index("subject"), on="subject"),
        lambda pairs, sites: pd.concat([pairs, pd.Series(1, pairs.index, name="one")], axis=1),
        lambda pairs, sites: pairs.query("probe_focus > 0.2").assign(one=1).dropna(),
    ],
)
def test_the_mated_pairs_keep_their_subset_label(study, changed):
    pairs = scorelens.mated_pairs(scorelens.subset(study, "gender=male"), fmr=0.01)
    sites = pd.DataFrame({"subject": pairs["subject"].unique()}).assign(site=lambda table: table.index % 2)
    means = scorelens.fit_glmm("verified ~ same_glasses + (1|subject)", changed(pairs, sites)).means(
        "same_glasses", bootstrap=0
    )
    assert any(note.startswith("This is the subset where gender") for note in means.notes)
    assert "synthetic data, gender" in means.figure().layout.title.text


def test_a_contour_map_and_a_what_if_read_one_grid(study):
    formula = "verified ~ partition + gender*probe_focus + gallery_focus + (1|subject)"
    fit = scorelens.fit_glmm(formula, scorelens.mated_pairs(study, fmr=0.01))
    drawn = fit.contour("focus", "Ugly")

    def odds(probe, gallery):
        (rate,) = fit.what_if({"partition": "Ugly", "probe_focus": probe, "gallery_focus": gallery}).table["rate"]
        return rate / (1 - rate)

    probe, gallery, ratio, *_ = drawn.table.iloc[len(drawn.table) // 3]
    assert odds(probe, gallery) / odds(drawn.median, drawn.median) == pytest.approx(ratio, rel=1e-9)
