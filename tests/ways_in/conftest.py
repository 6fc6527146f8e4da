"""One synthetic study that every way in can be asked about, and its pages without a browser."""

import json
import re
import time
from urllib.parse import unquote_plus, urlencode

import numpy as np
import pandas as pd
import pytest
from scorelens.components.app import create_app
from scorelens.server.accounts import LOCAL_USER
from scorelens.server.workspace import Workspace

import scorelens
from tests.support.client import callback_body, owners_client

PARTITIONS = {"Good": 6, "Ugly": 16}  # the noise that each adds


@pytest.fixture(scope="module")
def study_file(tmp_path_factory, examples):
    """Two algorithms in two partitions, with some failed comparisons."""
    folder, random = tmp_path_factory.mktemp("study"), np.random.default_rng(0)
    matrix, lines = pd.read_csv(examples / "matrix.csv", index_col=0), ["synthetic = true"]
    for algorithm in "AB":
        for place, (partition, noise) in enumerate(PARTITIONS.items()):
            rows = matrix.iloc[place::2]
            scores = (rows + random.normal(0, noise, rows.shape)).round(2).mask(random.random(rows.shape) < 0.04)
            scores.to_csv(folder / (name := f"{algorithm}{place}.csv"))
            lines += ["[[scores]]", f'file = "{name}"', f'algorithm = "{algorithm}"', f'partition = "{partition}"']
    (folder / "samples.csv").write_bytes((examples / "samples.csv").read_bytes())
    (folder / "study.toml").write_text("\n".join([*lines, "[[covariates]]", 'file = "samples.csv"']))
    return folder / "study.toml"


@pytest.fixture(scope="module")
def study(study_file):
    return scorelens.load(study_file)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("workspace"))


@pytest.fixture(scope="module")
def app(workspace):
    return create_app(workspace)


@pytest.fixture
def pages(app, workspace, study_file):
    handle = workspace.create(LOCAL_USER)
    for path in study_file.parent.glob("*.csv"):
        (handle.files / path.name).write_bytes(path.read_bytes())
    handle.publish(scorelens.load(study_file).origin[0])
    return Pages(app, workspace.open(LOCAL_USER, handle.entry.id))


class Pages:
    """Asks the dashboard's callbacks what a browser would."""

    def __init__(self, app, handle):
        self.app, self.handle, self.client = app, handle, owners_client(app)

    def address(self, page, settings):
        return f"/studies/{self.handle.entry.id}/{page}?{urlencode(settings, doseq=True)}"

    def call(self, first_input, page, settings, output="", **stores):
        """The callback's outputs, by their ids and properties."""
        address = self.address(page, settings)
        path, _, query = address.partition("?")
        values = {"data": address, "pathname": path, "search": f"?{query}", "n_clicks": 1}
        stores = {"pending": {}, **stores}
        outputs, callback = next(
            (outputs, callback)
            for outputs, callback in self.app.callback_map.items()
            if "callback" in callback and callback["inputs"][0]["id"] == first_input and output in outputs
        )
        body = callback_body(outputs, callback, lambda name, prop: stores.get(name, values.get(prop)), "")
        if callback["no_output"]:
            body["outputs"] = []
        answer = self.client.post("/_dash-update-component", json=body)
        assert answer.status_code < 300, answer.text
        return answer.json["response"] if answer.json else {}

    def content(self, page, **settings):
        """A page once its jobs have ended."""
        deadline = time.monotonic() + 120
        while '"poll"' in json.dumps(drawn := self.call("address", page, settings, "content.children")):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return Drawn(self, drawn["content"]["children"], drawn["faults"]["data"])

    def panel(self, page, pending=None, **settings):
        return Drawn(self, self.call("panel-address", page, settings, pending=pending or {})["panel"]["children"])

    def choose(self, page, **changes):
        """As when a control is changed."""
        self.call("chosen", page, {}, chosen=f"{self.address(page, changes)}#{' '.join(changes)}")


class Drawn:
    def __init__(self, pages, tree, faults=None):
        self.pages, self.faults, self.components = pages, faults, list(_components(tree))
        self.text = _text(tree)

    def value(self, key):
        """That of the control with this key or id."""
        names = (
            (own["id"].get("setting") if isinstance(own["id"], dict) else own["id"], own) for own in self.with_("id")
        )
        return next(own["value"] for name, own in names if name == key and "value" in own)

    def with_(self, prop):
        return [own for own in self.components if prop in own]

    @property
    def tables(self):
        """Each CSV file that the page offers, by its title."""
        links = [own["href"] for own in self.with_("href") if own["href"].startswith("/tables/")]
        answers = {unquote_plus(re.search("table=([^&]*)", link)[1]): self.pages.client.get(link) for link in links}
        assert {answer.status_code for answer in answers.values()} <= {200}
        return {title: answer.data for title, answer in answers.items()}


def _components(tree):
    if isinstance(tree, list):
        for part in tree:
            yield from _components(part)
    elif isinstance(tree, dict) and "props" in tree:
        yield tree["props"]
        yield from _components(tree["props"].get("children"))


def _text(tree):
    if isinstance(tree, list):
        return "".join(map(_text, tree))
    return _text(tree["props"].get("children")) if isinstance(tree, dict) else tree or ""
