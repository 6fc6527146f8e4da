import os
import socket
import sys
import time

import pytest
from scorelens.server import tokens
from scorelens.server.workspace import Workspace

from tests.support.client import Server, User

PAGE = {"Accept": "text/html"}


@pytest.fixture
def visitor(app):
    return app.server.test_client()


def test_the_token_is_exchanged_for_a_cookie_and_leaves_the_address(workspace, visitor):
    secret = workspace.token.secret
    answer = visitor.get(f"/studies/1/accuracy?by=a&token={secret}&by=b&fmr=1%25", headers=PAGE)
    assert (answer.status_code, answer.location) == (302, "/studies/1/accuracy?by=a&by=b&fmr=1%25")
    cookie = answer.headers["Set-Cookie"]
    assert all(part in cookie for part in ("HttpOnly", "SameSite=Lax", "Max-Age"))
    assert secret not in cookie
    assert visitor.get("/_dash-layout").status_code == 200
    assert visitor.get("/?token=an+old+one", headers=PAGE).location == "/"


def test_a_script_sends_it_in_the_address_or_a_header(workspace, app):
    def status(query="", **headers):
        return app.server.test_client().get(f"/_dash-layout{query}", headers=headers).status_code

    secret = workspace.token.secret
    assert [status(f"?token={secret}"), status(Authorization=f"Bearer {secret}")] == [200, 200]
    for wrong in ("", secret[:-1], secret.upper(), "é", workspace.token.cookie):
        assert [status(f"?token={wrong}"), status(Authorization=f"Bearer {wrong}")] == [401, 401]


def test_a_visitor_without_it_is_told_where_it_is_and_can_paste_it(workspace, visitor):
    answer = visitor.get("/studies/1/data?fmr=1", headers=PAGE)
    assert answer.status_code == 401
    assert "printed in the terminal" in answer.text
    assert str(workspace.folder / "token") in answer.text
    assert workspace.token.secret not in answer.text
    action = answer.text.partition('action="')[2].partition('"')[0]
    assert "That token is wrong" in visitor.post(action, data={"token": "a guess"}).text
    link = f"http://127.0.0.1:8050/?token={workspace.token.secret} "
    assert visitor.post(action, data={"token": link}).location == "/studies/1/data?fmr=1"
    assert visitor.get("/_dash-layout").status_code == 200


def test_it_lasts_is_private_and_can_be_set_or_renewed(workspace, monkeypatch):
    secret, path = workspace.token.secret, workspace.folder / "token"
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o644)  # as a careless copy leaves it
    monkeypatch.setenv("SCORELENS_TOKEN", "")
    assert (Workspace(workspace.folder).token.secret, path.stat().st_mode & 0o777) == (secret, 0o600)
    path.unlink()
    assert Workspace(workspace.folder).token.cookie != workspace.token.cookie
    monkeypatch.setenv("SCORELENS_TOKEN", "my own")
    assert Workspace(workspace.folder).token.secret == "my own"


def test_it_opens_nothing_once_there_is_an_account(workspace, client):
    client.get(f"/?token={workspace.token.secret}")
    workspace.accounts.add("ana", "correct horse")
    assert client.get(f"/_dash-layout?token={workspace.token.secret}").status_code == 401


def test_a_ticket_works_once_soon_and_for_this_user(workspace, visitor, monkeypatch, write):
    token = workspace.token
    with socket.create_server(("127.0.0.1", 0)) as own:
        ticket, port = token.new_ticket(), own.getsockname()[1]
        assert visitor.get(f"/?token={ticket}", headers={"X-Forwarded-For": "127.0.0.1:1"}).status_code == 401
        assert [token.redeem(ticket, port), token.redeem(ticket, port)] == [True, False]
    table = f"heading\n 0: 0100007F:C350 0100007F:1F72 01 0:0 00:0 0 {os.getuid() + 1} 0 1\n"
    monkeypatch.setattr(tokens, "SOCKET_TABLES", [write(table, "tcp")])
    ticket = token.new_ticket()
    assert [token.redeem(ticket, 50_000), token.redeem(ticket, 50_001)] == [False, True]
    ticket, later = token.new_ticket(), time.monotonic() + 301
    monkeypatch.setattr(tokens.time, "monotonic", lambda: later)
    assert not token.redeem(ticket, 50_001)


@pytest.mark.slow
def test_the_browser_is_let_in_without_the_token_on_its_command_line(tmp_path, write, monkeypatch, wait_until):
    opened = tmp_path / "opened"
    browser = write(f"#!{sys.executable}\nimport sys\nopen({str(opened)!r}, 'w').write(sys.argv[1])\n", "browser")
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    monkeypatch.setenv("SCORELENS_TOKEN", "mine&yours")
    with Server(tmp_path / "workspace", "--browser") as server:
        assert server.link == f"{server.address}/?token=mine%26yours"
        assert "a new, empty one" in server.process.stdout.readline() + server.process.stdout.readline()
        wait_until(lambda: opened.exists() and opened.read_text())
        assert "mine" not in opened.read_text()
        first, second = (User(server.address).session.get(opened.read_text(), headers=PAGE) for _ in range(2))
        assert (first.status_code, first.url, second.status_code) == (200, f"{server.address}/", 401)
        assert server.user().get("/_dash-layout").ok
