import gzip
import re
import shlex
import shutil
import subprocess
import sys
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
    assert names["decision"].trusted if page == "docs/deploying.md" else names["fit"].converged


@pytest.mark.parametrize("page", pages_with("sh"))
def test_the_commands_run_and_print_what_is_shown(page, command, request):
    lines = [line for block in blocks(page, "sh") for line in block.splitlines() if line.startswith("scorelens ")]
    if any("bt4vt" in line for line in lines):
        source, unpacked = request.getfixturevalue("reference") / "data/voxceleb", Path("bt4vt/data")
        shutil.copytree(source, unpacked, copy_function=shutil.copyfile)
        for path in source.glob("*.gz"):
            Path(unpacked, path.stem).write_bytes(gzip.decompress(path.read_bytes()))
    runs = [line.partition("  # exits with ")[::2] for line in lines]
    printed = "".join(command(*shlex.split(words)[1:], status=int(status or 0)) for words, status in runs).splitlines()
    assert printed
    assert [line for block in blocks(page, "text") for line in block.splitlines() if line not in printed] == []


USES_THE_NEW_ANALYSIS = """
import sys
import scorelens
from scorelens.commands.main import main
from scorelens.components.pages import PAGES

assert scorelens.__file__.startswith(sys.argv[1])
study = scorelens.load_example()
print(scorelens.medians(study, percentile=10).findings[0])
scorelens.report(study, sections="medians", percentile=10).save("report.html")
print(PAGES["accuracy"].tabs["medians"].title)
main(["medians", "data/examples/matrix.csv", "--covariates", "data/examples/samples.csv", "--percentile", "10"])
"""


@pytest.mark.slow
def test_an_analysis_is_added_as_the_architecture_page_shows(tmp_path):
    for folder in ("analysis", "assets", "components", "scorelens", "server"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    registry = blocks("docs/architecture.md", "diff")[0].partition("+ ")[2]
    for code in blocks("docs/architecture.md", "py"):
        path = Path(re.match(r"# ([^:]+)", code)[1])
        path.parent.mkdir(exist_ok=True)
        path.with_name("__init__.py").touch()
        path.write_text(code)
    path = Path("analysis/registry.py")
    path.write_text(path.read_text().replace("_ALL = (\n", f"_ALL = (\n{registry}"))

    arguments = [sys.executable, "-c", USES_THE_NEW_ANALYSIS, str(tmp_path.resolve())]
    finding, tab, printed, *_ = subprocess.check_output(arguments, text=True).splitlines()
    assert finding.startswith("The highest is")
    assert (tab, printed) == ("Mated scores", finding)
    assert finding in Path("report.html").read_text("utf-8")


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
