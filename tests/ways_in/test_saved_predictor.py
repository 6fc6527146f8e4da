"""A study's saved predictor decides alike on the page, in the report and in Python."""

import base64
import json

import pandas as pd
import pytest
from scorelens.components.tables import to_csv
from scorelens.server import archive
from scorelens.server.accounts import LOCAL_USER

import scorelens


@pytest.fixture(scope="module")
def predictor(study):
    return scorelens.meta(study, algorithm="B").predictor


@pytest.fixture
def unlabelled(pages):
    """The same pages, of scores in which no probe has a known mate."""
    for path in pages.handle.files.glob("[AB]?.csv"):
        pd.read_csv(path, index_col=0).rename(index="new {}".format).to_csv(path)
    spec = pages.handle.spec
    pages.handle.publish(spec.changed(covariates=(), distance=False))
    return pages


def upload(pages, predictor):
    contents = f"data:application/json;base64,{base64.b64encode(predictor.to_json().encode()).decode()}"
    return json.dumps(pages.call("predictor-upload", "failures", {}, **{"predictor-upload": contents}))


def settings_of(panel):
    return {own["id"]["setting"] for own in panel.with_("id") if isinstance(own["id"], dict)}


def test_the_page_and_the_report_give_its_decisions_until_it_is_removed(unlabelled, predictor):
    pages, shared = unlabelled, {"algorithm": "A", "decision": 1, "rank": 2, "sections": "predict"}
    assert {"algorithm", "decision", "tail"} <= settings_of(pages.panel("failures"))
    assert "refresh" in upload(pages, predictor)
    decided = scorelens.predict(pages.handle.load(), predictor=predictor)
    assert set(decided.table.algorithm) == {"B"}
    for tab in ("trade-off", "learned"):
        content = pages.content("failures", failures_tab=tab, **shared)
        assert content.tables["Probes"] == to_csv(decided.table)
        assert decided.findings[0] in content.text
        assert "ecision point" not in content.text + json.dumps(content.with_("figure"))
        assert settings_of(pages.panel("failures", failures_tab=tab)) == {"partition"}
    assert decided.findings[0] in pages.content("report", **shared).text

    pages.call("remove-predictor", "failures", {})
    by_fits = scorelens.predict(pages.handle.load(), algorithm="A", decision=1, rank=2).findings[0]
    assert all(by_fits in pages.content(page, **shared).text for page in ("failures", "report"))


def test_with_ground_truth_too_it_is_shown_and_can_be_removed(pages, predictor, study):
    upload(pages, predictor)
    finding = scorelens.predict(study, predictor=predictor).findings[0]
    text = pages.content("failures", failures_tab="learned", bootstrap=0).text
    assert all(words in text for words in (finding, "Remove the predictor", "Save one for A alone"))
    assert finding in pages.content("report", sections="predict").text


def test_an_unlike_one_is_not_added_whatever_its_file_says(unlabelled, predictor):
    unlike = predictor.changed(learned_on=(predictor.learned_on[0].changed(candidates=(900, 900)),), forced=True)
    answer = upload(unlabelled, unlike)
    assert "it learned on 900" in answer
    assert "Use it on B all the same" in answer
    assert unlabelled.handle.predictor is None


def test_that_of_an_imported_report_is_the_studys_until_it_is_removed(pages, predictor, workspace):
    report = {"fmr": 0.01, "predictor": predictor.model_dump(mode="json")}
    pages.handle.publish(pages.handle.spec.changed(report=report))
    assert pages.handle.predictor == predictor
    pages.call("remove-predictor", "failures", {})
    reopened = workspace.open(LOCAL_USER, pages.handle.entry.id)
    assert (reopened.predictor, reopened.spec.report) == (None, {"fmr": 0.01})


def test_a_report_of_the_exported_study_has_its_decisions(pages, predictor, study, write):
    upload(pages, predictor)
    export = scorelens.load(write(b"".join(archive.exported(pages.handle)), "study.zip"))
    assert (
        scorelens.report(export, sections="predict").findings == scorelens.predict(study, predictor=predictor).findings
    )


def test_an_address_cannot_name_a_file(unlabelled, predictor, tmp_path):
    predictor.save(tmp_path / "saved.json")
    assert "takes what meta learned" in unlabelled.content("failures", predictor=tmp_path / "saved.json").text


def test_too_few_candidates_for_cohorts_are_marked_at_that_setting(pages):
    assert list(pages.content("failures", cohorts="yes").faults) == ["cohorts"]


def test_saving_on_the_page_learns_for_the_share_that_is_asked_for(pages, study):
    def save(share):
        button = {"id": {"save-predictor": "this"}, "property": "n_clicks", "value": 1}
        outputs = next(key for key in pages.app.callback_map if "predictor-file" in key)
        body = {
            "output": outputs,
            "outputs": [
                dict(zip(("id", "property"), own.split("."), strict=True)) for own in outputs[2:-2].split("...")
            ],
            "inputs": [[button]],
            "state": [
                {"id": "predictor-share", "property": "value", "value": share},
                {
                    "id": "address",
                    "property": "data",
                    "value": pages.address("failures", {"risk": 0.3, "bootstrap": 0}),
                },
            ],
            "changedPropIds": ['{"save-predictor":"this"}.n_clicks'],
        }
        return pages.client.post("/_dash-update-component", json=body).json["response"]

    wanted = scorelens.meta(study, algorithm="A", risk=0.3, non_mated_share=0.25).predictor
    assert save("25%")["predictor-file"]["data"] == {"content": wanted.to_json(), "filename": "A-predictor.json"}
    assert "such as 0.01 or 1%" in save("")["predictor-share"]["error"]
