import gzip
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from scorelens.analysis.study_file import StudySpec

ROOT = Path(__file__).parent.parent
PAGES = [path.relative_to(ROOT).as_posix() for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


@pytest.fixture(autouse=True)
def in_a_copy_of_the_data(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", pages_with("python"))
def test_the_python_examples_run(page):
    names = {}
    for example in blocks(page, "python"):
        exec(example, names)
    assert names["fit"].converged


@pytest.mark.parametrize("page", pages_with("sh"))
def test_the_commands_run_and_print_what_is_shown(page, command, request):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("scorelens ")]
    if any("bt4vt" in line for line in lines):
        source, unpacked = request.getfixturevalue("reference") / "data/voxceleb", Path("bt4vt/data")
        shutil.copytree(source, unpacked, copy_function=shutil.copyfile)
        for path in source.glob("*.gz"):
            Path(unpacked, path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    printed = "".join(command(*shlex.split(line)[1:]) for line in lines).splitlines()
    assert printed
    assert [line for block in blocks(page, "text") for line in block.splitlines() if line not in printed] == []


@pytest.mark.parametrize("page", pages_with("toml"))
def test_the_study_tomls_are_valid(page):
    for example in blocks(page, "toml"):
        assert StudySpec.checked(page, **tomllib.loads(example)) != StudySpec()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", (ROOT / page).read_text("utf-8")):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
