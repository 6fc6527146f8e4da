import json
import os
from pathlib import Path

import pytest
from hypothesis import settings
from scorelens.analysis.demo.writing import write_demo_study

import scorelens
from scorelens.commands.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

VOXCELEB_PATTERN = "(?P<subject>[^/]+)/(?P<video>[^/]+)/"


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent / "browser"):
            item.add_marker(pytest.mark.browser)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    # No installation gives the right to mount a file system, and other tests fill the disk by a limit on files' size.
    may_skip = "with_full_temporary_folder" in item.fixturenames
    if report.skipped and os.environ.get("SCORELENS_NO_SKIPS") and not may_skip:
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def reference():
    if "SCORELENS_REFERENCE" not in os.environ:
        pytest.skip("the reference data are not at hand: set SCORELENS_REFERENCE to their folder")
    return Path(os.environ["SCORELENS_REFERENCE"]).resolve()


@pytest.fixture(scope="session")
def real(reference):
    """Loads a real score file, with what it needs."""
    data, loaded = reference / "data", {}
    options = {
        "london": {"covariates": data / "london/covariates.csv"},
        "bssr1": {"probes": "columns"},
        "voxceleb": {"covariates": data / "voxceleb/vox1_meta.csv", "subject_pattern": VOXCELEB_PATTERN},
    }

    def load(name):
        if name not in loaded:
            loaded[name] = scorelens.load(data / name, **options[name.split("/")[0]])
        return loaded[name]

    return load


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    return scorelens.load(write_demo_study(tmp_path_factory.mktemp("demo"), seed=0))


@pytest.fixture(scope="module")
def pairs(demo):
    return scorelens.mated_pairs(demo)


@pytest.fixture(scope="module")
def fit(demo, pairs):
    return scorelens.fit_glmm(demo.formula, pairs)


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parent.parent / "data" / "examples"


@pytest.fixture
def write(tmp_path):
    def write(content, name="scores.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def trials(write):
    """A study of given mated and non-mated scores."""

    def study(mated, non_mated, **options):
        lines = [f"m{i},m{i},{score}" for i, score in enumerate(mated)]
        lines += [f"p{i},g{i},{score}" for i, score in enumerate(non_mated)]
        return scorelens.load(write("\n".join(["probe,gallery,score", *lines])), **options)

    return study


@pytest.fixture
def command(capsys):
    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stopped:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert stopped.value.code == status, err
        is_verdict = arguments[0] == "check" and status != 2
        return err if status and not is_verdict else json.loads(out) if "--json" in arguments and out else out

    return run
