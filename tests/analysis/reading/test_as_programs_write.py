"""Files as pandas, NumPy and R write them by default, and names that mislead."""

import numpy as np
import pandas as pd
import pytest
from scorelens.analysis.reading.detect.roles import role_of
from scorelens.analysis.reading.formats.folder import Folder

import scorelens
from scorelens import InputError

RANDOM = np.random.default_rng(0)
LABELS = np.arange(30) // 3
IDS = [f"s{label}_{number}" for number, label in enumerate(LABELS)]
VECTORS = RANDOM.normal(size=(10, 64))[LABELS] + RANDOM.normal(size=(30, 64)) / 3
SQUARE = RANDOM.random((6, 6)) + 2 * np.eye(6)
PAIRS = pd.DataFrame(
    [(f"p{row}", f"g{column}", SQUARE[row, column], int(row == column)) for row in range(6) for column in range(6)],
    columns=["a", "b", "score", "label"],
)
TABLE = pd.DataFrame({"image": IDS, "subject": LABELS})


def counts(*files, **options):
    found = scorelens.verify(scorelens.load(files, **options)).table.iloc[0]
    return found.mated, found.non_mated, found.eer


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("t.csv", index=False)


@pytest.mark.parametrize(
    ("name", "write", "table"),
    [
        ("e.csv", pd.DataFrame(VECTORS, IDS).to_csv, "t.csv"),
        ("e.xlsx", pd.DataFrame(VECTORS, IDS).to_excel, "t.csv"),
        ("arcface.csv", pd.DataFrame(VECTORS).to_csv, "t.csv"),
        ("e.csv", pd.DataFrame(VECTORS).add_prefix("emb").assign(file=IDS, label=LABELS).to_csv, None),
        ("embeddings.csv", lambda path: np.savetxt(path, np.c_[VECTORS, LABELS], delimiter=","), "t.csv"),
        ("embeddings.npy", lambda path: np.save(path, np.c_[LABELS, VECTORS]), None),
        ("e.npz", lambda path: np.savez(path, features=VECTORS.T, labels=LABELS), None),
    ],
)
def test_embeddings(name, write, table):
    write(name)
    if name == "arcface.csv":  # which could as well be a matrix of 30 probes
        with pytest.raises(InputError, match="--metric cosine"):
            counts(name, covariates=table)
        return
    assert counts(name, covariates=table) == (30, 405, 0)
    assert "of 64 numbers" in " ".join(scorelens.load(name, table).notes)


def test_embeddings_with_names_and_labels_in_two_lists(write):
    np.save("embeddings.npy", VECTORS)
    tables = [write("\n".join(map(str, column)), name) for column, name in ((LABELS, "labels.txt"), (IDS, "names.txt"))]
    assert counts("embeddings.npy", covariates=tables) == (30, 405, 0)


def test_a_name_does_not_turn_scores_into_embeddings():
    pd.DataFrame(SQUARE, IDS[::5], IDS[::5]).to_csv("xvector_plda.csv")
    assert counts("xvector_plda.csv") == (6, 30, 0)
    np.save("ivector.npy", SQUARE)
    with pytest.raises(InputError, match="embeddings or scores"):
        counts("ivector.npy")
    assert counts("ivector.npy", probes="rows") == (6, 30, 0)


def test_vectors_beside_a_matrix_are_used_or_asked_about():
    order = np.arange(6)[::-1]
    np.savez("known.npz", scores=SQUARE[order], q_labels=order, g_labels=np.arange(6))
    assert counts("known.npz") == (6, 30, 0)
    np.savez("unknown.npz", scores=SQUARE[order], labels1=order, labels2=np.arange(6))
    with pytest.raises(InputError, match="labels1, labels2"):
        counts("unknown.npz")


NUMBERED = np.array([(row, column, SQUARE[row, column]) for row in range(6) for column in range(6)])


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("s.csv", pd.DataFrame(SQUARE, range(1, 7), [f"V{number}" for number in range(1, 7)]).to_csv),
        ("s.csv", pd.DataFrame(SQUARE, range(1001, 1007), [f"X{number}" for number in range(1001, 1007)]).to_csv),
        ("s.csv", lambda path: pd.DataFrame(NUMBERED).astype({0: int, 1: int}).to_csv(path, index=False)),
        ("s.txt", lambda path: np.savetxt(path, NUMBERED)),
        ("s.npy", lambda path: np.save(path, PAIRS[["label", "score"]].to_numpy())),
        ("s.npz", lambda path: np.savez(path, y_true=PAIRS.label, y_score=PAIRS.score)),
        ("s.txt", lambda path: PAIRS[["a", "b", "label", "score"]].to_csv(path, sep=" ", header=False, index=False)),
        ("s.csv", PAIRS.rename(columns={"a": "img1", "b": "img2"}).assign(camera="x").to_csv),
        ("s.csv", PAIRS.rename(columns={"a": "source", "b": "target"}).to_csv),
    ],
)
def test_scores(name, write):
    write(name)
    assert counts(name) == (6, 30, 0)
    assert scorelens.load(name).has_ids == (name[-3:] not in ("npy", "npz"))


@pytest.mark.parametrize(
    "write",
    [
        lambda scores, path: scores.to_csv(path),
        lambda scores, path: scores.to_csv(path, index=False),
        lambda scores, path: np.savetxt(path, [scores]),
    ],
)
def test_mated_and_non_mated_series(write):
    for label, name in enumerate(("impostor.csv", "genuine.csv")):
        write(pd.Series(PAIRS.score[PAIRS.label == label].to_numpy()), name)
    assert counts("genuine.csv", "impostor.csv") == (6, 30, 0)


def test_a_column_of_decisions_is_not_taken_for_the_truth(write):
    pd.DataFrame(NUMBERED, columns=["probe", "gallery", "score"]).assign(match=NUMBERED[:, 2] > 0.4).to_csv(
        "s.csv", index=False
    )
    with pytest.raises(InputError, match="matcher's decisions"):
        counts("s.csv")
    assert counts(write('[[scores]]\nfile = "s.csv"\nlabel_column = "(none)"', "study.toml")) == (6, 30, 0)
    with pytest.raises(InputError, match="both the probe and the gallery"):
        counts(write('[[scores]]\nfile = "s.csv"\nprobe_column = "gallery"\ngallery_column = 2', "study.toml"))


def test_wide_candidates_keep_their_direction(write):
    assert (
        scorelens.load(write(",probe,candidate_1,distance_1,candidate_2,distance_2\n0,p,a,0.1,b,0.9\n"))
        .scores[0]
        .distance
    )


@pytest.mark.parametrize(
    "more", [{"glasses": "yes"}, {"gender": 1}, {"quality_score": 0.5}, {"model": "a", "test": "b", "age": 3}]
)
def test_narrow_tables_are_proposed_as_covariates(tmp_path, more):
    TABLE.assign(**more).to_csv("t.csv", index=False)
    assert role_of("t.csv", Folder(tmp_path, tmp_path)) == "covariates"


def test_conditions_as_people_mean_them(write):
    table = 'id,taken,city\n0,2024-01-01 09:00,"Paris, FR"\n1,2024-01-02 10:30,"Paris, FR"\n2,2024-01-03 08:00,Rome\n'
    study = scorelens.load(write("9,1,2\n2,8,1\n1,3,7\n"), write(table, "days.csv"))
    assert [
        len(scorelens.subset(study, where).subjects)
        for where in ("taken<=2024-01-02", "taken=2024-01-03", "city=Paris, FR")
    ] == [2, 1, 2]
