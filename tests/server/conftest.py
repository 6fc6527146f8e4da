import time

import pytest
from scorelens.components.app import create_app
from scorelens.server.accounts import LOCAL_USER
from scorelens.server.workspace import Workspace

from tests.support.client import owners_client


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def app(workspace):
    return create_app(workspace)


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
