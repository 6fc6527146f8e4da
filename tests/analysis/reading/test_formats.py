import gzip
import io
import pickle
import zipfile
from contextlib import suppress

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scorelens.analysis.reading.formats import limits

import scorelens
from scorelens import InputError


@pytest.mark.parametrize("seed", range(3))
def test_a_random_study_reads_back_equal(written, seed, request):
    if seed:  # the first goes through the converter's own process
        request.getfixturevalue("converted_here")
    made, files, options = written(seed)
    study = scorelens.load(files, **options)
    (scores,) = study.scores
    rows, columns = np.arange(len(made.probes)), np.arange(len(made.gallery))
    if scores.probes.ids[0] in made.frame.index:
        rows = scores.probes.positions(made.probes.image.to_numpy(object))
        columns = scores.gallery.positions(
            made.gallery["image" if "_" in scores.gallery.ids[0] else "subject"].to_numpy(object)
        )
    np.testing.assert_array_equal(scores.cells_of(rows)[:, columns], np.nan_to_num(made.scores, nan=-np.inf))
    np.testing.assert_array_equal(scores.probes.subjects[rows, None] == scores.gallery.subjects[columns], made.mated)
    assert (scores.cells.mated, scores.cells.non_mated) == (made.mated.sum(), (~made.mated).sum())
    if "labels" not in options and study.covariates.joins:
        assert study.covariates.per_sample.focus[made.probes.image].tolist() == made.probes.focus.tolist()


def test_damage_gives_a_message_or_a_study_and_never_anything_else(written):
    _, files, options = written(0)
    path = files[0] if isinstance(files, list) else files
    whole, random = path.read_bytes(), np.random.default_rng(0)
    is_text = whole.isascii()
    for share in (0, 0.04, 0.5):
        path.write_bytes(whole[: int(len(whole) * share)])
        # Text that ends at the end of a line is only a shorter table.
        with (
            suppress(InputError) if is_text and share else pytest.raises(InputError, match=path.name.partition(".")[0])
        ):
            scorelens.load(files, **options)
    for reach in (60, 300, len(whole)):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[random.integers(min(reach, len(whole)), size=6)] = random.integers(256, size=6)
        path.write_bytes(damaged.tobytes())
        with suppress(InputError), np.errstate(invalid="ignore"):
            assert scorelens.inspect(scorelens.load(files, **options)).table.all_cells[0] > 0


def test_several_matrices_are_asked_about(tmp_path):
    np.savez(tmp_path / "s.npz", first=np.eye(3) + np.tri(3) + 1, second=np.eye(4) + np.tri(4) + 1)
    with pytest.raises(InputError, match=r"several parts: first, second.*s\.npz::first"):
        scorelens.load(tmp_path / "s.npz")
    assert scorelens.load(tmp_path / "s.npz::second").scores[0].cells.mated == 4
    with pytest.raises(InputError, match="Did you mean 'second'"):
        scorelens.load(tmp_path / "s.npz::secnod")


def test_a_square_bee_matrix_alone_is_not_taken_to_have_a_mated_diagonal(made):
    with pytest.raises(InputError, match=r"Add its signature sets \(query.xml and target.xml\)"):
        scorelens.load(made.bee("s.mtx", made.scores[:4, :4]))


def test_an_archive_with_its_own_study_toml(made):
    with zipfile.ZipFile(made.folder / "trial.zip", "w") as archive:
        archive.writestr("x/study.toml", 'subject_pattern = "(.*)_"\n[[scores]]\nfile = "a/s.csv"\nalgorithm = "A"')
        archive.writestr("x/a/s.csv", made.frame.to_csv())
    study = scorelens.load(made.folder / "trial.zip")
    assert (study.algorithms, study.scores[0].cells.mated) == (["A"], made.mated.sum())
    assert "study.toml" not in " ".join(study.notes)


@pytest.mark.parametrize(("member", "given"), [("other.toml", "trial.zip"), ("study.toml", "trial.zip::s.csv")])
def test_settings_that_were_not_applied_are_listed(made, member, given):
    with zipfile.ZipFile(made.folder / "trial.zip", "w") as archive:
        archive.writestr(member, '[[scores]]\nfile = "s.csv"\nalgorithm = "A"')
        archive.writestr("s.csv", made.frame.to_csv())
    study = scorelens.load(made.folder / given, subject_pattern="(.*)_")
    assert f"Not used: trial.zip::{member} (settings that were not applied)." in study.notes


def test_a_workbook_keeps_its_ids_dates_and_row_numbers(made, write):
    table = pd.DataFrame({"id": [1, 2], "taken": pd.to_datetime(["2024-02-03", "2024-03-04"]), "size": [1.234, 2.0]})
    path = made.write("t.xlsx", lambda path: table.to_excel(path, index=False))
    found = scorelens.load(write(",1,2\n1,9,1\n2,2,8\n"), path).covariates.per_subject
    assert (found.taken.tolist(), found["size"].tolist()) == (table.taken.tolist(), [1.234, 2])
    bad = made.frame.astype(object)
    bad.iloc[3, 2] = "high"
    with pytest.raises(InputError, match=r"Line 7 .* 'high'"):
        scorelens.load(made.write("s.xlsx", lambda path: bad.to_excel(path, startrow=2)))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_nothing_is_unpickled(tmp_path, write):
    trap = np.array([Trap(tmp_path / "sprung")] * 2)
    np.save(tmp_path / "s.npy", trap)
    np.savez(tmp_path / "s.npz", scores=np.eye(2), ids=trap)
    for path in (tmp_path / "s.npy", tmp_path / "s.npz", write(pickle.dumps(trap), "p.npy")):
        with pytest.raises(InputError, match=r"pickled|no format"):
            scorelens.load(path)
    assert not (tmp_path / "sprung").exists()


def test_entities_are_not_expanded(write):
    text = (
        '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "text">]><biometric-signature-set>&e;</biometric-signature-set>'
    )
    with pytest.raises(InputError, match="entities"):
        scorelens.load(write("9,1\n2,8\n"), write(text, "set.xml"))


def test_a_file_cannot_lead_to_another(made, tmp_path):
    other = made.write("other.bin", lambda path: path.write_bytes((np.eye(3) + np.tri(3)).tobytes()))
    with h5py.File(tmp_path / "s.h5", "w") as file:
        file.create_dataset("scores", (3, 3), float, external=[(str(other), 0, 72)])
    with pytest.raises(InputError, match="holds no table or matrix"):
        scorelens.load(tmp_path / "s.h5")
    with zipfile.ZipFile(tmp_path / "s.zip", "w") as archive:
        archive.writestr(str(tmp_path / "escaped.csv"), "9,1\n2,8\n")
    assert scorelens.load(tmp_path / "s.zip").scores[0].cells.mated == 2
    assert not (tmp_path / "escaped.csv").exists()


def test_limits(write, monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 10**6)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("s.csv", b"0" * 10**7)
    for path in (write(gzip.compress(b"0" * 10**7), "s.gz"), write(packed.getvalue(), "s.zip")):
        with pytest.raises(InputError, match="unpacks to more than"):
            scorelens.load(path)
    with h5py.File(tmp_path / "s.h5", "w") as file:
        file.create_dataset("scores", (10**6, 10**6), float, chunks=(10, 10))
    with pytest.raises(InputError, match="more than the limit"):
        scorelens.load(tmp_path / "s.h5")
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(tmp_path / "s.xlsx")
    with pytest.raises(InputError, match=r"s\.xlsx cannot be read"):
        scorelens.load(tmp_path / "s.xlsx")
    with pytest.raises(InputError, match="1,001 columns, and the limit is 1,000"):
        scorelens.load(write("9,1\n2,8\n"), write(("a," * 1000 + "a\n") * 3, "wide.csv"))
    with pytest.raises(InputError, match="250,001 columns, and the limit is 250,000"):
        scorelens.load(write(("1.5," * 250_000 + "1\n") * 2))


def test_scores_that_pass_for_a_table_in_an_archive_are_named(made):
    with zipfile.ZipFile(made.folder / "all.zip", "w") as archive:
        archive.writestr("run.csv", made.frame.rename_axis("id").assign(remark="ok").to_csv())
        archive.writestr("samples.csv", made.probes.to_csv())
    with pytest.raises(InputError, match=r"no scores.* If one of .*all\.zip::run\.csv"):
        scorelens.load(made.folder / "all.zip")
    with pytest.raises(InputError, match="remark is unlike the matrix's other columns"):
        scorelens.load(made.folder / "all.zip::run.csv")
