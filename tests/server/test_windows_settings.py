"""What Windows' registry and code pages would otherwise break."""

import io
import mimetypes
import re

import pytest
from scorelens.components.app import create_app

from scorelens.commands.main import main
from tests.support.client import owners_client


def test_scripts_and_styles_keep_their_types_whatever_the_registry_says(workspace, monkeypatch):
    mimetypes.init()
    expected = {".js": "javascript", ".css": "text/css", ".svg": "image/svg+xml"}
    for ending in expected:
        monkeypatch.setitem(mimetypes.types_map, ending, "text/plain")
    assert mimetypes.guess_type("a.js")[0] == "text/plain"
    client = owners_client(create_app(workspace))
    files = re.findall(r'(?:src|href)="(/[^"?]*(\.js|\.css|\.svg))', client.get("/").text)
    assert {ending for _, ending in files} == expected.keys()
    for path, ending in files:
        assert expected[ending] in client.get(path).mimetype, path


@pytest.mark.parametrize(
    ("asked", "read_as", "prime", "name"), [("", "utf-8", "d′", "算法"), ("cp1252", "cp1252", "d'", r"\u7b97\u6cd5")]
)
def test_piped_output_loses_no_character(examples, write, monkeypatch, asked, read_as, prime, name):
    monkeypatch.setenv("PYTHONIOENCODING", asked)
    monkeypatch.setattr("sys.stdout", pipe := io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    scores = write((examples / "matrix.csv").read_bytes(), "算法.csv")
    with pytest.raises(SystemExit, match="0"):
        main(["verify", str(scores), "--covariates", str(examples / "samples.csv"), "--bootstrap", "0"])
    printed = pipe.buffer.getvalue().decode(read_as)
    assert (prime in printed, name in printed, "?" in printed) == (True, True, False)
