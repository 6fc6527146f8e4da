import hashlib
from itertools import product

import pytest
from scorelens.analysis.demo.definition import Definition
from scorelens.analysis.study_file import StudySpec
from scorelens.components.pages import PAGES
from scorelens.server import demo, uploads

from scorelens import InputError
from tests.support.client import callback_body

PASSWORD = "correct horse"
SECRETS = ("Secret trial", "S01_", "glasses", "matrix.csv")


@pytest.fixture(autouse=True)
def small_demo(monkeypatch):
    """A walk presses the demo's button too, and has no use for its ten million scores."""

    def write_demo(folder):
        (folder / "demo.csv").write_text("9,1\n2,8\n")
        return StudySpec(name=Definition.read().name, synthetic=True, scores=[{"file": "demo.csv"}])

    monkeypatch.setattr(demo, "write_demo", write_demo)


@pytest.fixture
def owned(workspace, study):
    """The study is the first account's, and has an upload under way."""
    study.rename(SECRETS[0])
    for name in ("owner", "other"):
        workspace.accounts.add(name, PASSWORD)
    return workspace.open("owner", study.entry.id)


@pytest.fixture
def as_user(app):
    def log_in(name):
        client = app.server.test_client()
        if name:
            assert client.post("/login", data={"name": name, "password": PASSWORD}).status_code == 302
        return client

    return log_in


def everything(app, client, study, upload):
    """The answer to each route and each callback, aimed at the study."""
    known = {
        "study_id": study.entry.id,
        "upload": upload,
        "offset": 0,
        "place": 0,
        "page": "data",
        "name": "report.html",
    }
    for rule in sorted(app.server.url_map.iter_rules(), key=lambda rule: rule.endpoint == "logout"):
        if rule.endpoint == "logout":
            yield from callbacks(app, client, study)
        path = rule.build({name: known.get(name, f"studies/{study.entry.id}/data") for name in rule.arguments})[1]
        for method in sorted(rule.methods - {"OPTIONS", "HEAD"}):
            if "_dash-update" not in path and "suites" not in path:
                body = {"study": study.entry.id, "name": "a.csv", "size": 5}
                yield (
                    f"{method} {rule}",
                    client.open(f"{path}?table=Mated+pairs+that+look+least+alike", method=method, json=body),
                )


def callbacks(app, client, study):
    deleting_last = sorted(app.callback_map.items(), key=lambda item: item[0] == "study-list.children")
    for (output, callback), page in product(deleting_last, ("", *PAGES)):
        address = f"/studies/{study.entry.id}/{page}" if page else "/"
        given = {
            "data": address,
            "pathname": address,
            "search": "",
            "data-study": study.entry.id,
            "contents": "data:,e30=",
            "value": "gender",
        }

        def value(name, prop, given=given, address=address):
            return {"pending": {}, "chosen": f"{address}?fmr=0.5#fmr"}.get(name, given.get(prop, 1))

        for place in range(len(callback["inputs"]) if "callback" in callback else 0):
            body = callback_body(output, callback, value, study.entry.id, place)
            yield f"{output} on {page}", client.post("/_dash-update-component", json=body)


def state_of(study):
    files = {
        path: hashlib.sha256(path.read_bytes()).digest()
        for path in study.folder.rglob("*")
        if path.is_file() and "cache" not in path.parts
    }
    return files, [list(map(tuple, study.database.run(f"SELECT * FROM {table}"))) for table in ("studies", "shares")]


def test_the_walk_reaches_the_data_for_the_owner(app, owned, as_user):
    """Without this, the next test could pass by asking wrongly."""
    with_data = set()
    for name, answer in everything(app, as_user("owner"), owned, uploads.begin(owned, "a.csv", 999)):
        with_data |= {name.partition(" on ")[0] for secret in SECRETS if secret.encode() in answer.data}
    assert {
        "GET /api/studies/<study_id>/study.zip",
        "GET /api/studies/<study_id>/study.toml",
        "navigation.children",
        "..content.children...faults.data..",
        "panel.children",
    } <= with_data
    assert not owned.folder.exists()


def test_without_accounts_no_route_or_callback_answers_without_the_token(app, study):
    upload = uploads.begin(study, "a.csv", 999)
    before = state_of(study)
    answers = list(everything(app, app.server.test_client(), study, upload))
    assert len(answers) > 200
    assert {name for name, answer in answers if answer.status_code != 401} == {"GET /healthz"}
    assert state_of(study) == before


@pytest.mark.parametrize("user", [None, "other"])
def test_no_route_or_callback_gives_or_changes_anothers_data(app, owned, as_user, user):
    upload = uploads.begin(owned, "a.csv", 999)
    before, walked = state_of(owned), 0
    for name, answer in everything(app, as_user(user), owned, upload):
        walked += 1
        assert not any(secret.encode() in answer.data for secret in SECRETS[:3]), name
        assert answer.status_code < 500, name
        assert user or answer.status_code == 401 or name.split()[-1] in ("/healthz", "/login"), name
    assert walked > 200
    files, (studies, shares) = state_of(owned)
    assert (files, studies[:1], shares) == (before[0], *before[1])
    for table in ("jobs", "choices"):
        assert not owned.database.run(f"SELECT * FROM {table} WHERE study = ?", owned.entry.id)


def test_a_reader_sees_all_and_changes_nothing(app, owned, as_user):
    owned.share("other", "read")
    upload, client = uploads.begin(owned, "a.csv", 999), as_user("other")
    assert b"S01_" in client.get(f"/api/studies/{owned.entry.id}/study.zip").data
    before = state_of(owned)
    assert len(list(everything(app, client, owned, upload))) > 200
    files, (studies, shares) = state_of(owned)
    assert (files, studies[:1], shares) == (before[0], *before[1])


def test_an_editor_may_change_but_not_share_delete_or_take_over_an_upload(workspace, owned, as_user):
    owned.share("other", "edit")
    theirs, upload = workspace.open("other", owned.entry.id), uploads.begin(owned, "a.csv", 999)
    theirs.rename("Renamed")
    for forbidden in (theirs.delete, lambda: theirs.share("other", "read")):
        with pytest.raises(InputError, match="may only edit"):
            forbidden()
    assert (
        "no longer open"
        in as_user("other").put(f"/api/studies/{owned.entry.id}/uploads/{upload}/0", data=b"x").json["error"]
    )
    theirs.jobs.start("theirs", "test", lambda runner: None)
    owned.share("other", None)
    assert owned.jobs.get("theirs") is None
    assert workspace.studies("other") == []


def test_a_form_cannot_undo_what_it_has_not_seen(owned):
    seen = owned.draft_version
    for name in ("Mine", "Mine again"):
        with owned.editing("one window", seen):
            owned.rename(name)
    with pytest.raises(InputError, match="changed elsewhere"), owned.editing("another window", seen):
        owned.rename("Stale")


def test_sessions_end(workspace, owned, as_user):
    address = f"/api/studies/{owned.entry.id}/study.toml"
    for end in (
        lambda client: client.post("/logout"),
        lambda _: workspace.accounts.set_password("owner", PASSWORD),
        lambda _: workspace.accounts.remove("owner", None),
    ):
        client = as_user("owner")
        assert client.get(address).status_code == 200
        end(client)
        assert client.get(address).status_code == 401


def test_removing_accounts_neither_opens_the_server_nor_hands_studies_to_a_namesake(workspace, owned, client):
    for name in ("owner", "other"):
        workspace.accounts.remove(name, None)
    assert client.get("/_dash-layout").status_code == 401
    for name in ("owner", "heir"):
        workspace.accounts.add(name, PASSWORD)
    assert workspace.studies("owner") == []
    workspace.accounts.remove("removed:owner", "heir")
    assert "owner" in workspace.accounts.names
    assert [entry.name for entry in workspace.studies("heir")] == [SECRETS[0]]


def test_no_password_or_session_is_kept(workspace, monkeypatch):
    monkeypatch.undo()  # for the real hash
    workspace.accounts.add("owner", PASSWORD)
    token = workspace.accounts.log_in("owner", PASSWORD, "b")
    assert workspace.database.run("SELECT password FROM users")[0][0].startswith("scrypt:32768:")
    assert not any(secret.encode() in workspace.database.path.read_bytes() for secret in (PASSWORD, token))


def test_the_login_leads_only_to_our_own_pages(owned, app):
    for wanted, reached in (
        ("/studies/1/data?fmr=1", "/studies/1/data?fmr=1"),
        ("//elsewhere.example", "/"),
        ("/\\elsewhere.example", "/"),
    ):
        answer = app.server.test_client().post(
            "/login", query_string={"next": wanted}, data={"name": "owner", "password": PASSWORD}
        )
        assert answer.location == reached


def test_an_open_server_refuses_what_a_proxy_passes_on(client):
    assert client.get("/healthz", environ_base={"REMOTE_ADDR": "192.0.2.7"}).status_code == 403


def test_the_server_will_not_start_open(command, tmp_path):
    for option in (("--host", "0.0.0.0"), ("--prefix", "/lab")):
        assert "scorelens user add" in command("serve", *option, "--port", 0, "--workspace", tmp_path, status=2)


def test_an_heir_is_no_longer_listed_as_a_reader(workspace, owned):
    owned.share("other", "read")
    with pytest.raises(InputError, match="You own this study"):
        owned.share("owner", "read")
    workspace.accounts.remove("owner", "other")
    inherited = workspace.open("other", owned.entry.id)
    assert (inherited.entry.may, inherited.shares) == ("own", {})
