import re
import tomllib
from pathlib import Path

import pytest
from scorelens.analysis.readers.spec import StudySpec

ROOT = Path(__file__).parent.parent


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/interface.md"])
def test_the_python_examples_run(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    for example in examples(page, "python"):
        exec(example, names)
    assert names["fit"].converged


def test_the_study_toml_is_valid():
    (example,) = examples("docs/input.md", "toml")
    assert StudySpec.checked("the docs", **tomllib.loads(example)).bands[0].column == "age"
