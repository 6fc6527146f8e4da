import time
from functools import partial

import pytest
from scorelens.components.app import create_app
from scorelens.server import accounts
from scorelens.server.accounts import LOCAL_USER
from scorelens.server.workspace import Workspace
from werkzeug.security import generate_password_hash

from tests.support.client import owners_client


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture(scope="session")
def shared_app(tmp_path_factory):
    return create_app(Workspace(tmp_path_factory.mktemp("workspace")))


@pytest.fixture
def app(shared_app, workspace):
    """All that an app remembers is in its workspace, so the tests share one."""
    shared_app.server.extensions["workspace"] = workspace
    return shared_app


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    """A password's real hash is made to be slow."""
    monkeypatch.setattr(accounts, "generate_password_hash", partial(generate_password_hash, method="pbkdf2:sha256:1"))


@pytest.fixture
def client(app):
    return owners_client(app)


@pytest.fixture
def upload(client):
    def send(name, content, study=None, chunk=20_000):
        begun = client.post("/api/uploads", json={"study": study, "name": name, "size": len(content)}).json
        for offset in range(0, len(content), chunk):
            address = f"/api/studies/{begun['study']}/uploads/{begun['upload']}/{offset}"
            answer = client.put(address, data=content[offset : offset + chunk]).json
        return begun["study"], answer

    return send


@pytest.fixture
def study(workspace, upload, examples):
    study_id, _ = upload("matrix.csv", (examples / "matrix.csv").read_bytes())
    upload("samples.csv", (examples / "samples.csv").read_bytes(), study_id)
    handle = workspace.open(LOCAL_USER, study_id)
    handle.publish(handle.draft)
    return workspace.open(LOCAL_USER, study_id)


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return wait
