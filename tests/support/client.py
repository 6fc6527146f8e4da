"""A server of our own on loopback, and users who do what a browser would."""

import json
import re
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import requests

APP = Path(__file__).parents[2] / "app.py"


def callback_body(
    output: str, callback: Mapping[str, Any], value: Callable[[str, str], Any], wildcard: str, changed: int = 0
) -> dict[str, Any]:
    """What Dash sends for a callback. A pattern of ids stands for one component, with `wildcard` in its open places."""

    def filled(name: str, prop: str, with_value: bool) -> Any:
        entry: dict[str, Any] = {"property": prop, **({"value": value(name, prop)} if with_value else {})}
        if not name.startswith("{"):
            return {"id": name, **entry}
        return [{"id": {key: wildcard if part == ["ALL"] else part for key, part in json.loads(name).items()}, **entry}]

    places = (part.rpartition(".") for part in output.strip(".").split("..."))
    outputs = [filled(name, prop, False) for name, _, prop in places]
    inputs, state = (
        [filled(item["id"], item["property"], True) for item in callback[kind]] for kind in ("inputs", "state")
    )
    trigger = inputs[changed][0] if isinstance(inputs[changed], list) else inputs[changed]
    name = (
        trigger["id"]
        if isinstance(trigger["id"], str)
        else json.dumps(trigger["id"], sort_keys=True, separators=(",", ":"))
    )
    shaped = outputs if output.startswith("..") else outputs[0]
    return {
        "output": output,
        "outputs": shaped,
        "inputs": inputs,
        "state": state,
        "changedPropIds": [f"{name}.{trigger['property']}"],
    }


def owners_client(app: Any) -> Any:
    """A Flask test client that has the workspace's token."""
    client = app.server.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {app.server.extensions['workspace'].token.secret}"
    return client


def serving_options(workspace: Path) -> list[str]:
    return ["--port", "0", "--no-browser", "--no-demo", "--workspace", str(workspace)]


class Server:
    def __init__(self, workspace: Path, *options: str, within: Sequence[str] = ()) -> None:
        """`within` is the start of a command that runs it."""
        command = [*within, sys.executable, str(APP), *serving_options(workspace), *options]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        self.link = self.process.stdout.readline().split()[-1]  # with the token, if there are no accounts
        self.address = self.link.partition("?")[0].rstrip("/")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.communicate()

    def user(self, name: str = "", password: str = "") -> "User":
        user = User(self.link)
        if name:
            user.session.post(f"{self.address}/login", {"name": name, "password": password}).raise_for_status()
        return user


class User:
    def __init__(self, link: str) -> None:
        address, _, token = link.partition("?token=")
        self.address, self.session = address.rstrip("/"), requests.Session()
        if token:
            self.session.headers["Authorization"] = f"Bearer {unquote(token)}"
        self.session.trust_env = False
        self.patience = 120.0  # seconds, after which it hangs up
        self._callbacks: list[dict[str, Any]] = []

    def get(self, path: str) -> requests.Response:
        return self._ask("GET", path)

    def upload(self, files: Mapping[str, bytes], chunk: int = 2**24, study: str = "") -> str:
        for name, content in files.items():
            begun = self._ask("POST", "/api/uploads", json={"study": study, "name": name, "size": len(content)}).json()
            study = begun["study"]
            for offset in range(0, len(content), chunk):
                self._ask(
                    "PUT",
                    f"/api/studies/{study}/uploads/{begun['upload']}/{offset}",
                    data=content[offset : offset + chunk],
                )
        return study

    def add_study(self, files: Mapping[str, bytes], chunk: int = 2**24) -> str:
        return self.save(self.upload(files, chunk))

    def add_from_data_folder(self, names: list[str]) -> str:
        stores: dict[str, Any] = {"folder-files": names, "data-study": ""}
        answer = self.call("folder-add", "/", **stores)
        assert "/studies/" in answer, answer[:500]
        return answer.partition("/studies/")[2][:12]

    def save(self, study: str) -> str:
        stores = {"seen": self._seen(study), "drawn": {"opened": None}}
        answer = self.call("publish", f"/studies/{study}/files", "name", "", **stores)
        assert "/data" in answer, answer[:500]
        return study

    def press(self, study: str, action: str) -> None:
        """Press the first button of the Files page that does this, such as "replace"."""
        drawn = {"opened": None, "form": None}
        stores = {"seen": self._seen(study), "drawn": drawn, "address": f"/studies/{study}/files"}
        (callback,) = (each for each in self._callbacks if "file-table.children" in each["output"])
        for clicks in (None, 1):  # the page first draws its buttons
            body = callback_body(callback["output"], callback, lambda name, _: stores.get(name), "name")
            button = {"id": {"act": action, "at": 0}, "property": "n_clicks", "value": clicks}
            body["inputs"][1:] = [[], [button]]
            body["outputs"] = [[] if isinstance(output, list) else output for output in body["outputs"]]
            answer = self._ask("POST", "/_dash-update-component", json=body)
            assert "drawn" in answer.json()["response"], answer.text[:500]
            stores["drawn"] = answer.json()["response"]["drawn"]["data"]

    def _seen(self, study: str) -> Any:
        seen = re.search(r'"id":"seen","data":(\[.*?\])', self.page(f"/studies/{study}/files"))
        assert seen
        return json.loads(seen[1])

    def page(self, address: str) -> str:
        return self.call("address", address, output="content.children")

    def delete(self, study: str) -> None:
        self.call('{"delete":["ALL"]}', "/", study)

    def call(self, first_input: str, address: str, wildcard: str = "", output: str = "", **stores: Any) -> str:
        self._callbacks = self._callbacks or self.get("/_dash-dependencies").json()
        callback = next(
            candidate
            for candidate in self._callbacks
            if candidate["inputs"][0]["id"] == first_input and output in candidate["output"]
        )
        path, mark, query = address.partition("?")
        values = {"data": address, "pathname": path, "search": mark + query, "value": None}
        stores = {"pending": {}, **stores}
        body = callback_body(
            callback["output"],
            callback,
            lambda name, prop: stores.get(name, stores.get(prop, values.get(prop, 1))),
            wildcard,
        )
        return self._ask("POST", "/_dash-update-component", json=body).text.replace("\\u002f", "/")

    def _ask(self, method: str, path: str, **content: Any) -> requests.Response:
        answer = self.session.request(method, self.address + path, timeout=self.patience, **content)
        assert answer.ok, f"{method} {path}: {answer.status_code} {answer.text[:300]}"
        return answer
