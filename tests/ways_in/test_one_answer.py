"""Every registered analysis gives the same numbers, notes and sentences by every way in."""

import html
import inspect

import pytest
from scorelens.analysis.declaring import as_tuple
from scorelens.analysis.notes import OnStudy, anonymous
from scorelens.analysis.registry import ANALYSES
from scorelens.components.exhibit import exhibits
from scorelens.components.pages import PAGES
from scorelens.components.tables import to_csv

import scorelens

AT_A_THRESHOLD = {"failures": "drop", "set_on": "Good", "bootstrap": 30, "seed": 3}
TAILS = {"algorithm": "B", "tail": 8, "distribution": "gev", "decision": 1.5, "rank": 2}
PROMISE = {"risk": 0.3, "non_mated_share": 0.2, "probe_covariates": "focus"}
# Settings that are not the defaults, and the tabs that show the analysis.
CASES = {
    "distributions": ({"algorithm": "B", "partition": "Ugly"}, ["scores"]),
    "inspect": ({"partition": "Ugly"}, ["scores", "covariates"]),
    "verify": ({**AT_A_THRESHOLD, "fnmr": 0.2, "prior": 0.2, "costs": (2, 3)}, ["rates"]),
    "identify": (
        {"ties": "for", "without_mates": True, "fpir": 0.2, "rank": 2, "bootstrap": 30, "by": "gender"},
        ["searches"],
    ),
    "compare": ({**AT_A_THRESHOLD, "threshold": 45.5, "set_on": None, "algorithms": ["B", "A"]}, ["compare"]),
    "conditions": ({**AT_A_THRESHOLD, "fmr": 0.02, "by": "glasses_pair"}, ["compare"]),
    "groups": ({**AT_A_THRESHOLD, "algorithm": "B", "by": "gender", "cross": "glasses", "fmr": 0.05}, ["groups"]),
    "quality": ({**AT_A_THRESHOLD, "algorithm": "B", "by": "focus", "lower_is_better": True, "fnmr": 0.3}, ["quality"]),
    "model": (
        {
            **AT_A_THRESHOLD,
            "algorithm": "B",
            "fmr": 0.02,
            "formula": "verified ~ partition + same_glasses + probe_focus + (1|subject)",
            "selected": "same_glasses",
            "method": "laplace",
            "weights": "equal",
            "confidence": 0.9,
        },
        ["rates", "differences"],
    ),
    "model of false matches": (
        {
            **AT_A_THRESHOLD,
            "errors": "false_matches",
            "algorithm": "B",
            "fmr": 0.05,
            "false_match_formula": "matched ~ same_gender + glasses_pair + focus_mean + focus_diff",
            "confidence": 0.9,
        },
        ["rates", "differences", "frequent"],
    ),
    "meta": (
        {**TAILS, "bootstrap": 30, "seed": 3, "alone": True, "confidence": 0.8, **PROMISE},
        ["trade-off", "learned"],
    ),
    "predict": (TAILS, ["trade-off"]),
    "goodness_of_fit": ({"algorithm": "B", "tail": 8, "rank": 2, "partition": "Ugly"}, ["tails"]),
    "tail_sweep": ({**TAILS, "tail": None, "decision": None, "bootstrap": 30, "seed": 3, "confidence": 0.8}, ["tails"]),
    "fusion": (
        {"rule": "w_score", "tail": 8, "weights": "equal", "algorithms": ["B", "A"], "confidence": 0.8},
        ["algorithms"],
    ),
    "check": (
        {**AT_A_THRESHOLD, "max_fmr": 0.6, "max_fnmr": 0.8, "max_ratio": 3, "by": "gender", "in_groups": "fnmr"}
        | {"fmr": 0.2, "confidence": 0.8, "algorithm": "B", "baseline": "A", "margin": 0.4, "fmr_margin": 0.2},
        ["verdict"],
    ),
}


@pytest.fixture(scope="module", params={**CASES, **ANALYSES})
def case(request, study):
    """An analysis, its settings by their own names and by their keys, and what Python gives."""
    analysis = ANALYSES[request.param.split()[0]]
    settings = {name: value for name, value in CASES[request.param][0].items() if value is not None}
    shared = {analysis.settings.keys_of(name)[0]: value for name, value in settings.items()}
    return analysis, settings, shared, getattr(scorelens, analysis.name)(study, **settings)


def options(settings):
    for name, value in settings.items():
        flag = f"--{name.replace('_', '-')}"
        if value is True or isinstance(value, tuple):
            yield from [flag] if value is True else [flag, *value]
        else:
            yield from (word for each in as_tuple(value) for word in (flag, each))


def own_notes(result):
    return [note for note in result.notes if not isinstance(note, OnStudy)]


def test_the_call_takes_just_the_settings_with_their_defaults(case):
    analysis, fields = case[0], case[0].settings.model_fields
    parameters = inspect.signature(getattr(scorelens, analysis.name)).parameters
    assert parameters.keys() - {"study", "workers"} == fields.keys()
    assert [name for name in fields if parameters[name].default not in (None, fields[name].default)] == []


def test_the_settings_change_the_answer(case, study):
    analysis, _, _, result = case
    quick = {"bootstrap": 0} if "bootstrap" in analysis.settings.model_fields else {}
    if analysis.name == "check":
        quick["max_fmr"] = 0.1
    assert getattr(scorelens, analysis.name)(study, **quick).to_dict() != result.to_dict()


def test_the_command(case, command, study_file):
    analysis, settings, _, result = case
    words = [{"fusion": "fuse"}.get(analysis.name, analysis.name).replace("_", "-"), study_file, *options(settings)]
    assert command(*words, "--json") == result.to_dict()
    printed = command(*words)
    assert [text for text in (*result.findings, *result.notes) if text not in printed] == []


def test_the_page(case, pages, request):
    (analysis, _, shared, result), names = case, CASES[request.node.callspec.params["case"]][1]
    tabs = [pages.content(analysis.page, **shared, **{f"{analysis.page}_tab": tab}) for tab in names]
    text, offered = "".join(tab.text for tab in tabs), {title: csv for tab in tabs for title, csv in tab.tables.items()}
    assert [sentence for sentence in result.findings if sentence not in text] == []
    assert [note for note in own_notes(result) if getattr(note, "statement", note) not in text] == []
    for table in (table for exhibit in exhibits(result) for table in exhibit.tables):
        # Where the truth is known, the page's list of probes has that and the other predictors too.
        if analysis.name != "predict":
            assert offered[table.title] == to_csv(table.frame), table.title


def test_the_report(case, study):
    analysis, _, shared, result = case
    report = scorelens.report(study, sections=[analysis.section], **shared)
    page, frames = html.unescape(report.to_html()), list(map(to_csv, report.tables.values()))
    assert [sentence for sentence in result.findings if sentence not in report.findings or sentence not in page] == []
    assert [note for note in result.notes if anonymous(note) not in page] == []
    public = (table for exhibit in exhibits(result) if not exhibit.names_samples for table in exhibit.tables)
    assert [table.title for table in public if to_csv(table.anonymous().frame) not in frames] == []


def test_every_tab_draws_with_its_panel_and_its_tables_download(pages):
    for name, page in PAGES.items():
        for tab in page.tabs.keys() - {"regions", "plan"}:
            settings = {f"{name}_tab": tab, "bootstrap": 0, "fmr": "1%", "max_fnmr": "50%"}
            content = pages.content(name, **settings)
            assert not [own for own in content.with_("className") if own["className"] == "problem"], (name, tab)
            assert content.tables
            assert pages.panel(name, **settings).value("partition") == "*"
