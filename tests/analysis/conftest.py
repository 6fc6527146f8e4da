import json

import numpy as np
import pandas as pd
import pytest
from scorelens.analysis.study import scores as scores_module

import scorelens

SIZE = 300


@pytest.fixture(scope="session")
def every_pair():
    def tables(seed=0, symmetric=False):
        """Every pair of 24 subjects' samples as a table, and a table of those samples."""
        random = np.random.default_rng(seed)
        samples = pd.DataFrame({"id": [f"i{number:02}" for number in range(96)], "subject": np.arange(96) // 4})
        samples = samples.assign(
            sex=np.where(samples.subject % 2, "f", "m"), pose=random.choice(["a", "b"], 96), focus=random.random(96)
        )
        sides = (samples, samples) if symmetric else (samples[samples.index % 4 > 0], samples[samples.index % 4 == 0])
        pairs = sides[0].merge(sides[1], how="cross", suffixes=("", "_g"))
        pairs = pairs[pairs.id < pairs.id_g] if symmetric else pairs
        pairs["mated"] = pairs.subject == pairs.subject_g
        pairs["score"] = (
            random.normal(size=len(pairs))
            + pairs.mated * (1 + 3 * np.minimum(pairs.focus, pairs.focus_g))
            + 0.4 * (pairs.subject < 6)
        )
        return pairs, samples

    return tables


@pytest.fixture
def loaded(write):
    def load(samples, *forms):
        """Each form is some pairs, and "list" or "matrix"."""
        paths = []
        for name, (pairs, form) in zip("AB", forms, strict=False):
            listed = pairs[["id", "id_g", "score"]].set_axis(["probe", "gallery", "score"], axis=1)
            matrix = listed.pivot(index="probe", columns="gallery", values="score")
            if (pairs.id < pairs.id_g).all():
                matrix = matrix.reindex(index=samples.id, columns=samples.id)
            paths.append(write(listed.to_csv(index=False) if form == "list" else matrix.to_csv(), f"{name}.csv"))
        return scorelens.load(paths, write(samples.to_csv(index=False), "samples.csv"))

    return load


@pytest.fixture
def example_files(examples, write):
    """The example matrix and its table, and the matrix again as a list of all its cells."""
    matrix, samples = (
        pd.read_csv(examples / "matrix.csv", index_col=0),
        pd.read_csv(examples / "samples.csv", index_col=0),
    )
    listed = matrix.rename_axis(index="probe", columns="gallery").stack().rename("score").to_csv()
    return matrix, samples, (examples / "matrix.csv", write(listed, "matrix.csv"))


@pytest.fixture(params=[0, 1], ids=["matrix", "list"])
def study(request, example_files, examples, monkeypatch):
    """The example study in each form, read in several blocks."""
    monkeypatch.setattr(scores_module, "BLOCK_CELLS", 900)
    return scorelens.load(example_files[2][request.param], examples / "samples.csv")


@pytest.fixture
def values():
    """60 searches of 60 candidates, with the mates on the diagonal."""
    return np.random.default_rng(0).normal(size=(60, 60)) + 3 * np.eye(60)


@pytest.fixture(scope="session")
def ids():
    """Of the rows and the columns of `matrices`."""
    return np.array([f"s{number}" for number in range(SIZE)], object)


@pytest.fixture(scope="session")
def matrices():
    def draw(seed=0, lifts=(3.3, 3.0)):
        """One for each algorithm, with the mates lifted on the diagonal."""
        random = np.random.default_rng(seed)
        return [(random.normal(size=(SIZE, SIZE)) + lift * np.eye(SIZE)).round(1) for lift in lifts]

    return draw


@pytest.fixture(scope="session")
def study_of(ids):
    def assemble(each, probes=ids, orders=None):
        orders = orders or [np.arange(SIZE)] * len(each)
        frames = [
            pd.DataFrame(values[:, order], probes, ids[order]) for values, order in zip(each, orders, strict=True)
        ]
        return scorelens.load(dict(zip("ABC", frames, strict=False)), probes="rows")

    return assemble


@pytest.fixture(scope="session")
def rank_one():
    def correct(study):
        return scorelens.identify(study).table.rank1_correct.tolist()

    return correct


@pytest.fixture(scope="module")
def expected(reference):
    """Values for the real data that were computed apart from the product."""
    return json.loads((reference / "data/expected.json").read_text())


@pytest.fixture(scope="module")
def bssr1(reference):
    return scorelens.load(
        [reference / "data/bssr1" / name for name in ("face-C.csv", "finger-left.csv")], probes="columns"
    )
