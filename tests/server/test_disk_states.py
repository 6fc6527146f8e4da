"""No state of the disk, and no change to a file of the data folder, ends the server or spoils a study."""

import gzip
import io
import resource
import shutil
import subprocess
import sys
import weakref
import zipfile
from contextlib import contextmanager

import numpy as np
import pytest
import requests
import scipy.io
from scorelens.analysis.files import CannotStore
from scorelens.analysis.reading.formats import limits
from scorelens.analysis.study.mapped import owner_of
from scorelens.server import files, uploads
from scorelens.server.accounts import LOCAL_USER
from scorelens.server.cache import CACHE
from scorelens.server.names import safe_name

import scorelens
from scorelens import InputError
from tests.support.client import Server

SIDE = 1_100  # large enough to be mapped
SCORES = np.random.default_rng(0).normal(size=(SIDE, SIDE)) + 4 * np.eye(SIDE)
RANKED_FIRST = (SCORES.argmax(axis=1) == np.arange(SIDE)).mean()
WRITERS = {
    "s.mat": lambda path: scipy.io.savemat(path, {"scores": SCORES}),
    "s.npz": lambda path: np.savez(path, scores=SCORES),
    "s.csv": lambda path: np.savetxt(path, SCORES[:500, :500], "%.3f", ","),
    "s.csv.gz": lambda path: path.write_bytes(gzip.compress(b"0.5,0.25\n" * 200_000)),
}


@contextmanager
def small_files_only():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture
def with_full_temporary_folder(tmp_path):
    """The start of a command that gives a program a file system of 1 MB as its temporary folder."""
    (folder := tmp_path / "temporary").mkdir()
    script = 'mount -t tmpfs -o size=1m none "$0" && TMPDIR="$0" exec "$@"'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(folder)]
    if not shutil.which("unshare") or subprocess.run([*command, "true"]).returncode:
        pytest.skip("this user cannot mount a file system")
    return command


@pytest.fixture
def copied(workspace, tmp_path):
    """A saved study of the data folder's a.npy and b.npy."""
    (folder := tmp_path / "data").mkdir()
    np.save(folder / "a.npy", SCORES)
    np.save(folder / "b.npy", SCORES.T)
    study = workspace.create(LOCAL_USER)
    uploads.copy_in(study, folder, ["a.npy", "b.npy"], None)
    study.publish(study.draft)
    return workspace.open(LOCAL_USER, study.entry.id)


@pytest.fixture
def linked(copied, tmp_path):
    """The same as release 0.1.0 stored it."""
    CACHE.forget(copied.entry.id)
    for name in ("a.npy", "b.npy"):
        (copied.files / name).unlink()
        (copied.files / name).symlink_to(tmp_path / "data" / name)
    return copied


@pytest.mark.slow
def test_fusion_opens_with_a_full_temporary_folder(workspace, copied, with_full_temporary_folder):
    with Server(workspace.folder, within=with_full_temporary_folder) as server:
        user = server.user()
        page = user.page(f"/studies/{copied.entry.id}/failures?failures_tab=algorithms&fusion_rule=z_score")
        assert ("Fusion (z_score)" in page, '"problem"' in page) == (True, False)
        with pytest.raises(AssertionError, match="cannot be received: the temporary folder is full"):
            user.upload({"a.npy": (copied.files / "a.npy").read_bytes()})
        with pytest.raises(requests.ConnectionError):  # as if it had filled up during an upload
            user.session.put(f"{user.address}/api/uploads", bytes(2 * 10**6))
        assert user.get("/healthz").text == "ok"


@pytest.mark.slow
def test_a_full_temporary_folder_is_not_taken_for_a_damaged_file(tmp_path, with_full_temporary_folder):
    WRITERS["s.mat"](tmp_path / "s.mat")
    command = [*with_full_temporary_folder, sys.executable, "-m", "scorelens", "inspect", tmp_path / "s.mat"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "the temporary folder is full" in " ".join(done.stderr.split())) == (2, True)


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_that_cannot_be_converted_for_lack_of_room_says_so(tmp_path, name):
    WRITERS[name](tmp_path / name)
    with small_files_only(), pytest.raises(CannotStore, match=f"What is read from {name} cannot be stored"):
        scorelens.load(tmp_path / name)


def test_scratch_files_that_cannot_be_written_give_a_message(copied):
    study = copied.load()
    with small_files_only():
        with pytest.raises(CannotStore, match="The fused scores"):
            scorelens.fuse(study, "z_score", weights="equal")
        with pytest.raises(CannotStore, match="A part of a"):
            study.scores[0].take(np.arange(SIDE), np.arange(SIDE))
        with pytest.raises(CannotStore, match=r"What is read from a\.npy"):
            scorelens.load(copied.files / "a.npy", missing="-1")


def test_rewriting_a_file_of_the_data_folder_changes_no_study(copied, tmp_path):
    study = copied.load()
    (tmp_path / "data" / "a.npy").write_bytes(b"")
    assert scorelens.identify(study, algorithm="a").rank1 == RANKED_FIRST
    assert copied.load() is study


def test_a_file_that_changes_while_it_is_copied_is_refused(study, tmp_path, monkeypatch):
    def cut_short(blocks, *_):
        yield next(blocks)
        (folder / "a.npy").write_bytes(b"")

    (folder := tmp_path / "data").mkdir()
    np.save(folder / "a.npy", SCORES)
    monkeypatch.setattr(files, "tracked", cut_short)
    with pytest.raises(InputError, match=r"a\.npy changed while it was copied"):
        uploads.copy_in(study, folder, ["a.npy"], None)
    assert (study.stored_files, list(study.folder.glob("incoming/*"))) == (["matrix.csv", "samples.csv"], [])


def test_an_old_link_becomes_a_copy_and_the_study_stays_the_same(linked, tmp_path):
    revision, study = linked.revision(linked.spec), linked.load()
    (tmp_path / "data" / "a.npy").write_bytes(b"")
    assert scorelens.identify(study, algorithm="a").rank1 == RANKED_FIRST
    assert (linked.load() is study, linked.revision(linked.spec)) == (True, revision)
    assert [path for path in linked.folder.rglob("*") if path.is_symlink() or ".partial" in path.name] == []


def test_an_old_link_opens_safely_without_room_for_a_copy(linked, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "check_room", lambda *_: limits.check_bytes("The copy", 1, 0))
    study = linked.load()
    assert ((linked.files / "a.npy").is_symlink(), owner_of(study.scores[0].values).path) == (True, None)
    (tmp_path / "data" / "a.npy").write_bytes(b"")
    assert scorelens.identify(study, algorithm="a").rank1 == RANKED_FIRST


def test_an_old_link_whose_file_is_gone_says_so_until_it_is_back(linked, tmp_path):
    (tmp_path / "data" / "a.npy").rename(tmp_path / "away")
    with pytest.raises(InputError, match="no longer in the server's data folder"):
        linked.load()
    (tmp_path / "away").rename(tmp_path / "data" / "a.npy")
    assert linked.load().algorithms == ["a", "b"]


def test_a_removed_file_is_no_longer_mapped(copied):
    mapped = weakref.ref(owner_of(copied.load().scores[1].values))
    copied.publish(copied.spec.changed(scores=copied.spec.scores[:1]))
    assert (copied.stored_files, mapped()) == (["a.npy"], None)


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("aux.csv", "aux (upload 1).csv"),
        ("NUL", "NUL (upload 1)"),
        ("Com1 .csv.gz", "Com1  (upload 1).csv.gz"),
        ("auxiliary.csv", "auxiliary.csv"),
        ("x." + "y" * 149, "y" * 149),
    ],
)
def test_a_stored_name_is_one_that_windows_takes(given, stored):
    assert safe_name(given) == safe_name(stored) == stored


def test_a_file_named_like_a_device_keeps_its_algorithms_name_also_in_an_old_export(workspace, upload, examples):
    with zipfile.ZipFile(export := io.BytesIO(), "w") as archive:
        archive.writestr(".scorelens.json", '{"format": 1, "predictor": null}')
        archive.writestr("study.toml", '[[scores]]\nfile = "aux.csv"\n[[covariates]]\nfile = "samples.csv"\n')
        archive.write(examples / "matrix.csv", "aux.csv")
        archive.write(examples / "samples.csv", "samples.csv")
    restored = workspace.open(LOCAL_USER, upload("export.zip", export.getvalue())[0])
    uploaded = workspace.open(LOCAL_USER, upload("aux.csv", (examples / "pairs.csv").read_bytes())[0])
    for study in (restored, uploaded):
        assert (study.stored_files[0], study.load(study.draft).algorithms) == ("aux (upload 1).csv", ["aux"])
