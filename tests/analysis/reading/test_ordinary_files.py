"""Small synthetic files that are easily misread, each with the right answer."""

import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import scorelens
from scorelens import InputError

pytestmark = pytest.mark.usefixtures("converted_here")

INPUTS = Path(__file__).with_name("inputs")
FIRST_PART = "--subject-pattern ^([^_]+)_"


@pytest.fixture
def run(command, monkeypatch):
    def in_folder(folder, line, status=0):
        monkeypatch.chdir(INPUTS / folder)
        return command(*shlex.split(line), "--json", status=status)

    return in_folder


def point(found):
    return found["algorithms"][0]["operating_points"][0]


@pytest.mark.parametrize(
    ("folder", "files", "counts", "eers"),
    [
        ("numeric-ids", "embeddings.npy --covariates num_ids.txt --covariates num_subjects.csv", None, [7.33]),
        ("numeric-ids", "embeddings.npy --covariates num_subjects.csv --covariates num_ids.txt", None, [7.33]),
        ("normalised", f"z.csv {FIRST_PART}", None, [27.53]),
        ("features", "two_families.csv --metric euclidean", (3, 12), [0]),
        ("features", "features.csv --metric euclidean", (3, 12), [0]),
        ("features", "reps.csv --metric cosine --covariates labels.csv", (3, 12), [0]),
        ("parquet-index", "matrix.parquet", (6, 30), [0]),
        ("matlab-labels", "sparse_mask.mat", (6, 30), [0]),
        ("matlab-labels", "sparse_mask.mat::scores --labels sparse_mask.mat::mask", (6, 30), [0]),
        ("matlab-labels", "structarr.mat", (6, 30), [0]),
        ("commented-row", "bob_small.txt", (2, 2), [0]),
        ("tables", f"list_with_boxes.parquet {FIRST_PART}", (6, 30), [0]),
        ("other-columns", "model.csv", (4, 4), [25]),
        ("other-columns", "two_labels.csv --label-column ground_truth", (4, 4), [25]),
        ("other-columns", "two_scores.csv --distance", (4, 4), [25, 0]),
        ("attacks", "asv.txt", (4, 4), [25]),
        ("attacks", "asv.txt --label-column 2 --score-column 3 "
         "--mated-label target --non-mated-label nontarget --attack-label spoof", (4, 4), [25]),
        ("attacks", "sasv.csv --score-column asv_score --label-column sasv_label "
         "--mated-label 1 --non-mated-label 2 --attack-label 0", (4, 4), [25]),
        ("attacks", "cm.txt --label-column 3 --score-column 4 "
         "--mated-label bonafide --non-mated-label spoof", (4, 4), [25]),
        ("lfw", "scores.txt --labels pairs.txt", (4, 4), [25]),
        ("numpy-text", "savetxt_lab.txt", (6, 30), [0]),
        ("numpy-text", "octave.txt", (6, 30), [0]),
        ("split-log", r"match.log.0 match.log.1 --subject-pattern '^(\d+)_'", (20, 380), [5]),
        ("sre-sides", "sre_out.tsv --labels sre_key.tsv", (3, 3), [0]),
        ("tarred", "bob4.tar.gz", (6, 30), [16.67]),
        ("float-ids", "list.parquet", (6, 30), [0]),
    ],
)  # fmt: skip
def test_error_rates(run, folder, files, counts, eers):
    algorithms = run(folder, f"verify {files} --fmr 0.2")["algorithms"]
    assert [round(100 * found["eer"], 2) for found in algorithms] == eers
    assert counts in (None, (algorithms[0]["mated"], algorithms[0]["non_mated"]))


@pytest.mark.parametrize(
    ("folder", "line", "named"),
    [
        ("normalised", "verify z.csv", "--subject-pattern"),
        ("missed-mates", f"identify top.csv {FIRST_PART}", "--all-mated"),
        ("tables", "verify formulas_part.xlsx", "formula in cell C2 has no saved value"),
        ("other-columns", "verify two_labels.csv", "--label-column ground_truth"),
        ("attacks", "verify sasv.csv", "--mated-label"),
        ("matlab-labels", "verify sparse_mask.mat::scores", "mask may tell its mated pairs"),
        ("trec", "identify run.txt --labels qrels.txt", "It is not clear which column"),
    ],
)
def test_questions_and_refusals(run, folder, line, named):
    assert named in run(folder, line, status=2)


def test_openbr_marks_a_failed_template_with_the_lowest_float(run):
    found = run("openbr-failures", "verify openbr_fte.mtx --diagonal mated --fmr 0.05 --failures drop")
    assert (round(found["algorithms"][0]["eer"], 4), round(found["algorithms"][0]["d_prime"], 3)) == (0.0083, 4.051)
    assert "-3.4e+38 was taken as a failed comparison" in " ".join(found["notes"])


@pytest.mark.parametrize("log", ["frvt1n.log", "frvt1n_old.log"])
def test_mates_that_no_search_returned_are_missed(run, log):
    assert run("missed-mates", f"identify {log} --covariates frvt1n_samples.csv")["algorithms"][0]["cmc"] == [0.5, 0.5]


def test_no_rank_is_given_past_the_end_of_the_lists():
    study = scorelens.load(INPUTS / "missed-mates/top.csv", subject_pattern="^([^_]+)_", all_mated=True)
    found = scorelens.identify(study)
    assert (found.table.rank1_rate[0], len(found.curves)) == (0.28, 3)
    assert found.table[["rank5_rate", "rank20_rate"]].isna().all(axis=None)


def test_a_commented_row_is_counted(run):
    assert "skipped 1 line starting with #" in " ".join(run("commented-row", "verify bob_small.txt")["notes"])
    assert run("commented-row", "verify bob_small.txt --no-comments")["algorithms"][0]["non_mated"] == 3


@pytest.mark.parametrize(
    ("table", "sites"),
    [
        ("utf8_age.csv", {"≥30": 3, "<30": 3}),
        ("utf8_age.xlsx", {"≥30": 3, "<30": 3}),
        ("merged_cov.xlsx", {"A": 3, "B": 3}),
    ],
)
def test_levels_are_as_they_were_typed(table, sites):
    study = scorelens.load(INPUTS / "tables/list.csv", INPUTS / "tables" / table)
    assert study.covariates.per_subject.site.value_counts().to_dict() == sites
    assert study.assumptions == []


@pytest.mark.parametrize("more", [[], ["--accept-equal"]])
def test_a_printed_threshold_gives_its_counts_again(command, more):
    files = [*sorted((INPUTS / "printed-threshold").iterdir()), *more]
    printed = command("verify", *files, "--fmr", "0.001").partition("Operating points")[2].splitlines()[3].split()[2]
    first, again = (
        point(command("verify", *files, *target, "--json")) for target in (["--fmr", "0.001"], ["--threshold", printed])
    )
    assert (
        (first["false_matches"], first["false_non_matches"])
        == (again["false_matches"], again["false_non_matches"])
        == (0, 1)
    )


@pytest.mark.parametrize(("more", "errors", "said"), [("", (0, 2), "rejected"), ("--accept-equal", (1, 0), "accepted")])
def test_scores_that_equal_the_threshold(run, more, errors, said):
    found = run("integer-scores", f"verify int_scores.csv --threshold 40 {more}")
    assert (point(found)["threshold"], point(found)["false_matches"], point(found)["false_non_matches"]) == (
        40,
        *errors,
    )
    assert f"3 scores of exactly 40, the threshold, are {said}" in " ".join(found["notes"])


@pytest.mark.parametrize("name", ["same_camera.mat", "junk.mat"])
def test_a_re_identification_set_says_that_its_protocol_is_not_applied(run, name):
    assert "protocol is not applied" in " ".join(run("reid", f"identify {name}")["notes"])


def test_groups_of_a_list_without_ids(run):
    rows = run("other-columns", "groups no_ids.csv --by GENDER --threshold 0.5")["rows"]
    keys = ("group", "false_non_matches", "mated", "false_matches", "non_mated")
    assert [[row[key] for key in keys] for row in rows] == [["f", 0, 2, 1, 2], ["m", 1, 2, 0, 2]]


def test_a_rate_may_be_a_percentage(run):
    assert run("lfw", "verify scores.txt --labels pairs.txt --fmr 25%") == run(
        "lfw", "verify scores.txt --labels pairs.txt --fmr 0.25"
    )


SAMPLES = pd.DataFrame({"id": [f"L{number // 2:03}_{'pg'[number % 2]}" for number in range(12)]})
SAMPLES["subject"] = SAMPLES.id.str[:4]
MATRIX = pd.DataFrame(
    np.random.default_rng(0).normal(size=(6, 6)) + 5 * np.eye(6), SAMPLES.id[::2].tolist(), SAMPLES.id[1::2].tolist()
)
PAIRS = MATRIX.rename_axis(index="probe", columns="gallery").stack().rename("score").reset_index()


def test_na_is_missing_unless_the_user_says_otherwise():
    table = SAMPLES.assign(region=pd.Categorical(np.repeat(["EU", "NA", "AS"], 4)))
    assumed, told = (scorelens.load(PAIRS, table, missing=missing) for missing in (None, ""))
    assert [study.covariates.per_subject.region.nunique() for study in (assumed, told)] == [2, 3]
    assert "'NA' under 'region' was taken as missing. Overrule with --missing" in assumed.assumptions[0]
    assert told.assumptions == []


def test_another_encoding_is_stated(write):
    table = write(SAMPLES.assign(city=np.repeat(["Москва", "Казань"], 6)).to_csv(index=False).encode("cp1251"), "t.csv")
    assert "read as Windows-1252. Overrule with --encoding" in scorelens.load(PAIRS, table).assumptions[0]
    told = scorelens.load(write(PAIRS.assign(note="≥").to_csv()), table, encoding="windows-1251")
    assert (set(told.covariates.per_subject.city), set(told.scores[0].covariates.note)) == ({"Москва", "Казань"}, {"≥"})
    assert told.assumptions == []


def test_good_and_bad_are_partitions(write):
    study = scorelens.load([write(MATRIX.to_csv(), f"v_{name}.csv") for name in ("bad", "good")], SAMPLES)
    assert (study.algorithms, study.partitions) == (["v"], ["Good", "Bad"])


def test_probable_slips_are_named():
    table = SAMPLES.assign(gender=np.repeat(["male", "female"], 6))
    table.loc[10, "subject"], table.loc[2, "gender"] = "l005", "male."
    notes = " ".join(scorelens.verify(scorelens.load(PAIRS, table)).notes)
    assert "'L005' and 'l005'" in notes
    assert "'male.' of L001_p" in notes


def test_scores_given_as_covariates_are_asked_about():
    with pytest.raises(InputError, match="looks like a matrix of scores"):
        scorelens.load(MATRIX, [SAMPLES, MATRIX + 1])


def test_the_unicode_minus_and_a_mask_of_truth_values(write):
    mask = write(pd.DataFrame(np.eye(6, dtype=bool), MATRIX.index, MATRIX.columns)[::-1].to_csv(), "mask.csv")
    (scores,) = scorelens.load(write(MATRIX.to_csv().replace("-", "−")), labels=mask).scores
    np.testing.assert_array_equal(scores.values, MATRIX)
    np.testing.assert_array_equal(scores.mated.scores, np.diag(MATRIX))


def test_a_search_asks_where_a_failed_probe_is_a_column(command, reference):
    face, finger = (reference / "data/bssr1" / name for name in ("face-C.csv", "finger-left.csv"))
    assert "--probes rows or --probes columns" in command("identify", face, status=2)
    assert command("identify", face, "--probes", "columns", "--json")["algorithms"][0]["rank1_correct"] == 461
    for line in (["verify", face], ["identify", finger]):
        assert "the probes were taken to be the rows" in " ".join(command(*line, "--json")["notes"])
