"""A workspace to which nothing can be written."""

import resource
from contextlib import contextmanager

import pytest
from scorelens.server.accounts import LOCAL_USER
from scorelens.server.workspace import NoSuchStudy, Workspace

from scorelens import InputError
from tests.support.client import Server

PASSWORD = "correct horse"


@contextmanager
def no_room():
    """No file of this process, or of one that it starts, can take another byte. Deleting does not help."""
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))


def test_a_study_is_deleted_and_stays_so_after_a_restart(workspace, study):
    with no_room():
        with pytest.raises(InputError, match="cannot be"):
            study.rename("Another")
        study.delete()
        assert not [path for path in (workspace.folder / "studies").rglob("*") if path.is_file()]
        restarted = Workspace(workspace.folder)
        restarted.recover()
        assert restarted.studies(LOCAL_USER) == []
        with pytest.raises(NoSuchStudy):
            restarted.open(LOCAL_USER, study.entry.id)
    workspace.sweep()
    assert (workspace.database.run("SELECT * FROM studies"), list(workspace.folder.glob("studies/*"))) == ([], [])


def test_sessions_begin_and_end(workspace):
    accounts = workspace.accounts
    accounts.add("ana", PASSWORD)
    earlier = accounts.log_in("ana", PASSWORD, "")
    with no_room():
        kept, ended = (accounts.log_in("Ana", PASSWORD, "") for _ in range(2))
        for session in (earlier, ended):
            accounts.log_out(session)
        assert list(map(accounts.user_of, (kept, earlier, ended))) == ["ana", None, None]
    assert list(map(accounts.user_of, (kept, earlier))) == ["ana", None]
    Workspace(workspace.folder).accounts.set_password("ana", PASSWORD)
    assert accounts.user_of(kept) is None


def test_there_is_a_token_though_it_cannot_be_kept(workspace):
    with no_room():
        assert len(workspace.token.secret) == 48
    assert not (workspace.folder / "token").exists()


@pytest.mark.slow
def test_a_server_starts_lets_its_user_in_and_deletes_and_goes_on_once_there_is_room(workspace, study, wait_until):
    workspace.accounts.add("ana", PASSWORD)
    other = workspace.create("ana")
    other.save_draft(other.draft)
    workspace.database.run(
        "INSERT INTO jobs (id, study, owner, kind, run, state, since) VALUES ('a', ?, 'ana', 'a', 'a', 'running', 0)",
        other.entry.id,
    )
    with no_room():
        server = Server(workspace.folder)
    with server:
        user = server.user("ana", PASSWORD)
        assert len(user.get("/_dash-component-suites/plotly/package_data/plotly.min.js").content) > 2**21
        assert study.entry.id in user.page("/")
        user.delete(study.entry.id)
        assert study.entry.id not in user.page("/")
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, resource.getrlimit(resource.RLIMIT_FSIZE))
        wait_until(lambda: not workspace.database.run("SELECT 1 FROM jobs WHERE run = 'a' AND state = 'running'"))
    assert not study.folder.exists()
