import hashlib
import json
import re
import shutil
import tomllib
import zipfile
from html import escape

import pandas as pd
import pytest

import scorelens
from scorelens import InputError


def test_the_zip_and_the_inputs_repeat_every_number(command, examples, tmp_path):
    files = (examples / "matrix.csv", examples / "pairs.csv", "--covariates", examples / "samples.csv")
    command(
        "report",
        *files,
        "--fmr",
        0.01,
        "--bootstrap",
        60,
        "--seed",
        7,
        "--where",
        "focus>0.2",
        "--out",
        tmp_path / "first.zip",
    )
    with zipfile.ZipFile(tmp_path / "first.zip") as first:
        first.extractall(elsewhere := tmp_path / "elsewhere")
        shutil.copytree(examples, elsewhere, dirs_exist_ok=True)
        command("report", elsewhere / "study.toml", "--out", tmp_path / "second.zip")
        with zipfile.ZipFile(tmp_path / "second.zip") as second:
            tables = [name for name in first.namelist() if name.endswith(".csv")]
            assert len(tables) > 15
            assert all(first.read(name) == second.read(name) for name in (*tables, "findings.json", "study.toml"))
    points = pd.read_csv(next(elsewhere.glob("tables/*operating-points.csv")))
    direct = command("verify", elsewhere / "study.toml", "--fmr", 0.01, "--bootstrap", 60, "--seed", 7, "--json")[
        "algorithms"
    ][0]["operating_points"][0]
    assert points[["fnmr_lower", "fnmr_upper"]].iloc[0].tolist() == pytest.approx(direct["fnmr_interval"])
    html = (elsewhere / "report.html").read_text()
    assert hashlib.sha256((examples / "samples.csv").read_bytes()).hexdigest() in html
    assert "seed = 7" in html
    assert re.search(r"fit to its best \d+ scores", html)
    assert "Group differences: matrix" in html
    assert str(examples) not in html
    assert "S01_" not in html


def test_what_a_study_cannot_support_is_left_out_with_the_reason(write):
    found = scorelens.report(scorelens.load(write("1 0.9\n1 0.8\n-1 0.1\n-1 0.85\n")))
    assert [chapter.title for chapter in found.chapters] == ["The data", "Accuracy"]
    assert "without ids" in found.left_out["Failure prediction"]
    assert "There are no intervals" in found.to_html()


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"formula": "verified ~ gendre"}, "gender"), ({"fmr": 2}, "fraction"), ({"sections": ["x"]}, "sections")],
)
def test_a_wrong_setting_is_an_error(examples, settings, message):
    with pytest.raises(InputError, match=message):
        scorelens.report(
            scorelens.load(examples / "matrix.csv", examples / "samples.csv"),
            **{"replicates": 0, "resamples": 0} | settings,
        )


def test_limits_put_the_verdict_first_and_the_authors_words_stay_text(command, examples, tmp_path):
    words = {"lab": "<b>Lab</b> & Co", "system": "{{ 7 * 7 }}", "conclusions": "Fit.\n<script>alert(1)</script>"}
    files = (examples / "matrix.csv", "--covariates", examples / "samples.csv")
    limits = ("--max-fmr", "1%", "--max-fnmr", "5%", "--by", "gender")
    options = [f"--{name}={text}" for name, text in words.items()]
    command("report", *files, *limits, *options, "--section", "data", "--out", tmp_path / "report.zip")
    with zipfile.ZipFile(tmp_path / "report.zip") as archive:
        page, stored = archive.read("report.html").decode(), tomllib.loads(archive.read("study.toml").decode())
        written = json.loads(archive.read("findings.json"))
    assert words.items() <= stored["report"].items() & written.items()
    assert (written["verdict"], written["findings"][0]["section"]) == ("fail", "Requirements")
    in_order = [
        *(escape(words[name]) for name in ("system", "lab")),
        "Fail (",
        escape(words["conclusions"]),
        "Signature",
    ]
    places = [page.index(text) for text in (*in_order, "<h2>Findings")]
    assert places == sorted(places)
    assert "<script>alert" not in page


def test_a_report_that_is_asked_for_a_verdict_is_not_written_without_one(write):
    with pytest.raises(InputError, match="A verdict needs"):
        scorelens.report(scorelens.load(write("1 0.9\n1 0.8\n-1 0.1\n-1 0.85\n")), max_fmr=0.1)


def test_another_chapters_target_does_not_move_the_verdicts_threshold():
    study, limits = scorelens.load_example(), {"max_fmr": 0.01, "max_fnmr": 0.4}
    assert (
        scorelens.report(study, sections="data", fmr=0.1, **limits).findings[0]
        == scorelens.check(study, **limits).findings[0]
    )
    assert "for an FMR of 10%" in scorelens.report(study, sections="data", fmr=0.1, max_fnmr=0.4).findings[0]
