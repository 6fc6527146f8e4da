"""A random study, and a writer for each format that owes nothing to the readers."""

import gzip
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
from scorelens.analysis.reading.formats import converter, converting, limits

import scorelens


@dataclass
class Made:
    folder: Path
    scores: np.ndarray
    probes: pd.DataFrame
    gallery: pd.DataFrame

    @classmethod
    def at_random(cls, folder, seed):
        random = np.random.default_rng(seed)
        subjects = [f"s{number:02}" for number in range(random.integers(6, 12))]

        def side(letter, counts):
            owners = random.permutation(np.repeat(subjects, counts))
            ids = [f"{owner}_{letter}{number}" for number, owner in enumerate(owners)]
            return pd.DataFrame({"image": ids, "subject": owners, "focus": random.random(len(ids)).round(4)})

        probes, gallery = side("p", random.integers(2, 4, len(subjects))), side("g", 1)
        made = cls(folder, None, probes, gallery)
        # Multiples of 1/64 survive float32 and text alike.
        made.scores = random.integers(-200, 200, made.mated.shape) / 64 + 5 * made.mated + 1 / 128
        made.scores[random.integers(len(probes)), random.integers(1, len(gallery))] = np.nan
        return made

    @property
    def mated(self):
        return self.probes.subject.to_numpy()[:, None] == self.gallery.subject.to_numpy()

    @property
    def frame(self):
        return pd.DataFrame(self.scores, self.probes.image.tolist(), self.gallery.image.tolist())

    @property
    def pairs(self):
        probes, gallery = (
            side.reset_index(drop=True)
            for side in (
                self.probes.loc[self.probes.index.repeat(len(self.gallery))],
                pd.concat([self.gallery] * len(self.probes)),
            )
        )
        columns = {"probe": probes.image, "gallery": gallery.image, "score": self.scores.ravel()}
        return pd.DataFrame(
            {**columns, "real": probes.subject, "claimed": gallery.subject, "label": self.mated.ravel().astype(int)}
        )

    def write(self, name, how):
        how(self.folder / name)
        return self.folder / name

    def text(self, name, frame, **options):
        return self.write(name, lambda path: frame.to_csv(path, **{"index": False, "na_rep": "nan", **options}))

    def bare(self, name, frame):
        return self.text(name, frame, sep=" ", header=False)

    def samples(self):
        return {"covariates": self.text("samples.csv", pd.concat([self.gallery, self.probes]))}

    def sides(self):
        return {"covariates": [self.text("gallery.csv", self.gallery), self.text("probes.csv", self.probes)]}

    def bee(self, name, values, order="<"):
        cell, dtype = ("B", "u1") if values.dtype == np.uint8 else ("F", f"{order}f4")
        head = f"S2\nsets/target.xml\nsets/query.xml\nM{cell} {len(values)} {values.shape[1]} ".encode()
        content = head + np.array(0x12345678, f"{order}u4").tobytes() + b"\n" + values.astype(dtype).tobytes()
        return self.write(name, lambda path: path.write_bytes(content))

    def signature_sets(self):
        for name, side in (("query.xml", self.probes), ("target.xml", self.gallery)):
            rows = "".join(
                f'<biometric-signature name="{subject}">'
                f'<presentation name="{image}" focus="{focus}"/></biometric-signature>'
                for image, subject, focus in side.to_numpy()
            )
            (self.folder / name).write_text(f"<biometric-signature-set>{rows}</biometric-signature-set>")
        return {}

    def matlab_73(self, path):
        with h5py.File(path, "w", userblock_size=512) as file:
            file.create_dataset("S", data=self.scores.T, compression="gzip").attrs["MATLAB_class"] = np.bytes_("double")
            for name, side in (("probe_ids", self.probes), ("gallery_ids", self.gallery)):
                cells = [
                    file.create_dataset(f"#refs#/{image}", data=[[ord(letter)] for letter in image], dtype="u2")
                    for image in side.image
                ]
                for cell in cells:
                    cell.attrs["MATLAB_class"] = np.bytes_("char")
                file.create_dataset(name, data=[[cell.ref for cell in cells]], dtype=h5py.ref_dtype).attrs[
                    "MATLAB_class"
                ] = np.bytes_("cell")
        with path.open("r+b") as stream:
            stream.write(b"MATLAB 7.3 MAT-file")

    def workbook(self, path):
        with pd.ExcelWriter(path) as book:
            self.frame.to_excel(book, sheet_name="Scores", startrow=2, startcol=1)
            pd.concat([self.probes, self.gallery]).to_excel(book, sheet_name="Samples", index=False)

    def ids(self, kind):
        return {"probe_ids": self.probes.image.to_numpy(kind), "gallery_ids": self.gallery.image.to_numpy(kind)}


def gzipped(path):
    path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
    return path.with_name(f"{path.name}.gz")


def zipped(*paths):
    with zipfile.ZipFile(paths[0].with_name("all.zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__MACOSX/._junk", b"\0\5\26\7")
        for path in paths:
            archive.write(path, f"trial/{path.name}")
    return paths[0].with_name("all.zip")


def kaldi(made):
    pairs = made.pairs.assign(label=lambda found: found.label.map({1: "target", 0: "nontarget"}))
    key = made.bare("trials", pairs[["gallery", "probe", "label"]])
    return made.bare("scores", pairs.sample(frac=1, random_state=0)[["gallery", "probe", "score"]]), {"labels": key}


def halves(made):
    parts = made.pairs.groupby("label")[["probe", "gallery", "score"]]
    return [made.text(f"a_{('impostor', 'genuine')[label]}.csv", part) for label, part in parts], {}


def frvt_11(made):
    pairs = made.pairs
    columns = {"enrollTempl": pairs.gallery, "verifTempl": pairs.probe, "simScore": pairs.score.fillna(-1)}
    return made.text(
        "match.log", pd.DataFrame({**columns, "returnCode": 7 * pairs.score.isna()}), sep=" "
    ), made.samples()


BOB_CSV = {
    "probe": "probe_template_id",
    "real": "probe_subject_id",
    "gallery": "bio_ref_template_id",
    "claimed": "bio_ref_subject_id",
}

# Each gives the score files, and the options to load them with.
WRITERS = {
    "csv": lambda m: (m.text("s.csv", m.frame, index=True), m.samples()),
    "tsv without labels": lambda m: (m.text("s.tsv", m.frame, sep="\t", header=False), m.sides()),
    "csv with counted columns": lambda m: (m.text("s.csv", pd.DataFrame(m.scores)), m.sides()),
    "aligned text": lambda m: (
        m.write("s.txt", lambda path: path.write_text(m.frame.to_string(float_format="%.7f"))),
        m.samples(),
    ),
    "savetxt": lambda m: (
        m.write("s.txt", lambda path: np.savetxt(path, m.scores, "%12.7f", header="made in a test")),
        m.sides(),
    ),
    "excel": lambda m: (m.write("s.xlsx", m.workbook), {}),
    "npy": lambda m: (m.write("s.npy", lambda path: np.save(path, np.asfortranarray(m.scores, ">f4"))), m.sides()),
    "npy gzipped and turned": lambda m: (
        gzipped(m.write("s.npy", lambda path: np.save(path, m.scores.T))),
        m.sides() | {"probes": "columns"},
    ),
    "npy with a mask": lambda m: (
        m.write("s.npy", lambda path: np.save(path, m.scores)),
        {"labels": m.write("m.npy", lambda path: np.save(path, m.mated))},
    ),
    "npz": lambda m: (m.write("s.npz", lambda path: np.savez_compressed(path, S=m.scores, **m.ids(str))), m.samples()),
    "matlab 5": lambda m: (
        m.write("s.mat", lambda path: scipy.io.savemat(path, {"S": m.scores, **m.ids(object)}, do_compression=True)),
        m.samples(),
    ),
    "matlab 7.3": lambda m: (m.write("s.mat", m.matlab_73), m.samples()),
    "parquet matrix": lambda m: (
        m.write("s.parquet", m.frame.to_parquet),
        {"covariates": m.write("t.parquet", pd.concat([m.probes, m.gallery]).to_parquet)},
    ),
    "parquet list": lambda m: (m.write("s.parquet", m.pairs[["score", "gallery", "probe"]].to_parquet), m.samples()),
    "bee": lambda m: (m.bee("s.mtx", m.scores), m.signature_sets()),
    "bee, big-endian, with a mask": lambda m: (
        m.bee("s.mtx", m.scores, ">"),
        {"labels": m.bee("s.mask", np.where(m.mated, 0xFF, 0x7F).astype(np.uint8))},
    ),
    "zip of one file": lambda m: (zipped(m.text("s.csv", m.frame, index=True)), m.samples()),
    "zip of a study": lambda m: (
        zipped(m.write("s.npy", lambda path: np.save(path, m.scores)), *m.sides()["covariates"]),
        {},
    ),
    "bob 4": lambda m: (m.bare("scores-dev", m.pairs[["claimed", "real", "probe", "score"]]), {}),
    "bob 5": lambda m: (gzipped(m.bare("scores-dev", m.pairs[["claimed", "gallery", "real", "probe", "score"]])), {}),
    "bob csv": lambda m: (
        m.text("s.csv", m.pairs.drop(columns="label").rename(columns=BOB_CSV).assign(probe_key="k")),
        {},
    ),
    "kaldi": kaldi,
    "voxceleb": lambda m: (
        m.bare("s.txt", m.pairs[["score", "probe", "gallery"]]),
        {"labels": m.bare("list.txt", m.pairs[["label", "probe", "gallery"]])},
    ),
    "scores in the order of a key": lambda m: (
        m.bare("s.txt", m.pairs[["score"]]),
        {"labels": m.bare("list.txt", m.pairs[["label", "probe", "gallery"]])},
    ),
    "true pairs": lambda m: (
        m.text("s.csv", m.frame, index=True),
        {"labels": m.bare("true.txt", m.pairs.query("label == 1")[["probe", "gallery"]])},
    ),
    "mated and non-mated lists": halves,
    "frvt 1:1": frvt_11,
}


@pytest.fixture
def converted_here(monkeypatch):
    """Converts MATLAB files in this process, since starting another takes far longer than reading them does."""
    run_apart = converting._run

    def run(file, task, folder):
        if task == "variables":
            index = converter.variables(file.path, folder, limits.unpacked_limit(file.packed_bytes))
            (folder / "index.json").write_text(json.dumps(index))
        else:
            run_apart(file, task, folder)

    monkeypatch.setattr(converting, "_run", run)


@pytest.fixture
def made(tmp_path):
    return Made.at_random(tmp_path, 0)


@pytest.fixture(params=WRITERS)
def written(request, tmp_path):
    def write(seed):
        (folder := tmp_path / str(seed)).mkdir()
        study = Made.at_random(folder, seed)
        return study, *WRITERS[request.param](study)

    return write


@pytest.fixture
def typed(write):
    def read(cells, kind=None):
        """A covariate with these cells, as a list with None for a missing value, and the study's notes."""
        table = "id\tc\n" + "".join(f"p{row}\t{cell}\n" for row, cell in enumerate(cells))
        scores = pd.DataFrame({"probe": [f"p{row}" for row in range(len(cells))], "gallery": "p0", "score": 0.5})
        options = {"t.tsv": {"types": {"c": kind}}}
        study = scorelens.load(scores, write(table, "t.tsv"), distance=False, file_options=options)
        column = study.covariates.per_subject.get("c")
        return None if column is None else column.astype(object).where(column.notna(), None).tolist(), study.notes

    return read
