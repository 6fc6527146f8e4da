import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scorelens.analysis.study import embeddings

import scorelens
from scorelens import InputError

SUBJECTS = np.repeat(list("abcdef"), 3)
IDS = np.array([f"{subject}_{number}" for number, subject in enumerate(SUBJECTS)])
VECTORS = (
    np.random.default_rng(0).normal(size=(6, 16)).repeat(3, axis=0) + np.random.default_rng(1).normal(size=(18, 16)) / 2
)
FRAME = pd.DataFrame(VECTORS).add_prefix("emb_")
TABLE = pd.DataFrame({"image": IDS, "subject": SUBJECTS})
ARK = "".join(f"{name}  [ {' '.join(map(str, row))} ]\n" for name, row in zip(IDS, VECTORS, strict=True))

WRITERS = {
    "e.npz": lambda path: np.savez(path, X=VECTORS, ids=IDS),
    "labelled.npz": lambda path: np.savez(path, features=VECTORS, labels=SUBJECTS),
    "embeddings.npy": lambda path: np.save(path, VECTORS),
    "e.csv": lambda path: pd.concat([TABLE.assign(age=range(18)), FRAME], axis=1).to_csv(path, index=False),
    "e.parquet": lambda path: TABLE.assign(vector=list(VECTORS)).to_parquet(path),
    "e.ark": lambda path: path.write_text(ARK),
}


@pytest.mark.parametrize("metric", [None, "euclidean"])
@pytest.mark.parametrize("name", WRITERS)
def test_all_against_all(tmp_path, write, monkeypatch, name, metric):
    monkeypatch.setattr(embeddings, "PRODUCT_ROWS", 5)
    WRITERS[name](tmp_path / name)
    table = None if name in ("labelled.npz", "e.csv", "e.parquet") else write(TABLE.to_csv(index=False), "t.csv")
    (scores,) = scorelens.load(tmp_path / name, table, metric=metric).scores
    wanted = cdist(VECTORS, VECTORS) if metric else 1 - cdist(VECTORS, VECTORS, "cosine")
    np.testing.assert_allclose(np.triu(scores.values, 1), np.triu(wanted, 1), atol=1e-12)
    assert (scores.cells.mated, scores.cells.non_mated, scores.distance) == (18, 135, bool(metric))


def test_probes_against_a_gallery(tmp_path):
    np.savez(tmp_path / "gallery_a.npz", embeddings=VECTORS[::3], ids=IDS[::3])
    np.savez(tmp_path / "probe_a.npz", embeddings=VECTORS[1::3], ids=IDS[1::3])
    np.savez(
        tmp_path / "both.npz",
        query_feats=VECTORS[1::3],
        query_ids=IDS[1::3],
        gallery_feats=VECTORS[::3],
        gallery_ids=IDS[::3],
    )
    for files in ([tmp_path / "gallery_a.npz", tmp_path / "probe_a.npz"], tmp_path / "both.npz"):
        (scores,) = scorelens.load(files, subject_pattern="(.)_").scores
        np.testing.assert_allclose(scores.values, 1 - cdist(VECTORS[1::3], VECTORS[::3], "cosine"))
        assert (scores.probes.ids.tolist(), scores.cells.mated) == (IDS[1::3].tolist(), 6)


def test_a_key_has_only_its_trials_scored(tmp_path, write):
    vectors = np.random.default_rng(0).normal(size=(200_000, 4)).astype(np.float32)
    np.savez(tmp_path / "e.npz", embeddings=vectors, ids=np.char.add("u", np.arange(200_000).astype(str)))
    with pytest.raises(InputError, match=r"160\.0 GB, and the limit is 40\.0 GB"):
        scorelens.load(tmp_path / "e.npz")
    (scores,) = scorelens.load(
        tmp_path / "e.npz", labels=write("1 u0 u1\n0 u0 u199999\n", "key"), metric="euclidean"
    ).scores
    np.testing.assert_allclose(scores.values, cdist(vectors[:1], vectors[[1, -1]])[0], rtol=1e-6)


def test_an_empty_vector_fails_only_its_own_comparisons(tmp_path):
    vectors = VECTORS.copy()
    vectors[0], vectors[17, 3] = 0, np.nan
    np.savez(tmp_path / "e.npz", embeddings=vectors, labels=SUBJECTS)
    found = scorelens.inspect(scorelens.load(tmp_path / "e.npz")).table.iloc[0]
    assert (found.failed_mated, found.failed_non_mated, found.mirrors) == (4, 29, 153)


@pytest.mark.parametrize("save", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet])
def test_named_features_are_compared_by_their_names(tmp_path, save):
    table = pd.concat([TABLE, FRAME], axis=1)
    save(table[1::3], tmp_path / "probes", index=False)
    save(table[::3].sort_index(axis=1), tmp_path / "gallery", index=False)  # emb_0, emb_1, emb_10
    (scores,) = scorelens.load([tmp_path / "probes", tmp_path / "gallery"]).scores
    np.testing.assert_allclose(scores.values, 1 - cdist(VECTORS[1::3], VECTORS[::3], "cosine"))


@pytest.mark.parametrize("save", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet])
def test_features_that_are_named_in_another_order_give_the_same_scores(tmp_path, save):
    table = pd.concat([TABLE, FRAME], axis=1)
    save(table[1::3], tmp_path / "probes", index=False)
    table[::3].to_csv(tmp_path / "gallery", index=False)
    (scores,) = scorelens.load([tmp_path / "probes", tmp_path / "gallery"], feature_columns=FRAME.columns[::-1]).scores
    np.testing.assert_allclose(scores.values, 1 - cdist(VECTORS[1::3], VECTORS[::3], "cosine"))


def test_some_of_the_samples_that_stand_in_columns():
    (scores,) = scorelens.load(VECTORS.T, probes="columns", feature_columns="1-4").scores
    np.testing.assert_allclose(scores.values, 1 - cdist(VECTORS[:4], VECTORS[:4], "cosine"))
