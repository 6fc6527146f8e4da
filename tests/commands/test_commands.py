"""The commands, and what figures and tables do with users' text."""

import json
import subprocess
import sys

import pandas as pd
import pytest
from scorelens.components.plotting import CONFIG
from scorelens.components.tables import to_csv

import scorelens

HOSTILE = "=<a href='x'>$y$%{z}"


@pytest.fixture
def study(examples):
    return [examples / "matrix.csv", "--covariates", examples / "samples.csv"]


@pytest.mark.parametrize("name", ["inspect", "verify", "identify", "predict", "meta"])
def test_a_command_prints_what_its_python_call_gives(command, study, name):
    result = getattr(scorelens, name)(scorelens.load(study[0], study[2]))
    assert command(name, *study, "--json") == json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert "matrix" in command(name, *study)
    assert result.figure().data


def test_the_model_command(command, study):
    formula = "verified ~ same_glasses + gender + (1|subject)"
    printed = command(
        "model",
        *study,
        "--formula",
        formula,
        "--fmr",
        0.01,
        "--means",
        "same_glasses",
        "--by",
        "gender",
        "--bootstrap",
        60,
        "--seed",
        4,
        "--json",
    )
    fit = scorelens.fit_glmm(formula, scorelens.mated_pairs(scorelens.load(study[0], study[2]), 0.01))
    assert printed["fit"] == fit.to_dict()
    assert printed["means"] == {"same_glasses": fit.means("same_glasses", "gender", bootstrap=60, seed=4).to_dict()}
    assert "Verification rates of a typical subject" in command("model", *study, "--bootstrap", 0)


def test_out_files(command, study, tmp_path):
    for suffix in ("json", "csv", "html"):
        command("verify", *study, "--fmr", 0.01, "--fmr", 0.1, "--out", tmp_path / f"rates.{suffix}")
    assert json.loads((tmp_path / "rates.json").read_text())["algorithms"][0]["mated"] == 240
    assert pd.read_csv(tmp_path / "rates.csv").fmr_target.tolist() == [0.01, 0.1]
    assert '"showSendToCloud": false' in (tmp_path / "rates.html").read_text()
    assert CONFIG["showSendToCloud"] is False


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["model", "--formula", "verified ~ height"], "no column 'height'"),
        (["model", "--formula", "verified ~ exec('1')"], "never run as code"),
        (["model", "--fmr", 0.99], "constant"),
        (["model", "--method", "guess"], "no method 'guess'"),
        (["model", "--bootstrap", -1], "resamples"),
        (["verify", "--algorithm", "other"], "no algorithm 'other'"),
        (["verify", "--out", "rates.xyz"], "--out takes"),
        (["meta", "--tail", 1], "at least 3"),
    ],
)
def test_bad_input_gives_one_message(command, study, arguments, message):
    error = command(*arguments, *study, status=2)
    assert message in error
    assert error.count("\n") == 1


def test_nothing_of_the_users_is_overwritten(command, study, write, tmp_path):
    assert "is an input" in command("verify", *study, "--out", study[0], status=2)
    write("mine", "images.csv")
    assert "would overwrite" in command("demo", tmp_path, status=2)


def test_a_file_that_a_study_toml_names_is_not_overwritten(command, write):
    scores, spec = write("9,1\n2,8\n"), write('[[scores]]\nfile = "scores.csv"', "study.toml")
    assert "is an input" in command("inspect", spec, "--out", scores, status=2)
    assert scores.read_text() == "9,1\n2,8\n"


def test_the_server_does_not_start_open(command, tmp_path):
    assert "needs a login" in command("--host", "0.0.0.0", "--workspace", tmp_path, status=2)


def test_help_imports_nothing_heavy(examples):
    script = "import sys, scorelens.commands.main; print({'numpy', 'pandas', 'dash'} & set(sys.modules))"
    assert (
        subprocess.run(
            [sys.executable, "-c", script], cwd=examples.parent.parent, capture_output=True, text=True
        ).stdout
        == "set()\n"
    )


def test_users_text_stays_text(examples, write, command):
    samples = write((examples / "samples.csv").read_text().replace("female", f"{HOSTILE}\x1b[2J"), "samples.csv")
    scores = write((examples / "matrix.csv").read_bytes(), f"{HOSTILE}.csv")
    study = scorelens.load(scores, samples)
    means = scorelens.fit_glmm("verified ~ gender", scorelens.mated_pairs(study)).means("gender", bootstrap=0)
    for result in (
        means,
        scorelens.verify(study),
        scorelens.identify(study),
        scorelens.meta(study),
        scorelens.inspect(study),
    ):
        drawn = json.dumps(json.loads(result.figure().to_json()))
        assert "&lt;a href" in drawn
        assert not any(part in drawn for part in ("<a ", "$y$", "%{z}"))
    assert to_csv(means.table).splitlines()[1].startswith(b"'=<a")
    assert "\x1b" not in command("inspect", scores, "--covariates", samples)


def test_the_accuracy_commands(command, examples):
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


def test_the_proposed_model_suits_an_algorithm_with_other_pairs(command, examples, write):
    matrix, samples = (
        pd.read_csv(examples / "matrix.csv", index_col=0),
        pd.read_csv(examples / "samples.csv", index_col=0),
    )
    women = write(matrix[samples.gender[matrix.index] == "female"].to_csv(), "women.csv")
    files = (examples / "matrix.csv", women, "--covariates", examples / "samples.csv")
    assert (
        "gender" not in command("model", *files, "--algorithm", "women", "--bootstrap", 0, "--json")["fit"]["formula"]
    )
