"""The settings of the pages: where they come from, when they are saved, and how a bad one is shown."""

import pytest
from scorelens.server.workspace import Workspace

import scorelens

FORMULA = "verified ~ partition + same_glasses + partition:same_glasses + (1|subject)"


def test_settings_are_saved_and_the_address_overrules_them(pages):
    pages.choose("covariates", formula=FORMULA, fmr="2%", model_bootstrap=0)
    assert FORMULA in pages.content("covariates").text
    assert "FMR of 2%" in pages.content("accuracy", bootstrap=0).text
    assert "At the threshold 40.5" in pages.content("accuracy", bootstrap=0, threshold=40.5).text
    assert (pages.panel("covariates", fmr=0.05).value("formula"), pages.panel("report").value("fmr")) == (FORMULA, "2%")
    assert pages.handle.saved_settings == {"formula": FORMULA, "fmr": "2%", "model_bootstrap": "0"}


def test_a_whole_address_shows_the_same_whatever_is_saved(pages):
    pages.choose("accuracy", failures="drop", fmr="2%")
    assert pages.panel("accuracy", fmr="1%").value("failures") == "drop"
    assert pages.panel("accuracy", fmr="1%", saved="no").value("failures") == "reject"


def test_each_user_has_their_own_and_the_first_account_takes_over(tmp_path):
    workspace = Workspace(tmp_path)
    (study := workspace.create("(local)")).save_setting("fmr", "2%")
    for name in ("first", "second"):
        workspace.accounts.add(name, "a long password")
    workspace.database.run("INSERT INTO shares VALUES (?, 'second', 'read')", study.entry.id)
    workspace.open("second", study.entry.id).save_setting("tail", "9")
    assert [workspace.open(name, study.entry.id).saved_settings for name in ("first", "second")] == [
        {"fmr": "2%"},
        {"tail": "9"},
    ]
    workspace.accounts.remove("second", None)
    workspace.open("first", study.entry.id).delete()
    assert not workspace.database.run("SELECT * FROM choices")


def test_looking_at_one_partition_leaves_the_model_as_it_is(pages):
    pages.choose("covariates", formula=FORMULA, model_bootstrap=0)
    pages.choose("covariates", partition="Ugly")
    assert pages.panel("covariates").value("formula") == FORMULA
    assert "verified ~ same_glasses + (1|subject)" in pages.content("covariates").text
    pages.choose("covariates", partition="")
    assert FORMULA in pages.content("covariates").text


def test_an_edit_that_is_not_fitted_is_marked_and_outlasts_the_panel(pages):
    pages.choose("covariates", formula=FORMULA)
    edited = "verified ~ gender + (1|subject)"
    marks = [
        pages.call("formula", "covariates", {}, "not-applied", formula=text)
        for text in (FORMULA.replace(" ", ""), edited)
    ]
    assert [mark["not-applied"]["hidden"] for mark in marks] == [True, False]
    pending = {"edit": marks[1]["pending"]["data"]["operations"][0]["params"]["value"]}
    assert pages.panel("covariates", pending, partition="Ugly").value("formula") == edited
    assert pages.panel("covariates", pending, formula="verified ~ 1").value("formula") == "verified ~ 1"


def test_a_preset_says_what_it_changed(pages):
    def said(**settings):
        answer = pages.call("as-in-paper", "covariates", settings)
        return answer["pending"]["data"]["operations"][0]["params"]["value"]["paper"]

    assert said(threshold=40) == (
        "Changed the method to “Marginal pseudo-likelihood (RMPL)” and the target false match rate to 0.1%."
    )
    assert (pages.panel("covariates").value("method"), pages.panel("covariates").value("fmr")) == ("rmpl", "0.1%")
    assert said() == "The settings were already the paper's."


def test_every_page_starts_from_the_studys_own_settings(pages):
    pages.handle.publish(pages.handle.spec.changed(report={"fmr": 0.01, "bootstrap": 0, "sections": ["accuracy"]}))
    finding = "At a target FMR of 1%"
    assert [finding in pages.content(page).text for page in ("accuracy", "report")] == [True, True]
    pages.choose("accuracy", fmr="")
    assert pages.panel("accuracy").value("fmr") == "0.1%"


@pytest.mark.parametrize(
    ("page", "key", "value", "field", "message"),
    [
        ("accuracy", "fmr", "lots", "fmr", "Target false match rate: 'lots' is no rate"),
        ("accuracy", "costs", "1", "costs", "Detection cost: costs: This must be two values"),
        ("accuracy", "set_on", "Goood", "set_on", "Did you mean 'Good'"),
        ("covariates", "fmr", "2", "fmr", "Target false match rate: A target rate is a fraction"),
        ("covariates", "model_bootstrap", "1", "bootstrap", "Resamples of the subjects:"),
        ("covariates", "algorithm", "C", "algorithm", "no algorithm 'C'"),
        ("covariates", "formula", "verified ~ gendre", "formula", "Did you mean 'gender'"),
        ("covariates", "formula", "verified ~ (", "formula", "formula"),
        ("failures", "tail", "2.5", "tail", "Tail size: This must be a whole number"),
        ("failures", "rank", "500", "rank", "leaves no tail"),
        ("report", "fmr", "x", "fmr", "Target false match rate:"),
    ],
)
def test_a_bad_value_is_marked_at_its_field_and_the_panel_stays(pages, page, key, value, field, message):
    faults = pages.content(page, **{key: value}).faults
    assert list(faults) == [field]
    assert message in faults[field]
    assert pages.panel(page, **{key: value}).value(key) in (value, "200%")


def test_a_bad_value_is_not_saved_and_a_lost_algorithm_is_forgotten(pages):
    pages.choose("accuracy", fmr="2%", algorithm="B")
    pages.choose("accuracy", fmr="lots")
    pages.handle.publish(pages.handle.spec.changed(scores=pages.handle.spec.scores[:2]))
    assert "At a target FMR of 2%, A verifies" in pages.content("accuracy", bootstrap=0).text


def test_a_bookmark_of_the_first_release_leads_to_the_same_figure(pages):
    old = {"accuracy_tab": "groups", "group": "glasses", "rule": "threshold", "threshold": 40.5, "fmr": "1%"}
    text = pages.content("accuracy", **old, resamples=20, algorithm="*").text
    assert ("A by glasses, at the one threshold 40.5" in text, "(20 resamples)" in text) == (True, True)
    assert "Open set" in pages.content("accuracy", accuracy_tab="searches", strangers="all", resamples=0).text


def test_a_preset_of_limits_replaces_those_typed_before_and_can_be_edited(pages):
    assert "Does it meet your requirement?" in pages.content("requirements").text
    pages.choose("requirements", max_fnmr="30%")
    pages.call("preset", "requirements", {}, preset="fido")
    assert [pages.panel("requirements").value(key) for key in ("max_fnmr", "confidence")] == ["5%", "80%"]
    pages.choose("requirements", max_fnmr="30%")
    assert "with changes to max_fnmr" in pages.content("requirements").text
    assert "Enter the threshold" in pages.content("requirements", rule="threshold").text


def test_the_planners_page_gives_the_same_plan(pages):
    content = pages.content("requirements", requirements_tab="plan", plan_limit="5%", plan_expected="2%", plan_pairs=4)
    assert scorelens.plan(0.05, 0.02, 4).findings[0] in content.text
    assert content.tables


@pytest.mark.parametrize("formula", ["", "matched ~ same_gender"])
def test_a_threshold_without_false_matches_can_be_changed_again(pages, formula):
    settings = {"errors": "false_matches", "threshold": 1e6, "false_match_formula": formula}
    assert "nothing to model" in pages.content("covariates", **settings).text
    panel = pages.panel("covariates", **settings)
    assert (panel.value("errors"), float(panel.value("threshold"))) == ("false_matches", 1e6)
