"""Real files of each format, through the command line."""

import re
import shutil

import numpy as np
import pytest


@pytest.fixture
def run(reference, command, monkeypatch):
    monkeypatch.chdir(reference / "data/formats")
    return lambda line, **options: command(*line.split(), "--json", **options)


def first(found):
    return found["algorithms"][0]


@pytest.mark.parametrize("files", ["bee/scores.mtx --labels bee/scores.mask", "bob/scores-cmc-4col.txt"])
def test_the_same_searches_in_bee_and_bob(run, files):
    found = first(run(f"identify {files}"))
    assert (found["probes"], found["cmc"][:5], len(found["cmc"])) == (100, [0.76, 0.89, 0.96, 0.98, 1.0], 20)


@pytest.mark.parametrize(
    ("files", "counts"),
    [
        ("bob/dev-4col.txt", (390, 520)),
        ("bob/dev-5col.txt", (390, 520)),
        ("bob/measure-2col-dev-1.txt", (479, 521)),
        ("bob/vuln-scores-dev.csv", (5000, 5000)),
        ("bob/scores-nonorm-dev --distance", (100, 1900)),
        ("pyeer/exp1_true.txt pyeer/exp1_false.txt", (2793, 4950)),
        ("../voxceleb/resnetse34v2_H-eval_scores.csv.gz", (275_488, 275_406)),
    ],
)
def test_counts(run, files, counts):
    found = first(run(f"verify {files}"))
    assert (found["mated"], found["non_mated"]) == counts


def test_bob(run):
    assert "--distance" in run("verify bob/scores-nonorm-dev", status=2)
    assert first(run("identify bob/scores-nonorm-openset-dev --distance"))["without_mate"] == 50
    assert "not a search" in run("identify bob/dev-4col.txt", status=2)


def test_kaldi(run):
    files = "kaldi/libri_test_f.scores --labels kaldi/libri_test_f.trials"
    found = first(run(f"verify {files} --fmr 0.01 --fmr 0.001"))
    assert (found["mated"], found["non_mated"], round(found["eer"], 5)) == (548, 11_196, 0.07664)
    points = [
        (point["threshold"], point["false_matches"], point["false_non_matches"]) for point in found["operating_points"]
    ]
    assert points == [(-121.8895, 111, 47), (-97.40283, 11, 55)]
    assert [round(first(run(f"verify {files} --prior {prior}"))["min_dcf"], 4) for prior in (0.01, 0.001)] == [
        0.1326,
        0.1515,
    ]
    found = run(f"inspect {files} --covariates kaldi/libri_test_f.spk2gender --covariates kaldi/libri_test_f.utt2dur")
    assert [(row["name"], row["describes"]) for row in found["covariates"]] == [
        ("gender", "subject"),
        ("dur", "sample"),
    ]
    assert (found["scores"][0]["probes"], found["scores"][0]["gallery"]) == (734, 16)


def test_pyeer(run):
    assert round(first(run("verify pyeer/exp1_false.txt pyeer/exp1_true.txt"))["eer"], 3) == 0.081
    found = first(run("identify pyeer/cmc_scores.txt --labels pyeer/cmc_true_pairs.txt"))
    assert (found["probes"], len(found["cmc"]), found["rank1_correct"]) == (85, 257, 21)


def test_matlab(run):
    assert first(run("identify matlab/v5_iris_matchscore.mat --distance"))["rank1_correct"] == 91
    (found,) = run("inspect matlab/v5_scoreCombined.mat")["scores"]
    assert found["failed_mated"] + found["failed_non_mated"] == 7
    (found,) = run("show matlab/v73_mat73_testfile1.mat::data/arr_two_three")["files"]
    assert found["first_rows"] == [["1", "2"], ["3", "4"], ["5", "6"]]


def test_signature_sets(run):
    assert [file["rows"] for file in run("show sigsets/dup2.xml sigsets/FRGC-4_query.xml")["files"]] == [234, 8014]


def test_bee_matrices_for_the_real_gbu_signature_sets(reference, made, command):
    folder = shutil.copytree(reference / "data/gbu", made.folder / "gbu", copy_function=shutil.copyfile)
    folder.chmod(0o700)
    spec = ""
    for partition in ("Good", "Bad", "Ugly"):
        target, query = (folder / f"GBU_{partition}_{side}.xml" for side in ("Target", "Query"))
        gallery, probes = (
            np.array(re.findall(r'signature name="(\w+)"', path.read_text())) for path in (target, query)
        )
        scores = np.random.default_rng(0).random((1085, 1085)) + (probes[:, None] == gallery)
        head = f"S2\n{target.name}\n{query.name}\nMF 1085 1085 xV4\x12\n".encode()
        (folder / f"{partition}.mtx").write_bytes(head + scores.astype("<f4").tobytes())
        spec += f'[[scores]]\nfile = "{partition}.mtx"\nalgorithm = "A"\npartition = "{partition}"\n'
    (folder / "study.toml").write_text(spec)
    for study in (folder / "study.toml", shutil.make_archive(made.folder / "gbu", "zip", folder)):
        found = command("inspect", study, "--json")
        assert [(row["partition"], row["mated"]) for row in found["scores"]] == [
            ("Good", 3297),
            ("Bad", 3297),
            ("Ugly", 3297),
        ]
        assert (found["subjects"], first(command("verify", study, "--json"))["eer"]) == (437, 0)
