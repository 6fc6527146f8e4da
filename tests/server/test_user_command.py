import io

import pytest
from scorelens.server.workspace import Workspace

PASSWORD = "correct horse"


@pytest.fixture
def user(command, workspace, monkeypatch):
    def run(*arguments, typed=PASSWORD, folder=workspace.folder, **options):
        monkeypatch.setattr("sys.stdin", io.StringIO(f"{typed}\n"))
        return command("user", *arguments, "--workspace", folder, "--password-stdin", **options)

    return run


def test_an_account_is_added_changed_and_removed(user, workspace, study):
    assert "8 to 1,000 characters" in user("add", "ana", typed="short", status=2)
    assert "owns the 1 study" in user("add", "ana")
    assert "already" in user("add", "ANA", status=2)
    user("password", "ana", typed="another one")
    assert workspace.accounts.log_in("ana", "another one", "")
    assert "Kept its 1 study" in user("remove", "ana")
    assert workspace.accounts.names == []


def test_an_account_that_does_not_exist_is_not_removed(user):
    user("add", "ana")
    for arguments in (["ben"], ["removed:ben"], ["removed:ben", "--give-to", "ana"], ["ana", "--give-to", "ben"]):
        assert "There is no account" in user("remove", *arguments, status=2)
    assert "--give-to is for" in user("add", "ben", "--give-to", "ana", status=2)
    assert user("list") == "ana\n"


def test_a_mistyped_workspace_is_not_made(user, command, workspace, tmp_path):
    typo, before = tmp_path / "workspce", sorted(tmp_path.rglob("*"))
    for folder in (typo, tmp_path, workspace.folder / "studies"):
        for arguments in (["list"], ["remove", "ana"], ["password", "ana"]):
            message = user(*arguments, folder=folder, status=2)
            assert f"There is no workspace in {folder}. Did you mean {workspace.folder}?" in message
    assert "There is no workspace" in command("backup", tmp_path / "backup", "--workspace", typo, status=2)
    assert "There is no workspace" in command("serve", "--prefix", "/lab", "--workspace", typo, status=2)
    user("add", "ana", typed="short", folder=typo, status=2)
    user("add", "no name", folder=typo, status=2)
    assert sorted(tmp_path.rglob("*")) == before


def test_the_first_account_makes_a_workspace_and_says_so(user, workspace, tmp_path):
    assert f"a new, empty one. Did you mean {workspace.folder}?" in user("add", "ana", folder=tmp_path / "workspce")
    assert Workspace(tmp_path / "workspce").accounts.names == ["ana"]


def test_listing_makes_no_default_workspace(command, tmp_path, monkeypatch):
    monkeypatch.setattr("scorelens.server.workspace.default_folder", lambda: tmp_path / "default")
    assert command("user", "list") == "There are no accounts.\n"
    assert not (tmp_path / "default").exists()
