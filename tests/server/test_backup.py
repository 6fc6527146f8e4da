import shutil
import sqlite3
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from scorelens.analysis.study.filters import Filter
from scorelens.server import backup, uploads
from scorelens.server.accounts import LOCAL_USER
from scorelens.server.workspace import Workspace

import scorelens
from tests.support.client import User
from tests.support.forked_server import killed_afterwards

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def linked(tmp_path):
    """A workspace of release 0.1.0, one of whose files is a link into a data folder."""
    with zipfile.ZipFile(STORED / "0.1.0-workspace.zip") as stored:
        stored.extractall(tmp_path / "old")
    file = tmp_path / "old/studies/5008632435b8/files/matrix.csv"
    file.symlink_to(file.rename(tmp_path / "in the data folder.csv"))
    return tmp_path / "old"


def test_a_backup_is_restored_with_accounts_shares_settings_and_drafts(command, workspace, study, tmp_path):
    for name in ("ana", "ben"):
        workspace.accounts.add(name, "correct horse")
    owned, session = workspace.open("ana", study.entry.id), workspace.accounts.log_in("ana", "correct horse", "")
    owned.share("ben", "read")
    owned.save_setting("fmr", "1%")
    owned.add_filter(Filter.parse("gender=female"))
    owned.save_draft(owned.draft.changed(name="Unsaved"))
    uploads.begin(owned, "half.csv", 99)
    numbers = scorelens.verify(owned.load()).to_dict()
    assert "Backed up 1 study" in command("backup", tmp_path / "backup", "--workspace", workspace.folder)
    shutil.rmtree(workspace.folder)
    assert "Restored 1 study" in command("restore", tmp_path / "backup", "--workspace", tmp_path / "new")

    restored = Workspace(tmp_path / "new")
    again = restored.open("ana", study.entry.id)
    assert (again.shares, again.saved_settings, again.draft.name) == ({"ben": "read"}, {"fmr": "1%"}, "Unsaved")
    assert scorelens.verify(again.load()).to_dict() == numbers
    assert restored.accounts.log_in("ben", "correct horse", "")
    assert (restored.accounts.user_of(session), restored.token.secret) == (None, workspace.token.secret)
    files = [path for path in (tmp_path / "backup").rglob("*") if path.is_file()]
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}
    assert not any("half" in path.name or "cache" in path.parts for path in files)


def test_links_become_files_and_the_source_keeps_its_format(command, linked, tmp_path):
    command("backup", tmp_path / "backup", "--workspace", linked)
    (tmp_path / "in the data folder.csv").unlink()
    with closing(sqlite3.connect(linked / "workspace.sqlite")) as source:
        assert source.execute("PRAGMA user_version").fetchone() == (2,)
    command("restore", tmp_path / "backup", "--workspace", tmp_path / "new")
    study = Workspace(tmp_path / "new").open("alice", "5008632435b8")
    assert scorelens.verify(study.load(), 0.01).table[["mated", "false_non_matches"]].iloc[0].tolist() == [240, 44]
    assert study.predictor is not None


def test_a_link_that_leads_nowhere_is_reported_and_the_rest_is_kept(command, linked, tmp_path):
    (tmp_path / "in the data folder.csv").unlink()
    message = command("backup", tmp_path / "backup", "--workspace", linked, status=1)
    assert "Not whole: The study 'Bands and predictor' lacks matrix.csv" in message
    assert len(Workspace(tmp_path / "backup").studies("alice")) == 3


def test_nothing_is_overwritten_and_half_a_copy_is_not_left(command, workspace, linked, tmp_path, monkeypatch):
    assert "nothing is overwritten" in command("restore", linked, "--workspace", workspace.folder, status=2)
    assert "lies inside" in command("backup", linked / "backup", "--workspace", linked, status=2)
    assert "no finished backup" in command("restore", tmp_path, "--workspace", tmp_path / "new", status=2)
    monkeypatch.setattr(backup, "MOST_ROUNDS", 1)
    assert "Try again" in command("backup", tmp_path / "backup", "--workspace", linked, status=2)
    (linked / "workspace.sqlite").write_bytes(b"damaged" * 100)
    assert "cannot be copied" in command("backup", tmp_path / "backup", "--workspace", linked, status=2)
    assert not (tmp_path / "backup").exists()


@pytest.mark.parametrize("change", ["publish", "replace", "delete"])
def test_a_study_that_changes_during_the_copy_is_copied_whole(
    workspace, upload, examples, tmp_path, monkeypatch, change
):
    study = workspace.open(LOCAL_USER, upload("matrix.csv", (examples / "matrix.csv").read_bytes())[0])
    copy_file = backup._copy_file

    def change_after_the_first(source, target):
        copy_file(source, target)
        monkeypatch.setattr(backup, "_copy_file", copy_file)
        if change == "delete":
            return study.delete()
        if change == "replace":
            upload("pairs.csv", (examples / "pairs.csv").read_bytes(), study.entry.id)
            study.save_draft(study.draft.changed(scores=study.draft.scores[1:]))
        return study.publish(study.draft)

    monkeypatch.setattr(backup, "_copy_file", change_after_the_first)
    backup.copy_workspace(workspace.folder, tmp_path / "backup")
    copy = Workspace(tmp_path / "backup")
    assert copy.studies(LOCAL_USER) == workspace.studies(LOCAL_USER)
    expected = {"publish": ["matrix.csv", "study.toml"], "replace": ["pairs.csv", "study.toml"], "delete": []}
    assert sorted(path.name for path in (copy.folder / "studies").rglob("*.*")) == expected[change]


@pytest.mark.slow
def test_backups_of_a_busy_server_are_whole(tmp_path, examples):
    files = {name: (examples / name).read_bytes() for name in ("matrix.csv", "samples.csv")}
    confirmed, deleting, expected = [], set(), []

    def work(user):
        for number in range(12):
            confirmed.append(user.add_study(files))
            if number % 2:
                deleting.add(confirmed[-2])
                user.delete(confirmed[-2])

    with killed_afterwards(tmp_path / "workspace") as link:
        (worker := threading.Thread(target=work, args=(User(link),))).start()
        while worker.is_alive():
            before = set(confirmed)
            backup.copy_workspace(tmp_path / "workspace", tmp_path / str(len(expected)))
            expected.append(before - deleting)
            worker.join(0.1)
    assert len(confirmed) == 12
    assert len({frozenset(studies) for studies in expected}) > 2
    for number, studies in enumerate(expected):
        copy = Workspace(tmp_path / str(number))
        listed = [copy.open(LOCAL_USER, entry.id) for entry in copy.studies(LOCAL_USER)]
        assert studies <= {study.entry.id for study in listed if study.is_ready}
        for study in listed:
            assert all((study.files / name).read_bytes() == files[name] for name in study.draft.file_names)
