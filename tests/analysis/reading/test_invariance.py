"""However a study is saved, it is read the same or the reader asks. It is never read differently."""

import gzip
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy.spatial.distance import cdist
from scorelens.analysis.reading.formats.folder import Folder
from scorelens.analysis.reading.pipeline import Reading
from scorelens.analysis.reading.spec import ROLES, Files

import scorelens
from scorelens import InputError

pytestmark = pytest.mark.usefixtures("converted_here")

SEEDS = 240
TABLE_FORMATS = ("csv", "tsv", "semicolons", "csv.gz", "parquet", "memory", "xlsx")


@dataclass
class Saved:
    """A random study, saved in a random way."""

    folder: object
    random: np.random.Generator

    def __post_init__(self):
        random = self.random
        people = random.integers(6, 12)
        owners = np.repeat(np.arange(people), random.integers(2, 5, people))
        self.is_gallery = np.r_[True, owners[1:] != owners[:-1]]
        self.vectors = (random.normal(size=(people, 6))[owners] + random.normal(size=(len(owners), 6)) / 2).round(4)
        ids = [f"s{owner}_{number}" for number, owner in enumerate(owners)]
        subjects = [f"s{owner}" for owner in owners]
        if self.chance(0.5):
            ids = random.permutation(len(owners)) + self.pick(0, 1, 1001)
        if self.chance(0.5):
            subjects = random.permutation(people)[owners] + self.pick(0, 1, 501)
        self.samples = pd.DataFrame({"id": ids, "subject": subjects, "focus": random.random(len(owners)).round(6)})
        self.samples["sex"] = np.where(owners % 2, "f", "m")
        self.scores = 1 - cdist(self.vectors, self.vectors, "cosine")
        self.form = self.pick("matrix", "list", "labelled list", "embeddings", "variables")

    def chance(self, share):
        return self.random.random() < share

    def pick(self, *options):
        return options[self.random.integers(len(options))]

    def shuffled(self, frame):
        return frame.iloc[self.random.permutation(len(frame)), self.random.permutation(frame.shape[1])]

    def with_unused(self, frame, ending=""):
        size, random = len(frame), self.random
        extras = {
            "remark": random.choice(["ok", "redo", "dark"], size),
            "order": random.permutation(size) + 1,
            "batch": random.integers(1, 4, size),
            "seconds": random.random(size).round(3),
            "checked": random.integers(0, 2, size),
        }
        return frame.assign(**{name + ending: column for name, column in extras.items() if self.chance(0.2)})

    def table(self, name, frame, index=False):
        kind = self.random.choice(TABLE_FORMATS, p=[0.25, 0.1, 0.15, 0.05, 0.2, 0.2, 0.05])
        path, frame = self.folder / f"{name}.{kind}", frame if index else frame.reset_index(drop=True)
        index = index or self.chance(0.2)
        if kind == "memory":
            return frame
        if kind == "parquet":
            frame.rename(columns=str).to_parquet(path)
        elif kind == "xlsx":
            with pd.ExcelWriter(path) as book:
                pd.DataFrame({"about": ["a trial", "of a matcher"]}).to_excel(book, sheet_name="Notes", index=False)
                frame.to_excel(book, sheet_name="Data", index=index, startrow=self.pick(0, 2))
        else:
            text = frame.to_csv(
                index=index, **{"tsv": {"sep": "\t"}, "semicolons": {"sep": ";", "decimal": ","}}.get(kind, {})
            )
            path.write_bytes(
                (gzip.compress if kind == "csv.gz" else bytes)(text.encode(self.pick("utf-8", "utf-8-sig", "utf-16")))
            )
        return path

    def files(self):
        samples, ids = self.samples, self.samples.id.to_numpy()
        probes, gallery = (self.random.permutation(np.flatnonzero(self.is_gallery == side)) for side in (False, True))
        names = {"id": self.pick("id", "image", "sample", "shot"), "subject": self.pick("subject", "person_id")}
        table = self.table("samples", self.shuffled(self.with_unused(samples)).rename(columns=names))
        matrix = pd.DataFrame(self.scores[np.ix_(probes, gallery)], ids[probes], ids[gallery])
        if self.form == "matrix":
            matrix = self.with_unused(matrix) if self.chance(0.3) else matrix
            return self.table("run", matrix.rename_axis(self.pick(None, "probe", "id")), index=True), table
        if self.form == "variables":
            arrays = {
                "S": matrix.to_numpy(),
                "probe_ids": np.array(ids[probes].tolist()),
                "gallery_ids": np.array(ids[gallery].tolist()),
            }
            unused = {
                "version": np.array([3]),
                "seconds": self.random.random(len(probes)),
                "batch": self.random.integers(3, size=len(gallery)),
            }
            arrays |= {name: array for name, array in unused.items() if self.chance(0.4)}
            path = self.folder / self.pick("run.npz", "run.npz", "run.npz", "run.npz", "run.mat")
            (np.savez if path.suffix == ".npz" else lambda path, **arrays: scipy.io.savemat(path, arrays))(
                path, **arrays
            )
            return path, table
        if self.form == "embeddings":
            vectors = pd.DataFrame(self.vectors).add_prefix("feat_").assign(file=ids)
            return self.table("run", self.shuffled(self.with_unused(vectors, "_of_vector"))), table
        pairs = matrix.rename_axis(index="probe", columns="gallery").stack().rename("score").reset_index()
        if self.form == "labelled list":
            subjects = samples.set_index("id").subject
            pairs["label"] = (subjects[pairs.probe].to_numpy() == subjects[pairs.gallery].to_numpy()).astype(int)
        names = self.pick(
            {}, {"probe": "query_id", "gallery": "ref"}, {"probe": "img1", "gallery": "img2"}, {"score": "value"}
        )
        return self.table("run", self.shuffled(self.with_unused(pairs)).rename(columns=names)), table

    def truth(self):
        """Each pair's score and whether it is mated, and each mated pair's covariates."""
        rows, columns = np.triu_indices(len(self.scores), 1)
        if self.form != "embeddings":
            rows, columns = np.nonzero(~self.is_gallery[:, None] & self.is_gallery)
        one, other = self.samples.iloc[rows], self.samples.iloc[columns]
        mated, scores = one.subject.to_numpy() == other.subject.to_numpy(), self.scores[rows, columns]
        differences = np.abs(one.focus.to_numpy() - other.focus.to_numpy())
        return described(scores[mated], differences[mated], one.sex[mated], scores[~mated])


def described(mated, focus_differences, sexes, non_mated):
    return sorted(zip(np.round(mated, 9), np.round(focus_differences, 9), sexes, strict=True)), np.sort(
        non_mated
    ).round(9).tolist()


def as_read(study):
    (scores,), pairs = study.scores, scorelens.mated_pairs(study)
    non_mated = np.concatenate(list(scores.non_mated_blocks()))
    return described(pairs.score, pairs.focus_diff, pairs.sex, non_mated[~np.isnan(non_mated)])


@pytest.mark.parametrize("start", range(0, SEEDS, 60))
def test_the_study_is_the_same_or_the_reader_asks(tmp_path, start):
    outcomes = Counter()
    for seed in range(start, start + 60):
        (folder := tmp_path / str(seed)).mkdir()
        saved = Saved(folder, np.random.default_rng(seed))
        try:
            study = scorelens.load(*saved.files())
        except InputError as error:
            assert "Answer on the Files page, or with" in str(error), (seed, saved.form)
            outcomes["asked"] += 1
            continue
        assert as_read(study) == saved.truth(), (seed, saved.form)
        outcomes["same"] += 1
    assert outcomes["same"] > 2 * outcomes["asked"]


def completed(reading):
    """The files with every decision as a key."""
    files = {role: tuple(entry.file for entry in reading.of(role)) for role in ROLES}
    return Files(accept_equal=reading.spec.accept_equal).changed(**files)


def test_a_complete_spec_is_read_the_same_with_nothing_left_to_decide(written):
    _, files, options = written(0)
    spec, path = scorelens.load(files, **options).origin
    with Folder.temporary(path) as folder:
        first = Reading(spec, folder)
        study = first.study()
        second = Reading(completed(first), folder)
        pd.testing.assert_frame_equal(scorelens.inspect(second.study()).table, scorelens.inspect(study).table)
    assert completed(second) == completed(first)
