import errno
import os
import random
import shutil
import sqlite3
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import pytest
import requests
from scorelens.analysis.study.filters import Filter
from scorelens.server import uploads
from scorelens.server.accounts import LOCAL_USER
from scorelens.server.database import MIGRATIONS
from scorelens.server.workspace import Workspace

import scorelens
from scorelens import InputError
from tests.support.client import User
from tests.support.forked_server import killed_afterwards

STORED = Path(__file__).parent / "stored"


def test_an_export_opens_as_the_same_study_here_and_in_a_command(workspace, study, client, upload, write):
    study.add_filter(Filter.parse("gender=female"))
    archive = client.get(f"/api/studies/{study.entry.id}/study.zip").data
    copy = workspace.open(LOCAL_USER, upload("export.zip", archive)[0])
    assert (copy.spec, copy.entry.summary) == (study.spec, workspace.open(LOCAL_USER, study.entry.id).entry.summary)
    assert all((copy.files / name).read_bytes() == (study.files / name).read_bytes() for name in study.spec.file_names)
    assert (
        scorelens.verify(scorelens.load(write(archive, "export.zip"))).to_dict()
        == scorelens.verify(study.load()).to_dict()
    )
    study_id, answer = upload("export.zip", archive.replace(b"S01_1", b"S01_9", 1))
    assert "cannot be read" in answer["error"]
    assert workspace.open(LOCAL_USER, study_id).is_empty


def test_a_deleted_study_leaves_no_trace(workspace, study):
    study.rename("A name to forget")
    study.delete()
    assert sorted(path.name for path in workspace.folder.rglob("*") if path.is_file()) == ["token", "workspace.sqlite"]
    assert b"to forget" not in workspace.database.path.read_bytes()


def test_files_of_the_data_folder_are_copied(workspace, examples, tmp_path, write):
    folder = shutil.copytree(examples, tmp_path / "lab" / "trial").parent
    (folder / "outside.csv").symlink_to(write("9,1\n2,8\n"))
    assert uploads.offered(folder) == sorted(f"trial/{path.name}" for path in examples.iterdir())
    study = workspace.create(LOCAL_USER)
    for name in ("outside.csv", "../scores.csv"):
        with pytest.raises(InputError, match="no file"):
            uploads.copy_in(study, folder, [name], None)
    uploads.copy_in(study, folder, ["trial/matrix.csv", "trial/samples.csv"], None)
    assert (study.load(study.draft).scores[0].cells.mated, (study.files / "matrix.csv").is_symlink()) == (240, False)
    study.delete()
    assert len(uploads.offered(folder)) == len(list(examples.iterdir()))


def test_abandoned_uploads_are_removed_and_live_ones_are_not(workspace):
    old, new = (workspace.create(LOCAL_USER) for _ in range(2))
    for study in (old, new):
        uploads.begin(study, "a.csv", 99)
    for path in (old.folder, *old.folder.rglob("*")):
        os.utime(path, (0, 0))
    workspace.sweep()
    assert not any(old.folder.glob("incoming/*"))
    assert any(new.folder.glob("incoming/*"))
    workspace.recover()
    assert not any((workspace.folder / "studies").iterdir())


def test_a_full_disk_gives_a_message_and_loses_nothing(study, upload, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = study.spec
    monkeypatch.setattr(os, "fsync", full)
    assert "the disk is full" in upload("more.csv", b"9,1\n2,8\n", study.entry.id)[1]["error"]
    with pytest.raises(InputError, match="the disk is full"):
        study.rename("Another")
    assert (study.spec, list(study.folder.rglob(".partial-*")), list(study.folder.glob("incoming/*"))) == (
        before,
        [],
        [],
    )


def test_a_runaway_pattern_is_stopped(write, monkeypatch):
    monkeypatch.setattr("scorelens.analysis.reading.read.patterns.PATTERN_SECONDS", 0.05)
    name = "a" * 60 + "!"
    with pytest.raises(InputError, match="takes too long"):
        scorelens.load(write(f",{name},b\n{name},9,1\nb,2,8\n"), subject_pattern="^((a|aa)+)$")


@pytest.mark.parametrize("archive", sorted(STORED.glob("workspace-*.zip")), ids=lambda path: path.stem)
def test_a_stored_workspace_opens_whole(archive, tmp_path):
    """Each was written by the version of its format. They are never made again."""
    with zipfile.ZipFile(archive) as stored:
        stored.extractall(tmp_path)
    workspace = Workspace(tmp_path)
    workspace.recover()
    assert workspace.accounts.log_in("reader", "a stored password", "")
    (shared,) = workspace.studies("reader")
    study = workspace.open("reader", shared.id)
    assert (shared.name, shared.owner, shared.may, study.predictor is not None) == (
        "Synthetic trial",
        "owner",
        "read",
        True,
    )
    assert study.saved_settings == ({} if archive.name == "workspace-2.zip" else {"fmr": "1%"})
    jobs = [tuple(row) for row in workspace.database.run("SELECT state, address FROM jobs WHERE id = 'stored'")]
    assert jobs == ([("interrupted", "report?fmr=0.01")] if archive.name == "workspace-4.zip" else [])
    loaded = study.load()
    assert (loaded.algorithms, "focus_band" in loaded.covariates.names, len(loaded.filters)) == (
        ["matrix", "pairs", "Fusion (z_score)"],
        True,
        1,
    )
    assert scorelens.verify(loaded, 0.01).table[["mated", "false_non_matches"]].iloc[0].tolist() == [238, 44]
    (unfinished,) = (entry for entry in workspace.studies("owner") if not entry.summary)
    assert workspace.open("owner", unfinished.id).draft.file_names == ["matrix.csv"]


def test_a_workspace_of_format_1_keeps_its_studies(tmp_path):
    with closing(sqlite3.connect(tmp_path / "workspace.sqlite")) as old:
        old.executescript(
            f"{MIGRATIONS[0]} INSERT INTO studies (id, owner, name, summary) VALUES ('a', 'local', 'Old', 's'); "
            f"PRAGMA user_version = 1;"
        )
    assert [entry.name for entry in Workspace(tmp_path).studies(LOCAL_USER)] == ["Old"]


def test_an_owner_whom_an_earlier_release_listed_as_a_reader_is_not_listed(tmp_path):
    with zipfile.ZipFile(STORED / "workspace-2.zip") as stored:
        stored.extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / "workspace.sqlite")) as old, old:
        old.execute("INSERT INTO shares SELECT study, 'owner', 'read' FROM shares")
    workspace = Workspace(tmp_path)
    assert workspace.open("owner", workspace.studies("reader")[0].id).shares == {"reader": "read"}


def test_two_that_open_an_old_workspace_at_once_both_succeed(tmp_path):
    with zipfile.ZipFile(STORED / "workspace-2.zip") as stored:
        stored.extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / "workspace.sqlite")) as holder, ThreadPoolExecutor(2) as pool:
        holder.execute("BEGIN IMMEDIATE")  # so that both have read the format before either migrates
        opening = [pool.submit(Workspace, tmp_path) for _ in range(2)]
        time.sleep(0.2)
        holder.rollback()
        assert [each.result().accounts.names for each in opening] == [["owner", "reader"]] * 2


def test_a_stored_export_opens(workspace, upload):
    study = workspace.open(LOCAL_USER, upload("export.zip", (STORED / "export-1.zip").read_bytes())[0])
    assert (study.entry.name, len(study.load().algorithms), study.predictor is not None) == ("Synthetic trial", 3, True)


@pytest.mark.slow
def test_kill_9_loses_no_confirmed_study_and_leaves_none_half_made(tmp_path, examples):
    moments, confirmed, deleting = random.Random(0), [], set()
    files = {name: (examples / name).read_bytes() for name in ("matrix.csv", "samples.csv")}

    def work(user):
        with suppress(requests.RequestException):
            while True:
                study = user.add_study(files, chunk=8_000)
                confirmed.append(study)
                user.page(f"/studies/{study}/covariates?model_bootstrap=20000&formula=verified~gender%2B(1|subject)")
                confirmed.append(user.upload({"export.zip": user.get(f"/api/studies/{study}/study.zip").content}))
                if len(confirmed) % 3 == 0:
                    deleting.add(study)
                    user.delete(study)

    for _ in range(20):
        with killed_afterwards(tmp_path) as address:
            threads = [threading.Thread(target=work, args=(User(address),)) for _ in range(2)]
            for thread in threads:
                thread.start()
            time.sleep(moments.uniform(0.05, 1.6))
        for thread in threads:
            thread.join()
    workspace = Workspace(tmp_path)
    workspace.recover()
    listed = {entry.id: workspace.open(LOCAL_USER, entry.id) for entry in workspace.studies(LOCAL_USER)}
    assert confirmed
    assert set(confirmed) - deleting <= {name for name, study in listed.items() if study.is_ready}
    assert {path.name for path in (tmp_path / "studies").iterdir()} == listed.keys()
    for study in listed.values():
        assert all((study.files / name).read_bytes() == files[name] for name in study.draft.file_names)
        assert not study.is_ready or study.load().scores[0].cells.mated == 240
    assert not [*tmp_path.rglob(".partial-*"), *tmp_path.glob("studies/*/incoming/*")]
    assert not workspace.database.run("SELECT * FROM jobs WHERE state IN ('running', 'queued')")
